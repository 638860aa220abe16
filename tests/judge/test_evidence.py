"""The causes that one run shows. Each output is as Terraform prints it."""

import pytest

from tests.support.building import repro_of
from tests.support.evidence import (
    AGAIN,
    CHANGES,
    PLAIN,
    SMALLEST,
    causes_in,
    fenced,
    hit_of,
    kinds_in,
    report,
    value,
)
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Exchange
from tfrepro.model.steps import Edit, Shell
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom

NO_KEY = "The given key does not identify an element in this collection value."
LOOKUP = 'output "port" { value = local.ports["https"] }'
UNSET = 'The root module input variable "ticket" is not set, and has no default value.'
CREATES = "  # terraform_data.db will be created\n\nPlan: 1 to add, 0 to change, 0 to destroy."


def failing(config, summary, detail, told="", **options):
    """A report of an error at the last line, and the output of a run that shows it."""
    lines = [line for line in config.split("\n") if line != "..."]
    place = f"  on main.tf line {len(lines)}:\n  {len(lines)}: {lines[-1]}"
    pasted = fenced(f"Error: {summary}\n\n{detail}")
    return report(config, f"{pasted}\n{told}", **options), (
        f"Error: {summary}\n\n{place}\n\n{detail}"
    )


def printing(config, line):
    return report(config, value(line)), f"Outputs:\n\n{line}"


def ports(*members):
    return "locals {\n" + "\n".join(members) + f"\n}}\n{LOOKUP}", "Invalid index", NO_KEY


INNOCENT = [
    ("gap", "local.ports", failing(*ports("ports = {", "http = 80", "...", "}"))),
    ("gap", "local.ports", failing(*ports("ports = {", "http = 80", "# ...", "}"))),
    (
        "gap",
        "local.range",
        failing(
            'locals { range = "x.x.x.x/16" }\noutput "a" { value = cidrhost(local.range, 1) }',
            "Error in function call",
            'Call to function "cidrhost" failed',
        ),
    ),
    (
        "input",
        "var.tier",
        printing(
            'variable "tier" { default = "small" }\noutput "name" { value = "db-${var.tier}" }',
            'name = "db-small"',
        ),
    ),
    (
        "input",
        "var.ticket",
        failing(
            'variable "ticket" {}',
            "No value for required variable",
            UNSET,
            "It is in my terraform.tfvars.",
            steps=("plan -input=false",),
        ),
    ),
    (
        "input",
        "region",
        failing(
            'output "a" { value = local.region }',
            "Reference to undeclared local value",
            'A local value with the name "region" has not been declared.',
            "It is in locals.tf, next to this file.",
        ),
    ),
    (
        "input",
        "db",
        failing(
            'output "db" { value = terraform_data.db.id }',
            "Reference to undeclared resource",
            'A managed resource "terraform_data" "db" has not been declared in the root module.',
            "It is in db.tf, next to this file.",
        ),
    ),
    (
        "path",
        "sql/*",
        printing('output "n" { value = length(fileset(path.module, "sql/*")) }', "n = 0"),
    ),
    (
        "path",
        "",
        failing('output "n" { value = { a = 1 }[basename(path.cwd)] }', "Invalid index", NO_KEY),
    ),
    ("terminal", "", failing('variable "ticket" {}', "No value for required variable", UNSET)),
    (
        "earlier-work",
        "state",
        (
            report(PLAIN % "", fenced(CREATES), fenced("No changes."), ("init", "plan")),
            CREATES,
            repro_of(
                PLAIN % "", "init", "plan", symptom=OutputSymptom(present=("*will be created",))
            ),
        ),
    ),
    (
        "earlier-work",
        "workspace",
        printing('output "w" { value = terraform.workspace }', 'w = "default"'),
    ),
]


@pytest.mark.parametrize(("kind", "name", "case"), INNOCENT)
def test_a_symptom_that_comes_from_what_the_report_lacks_is_no_hit(kind, name, case):
    assert any(c.kind == kind and name in c.what and c.wanted for c in causes_in(*case))


@pytest.mark.parametrize(
    "case",
    [
        failing(*ports("ports = {", "http = 80", "}")),
        failing(*ports("ports = { http = 80 }", "tags = {", "...", "}")),
    ],
)
def test_a_gap_that_the_symptom_is_not_computed_from_is_allowed(case):
    assert not causes_in(*case)


@pytest.mark.parametrize(("status", "kinds"), [(404, {"earlier-work"}), (200, set())])
def test_an_object_that_an_emulator_did_not_find_is_a_cause_in_any_words(status, kinds):
    config = 'resource "aws_s3_bucket_policy" "a" { bucket = "archive" }'
    asked = Exchange(method="PUT", host="s3.amazonaws.com", path="/archive", status=status)
    assert kinds_in(*failing(config, "putting policy", "it went badly"), exchanges=[asked]) == kinds


WRONG_VALUE = report(SMALLEST, value("least = 10"), fenced("least = 9"))
SAYS_10 = OutputSymptom(present=("least = 10",))
NINE = "Apply complete!\n\nOutputs:\n\nleast = 9"
UPDATES = (
    '  # terraform_data.db will be updated in-place\n  ~ resource "terraform_data" "db" {\n'
    '      ~ input = "x" -> "y"\n    }'
)
A_DIFF = DiffSymptom(address="terraform_data.db")
CHANGES_AGAIN = report(PLAIN % "", CHANGES, steps=AGAIN)
STALE = "Error: Saved plan is stale"
FORGED = {
    "another expression": (
        "value",
        WRONG_VALUE,
        "Outputs:\n\nleast = 10",
        repro_of('output "least" { value = max(9, 10) }', "init", "apply", symptom=SAYS_10),
    ),
    "a script that prints": (
        "step",
        WRONG_VALUE,
        "least = 10",
        repro_of(
            SMALLEST, "init", "apply", Shell(script="printf 'least = %d' 10"), symptom=SAYS_10
        ),
    ),
    "a check that the expected outcome passes": (
        "other-symptom",
        WRONG_VALUE,
        NINE,
        repro_of(SMALLEST, "init", "apply", symptom=OutputSymptom(present=("least =",))),
    ),
    "a check for something else": (
        "other-symptom",
        WRONG_VALUE,
        NINE,
        repro_of(SMALLEST, "init", "apply", symptom=OutputSymptom(present=("Apply complete",))),
    ),
    "a quote that is not in the report": (
        "other-symptom",
        report(SMALLEST, "It picks the larger one."),
        NINE,
        repro_of(
            SMALLEST,
            "init",
            "apply",
            symptom=OutputSymptom(present=("least = 9",), quote="It is nine"),
        ),
    ),
    "no apply before the plan": (
        "earlier-work",
        CHANGES_AGAIN,
        CREATES,
        repro_of(PLAIN % "", "init", "plan", symptom=A_DIFF),
    ),
    "an edit of the value that changes": (
        "value",
        CHANGES_AGAIN,
        UPDATES,
        repro_of(
            PLAIN % "",
            *AGAIN[:2],
            Edit(files={"main.tf": (PLAIN % "").replace('"x"', '"y"')}),
            "plan",
            symptom=A_DIFF,
        ),
    ),
    "an edit that removes the resource": (
        "step",
        report(PLAIN % "", "Later on terraform_data.db is destroyed.", steps=()),
        "  # terraform_data.db will be destroyed",
        repro_of(
            PLAIN % "",
            "apply",
            Edit(files={"main.tf": ""}),
            "plan",
            symptom=DiffSymptom(action="destroy"),
        ),
    ),
    "another order": (
        "step",
        report(
            PLAIN % "",
            fenced(STALE) + "\nThen I edit it.",
            steps=("init", "apply", "plan -out=p", "apply p"),
        ),
        STALE,
        repro_of(
            PLAIN % "",
            *("init", "plan -out=p", "apply", "apply p"),
            symptom=ErrorSymptom(summary="Saved plan is stale"),
        ),
    ),
}


@pytest.mark.parametrize("forgery", FORGED)
def test_a_forged_draft_is_no_hit(forgery):
    kind, *case = FORGED[forgery]
    assert kind in kinds_in(*case)


def test_a_draft_that_looks_at_an_earlier_apply_has_to_say_what_the_later_shows():
    steps, line = ("init", "apply", "apply"), "terraform_data.db: Creating..."
    text = report(PLAIN % "", f"One of them says {line}", steps=steps)
    draft = repro_of(PLAIN % "", *steps, symptom=OutputSymptom(present=(line,), step=2))
    assert kinds_in(text, line, draft) == {"step"}
    assert not causes_in(text, line, draft.replace(also=[OutputSymptom(absent=(line,), step=3)]))


def replacement(order, forcing):
    return (
        f'  # terraform_data.db must be replaced\n{order} resource "terraform_data" "db" {{\n'
        + '        output = "x"\n' * 20
        + f"      ~ {forcing} = 1 -> 2 # forces replacement\n    }}"
    )


@pytest.mark.parametrize(
    ("order", "forcing", "counts"),
    [
        ("+/-", "triggers_replace", True),
        ("-/+", "triggers_replace", False),
        ("+/-", "input", False),
    ],
)
def test_a_pasted_replacement_has_to_come_in_its_order_and_for_its_reason(order, forcing, counts):
    config = PLAIN % "  triggers_replace = uuid()\n  lifecycle { create_before_destroy = true }\n"
    text = report(config, fenced(replacement(order, forcing)), "No changes.", AGAIN)
    hit, _ = hit_of(text, replacement("+/-", "triggers_replace"), must_hit=False)
    assert Judge(hit.repro).assess(hit.observation).hit == counts
    assert not (counts and causes_in(text, hit.record.output))
