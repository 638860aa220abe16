"""What each key of a step does, in a real sandbox."""

import base64

import pytest

from tests.support.building import local_exec, repro_of, until_interrupted
from tests.support.observing import observed
from tfrepro.lab.lab import Lab
from tfrepro.model.steps import Command, Edit, Moment, Shell, Signal, Switch
from tfrepro.model.symptoms import DiffSymptom, HangSymptom
from tfrepro.settings import Settings

NULL = 'resource "null_resource" "a" {}\n'
ONCE_STARTED = {"after_output": "(local-exec): started"}


def endings(records):
    return [(record.number, record.exit_status, record.unmet) for record in records]


def test_a_step_that_must_fail_ends_the_run_if_it_does_not(lab):
    steps = [Shell(script=line, must_fail=True) for line in ("false", "true", "false")]
    assert endings(observed(lab, repro_of("", *steps))) == [(1, 1, None), (2, 0, "must-fail")]


def test_terraform_is_interrupted_once_it_has_printed_something(lab):
    apply = Command(args=["apply"], signal=Signal(**ONCE_STARTED))
    records = observed(lab, repro_of(until_interrupted("echo started"), apply, "state list"))
    assert endings(records) == [(1, 1, None), (2, 0, None)]
    assert records[0].output.count("Interrupt received") == 1


@pytest.mark.parametrize(
    ("name", "status"), [("INT", 130), ("TERM", 143), ("HUP", 129), ("KILL", 137)]
)
def test_a_signal_reaches_what_a_script_has_started(lab, name, status):
    step = Shell(script="sleep 100 | cat; exit", signal=Signal(name=name, after_seconds=0.2))
    assert endings(observed(lab, repro_of("", step))) == [(1, status, None)]


@pytest.mark.parametrize("moment", [{"after_output": "never"}, {"after_seconds": 60}])
def test_a_step_that_ends_before_its_signal_ends_the_run(lab, moment):
    repro = repro_of("", Shell(script="echo hi", signal=Signal(**moment)), "version")
    assert endings(observed(lab, repro)) == [(1, 0, "signal")]


def test_a_plan_during_an_apply_meets_its_lock(lab):
    repro = repro_of(
        local_exec("echo started; until [ -e go ]; do sleep 0.05; done"),
        "apply",
        Shell(
            script="terraform plan; s=$?; touch go; exit $s",
            during=Moment(**ONCE_STARTED),
            must_fail=True,
        ),
        "plan",
    )
    apply, locked, plan = records = observed(lab, repro)
    assert endings(records) == [(1, 0, None), (2, 1, None), (3, 0, None)]
    assert "Error acquiring the state lock" in locked.output
    assert "Apply complete!" in apply.output
    assert "state lock" not in apply.output
    assert "No changes." in plan.output


def test_three_steps_run_at_once_and_all_see_the_files(lab):
    def meeting(name, **keys):
        wait = "until [ -e a -a -e b -a -e c ]; do sleep 0.02; done"
        return Shell(script=f"cat main.tf; touch {name}; {wait}; echo {name}", **keys)

    steps = meeting("a"), meeting("b", during=Moment()), meeting("c", during=Moment())
    outputs = [record.output for record in observed(lab, repro_of("#", *steps))]
    assert outputs == ["#a\n", "#b\n", "#c\n"]


@pytest.mark.parametrize(
    ("first", "ended"), [("true", [(1, 0, None), (2, None, "during")]), ("false", [(1, 1, None)])]
)
def test_a_step_whose_moment_never_comes_is_not_run(lab, first, ended):
    late = Shell(script="true", during=Moment(after_output="never"))
    assert endings(observed(lab, repro_of("", Shell(script=first), late, "version"))) == ended


def test_each_of_the_steps_at_once_has_its_own_limits():
    repro = repro_of(
        "",
        Shell(script="echo stuck; sleep 100"),
        Shell(script="yes", during=Moment()),
        Shell(script="echo fine", during=Moment()),
        symptom=HangSymptom(step=1, seconds=0.3),
    )
    with Lab(Settings(output_kb=4)) as lab:
        records = observed(lab, repro)
    assert [(r.limit, r.output[:5]) for r in records] == [
        ("time", "stuck"),
        ("output", "y\ny\ny"),
        (None, "fine\n"),
    ]


def test_binary_files_keep_their_bytes_through_edits(lab):
    first, second = (base64.b64encode(data).decode() for data in (bytes(range(256)), b"\0\n"))
    show = Shell(script="base64 -w0 d/a")
    steps = show, Edit(files={"d/a": "text"}), show, Edit(binaries={"d/a": second}), show
    records = observed(lab, repro_of("", *steps, binaries={"d/a": first}))
    assert [record.output for record in records] == [first, "dGV4dA==", second]


@pytest.mark.parametrize("involves", [["lock-file"], []])
def test_only_involves_keeps_the_hashes_of_a_lock_file(lab, involves):
    step = Shell(script="cat .terraform.lock.hcl # the lock file, and its checksums")
    repro = repro_of(NULL, "init", step, providers={"hashicorp/null": "3.2.3"}, involves=involves)
    assert ("hashes" in observed(lab, repro)[1].output) == bool(involves)


def test_a_lock_file_of_the_repro_outlasts_a_switch(lab):
    show = Shell(script="cat .terraform.lock.hcl")
    repro = repro_of(
        {"main.tf": "", ".terraform.lock.hcl": "# mine\n"},
        *(Switch(version="1.5.7"), show, Switch(), show),
        involves=["lock-file"],
    )
    assert [record.output for record in observed(lab, repro)] == ["# mine\n"] * 2


@pytest.mark.parametrize(
    ("version", "null"), [("0.11.14", "2.1.2"), ("0.12.31", "2.1.2"), ("0.13.7", "2.1.2")]
)
def test_the_approval_of_an_old_apply_is_not_taken_for_a_variable(lab, version, null):
    repro = repro_of(
        f'variable "x" {{}}\n{NULL}',
        "init",
        Command(args=["apply"], may_fail=True),
        "apply -var x=1",
        version=version,
        providers={"hashicorp/null": null},
        symptom=DiffSymptom(),
        also=[DiffSymptom(step=2)],
    )
    _, unset, given = observed(lab, repro)
    assert "required variable" in unset.output.lower()
    assert "1 to add" in given.output
    assert "Apply complete!" in given.output
