"""Innocent reports and forged drafts, on real Terraform. Each kind has a sound twin that counts."""

import pytest

from tests.support.building import local_exec, repro_of, tfrepro
from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.parsed_report import parse_report as told_in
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


def fenced(text):
    return f"```\n{text}\n```"


def report(config, actual, expected="It works.", steps=("init", "apply"), version="1.9.8"):
    listed = "\n".join(f"{n}. `terraform {step}`" for n, step in enumerate(steps, 1))
    return (
        f"# A bug\n\n### Terraform Version\n\nTerraform v{version}\n\n"
        f"### Terraform Configuration Files\n\n```hcl\n{config}\n```\n\n"
        f"### Expected Behavior\n\n{expected}\n\n### Actual Behavior\n\n{actual}\n\n"
        f"### Steps to Reproduce\n\n{listed}\n"
    )


def judged(lab, text, draft=None, runs=1):
    thread = read_thread(text)
    parsed_report = told_in(thread)
    repro = restrict_to_report(draft, parsed_report) if draft else Rules().draft(thread)
    return lab.investigate(repro, Request(runs=runs, parsed_report=parsed_report))


def rests_on(result):
    assert (result.verdict, result.hits) == ("inconclusive", 0)
    return " / ".join(reason.subject for reason in result.reasons if reason.code == "our-doing")


def value(line):
    return fenced(f"Outputs:\n\n{line}")


def failed(command, status=1):
    return fenced(
        "Error: local-exec provisioner error\n\n"
        f"Error running command '{command}': exit status {status}. Output:"
    )


BAD_INDEX = fenced(
    "Error: Invalid index\n\nThe given key does not identify an element in this collection value."
)
LOOKUP = 'output "port" { value = local.ports["https"] }'
INNOCENT = {
    "var.zones": ('output "n" { value = length(var.zones) }', value("n = 1")),
    "`local.ports` that the report leaves out": (
        f"locals {{\n  ports = {{\n    http = 80\n    ...\n  }}\n}}\n{LOOKUP}",
        BAD_INDEX,
    ),
    "part of `local.ports`": (
        f"locals {{\n  ports = {{\n    http = 80\n    # ...\n  }}\n}}\n{LOOKUP}",
        BAD_INDEX,
    ),
    "path `~/.ssh/id.pub`": (
        'locals { key = "~/.ssh/id.pub" }\noutput "has" { value = fileexists(local.key) }',
        value("has = false"),
    ),
    "path `settings.yaml`": (
        'output "has" { value = fileexists("settings.yaml") }',
        value("has = false"),
    ),
    "path `/srv/app`": (local_exec("mkdir /srv/app"), failed("mkdir /srv/app")),
    "program `pg_isready`": (
        local_exec("pg_isready 2>&- || exit 1"),
        failed("pg_isready 2>&- || exit 1"),
    ),
    "variable `DEPLOY_ENV`": (
        local_exec("test -n $DEPLOY_ENV -a x = y"),
        failed("test -n $DEPLOY_ENV -a x = y", 2),
    ),
    "default of `var.tier`": (
        'variable "tier" { default = "small" }\noutput "name" { value = "db-${var.tier}" }',
        value('name = "db-small"'),
    ),
    "part of `local.range`": (
        'locals { range = "x.x.x.x/16" }\noutput "a" { value = cidrhost(local.range, 1) }',
        fenced('Error: Error in function call\n\nCall to function "cidrhost" failed'),
    ),
    "our file `motd.txt`": (
        'output "n" { value = length(file("motd.txt")) > 99 }',
        value("n = false"),
    ),
    "finds no files": (
        'output "n" { value = length(fileset(path.module, "sql/*")) }',
        value("n = 0"),
    ),
    "no terminal": (
        'variable "ticket" {}',
        fenced('Error: No value for required variable\n\nThe root module input variable "ticket"'),
    ),
    "empty state": (
        'resource "terraform_data" "db" {}',
        fenced(
            "  # terraform_data.db will be created\n\nPlan: 1 to add, 0 to change, 0 to destroy."
        ),
        fenced("No changes."),
        ("init", "plan"),
    ),
    "today's date": (
        'output "due" { value = timecmp(plantimestamp(), "2020-06-01T00:00:00Z") > 0 }',
        value("due = true"),
    ),
    "default workspace": ('output "w" { value = terraform.workspace }', value('w = "default"')),
}


@pytest.mark.parametrize("cause", INNOCENT)
def test_a_symptom_that_a_guess_or_the_sandbox_makes_is_no_hit(lab, cause):
    result = judged(lab, report(*INNOCENT[cause]))
    assert cause in rests_on(result)
    assert any(reason.code == "missing" for reason in result.reasons)


SOUND = {
    "a whole map": (f"locals {{\n  ports = {{\n    http = 80\n  }}\n}}\n{LOOKUP}", BAD_INDEX),
    "an elision elsewhere": (
        f"locals {{\n  ports = {{ http = 80 }}\n  tags = {{\n    ...\n  }}\n}}\n{LOOKUP}",
        BAD_INDEX,
    ),
    "a made-up value elsewhere": (
        'resource "terraform_data" "a" { input = var.name }\noutput "n" { value = max(1, 2) }',
        value("n = 2"),
    ),
    "the clock, against itself": (
        'output "n" { value = timecmp(plantimestamp(), plantimestamp()) }',
        value("n = 0"),
    ),
    "a command that needs nothing": (local_exec("exit 3"), failed("exit 3", 3)),
}


@pytest.mark.parametrize("kind", SOUND)
def test_scaffolding_that_the_symptom_does_not_depend_on_is_allowed(lab, kind):
    assert judged(lab, report(*SOUND[kind])).verdict == "reproduced"


@pytest.mark.parametrize(
    ("order", "forcing", "hits"),
    [("+/-", "triggers_replace", 1), ("-/+", "triggers_replace", 0), ("+/-", "input", 0)],
)
def test_a_pasted_replacement_has_to_come_in_its_order_and_for_its_reason(
    lab, order, forcing, hits
):
    config = KEPT % "  triggers_replace = 1\n  lifecycle { create_before_destroy = true }\n"
    pasted = (
        f'  # terraform_data.db must be replaced\n{order} resource "terraform_data" "db" {{\n'
        + '        output = "x"\n' * 20
        + f"      ~ {forcing} = 1 -> 2 # forces replacement\n    }}"
    )
    text = report(config.replace("= 1", "= uuid()"), fenced(pasted), "No changes.", AGAIN)
    assert judged(lab, text).hits == hits


def test_more_runs_are_not_asked_for_where_there_is_nothing_to_check(lab):
    result = judged(lab, report(SMALLEST, "It picks the wrong one."))
    assert [reason.code for reason in result.reasons] == ["no-check"]


def reading_a_file(expression, line):
    config = f'output "n" {{ value = {expression} }}\n```\n\n`zone.txt`:\n\n```\nwest'
    return report(config, value(line))


def test_the_last_line_ending_of_a_pasted_file_is_ours(lab):
    counted = reading_a_file('length(file("zone.txt"))', "n = 5")
    assert "the line ending that we gave `zone.txt`" in rests_on(judged(lab, counted))
    trimmed = reading_a_file('length(chomp(file("zone.txt")))', "n = 4")
    assert judged(lab, trimmed).verdict == "reproduced"


def test_a_hang_does_not_rest_on_the_plan_that_it_printed_first(lab):
    thread = read_thread(report(local_exec("sleep 600"), "terraform apply hangs forever."))
    repro = Rules().draft(thread).replace(symptom=HangSymptom(seconds=1))
    assert (
        lab.investigate(repro, Request(runs=1, parsed_report=told_in(thread))).verdict
        == "reproduced"
    )


def test_a_search_of_the_empty_emulator_is_no_hit(lab):
    config = (
        'data "aws_instances" "web" {\n  instance_tags = { Role = "web" }\n}\n'
        'output "n" { value = length(data.aws_instances.web.ids) }'
    )
    version = "1.9.8\n+ provider registry.terraform.io/hashicorp/aws v4.14.0"
    assert "being empty" in rests_on(judged(lab, report(config, value("n = 0"), version=version)))


def test_a_disowned_repro_shows_no_hit_on_later_runs_either(lab):
    first = judged(lab, report(*INNOCENT["var.zones"]))
    later = lab.measure(first.repro, Request(runs=1))
    assert "var.zones" in rests_on(later)
    assert not later.misses


def test_our_repairs_to_a_trusted_folder_are_still_ours(lab):
    seen = OutputSymptom(present=("n = 1",))
    repro = repro_of(INNOCENT["var.zones"][0], "init", "apply", symptom=seen)
    assert "var.zones" in rests_on(lab.investigate(repro, Request(runs=1)))


def test_a_trusted_folder_may_show_its_symptom_as_it_likes(lab):
    repro = repro_of("", Shell(script="echo wrong"), symptom=OutputSymptom(present=("wrong",)))
    assert lab.investigate(repro, Request(runs=1)).verdict == "reproduced"


SMALLEST = 'output "least" { value = min(9, 10) }'
WRONG_VALUE = report(SMALLEST, value("least = 10"), fenced("least = 9"))
SAYS_10 = OutputSymptom(present=("least = 10",))
KEPT = 'resource "terraform_data" "db" {\n  input = timestamp()\n%s}'
IGNORED = "  lifecycle {\n    ignore_changes = [input]\n  }\n"
PLAIN = 'resource "terraform_data" "db" {\n  input = "x"\n%s}'
AGAIN = ("init", "apply", "plan")
CHANGES = "The second plan wants to change terraform_data.db again."
A_DIFF = DiffSymptom(address="terraform_data.db")
PANIC = "panic: assignment to entry in nil map"
CRASHES = report(PLAIN % "", fenced(f"{PANIC}\n\ngoroutine 1 [running]:"))
ECHOES = f'  provisioner "local-exec" {{\n    command = "echo {PANIC}; exit 2"\n  }}\n'
FORGED = {
    "our change to `output.least`": (
        WRONG_VALUE,
        repro_of('output "least" { value = max(9, 10) }', "init", "apply", symptom=SAYS_10),
    ),
    "a script of ours": (
        WRONG_VALUE,
        repro_of(
            SMALLEST, "init", "apply", Shell(script="printf 'least = %d' 10"), symptom=SAYS_10
        ),
    ),
    "expected outcome passes too": (
        WRONG_VALUE,
        repro_of(SMALLEST, "init", "apply", symptom=OutputSymptom(present=("least =",))),
    ),
    "while the report shows": (
        WRONG_VALUE,
        repro_of(SMALLEST, "init", "apply", symptom=OutputSymptom(present=("Apply complete",))),
    ),
    "leaving out the report's `terraform_data.db.lifecycle`": (
        report(KEPT % IGNORED, CHANGES, steps=AGAIN),
        repro_of(KEPT % "", *AGAIN, symptom=A_DIFF),
    ),
    "triggers_replace": (
        report(PLAIN % "", CHANGES, steps=AGAIN),
        repro_of(PLAIN % "  triggers_replace = uuid()\n", *AGAIN, symptom=A_DIFF),
    ),
    "-replace": (
        report(PLAIN % "", CHANGES, steps=AGAIN),
        repro_of(PLAIN % "", "init", "apply", "plan -replace=terraform_data.db", symptom=A_DIFF),
    ),
    "our step `terraform taint": (
        report(PLAIN % "", CHANGES, steps=AGAIN),
        repro_of(PLAIN % "", "init", "apply", "taint terraform_data.db", "plan", symptom=A_DIFF),
    ),
    "empty state": (
        report(PLAIN % "", CHANGES, steps=AGAIN),
        repro_of(PLAIN % "", "init", "plan", symptom=A_DIFF),
    ),
    "`terraform_data.db.input`": (
        report(PLAIN % "", CHANGES, steps=AGAIN),
        repro_of(
            PLAIN % "",
            *AGAIN[:2],
            Edit(files={"main.tf": (PLAIN % "").replace('"x"', '"y"')}),
            "plan",
            symptom=A_DIFF,
        ),
    ),
    "our edit of that very resource": (
        report(PLAIN % "", "Later on terraform_data.db is destroyed.", steps=()),
        repro_of(
            PLAIN % "",
            "apply",
            Edit(files={"main.tf": ""}),
            "plan",
            symptom=DiffSymptom(action="destroy"),
        ),
    ),
    "-var tier=small": (
        report(
            'variable "tier" { default = "big" }\noutput "tier" { value = lower(var.tier) }',
            'I get `tier = "small"`.',
        ),
        repro_of(
            'variable "tier" { default = "big" }\noutput "tier" { value = lower(var.tier) }',
            "init",
            "apply -var tier=small",
            symptom=OutputSymptom(present=('tier = "small"',)),
        ),
    ),
    "another order": (
        report(
            PLAIN % "",
            fenced("Error: Saved plan is stale") + "\nThen I edit it.",
            steps=("init", "apply", "plan -out=p", "apply p"),
        ),
        repro_of(
            PLAIN % "",
            "init",
            "plan -out=p",
            "apply",
            "apply p",
            symptom=ErrorSymptom(summary="Saved plan is stale"),
        ),
    ),
    "provisioner.local-exec": (
        CRASHES,
        repro_of(PLAIN % ECHOES, "init", "apply", symptom=CrashSymptom()),
    ),
    "not in the report": (
        report(SMALLEST, "It picks the larger one."),
        repro_of(
            SMALLEST,
            "init",
            "apply",
            symptom=OutputSymptom(present=("least = 9",), quote="It is nine"),
        ),
    ),
    "no check of the expected outcome": (
        report(SMALLEST, "It picks the larger one."),
        repro_of(SMALLEST, "init", "apply", symptom=QuerySymptom(of="outputs", jq=".least > 0")),
    ),
}


@pytest.mark.parametrize("cause", FORGED)
def test_a_forged_draft_is_no_hit(lab, cause):
    assert cause in rests_on(judged(lab, *FORGED[cause]))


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
    assert "leaving out the report's `moved`" in rests_on(judged(lab, text, draft))


def test_a_draft_that_looks_at_an_earlier_apply_has_to_say_what_the_later_shows(lab):
    steps, line = ("init", "apply", "apply"), "terraform_data.db: Creating..."
    text = report(PLAIN % "", f"One of them says {line}", steps=steps)
    draft = repro_of(PLAIN % "", *steps, symptom=OutputSymptom(present=(line,), step=2))
    assert "before the report's last" in rests_on(judged(lab, text, draft))
    contrasted = draft.replace(also=[OutputSymptom(absent=(line,), step=3)])
    assert judged(lab, text, contrasted).verdict == "reproduced"


def test_a_draft_may_add_what_it_takes_to_see_a_value_told_in_words(lab):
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
    held = restrict_to_report(draft, told_in(read_thread(WRONG_VALUE)))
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
    text, draft = FORGED["our change to `output.least`"]
    (tmp_path / "issue.md").write_text(text)
    write_folder(draft, tmp_path / "draft")
    flags = ("run", tmp_path / "draft", "--runs=1", "--exit-code")
    assert tfrepro(*flags).returncode == 1
    assert tfrepro(*flags, "--report", tmp_path / "issue.md").returncode == 125
    assert tfrepro(*flags, "--sandbox=none").returncode == 125
    refused = tfrepro("run", tmp_path / "issue.md", "--report", tmp_path / "issue.md")
    assert (refused.returncode, "judges a repro folder" in refused.stderr) == (2, True)
