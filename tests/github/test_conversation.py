"""Our request, the reporter's answer, and what follows."""

import re
from typing import get_args

import pytest

from tests.support.github_actions import Actions
from tests.support.made_results import REPRO, made_result
from tfrepro.github.handover import Answer
from tfrepro.github.state import read_memory, read_state
from tfrepro.judge.result import unrun
from tfrepro.model.result import Verdict
from tfrepro.settings import VerdictName

ASKING = "on_open = true\nask_on_open = true"
LACKING = Answer(baseline=unrun(REPRO.replace(missing=("the file `a.txt`",))))
HIT = Answer(baseline=made_result(3, 3))
ANSWER = """Sorry, here it is.

```
Terraform v1.9.8
on linux_amd64
```

```hcl
variable "names" {
  default = []
}

output "first" {
  value = var.names[0]
}
```

`terraform plan` gives:

```
Error: Invalid index
```
"""


def happens(bot, issue, action, sender="reporter"):
    bot.event("issues", action=action, issue=issue.json(bot.github.api), sender={"login": sender})


@pytest.fixture
def asked(bot, github):
    bot.configure(ASKING)
    issue = github.open("It fails.")
    happens(bot, issue, "opened")
    bot.collect()
    bot.post(LACKING)
    return issue


def test_the_whole_exchange(bot, github):
    bot.configure(f'{ASKING}\nlabels = {{ needs-info = "Waiting", reproduced = "confirmed" }}')
    bot.setenv("TFREPRO_RUNS", "2")
    issue = github.open("My plan fails since yesterday. Help!")
    happens(bot, issue, "opened")
    bot.handle()
    [answer] = issue.by()
    request = answer.body.partition("<details>")[0]
    assert issue.labels == ["Waiting"] and len(request) < 700
    for part in ("- a configuration", "- the commands", "\nterraform version\n", "by itself"):
        assert part in request

    bot.comment(issue, ANSWER, "reporter")
    bot.handle()
    assert issue.labels == ["confirmed"]
    assert "2 of 2 runs on Terraform 1.9.8" in answer.body.splitlines()[0]
    assert "That makes it **`reproduced`**" in issue.by()[1].body

    offered = re.search(r"````text\n(/repro\n.*?)\n````", answer.body, re.S)[1]
    edited = offered.replace('"terraform plan"', "\"terraform plan -var 'names={}'\"")
    edited = edited.replace("Invalid index", "Invalid value for input variable")
    typed = 'variable "names" {\n  type = list(string)\n}\n'
    bot.comment(issue, f"{edited}\n\n`main.tf`\n```hcl\n{typed}```")
    bot.handle()
    corrected = read_state(answer.body).result
    assert (corrected.hits, corrected.repro.files) == (2, {"main.tf": typed})
    assert "Invalid value for input variable" in corrected.outcomes[0].sample

    issue.body = "Never mind."
    bot.event("schedule")
    bot.handle()
    history = read_state(answer.body).history
    assert [(c.hits, c.digest) for c in history.checks] == [(2, history.baseline.digest)] * 2
    assert read_memory(answer.body).parts == ("files", "steps", "checks")

    bot.comment(issue, "/repro runs=1")
    bot.handle()
    assert read_state(answer.body).result.repro == corrected.repro
    assert (len(issue.by()), issue.labels) == (2, ["confirmed"])


def test_answers_and_edits_are_run_a_bounded_number_of_times_even_if_no_run_ends(bot, asked):
    started = []
    for number in range(6):
        if number % 2:
            bot.comment(asked, f"And {number}", "reporter")
        else:
            asked.body += " More."
            happens(bot, asked, "edited")
        started += bot.collect().tasks
        # The same event again.
        assert not bot.collect().tasks
    assert (len(started), len(asked.by())) == (3, 4)


def test_of_two_that_start_at_once_for_the_last_place_one_stands_back(bot, github, asked):
    bot.configure(f"{ASKING}\nmax_followups = 1")
    bot.comment(asked, "Here", "reporter")
    rival = "Thank you.\n<!-- tfrepro:note followup-0 -->"
    login = asked.by()[0].author
    github.fail("POST .*/comments", status=None, meanwhile=lambda: github.say(asked, login, rival))
    assert not bot.collect().tasks
    assert [comment.body for comment in asked.by()[1:]] == [rival]


def test_the_last_request_promises_no_further_run(bot, asked):
    bot.configure(f"{ASKING}\nmax_followups = 1")
    bot.comment(asked, "Thanks", "reporter")
    bot.collect()
    bot.post(LACKING)
    answer, note = asked.by()
    assert "A maintainer can then comment `/repro`" in answer.body and "still missing" in note.body


def test_a_reporter_gets_no_option_no_correction_and_no_model(bot, asked):
    bot.configure(f'{ASKING}\nmodel = "any"\nmodel_on_open = true')
    bot.comment(asked, '/repro runs=999 expect=x\n```toml\nsteps = ["plan"]\n```', "reporter")
    [question] = bot.collect().tasks
    assert (question.request.runs, question.request.expect, question.memory.given) == (
        None,
        None,
        (),
    )
    assert "model" not in bot.outputs


@pytest.mark.parametrize("why", ["stranger", "bot", "off", "unlabelled", "closed", "answered"])
def test_nothing_else_starts_a_run(bot, asked, why):
    if why == "answered":
        bot.comment(asked, "/repro")
        bot.collect()
        bot.post(HIT)
        asked.labels.append("repro:needs-info")
    bot.configure("" if why == "off" else ASKING)
    asked.state = "closed" if why == "closed" else "open"
    asked.labels *= why != "unlabelled"
    author = {"stranger": "stranger", "bot": "stale[bot]"}.get(why, "reporter")
    bot.comment(asked, ANSWER, author)
    assert not bot.collect().tasks
    happens(bot, asked, "edited", author)
    assert not bot.collect().tasks and len(asked.by()) == 1


def test_a_follow_up_gives_way_to_a_maintainers_verdict_and_tells_of_its_failure(bot, asked):
    bot.comment(asked, "Here", "reporter")
    slow = bot.collect()
    bot.post(Answer(problem="engine down", exit_status=3), status=3)
    assert "no new verdict from this: engine down" in asked.by()[1].body
    bot.comment(asked, "/repro")
    bot.collect()
    bot.post(HIT)
    bot.handover.write_orders(slow)
    bot.post(LACKING)
    assert asked.labels == ["repro:reproduced"]


def test_the_workflow_starts_a_job_for_the_reporter_of_a_labelled_issue_alone(bot, github):
    bot.cli("init", "--action", f"acme/tfrepro@{'a' * 40}")
    actions, issue = Actions(bot), github.open("A report")
    actions.install_with("exit 1")
    started = []
    for labels, author in (([], "reporter"), (["x"], "stranger"), (["x"], "reporter")):
        issue.labels = labels
        bot.comment(issue, "Here", author)
        started.append(actions.run()["collect"] != "skipped")
        happens(bot, issue, "edited", author)
        started.append(actions.run()["collect"] != "skipped")
    assert (started, issue.by()) == ([False] * 4 + [True] * 2, [])


def test_an_issue_with_the_usual_label_is_still_rerun_and_then_gets_the_new_one(bot):
    issue = bot.answered_issue(made_result(3, 3))
    bot.configure('[labels]\nreproduced = "Confirmed bug"\nflaky = "Confirmed bug"')
    for _ in range(2):
        bot.event("schedule")
        assert len(bot.collect().tasks) == 1
        bot.comment(issue, "/repro")
        bot.collect()
        bot.post(HIT)
        assert issue.labels == ["Confirmed bug"]
    assert get_args(VerdictName) == tuple(Verdict)


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ('{ reproducd = "x" }', "did you mean reproduced"),
        ('{ flaky = "a,b" }', "no comma"),
        ('{ flaky = "" }', "1 to 50"),
        ('"x"', "a table"),
    ],
)
def test_a_wrong_label_is_refused(bot, labels, said):
    bot.configure(f"labels = {labels}")
    bot.event("schedule")
    assert said in bot.handle(status=2)
