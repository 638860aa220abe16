"""The exported script only ever runs inside the sandbox."""

import pytest

from tests.support.building import PROJECT, RACE, repro_of, tfrepro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.report.standalone import standalone

NULL = 'resource "null_resource" "a" {}\n'
HOSTILE = "'\"; touch /tmp/ran; $(touch /tmp/ran) `touch /tmp/ran` \\\nEOF\ntouch /tmp/ran\n%s '"


def ran(lab, script, before="", after="", version="1.9.8", providers=None):
    """The script's exit status and output. It gets none of our settings but the providers."""
    line = f"unset TF_INPUT TF_CLI_ARGS_apply; {before} sh run.sh; status=$?; {after}\nexit $status"
    files = {"run.sh": script, **({"needs.tf": NULL} if providers else {})}
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.extend(observation.steps)):
        job = repro_of(files, Shell(script=line), version=version, providers=providers)
        lab.run(job, Request(runs=1, explore=False))
    return seen[0].exit_status, seen[0].output


def exported(source, folder):
    assert tfrepro("export", source, "-o", folder).returncode == 0
    return (folder / "run.sh").read_text()


def test_it_tells_the_release_with_the_bug_from_the_one_without(lab, tmp_path):
    script = exported(PROJECT / "examples/saved-plan.md", tmp_path)
    assert "stranger's code with NO SANDBOX" in script.splitlines()[1]
    status, output = ran(lab, script, version="1.10.0")
    assert status == 1
    assert "step 3 failed in the reported words" in output
    assert ran(lab, script, version="1.10.2")[0] == 0

    again = tfrepro("export", RACE, "-o", tmp_path)
    assert (again.returncode, (tmp_path / "run.sh").read_text()) == (2, script)


def test_a_reporters_text_stays_text(lab):
    name = "a b/$(touch ran)'`x`.txt"
    check = 'cmp() { [ "$(cat "$1")" = "$2" ]; }; cmp a\\ b/*.txt "$TEXT" && echo intact'
    repro = repro_of(
        {name: HOSTILE},
        Command(args=("console", HOSTILE), stdin=HOSTILE, directory="$(touch ran)", may_fail=True),
        Shell(script=check, env={"TEXT": HOSTILE, "top": "/nowhere"}),
        title=f"\x1b[2J{HOSTILE}",
    )
    for symptom in (ErrorSymptom(summary=HOSTILE, step=2), repro.symptom.replace(quote=HOSTILE)):
        script = standalone(repro.replace(symptom=symptom))
        _, output = ran(lab, script, after="shopt -s globstar; ls /scratch/**/ran && echo escaped")
        assert "\nintact\n" in output
        assert "escaped" not in output
        assert "\x1b[2J" not in script


@pytest.mark.parametrize(("version", "null"), [("0.12.31", "2.1.2"), ("1.9.8", "3.2.3")])
def test_init_is_held_to_the_reported_provider(lab, version, null):
    repro = repro_of(NULL, "init", "apply", version=version, symptom=ErrorSymptom(summary="Boom"))
    statuses = [
        ran(lab, standalone(pinned), version=version, providers={"hashicorp/null": null})[0]
        for wanted in (null, "2.0.9")
        for pinned in [
            repro.replace(versions=repro.versions.replace(providers={"hashicorp/null": wanted}))
        ]
    ]
    assert statuses == [0, 125]


def test_edits_outside_steps_and_another_release(lab):
    def config(value):
        return {"main.tf": f'output "a" {{\n  value = "{value}"\n}}\n'}

    repro = repro_of(
        config("first") | {"old.tf": 'output "old" {\n  value = 1\n}\n'},
        Switch(version="1.5.7"),
        "apply",
        Switch(),
        Outside(files=config("outside")),
        Edit(files=config("second"), remove=["old.tf"]),
        "plan -no-color -detailed-exitcode",
    )
    status, output = ran(lab, standalone(repro))
    assert (status, output.strip()) == (125, "== Set TERRAFORM_1_5_7 to the path of that release.")
    _, output = ran(lab, standalone(repro), before="TERRAFORM_1_5_7=$(command -v terraform)")
    assert '"first" -> "second"' in output
    assert "old = 1 -> null" in output
    assert "Compare the output of step 6" in output


def test_a_real_cloud_is_not_touched_unasked(lab):
    script = standalone(repro_of('resource "aws_sqs_queue" "a" {}\n', "init", "apply"))
    status, output = ran(lab, script)
    assert status == 125
    assert "REAL_CLOUD=yes" in output
    assert "Step 1" not in output


def test_a_report_with_nothing_to_run_is_refused(tmp_path):
    done = tfrepro("export", "-", "-o", tmp_path / "out", input="# It is broken\n")
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "not enough to export" in done.stderr
