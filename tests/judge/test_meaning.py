"""Output is compared by what it means, and a fix is a difference that was seen."""

import pytest

from tests.support.building import repro_of
from tfrepro.judge.difference import meanings_of_hit, only_printing_differs
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import errors

NO_COLOUR = """\
Error: Invalid index

  on main.tf line 2, in output "size":
   2:   value = local.sizes[var.env]
    ├────────────────
    │ var.env is "Prod"

The given key does not identify an element.
"""
BOXED = "╷\n" + "".join(f"│ {line}\n" for line in NO_COLOUR.splitlines()) + "╵\n"


def run(output, status=0):
    record = StepRecord(number=1, exit_status=status, failed=bool(status), output=output, seconds=0)
    return Observation(steps=[record])


@pytest.mark.parametrize("printed", [NO_COLOUR, BOXED])
@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "14:02:11.123 STDERR tofu: ",
        "14:02:11.123 STDERR [envs/prod] terraform: ",
        "2025-03-04T10:00:00.1234567Z ",
        "[2025-03-04T10:00:00.123Z] ",
        "10:00:00  ",
        "deploy-1  | ",
    ],
)
def test_an_error_reads_alike_however_it_is_wrapped(printed, prefix):
    (error,) = errors("".join(f"{prefix}{line}\n" for line in printed.splitlines()))
    assert (error.summary, error.line) == ("Invalid index", 2)
    assert error.detail == "The given key does not identify an element."


def test_opentofu_gives_terraforms_error_under_its_own_name():
    repro = repro_of("", "plan", symptom=ErrorSymptom(summary="Terraform cannot tell the count"))
    assert Judge(repro).assess(run("Error: OpenTofu cannot tell the count", 1)).hit


@pytest.mark.parametrize(
    ("reported", "pasted", "ran", "printed", "kind"),
    [
        ("0.13.5", "x = 10.0.0.1/16", "1.15.5", 'x = "10.0.0.1/16"', "hit"),
        ("0.13.5", "x = 10.0.0.1/16", "1.15.5", 'x = "10.0.0.0/16"', "clean"),
        ("0.13.5", 'x = {"a":1}', "1.15.5", r'x = "{\"a\":1}"', "hit"),
        ("0.13.5", "x = one two", "1.15.5", "x = <<EOT\none\ntwo\nEOT", "hit"),
        ("0.12.31", 'x = [ "b", "a", ]', "1.15.5", 'x = tolist([\n  "b",\n  "a",\n])', "hit"),
        ("0.12.31", 'x = [ "b", "a", ]', "1.15.5", 'x = tolist([\n  "a",\n  "b",\n])', "clean"),
        ("0.11.14", "x = [ b, a ]", "1.15.5", 'x = toset([\n  "b",\n  "a",\n])', "hit"),
        ("0.14.0", "x = (sensitive)", "1.15.5", "x = (sensitive value)", "hit"),
        # These differ in a type, which may or may not be what the report is about.
        ("0.13.5", "x = [ 1, ]", "1.15.5", 'x = [\n  "1",\n]', "similar-error"),
        ("1.5.7", 'x = "a"', "0.13.7", "x = a", "similar-error"),
        ("1.5.7", "x = tolist([ 1, ])", "1.15.5", "x = [\n  1,\n]", "similar-error"),
        # Both releases print types, so this one has changed.
        ("1.5.7", "x = 1", "1.15.5", 'x = "1"', "clean"),
    ],
)
def test_a_value_is_compared_across_ways_of_printing_it(reported, pasted, ran, printed, kind):
    symptom = OutputSymptom(present=[pasted], whole_lines=True)
    repro = repro_of("", "apply", version=reported, symptom=symptom)
    assert Judge(repro, version=ran).assess(run(f"Outputs:\n\n{printed}\n")).kind == kind


def test_an_expected_line_is_not_missing_for_being_quoted():
    repro = repro_of("", "apply", version="0.13.5", symptom=OutputSymptom(absent=["x = a"]))
    assert Judge(repro, version="1.15.5").assess(run('x = "a"\n')).kind == "clean"


def at(line, heading):
    return (
        f'{heading}\n\n  on main.tf line {line}, in output "a":\n   {line}: value = 1\n\nDetail.\n'
    )


def update(*lines):
    return "\n".join(
        ["  # a.b will be updated in-place", '  ~ resource "a" "b" {', *lines, "    }"]
    )


OLD_WARNING, OLD_ERROR = at(2, "Warning: Old words"), at(2, "Error: Old words")
WARNS, FAILS = WarningSymptom(summary="Old words"), ErrorSymptom(summary="Old words")
NOTHING = "No changes. Infrastructure is up-to-date."
SIZE, NAME = "      ~ size = 1 -> 2", '        name = "x"'


@pytest.mark.parametrize(
    ("symptom", "old", "new", "is_same"),
    [
        (WARNS, OLD_WARNING, at(2, "Warning: Put otherwise"), True),
        (WARNS, OLD_WARNING, at(7, "Warning: Put otherwise"), False),
        (WARNS, OLD_WARNING, "Success!", False),
        (FAILS, OLD_ERROR, at(2, "Error: Put otherwise"), True),
        (FAILS, OLD_ERROR, at(2, "Error: Call to unknown function"), False),
        (FAILS.replace(expected="Put otherwise"), OLD_ERROR, at(2, "Error: Put otherwise"), False),
        (OutputSymptom(present=["Old words"]), OLD_WARNING, at(2, "Warning: New"), True),
        (OutputSymptom(present=[NOTHING]), NOTHING, "No changes. All matches.", True),
        (OutputSymptom(present=[NOTHING]), NOTHING, update(SIZE), False),
        (OutputSymptom(present=[NAME]), update(NAME, SIZE), update(SIZE, "  # (1 hidden)"), True),
        (OutputSymptom(present=[NAME]), update(NAME), update('      ~ name = "x" -> "y"'), False),
        (OutputSymptom(present=[SIZE]), update(SIZE), update("      ~ size = 1 -> 3"), False),
        (OutputSymptom(present=["x = 1"]), "Outputs:\n\nx = 1", "Outputs:\n\nx = 2", False),
    ],
)
def test_text_that_is_gone_is_a_fix_only_if_its_meaning_went_too(symptom, old, new, is_same):
    repro = repro_of("", "apply", symptom=symptom)
    of_hit = meanings_of_hit(repro, run(old), "1.9.8")
    assert only_printing_differs(repro, run(new), "1.15.5", of_hit) == is_same


def test_the_expected_text_shows_a_fix_of_the_wording():
    repro = repro_of("", "plan", symptom=WARNS, expected=[WarningSymptom(summary="Right words")])
    of_hit = meanings_of_hit(repro, run(OLD_WARNING), "1.9.8")
    assert not only_printing_differs(repro, run(at(2, "Warning: Right words")), "1.15.5", of_hit)
