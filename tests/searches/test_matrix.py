import pytest

from tests.support.building import repro_of
from tfrepro.api.reading import load_with_report
from tfrepro.errors import BadInput
from tfrepro.model.request import Request
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.searches.matrix import matrix, sides

CREATES = OutputSymptom(present=("null_resource.a",))
NULL = 'resource "null_resource" "a" {}'


def of(name, *versions):
    return [Pins(providers={name: version}) for version in versions]


def test_providers_are_crossed_and_repeats_dropped():
    rows, columns = sides([], of("a/a", "1", "2", "1") + of("b/b", "3"))
    assert rows == [Pins()]
    assert [c.providers for c in columns] == [{"a/a": "1", "b/b": "3"}, {"a/a": "2", "b/b": "3"}]


def test_too_many_cells_are_refused_before_they_are_made():
    providers = [pins for n in range(40) for pins in of(f"a/p{n}", "1", "2")]
    with pytest.raises(BadInput, match="the limit is 24"):
        sides([], providers)


@pytest.mark.parametrize(
    ("stated", "state", "major"),
    [({}, "shows", "2"), ({"hashicorp/null": "3.2.3"}, "untestable", "3")],
)
def test_a_provider_that_an_old_cli_cannot_talk_to_is_replaced_only_if_unstated(
    lab, stated, state, major
):
    repro = repro_of(NULL, "init", "plan", providers=stated, symptom=CREATES)
    [[cell]] = matrix(lab, repro, Request(runs=1), [Pins(version="0.11.14")], []).cells
    assert (cell.state, cell.providers["hashicorp/null"][0]) == (state, major)


def test_other_versions_run_when_the_reported_one_cannot_be_had(lab):
    repro = repro_of(NULL, "init", "plan", version="0.1.0", symptom=CREATES)
    found = matrix(lab, repro, Request(runs=1), [Pins(version="1.9.8"), Pins()], [])
    assert [cell.state for [cell] in found.cells] == ["shows", "unavailable"]


def test_cells_past_the_budget_are_not_run(lab):
    repro = repro_of("", "version", symptom=CREATES)
    [[cell]] = matrix(lab, repro, Request(budget=0.01), [Pins(version="1.10.0")], []).cells
    assert (cell.state, cell.version) == ("not-run", "1.10.0")


def test_a_hit_with_no_baseline_is_checked_for_being_our_doing(lab, tmp_path):
    report = (
        "# Wrong count\n\n### Terraform Version\n\nTerraform v1.9.8\n\n### Configuration\n\n"
        '```hcl\noutput "n" { value = length(var.names) }\n```\n\n'
        "### Actual Behavior\n\n```\nn = 1\n```\n\n### Steps to Reproduce\n\nterraform apply\n"
    )
    (path := tmp_path / "issue.md").write_text(report)
    repro, parsed_report = load_with_report(str(path), lab.settings, None)
    found = matrix(
        lab, repro, Request(runs=1, parsed_report=parsed_report), [Pins(version="1.10.0")], []
    )
    assert (found.baseline.hits, found.cells[0][0].state) == (0, "untestable")
