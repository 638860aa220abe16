"""What a maintainer's correction replaces, and how long it stands. Nothing is run here."""

import random

import pytest

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.github_objects import ACTIONS
from tests.support.made_results import REPRO, made_result
from tests.support.module_repository import REPORTS
from tfrepro.errors import BadInput
from tfrepro.github.commands import Command as Order
from tfrepro.github.conversation.corrections import correction_in
from tfrepro.github.conversation.drafting import drafted
from tfrepro.github.handover import Answer
from tfrepro.github.posting import post_result
from tfrepro.github.state import read_memory, read_state
from tfrepro.model.correction import Correction
from tfrepro.model.manifest.writing import write_correction
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Edit, Shell, Switch
from tfrepro.settings import load_settings
from tfrepro.tracker.reference import IssueReference

ROOT = 'module "net" {\n  source = "./net"\n  subnets = []\n}\n'
NET = 'variable "subnets" {}\nlocals {\n  first = var.subnets[0]\n}\n'
CYCLE = REPRO.files["main.tf"]
HIT = Answer(baseline=made_result(3, 3))


def block(text, name="", tag="hcl"):
    return f"\n{name and f'`{name}`'}\n```{tag}\n{text.strip()}\n```\n"


def toml(text):
    return block(text, tag="toml")


@pytest.fixture
def issue(github):
    return github.open(SAVED_PLAN_REPORT)


@pytest.fixture
def say(bot, lab):
    """A maintainer's command is answered. Gives the repro and the request that would be run."""

    def said(issue, body):
        bot.comment(issue, body)
        [question] = bot.collect().tasks
        found = drafted(question, lab.settings)
        bot.post(HIT)
        return found

    return said


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_named_files_replace_those_of_a_report_that_was_moved_down(github, say, newline):
    issue = github.open(REPORTS["relative"])
    assert list(say(issue, "/repro")[0].files) == ["root/root/main.tf"]
    correction = "/repro\n" + block(ROOT, "main.tf") + block(NET, "net/main.tf")
    for body in (correction.replace("\n", newline), "/repro"):
        repro, _ = say(issue, body)
        assert (repro.files, repro.missing) == ({"main.tf": ROOT, "net/main.tf": NET}, ())
        assert {step.directory for step in repro.steps} == {"."}
    repro, _ = say(issue, "/repro" + block(NET + "# mended\n", "net/main.tf"))
    assert repro.files == {"main.tf": ROOT, "net/main.tf": NET + "# mended\n"}
    assert "correction of the files stands until `/repro reset`" in issue.by()[0].body
    for body in ("/repro reset", "/repro"):
        assert list(say(issue, body)[0].files) == ["root/root/main.tf"]
    assert "stands until" not in issue.by()[0].body


@pytest.mark.parametrize("name", ["", "main.tf", "root/root/main.tf"])
def test_a_file_may_be_called_what_the_answer_calls_it_and_may_still_lead_upward(github, say, name):
    upward = ROOT.replace("./net", "../../")
    repro, _ = say(github.open(REPORTS["relative"]), "/repro" + block(upward, name))
    assert repro.files == {"root/root/main.tf": upward}
    assert {step.directory for step in repro.steps} == {"root/root"}


def test_a_module_beside_the_root_moves_everything_down(issue, say):
    root = ROOT.replace("./net", "../net")
    repro, _ = say(issue, "/repro" + block(root, "main.tf") + block(NET, "../net/main.tf"))
    assert repro.files == {"root/main.tf": root, "net/main.tf": NET}
    assert {step.directory for step in repro.steps} == {"root"}


def test_a_block_with_no_name_is_all_of_the_root_module_and_its_repairs_go(github, say):
    report = block("locals {\n  a = 1\n  ...\n}", "a.tf") + block('variable "x" {}', "b.tf")
    issue = github.open(f"Terraform v1.9.8\n{report}{block('x = 1', 'terraform.tfvars')}")
    assert any(note.rule == "drop-elisions" for note in say(issue, "/repro")[0].notes)
    kept, _ = say(issue, "/repro" + block(CYCLE, "b.tf"))
    assert any(note.rule == "drop-elisions" for note in kept.notes)
    repro, _ = say(issue, "/repro" + block(CYCLE))
    assert repro.files == {"terraform.tfvars": "x = 1\n", "main.tf": CYCLE}
    assert not any(note.kind == "repair" for note in repro.notes)


def test_what_is_given_is_no_longer_asked_for_and_after_a_reset_is_not_borrowed(github, say):
    issue = github.open("It fails.")
    for more in (block("x = 1", "terraform.tfvars"), toml('steps = [{ script = "ls" }]')):
        assert "a configuration that shows the problem" in say(issue, f"/repro{more}")[0].missing
    assert say(issue, "/repro" + block(CYCLE))[0].missing == ()
    assert say(issue, "/repro reset")[0].files == {}


def test_steps_end_the_doubt_about_ours_and_the_check_follows_its_command(github, issue, say):
    repro, request = say(issue, "/repro" + toml('steps = ["init", "validate", "plan", "apply"]'))
    assert [step.name for step in repro.steps] == ["init", "validate", "plan", "apply"]
    assert (repro.symptom.step, request.parsed_report.vouched) == (4, False)
    vague = github.open("Terraform v1.9.8" + block(CYCLE) + block("Error: Cycle: x", tag=""))
    assert any(note.doubt for note in say(vague, "/repro")[0].notes)
    repro, _ = say(vague, "/repro" + toml('steps = ["plan"]\n[versions]\nversion = "1.5.7"'))
    assert (repro.versions.version, [n for n in repro.notes if n.doubt]) == ("1.5.7", [])


def test_of_expect_and_a_blocks_check_the_later_stands(issue, say):
    say(issue, "/repro expect=north step=plan")
    _, request = say(issue, "/repro runs=2")
    assert (request.expect, request.step, request.runs) == ("north", "plan", 2)
    say(issue, "/repro" + toml('[symptom]\nkind = "crash"'))
    repro, request = say(issue, "/repro")
    assert (repro.symptom.kind, request.expect, request.parsed_report.chosen) == (
        "crash",
        None,
        True,
    )


def test_the_offered_block_gives_back_the_steps_and_checks():
    steps = [
        Switch(version="1.5.7"),
        Command(args=("apply", "-var", "a=b c"), env={"A": "1"}, may_fail=True),
        Edit(files={"main.tf": '# ```\n"é"\n'}, remove=("old.tf",)),
        Shell(script="echo 1\necho 2"),
    ]
    repro = REPRO.replace(steps=steps, expected=[REPRO.symptom.replace(summary="Other")])
    found = correction_in(Order(), f"/repro\n````toml\n{write_correction(repro)}````")
    assert (found.steps, found.symptom, found.expected) == (
        repro.steps,
        repro.symptom,
        repro.expected,
    )


@pytest.mark.parametrize(
    "more",
    [
        "".join(f"> {line}\n" for line in (block(CYCLE) + toml('steps = ["plan"]')).split("\n")),
        f"<!--{block(CYCLE)}-->",
        block("Error: Cycle: local.a", tag="text"),
        'Is it `resource "null_resource" "a" {}` again?',
    ],
)
def test_quotations_logs_and_prose_correct_nothing(more):
    assert correction_in(Order(), f"/repro\n\n{more}") == Correction()


def test_toml_under_another_name_is_a_file():
    found = correction_in(Order(), "/repro" + block("a = 1", "app.toml", "toml"))
    assert (found.files, found.parts) == ({"app.toml": "a = 1\n"}, ("files",))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (toml("steps = ["), "the toml block"),
        (toml('title = "x"'), "takes only steps"),
        (toml('[symptom]\nkind = "error"\nsumary = "x"'), "Did you mean `summary`"),
        (toml('steps = ["plan"]') * 2, "one toml block"),
        (" expect=x" + toml('[symptom]\nkind = "crash"'), "not in both"),
        (toml('[symptom]\nkind = "crash"\nstep = 9'), "symptom.step is 9"),
        (toml('steps = [{ args = "plan", directory = "envs" }]'), "no files in envs"),
        (" expect=x step=destroy", "no step destroy"),
    ],
)
def test_a_wrong_correction_is_told_and_does_not_stand(bot, issue, say, body, said):
    say(issue, "/repro")
    bot.comment(issue, f"/repro{body}")
    has_run = bool(bot.collect().tasks)
    bot.handle("--stage", "run")
    bot.handle("--stage", "post", status=2 * has_run)
    answer, reply = issue.by()
    assert said in reply.body and read_memory(answer.body).given == ()


def test_it_outlasts_its_comment_a_search_and_the_schedule(bot, issue, say):
    say(issue, "/repro" + block(CYCLE))
    del issue.comments[0]
    bot.comment(issue, "/repro bisect")
    assert bot.collect().tasks[0].earlier
    bot.event("schedule")
    bot.collect()
    bot.post(Answer(newest=made_result(3, 3, "1.15.5")))
    assert say(issue, "/repro terraform=1.5.7")[0].files == {"main.tf": CYCLE}
    with pytest.raises(BadInput, match="correction stands"):
        post_result(IssueReference("acme/widgets", 1), HIT.baseline, load_settings())


def test_one_that_is_too_large_is_not_stored_and_is_read_from_its_comment(bot, issue, say):
    config = f'locals {{\n  noise = "{random.Random(1).randbytes(15_000).hex()}"\n}}\n'
    say(issue, "/repro" + block(config))
    assert read_memory(issue.by()[0].body).corrections == []
    assert say(issue, "/repro")[0].files == {"main.tf": config}
    del issue.comments[0]
    bot.comment(issue, "/repro")
    assert "`/repro reset`" in bot.collect().reply.body
    assert "zones" in say(issue, "/repro reset")[0].files["main.tf"]


def test_a_slow_run_does_not_undo_a_correction(bot, issue, say):
    bot.comment(issue, "/repro")
    slow = bot.collect()
    say(issue, "/repro" + block(CYCLE))
    bot.handover.write_orders(slow)
    bot.post(Answer(baseline=made_result(0, 3)))
    answer, reply = issue.by()
    assert read_state(answer.body).result.hits == 3 and "Give this command again" in reply.body


def test_a_models_draft_is_what_gets_corrected(bot, issue, say):
    draft = REPRO.noted(Note(kind="guess", rule="draft-files", text="Wrote main.tf"))
    bot.comment(issue, "/repro")
    bot.collect()
    bot.post(Answer(baseline=made_result(3, 3, repro=draft)))
    repro, request = say(issue, "/repro" + toml('steps = ["validate"]'))
    assert repro.files == draft.files and CYCLE not in request.parsed_report.code


def test_only_our_own_answer_remembers(bot, github, issue, say):
    say(issue, "/repro" + block(CYCLE))
    other = github.open(SAVED_PLAN_REPORT)
    github.say(other, "reporter", issue.by(ACTIONS)[0].body)
    github.say(other, "reporter", "/repro expect=x" + toml('steps = ["plan"]'))
    repro, request = say(other, "/repro")
    assert (len(repro.steps), request.expect, "zones" in repro.files["main.tf"]) == (3, None, True)


def test_a_maintainers_files_may_fail_a_step_earlier_than_the_report_did(github, say, lab):
    steps = block("terraform init\nterraform plan\nterraform apply\nterraform plan", tag="sh")
    seen = f"### Actual Behavior\n{block('Error: Cycle', tag='')}"
    issue = github.open(f"Terraform v1.9.8\n\n### Steps to Reproduce\n{steps}\n{seen}")
    repro, request = say(issue, "/repro runs=1" + block(CYCLE))
    assert (repro.symptom.step, lab.investigate(repro, request).hits) == (4, 1)
