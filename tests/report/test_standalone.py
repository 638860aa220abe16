"""The exported script only ever runs inside the sandbox."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.model.samples import with_every_key
from tests.support.building import PROJECT, RACE, TFREPRO, repro_of, tfrepro, until_interrupted
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Edit, Moment, Outside, Shell, Signal, Switch
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom, QuerySymptom, WarningSymptom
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
        lab.measure(job, Request(runs=1))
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


def test_control_characters_are_spelt_out_and_arrive_whole(lab):
    text = "a\r\n\x1b[2J'\x9b\u202e\x01"
    repro = repro_of(
        {"f": text}, Shell(script='printf %s "$A" | cat - f | od -An -tx1', env={"A": text})
    )
    script = standalone(repro.replace(title=text, symptom=repro.symptom.replace(quote=text)))
    assert all(character.isprintable() or character == "\n" for character in script)
    assert (text * 2).encode().hex() in re.sub(r"\s", "", ran(lab, script)[1])


def test_every_check_has_to_hold(lab):
    config = 'output "n" {\n  value = 7\n}\n'
    repro = repro_of(
        {"main.tf": config, "terraform.tfvars": "stray = 1\n"},
        "plan",
        "apply",
        symptom=QuerySymptom(of="plan", jq=".output_changes.n.after == 7", step=1),
    )
    warning = WarningSymptom(summary="Value for undeclared variable")
    for also, status in [
        ([warning, QuerySymptom(of="outputs", jq=".n == 7")], 1),
        ([warning, QuerySymptom(of="outputs", jq=".n == 8")], 0),
        ([warning.replace(summary="Deprecated attribute")], 0),
        ([QuerySymptom(of="state", jq=".n ==")], 125),
        ([OutputSymptom(present=["7"])], 125),
    ]:
        assert ran(lab, standalone(repro.replace(also=also)))[0] == status


def test_signals_steps_at_once_and_binary_files(lab):
    script = "echo started; until [ -e go ]; do sleep 0.05; done; echo released"
    started = Moment(after_output="(local-exec): started")
    repro = repro_of(
        until_interrupted(script),
        Command(args=["apply"], signal=Signal(after_output="(local-exec): released")),
        Shell(script="terraform plan; touch go; false", during=started, must_fail=True),
        Shell(script="base64 a.bin"),
        binaries={"a.bin": "AP8K"},
        symptom=ErrorSymptom(summary="Error acquiring the state lock", step=2),
        also=[QuerySymptom(of="state", jq=".values.root_module.resources[0].tainted")],
    )
    status, output = ran(lab, standalone(repro))
    assert (status, "Interrupt received" in output, "\nAP8K\n" in output) == (1, True, True)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"must_fail": True}, "step 2 has to fail, and did not"),
        ({"signal": Signal(after_output="never")}, "step 2 ended before its signal"),
        ({"during": Moment(after_output="never")}, "step 1 ended before step 2 could start"),
    ],
)
def test_a_run_that_goes_otherwise_than_reported_cannot_tell(lab, keys, said):
    steps = Shell(script="true"), Shell(script="true", **keys)
    status, output = ran(
        lab, standalone(repro_of("", *steps, symptom=ErrorSymptom(summary="Boom")))
    )
    assert (status, said in output) == (125, True)


def test_the_whole_script_is_posix_shell():
    shellcheck = [Path(TFREPRO).with_name("shellcheck"), "--severity=warning", "-"]
    script = standalone(with_every_key("a\r\n'b'").replace(also=[QuerySymptom(of="state", jq=".")]))
    done = subprocess.run(shellcheck, input=script, capture_output=True, text=True)
    assert done.stdout == ""
