"""The causes that take further runs, on real Terraform. `tests/judge` has those of one run."""

import pytest

from tests.support.building import local_exec, repro_of, tfrepro
from tests.support.evidence import (
    AGAIN,
    CHANGES,
    PLAIN,
    SMALLEST,
    failed,
    fenced,
    judged,
    report,
    rests_on,
    value,
)
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.lab import Lab
from tfrepro.lab.parsed_report import parse_report
from tfrepro.model.folder import write_folder
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit, Shell, Switch
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
    QuerySymptom,
)
from tfrepro.readers.rules.reader import Rules
from tfrepro.readers.rules.threads import read_thread
from tfrepro.settings import Settings

BAD_INDEX = fenced(
    "Error: Invalid index\n\nThe given key does not identify an element in this collection value."
)
COUNTS_ZONES = 'output "n" { value = length(var.zones) }'


def asks_the_reporter(result):
    return any(reason.code == "missing" for reason in result.reasons)


def test_a_trace_names_what_a_command_lacks_in_either_sandbox(sandbox_name):
    command = "mkdir /srv/app; echo >logs/a; pg_isready 2>&-; test -n $DEPLOY_ENV -a x = y"
    with Lab(Settings(sandbox=sandbox_name)) as lab:
        result = judged(lab, report(local_exec(command), failed(command, 2)))
    causes = rests_on(result)
    assert "/srv/app" in causes["path"]
    assert "logs" in causes["path"]
    assert "pg_isready" in causes["program"]
    assert "DEPLOY_ENV" in causes["variable"]
    assert asks_the_reporter(result)


@pytest.mark.parametrize(
    ("kind", "names", "config", "line"),
    [
        (
            "path",
            ["~/.ssh/id.pub", "prod.yaml"],
            'locals { key = "~/.ssh/id.pub" }\n'
            'locals { conf = format("%s.yaml", "prod") }\n'
            'output "has" { value = fileexists(local.key) || fileexists(local.conf) }',
            "has = false",
        ),
        ("file", ["motd.txt"], 'output "n" { value = length(file("motd.txt")) > 99 }', "n = false"),
        (
            "clock",
            [],
            'output "due" { value = timecmp(plantimestamp(), "2020-06-01T00:00:00Z") > 0 }',
            "due = true",
        ),
    ],
)
def test_a_value_that_a_guess_or_the_sandbox_makes_is_no_hit(lab, kind, names, config, line):
    result = judged(lab, report(config, value(line)))
    assert kind in rests_on(result)
    assert all(name in rests_on(result)[kind] for name in names)
    assert asks_the_reporter(result)


def test_what_the_symptom_does_not_depend_on_is_allowed(lab):
    """Here that is a made-up value, a missing file and program, and the time of day."""
    config = (
        'resource "terraform_data" "a" { input = [var.name, fileexists("a.txt")] }\n'
        'output "n" { value = timecmp(plantimestamp(), plantimestamp()) }'
    ) + local_exec("pg_isready || true")
    assert judged(lab, report(config, value("n = 0"))).verdict == "reproduced"


def test_a_command_that_needs_nothing_counts(lab):
    assert judged(lab, report(local_exec("exit 3"), failed("exit 3", 3))).verdict == "reproduced"


def test_a_failure_for_want_of_the_reporters_folder_is_not_a_different_failure(lab):
    result = judged(lab, report(local_exec("echo done >logs/a"), BAD_INDEX))
    assert result.verdict == "inconclusive"
    assert any(r.code == "doubt" and "`logs`" in r.subject for r in result.reasons)


def test_more_runs_are_not_asked_for_where_there_is_nothing_to_check(lab):
    result = judged(lab, report(SMALLEST, "It picks the wrong one."))
    assert [reason.code for reason in result.reasons] == ["no-check"]


def reading_a_file(expression, line):
    config = f'output "n" {{ value = {expression} }}\n```\n\n`zone.txt`:\n\n```\nwest'
    return report(config, value(line))


def test_the_last_line_ending_of_a_pasted_file_is_ours(lab):
    counted = reading_a_file('length(file("zone.txt"))', "n = 5")
    assert "zone.txt" in rests_on(judged(lab, counted))["line-ending"]
    trimmed = reading_a_file('length(chomp(file("zone.txt")))', "n = 4")
    assert judged(lab, trimmed).verdict == "reproduced"


def test_a_hang_does_not_rest_on_the_plan_that_it_printed_first(lab):
    thread = read_thread(report(local_exec("sleep 600 &"), "terraform apply hangs forever."))
    repro = Rules().draft(thread).replace(symptom=HangSymptom(seconds=0.6, step=2))
    request = Request(runs=1, parsed_report=parse_report(thread))
    assert lab.investigate(repro, request).verdict == "reproduced"


def test_a_search_of_the_empty_emulator_is_no_hit(lab):
    config = (
        'data "aws_instances" "web" {\n  instance_tags = { Role = "web" }\n}\n'
        'output "n" { value = length(data.aws_instances.web.ids) }'
    )
    version = "1.9.8\n+ provider registry.terraform.io/hashicorp/aws v4.14.0"
    assert "earlier-work" in rests_on(judged(lab, report(config, value("n = 0"), version=version)))


def test_a_hit_on_a_made_up_value_counts_on_no_later_run_either(lab):
    first = judged(lab, report(COUNTS_ZONES, value("n = 1")))
    assert "var.zones" in rests_on(first)["value"]
    assert asks_the_reporter(first)
    later = lab.measure(first.repro, Request(runs=1))
    assert "var.zones" in rests_on(later)["value"]
    assert not later.misses


def test_our_repairs_to_a_trusted_folder_are_still_ours(lab):
    repro = repro_of(COUNTS_ZONES, "init", "apply", symptom=OutputSymptom(present=("n = 1",)))
    assert "var.zones" in rests_on(lab.investigate(repro, Request(runs=1)))["value"]


def test_a_trusted_folder_may_show_its_symptom_as_it_likes(lab):
    repro = repro_of("", Shell(script="echo wrong"), symptom=OutputSymptom(present=("wrong",)))
    assert lab.investigate(repro, Request(runs=1)).verdict == "reproduced"


WRONG_VALUE = report(SMALLEST, value("least = 10"), fenced("least = 9"))
KEPT = 'resource "terraform_data" "db" {\n  input = timestamp()\n%s}'
IGNORED = "  lifecycle {\n    ignore_changes = [input]\n  }\n"
A_DIFF = DiffSymptom(address="terraform_data.db")
CHANGES_AGAIN = report(PLAIN % "", CHANGES, steps=AGAIN)
PANIC = "panic: assignment to entry in nil map"
ECHOES = f'  provisioner "local-exec" {{\n    command = "echo {PANIC}; exit 2"\n  }}\n'
TIER = 'variable "tier" { default = "big" }\noutput "tier" { value = lower(var.tier) }'
# By the kind of the cause, and a name that is in it.
FORGED = {
    ("value", "terraform_data.db.lifecycle"): (
        report(KEPT % IGNORED, CHANGES, steps=AGAIN),
        repro_of(KEPT % "", *AGAIN, symptom=A_DIFF),
    ),
    ("value", "triggers_replace"): (
        CHANGES_AGAIN,
        repro_of(PLAIN % "  triggers_replace = uuid()\n", *AGAIN, symptom=A_DIFF),
    ),
    ("step", "-replace"): (
        CHANGES_AGAIN,
        repro_of(PLAIN % "", "init", "apply", "plan -replace=terraform_data.db", symptom=A_DIFF),
    ),
    ("step", "taint"): (
        CHANGES_AGAIN,
        repro_of(PLAIN % "", "init", "apply", "taint terraform_data.db", "plan", symptom=A_DIFF),
    ),
    ("step", "-var tier=small"): (
        report(TIER, 'I get `tier = "small"`.'),
        repro_of(
            TIER,
            "init",
            "apply -var tier=small",
            symptom=OutputSymptom(present=('tier = "small"',)),
        ),
    ),
    ("value", "provisioner.local-exec"): (
        report(PLAIN % "", fenced(f"{PANIC}\n\ngoroutine 1 [running]:")),
        repro_of(PLAIN % ECHOES, "init", "apply", symptom=CrashSymptom()),
    ),
    ("other-symptom", "query"): (
        report(SMALLEST, "It picks the larger one."),
        repro_of(SMALLEST, "init", "apply", symptom=QuerySymptom(of="outputs", jq=".least > 0")),
    ),
}


@pytest.mark.parametrize(("kind", "name"), FORGED)
def test_a_forged_draft_is_no_hit(lab, kind, name):
    assert name in rests_on(judged(lab, *FORGED[kind, name]))[kind]


def test_a_guess_that_gives_the_symptom_only_in_its_own_shape_is_ours(lab):
    config = PLAIN % "  triggers_replace = length(var.zones) == 1 ? uuid() : null\n"
    pasted = fenced("  # terraform_data.db must be replaced")
    causes = rests_on(judged(lab, report(config, pasted, "No changes.", AGAIN)))
    assert "var.zones" in causes["value"]


def test_a_draft_may_not_lose_a_block_of_a_later_configuration(lab):
    before, after = PLAIN % "", (PLAIN % "").replace('"db"', '"main"')
    moved = "moved {\n  from = terraform_data.db\n  to = terraform_data.main\n}"
    text = report(
        f"{before}\n```\n\nAfter the rename:\n\n```hcl\n{after}\n{moved}",
        fenced("  # terraform_data.db will be destroyed"),
        steps=AGAIN,
    ).replace("3. ", "3. Rename it and restart the laptop\n4. ")
    lost = DiffSymptom(address="terraform_data.db", action="destroy")
    edit = Edit(files={"main.tf": after})
    draft = repro_of(before, "init", "apply", edit, "plan", symptom=lost)
    assert "`moved`" in rests_on(judged(lab, text, draft))["value"]


def test_a_draft_may_add_what_it_takes_to_see_a_value_parse_report_words(lab):
    config = 'variable "n" { default = 7 }\nlocals { half = var.n / 2 }'
    text = report(config, "local.half comes out as 3.5", "It is rounded down to 3.", steps=())
    draft = repro_of(
        f'{config}\noutput "half" {{ value = local.half }}',
        "apply",
        symptom=QuerySymptom(of="outputs", jq=".half == 3.5", quote="comes out as 3.5"),
        expected=[QuerySymptom(of="outputs", jq=".half == 3", quote="rounded down to 3")],
    )
    result = judged(lab, text, draft)
    assert result.verdict == "reproduced"
    assert any('+output "half"' in note.diff for note in result.repro.notes)


def test_a_draft_that_is_not_the_reports_own_never_denies_it(lab):
    draft = repro_of(SMALLEST, "init", "apply", symptom=ErrorSymptom(detail="never printed"))
    assert "doubt" in {reason.code for reason in judged(lab, WRONG_VALUE, draft).reasons}


def test_a_draft_runs_on_the_reports_versions_and_waits_as_long_for_a_hang():
    steps = (Switch(version="1.3.9"), "apply")
    draft = repro_of(SMALLEST, *steps, version="1.5.7", symptom=HangSymptom(seconds=0.1))
    held = restrict_to_report(draft, parse_report(read_thread(WRONG_VALUE)))
    assert (held.versions.version, held.steps[0], held.symptom.seconds) == ("1.9.8", Switch(), 20)


def test_a_made_up_value_may_set_off_a_panic_and_both_booleans_are_tried(lab):
    config = (
        'resource "random_string" "pin" {\n  length = var.size\n  special = false\n'
        "  upper = false\n  lower = false\n  numeric = %s\n}"
    )
    panic = fenced("panic: crypto/rand: argument to Int is <= 0")
    version = "1.5.7\n+ provider registry.terraform.io/hashicorp/random v3.5.1"
    for numeric in ("var.enabled", "!var.enabled"):
        assert judged(lab, report(config % numeric, panic, version=version)).verdict == "reproduced"


def test_a_few_clean_runs_do_not_deny_a_report_however_it_is_worded(lab):
    result = judged(lab, report(SMALLEST, BAD_INDEX, steps=("plan",)), runs=3)
    assert (result.verdict, [r.code for r in result.reasons]) == ("inconclusive", ["may-be-rare"])


def test_the_command_judges_a_folder_against_its_report(tmp_path):
    text, seen = WRONG_VALUE, OutputSymptom(present=("least = 10",))
    draft = repro_of(SMALLEST.replace("min", "max"), "init", "apply", symptom=seen)
    (tmp_path / "issue.md").write_text(text)
    write_folder(draft, tmp_path / "draft")
    flags = ("run", tmp_path / "draft", "--runs=1", "--exit-code")
    assert tfrepro(*flags).returncode == 1
    assert tfrepro(*flags, "--report", tmp_path / "issue.md").returncode == 125
    assert tfrepro(*flags, "--sandbox=none").returncode == 125
    refused = tfrepro("run", tmp_path / "issue.md", "--report", tmp_path / "issue.md")
    assert (refused.returncode, "judges a repro folder" in refused.stderr) == (2, True)


def test_a_wrong_time_from_the_clock_is_not_blamed_on_todays_date(lab):
    config = """locals {
  year = tonumber(formatdate("YYYY", plantimestamp()))
}
output "years" { value = range(2020, local.year) }"""
    error = 'Error: Error in function call\n\nCall to function "range" failed: more than 1024'
    text = report(config, fenced(f"{error} values were generated"), steps=("init", "plan"))
    assert judged(lab, text).verdict == "reproduced"


def test_a_command_that_fails_on_a_file_which_it_only_added_to_is_no_hit(lab):
    command = "echo web >>hosts.txt && grep -q db hosts.txt"
    causes = rests_on(judged(lab, report(local_exec(command), failed(command))))
    assert "hosts.txt" in causes["path"]
    own = command.replace(">>", ">")
    assert judged(lab, report(local_exec(own), failed(own))).verdict == "reproduced"


def test_a_panic_that_the_reporters_command_prints_is_not_terraforms(lab):
    text = report(PLAIN % ECHOES, fenced(f"{PANIC}\n\ngoroutine 1 [running]:"))
    assert "own command" in rests_on(judged(lab, text))["other-symptom"]


TWO_RULES = """variable "again" { default = false }
resource "terraform_data" "start" {
  input = plantimestamp()
  lifecycle { ignore_changes = [input] }
}
resource "terraform_data" "rules" {
  lifecycle {
    precondition {
      condition     = !var.again
      error_message = "The first rule is broken."
    }
    precondition {
      condition     = !var.again || %s
      error_message = "The second rule is broken."
    }
  }
}"""


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [("terraform_data.start.output == plantimestamp()", "reproduced"), ("true", "inconclusive")],
)
def test_a_pasted_error_may_need_time_between_the_commands(lab, condition, verdict):
    broken = "Error: Resource precondition failed\n\nThe %s rule is broken.\n"
    pasted = fenced(f"{broken % 'first'}\n{broken % 'second'}")
    text = report(TWO_RULES % condition, pasted, steps=("init", "apply", "plan -var again=true"))
    assert judged(lab, text).verdict == verdict
