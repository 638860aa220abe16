"""Reports whose bug shows only if their pastes are tied to the right files, steps and releases."""

from tests.support.evidence import fenced, judged
from tests.support.extraction import report

DOUBLE = """Error: Duplicate local value definition

  on west.tf line 2, in locals:
   2:   zone = "west"

A local value named "zone" was already defined at east.tf:2,3-16. Local value
names must be unique within a module."""


def test_an_error_belongs_to_the_console_that_it_follows(lab):
    first, last = (f"terraform console <<< '{typed}'" for typed in ("[1][2]", "max(1, 2)"))
    printed = f"$ {first}\nError: Invalid index\n\n$ {last}\n2"
    text = report(config="None", actual=fenced(printed), steps=f"`{first}`\n`{last}`")
    result = judged(lab, text)
    assert (result.verdict, result.repro.symptom.step) == ("reproduced", 1)


def test_files_that_one_error_names_stand_together(lab):
    config = "".join(
        f'```hcl\n# {zone}.tf\nlocals {{\n  zone = "{zone}"\n}}\n```\n' for zone in ("east", "west")
    )
    result = judged(lab, report(config=config, actual=fenced(DOUBLE), steps="`terraform plan`"))
    assert (result.verdict, [*result.repro.files]) == ("reproduced", ["east.tf", "west.tf"])


def test_an_error_that_comes_beside_the_expected_one_is_the_symptom(lab):
    config = 'output "a" {\n  value = [1][2]\n}\noutput "b" {\n  value = {}.name\n}'
    wanted = "Error: Invalid index\n\nThe given key does not identify an element"
    extra = 'Error: Unsupported attribute\n\nThis object does not have an attribute named "name".'
    text = report(
        config=config,
        expected=fenced(wanted),
        actual=fenced(f"{wanted}\n\n{extra}"),
        steps="`terraform plan`",
    )
    result = judged(lab, text)
    assert (result.verdict, result.repro.symptom.summary) == ("reproduced", "Unsupported attribute")


def test_the_newest_provider_is_tried_where_our_choice_lacks_the_resource(lab):
    text = report(
        version="Terraform v1.10.0",
        config='ephemeral "random_password" "db" {\n  length = [1][2]\n}',
        actual=fenced("Error: Invalid index"),
        steps="`terraform plan`",
    )
    result = judged(lab, text)
    assert result.verdict == "reproduced"
    assert "newest-provider" in {note.rule for note in result.repro.notes}


def test_a_command_that_terraform_does_not_take_is_no_different_failure(lab):
    text = report(
        config='output "a" {\n  value = 1\n}',
        actual=fenced("Error: Invalid index"),
        steps="`terraform apply -auto-aprove`",
    )
    result = judged(lab, text)
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "step-unmet")
