"""Passwords stay out of the state and the logs, and their stand-ins mislead no rerun."""

import base64
import tarfile
import zlib

import pytest

from tests.support.artifacts import refused_by_artifacts
from tests.support.building import repro_of
from tests.support.github_objects import ACTIONS
from tests.support.made_results import REPRO, made_result
from tfrepro.github.handover import Answer
from tfrepro.github.logs import Logs
from tfrepro.github.passwords import passwords_in, with_stand_ins
from tfrepro.github.posting import comment_body
from tfrepro.github.state import read_state, state_marker
from tfrepro.model.folder import read_folder
from tfrepro.model.steps import Command, Edit
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.report.record import Record

PASSWORD = "hunter2-Zq"
ONE, TWO = "tfreproStandIn01", "tfreproStandIn02"


def report(value):
    return f"""### Terraform Version

Terraform v1.9.8

### Terraform Configuration Files

```hcl
locals {{
  password = "{PASSWORD}"
}}

output "login" {{
  value = {value}
}}
```

### Steps to Reproduce

terraform apply
"""


def everything_kept(bot, issue):
    body = issue.by()[0].body
    data = body.split()[-2] if read_state(body) else ""
    state = zlib.decompress(base64.b64decode(data)).decode() if data else ""
    files = [path.read_text() for path in bot.handover.logs.rglob("*") if path.is_file()]
    return "\n".join([state, *files])


def answered(bot, github, value, expect):
    bot.setenv("TFREPRO_RUNS", "2")
    issue = github.open(report(value))
    bot.comment(issue, f'/repro expect="{expect}"')
    bot.handle("--dir", "tfrepro-handover")
    assert issue.labels == ["repro:reproduced"]
    return issue


def test_a_password_that_the_symptom_shows_is_replaced_there_too_and_reruns_still_hit(bot, github):
    issue = answered(bot, github, '"admin ${local.password}"', f"admin {PASSWORD}")
    assert PASSWORD not in everything_kept(bot, issue)
    bot.event("schedule")
    bot.handle()
    assert [check.hits for check in read_state(issue.by()[0].body).history.checks] == [2, 2]


def test_a_symptom_that_needs_the_real_password_is_answered_but_not_stored(bot, github):
    issue = answered(bot, github, '"${length(local.password)} long"', "10 long")
    [answer] = issue.by()
    assert "could not be stored" in answer.body and read_state(answer.body) is None
    assert PASSWORD not in everything_kept(bot, issue) + answer.body
    assert any(note.doubt for note in read_folder(bot.handover.logs / "issue-1/repro").notes)
    bot.event("schedule")
    assert bot.collect().tasks == ()


def test_each_password_has_one_stand_in_wherever_it_occurs():
    repro = repro_of(
        'password = "first-pw"\nurl = "db://me:second-pw@host"\ncopy = "first-pw"\n',
        Command(args=("apply", "-var", "token=first-pw"), env={"TF_VAR_secret": "second-pw"}),
        symptom=OutputSymptom(absent=("first-pw",)),
    )
    twin = with_stand_ins(repro, passwords_in(repro))
    assert twin == repro_of(
        f'password = "{ONE}"\nurl = "db://me:{TWO}@host"\ncopy = "{ONE}"\n',
        Command(args=("apply", "-var", f"token={ONE}"), env={"TF_VAR_secret": TWO}),
        symptom=OutputSymptom(absent=(ONE,)),
    )
    assert passwords_in(twin) == set()


@pytest.mark.parametrize(
    "repro",
    [
        repro_of('password = "password"'),
        repro_of('secret_key = "test"\nresource "aws_vpc" "test" {}'),
        repro_of('token = "1"\ncount = 1'),
        repro_of("", binaries={"a.zip": "AIza" + "b" * 36}),
        repro_of("", providers={"1password/onepassword": "2.1.2"}),
    ],
)
def test_names_numbers_and_versions_are_no_passwords(repro):
    assert passwords_in(repro) == set()


def test_a_password_that_an_earlier_release_stored_does_not_cost_the_history(bot, github):
    result = made_result(3, 3, repro=REPRO.replace(files={"main.tf": f'token = "{PASSWORD}"'}))
    record = Record(result=result)
    assert read_state(comment_body(record)) is None
    issue = github.open("A report", labels=["repro:reproduced"])
    answer = github.say(issue, ACTIONS, state_marker(record, kept=record))
    bot.event("schedule")
    bot.collect()
    bot.post(Answer(newest=result))
    stored = read_state(answer.body)
    assert (stored.result, len(stored.history.checks)) == (result, 1)


@pytest.mark.parametrize("name", ["what?.tf", 'a "b"/c.tf', "<main>|*.tf"])
def test_a_name_that_artifacts_refuse_is_kept_in_an_archive(tmp_path, name):
    Logs(tmp_path).save(REPRO.replace(files={name: "# text"}))
    assert refused_by_artifacts(tmp_path) == []
    with tarfile.open(tmp_path / "repro.tar.gz") as archive:
        assert archive.extractfile(f"repro/{name}").read() == b"# text"


@pytest.mark.parametrize(
    "part",
    [
        {"steps": (*REPRO.steps, Edit(files={"what?.tf": "# text"}))},
        {"variants": ({"what?.tf": "# text"},)},
        {"binaries": {"what?.zip": "AAAA"}},
    ],
)
def test_such_a_name_counts_in_any_part_of_the_folder(tmp_path, part):
    Logs(tmp_path).save(REPRO.replace(**part))
    assert refused_by_artifacts(tmp_path) == []
