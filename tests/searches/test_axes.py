import pytest

from tests.support.made_results import REPRO, made_result
from tfrepro.errors import BadInput
from tfrepro.model.versions import Pins
from tfrepro.searches import axes

USED = {"gavinbunney/kubectl": "1.14.0", "hashicorp/aws": "5.0.0"}


@pytest.mark.parametrize(
    ("word", "axis"),
    [("Terraform", "terraform"), ("tofu", "opentofu"), ("kubectl", "gavinbunney/kubectl")],
)
def test_an_axis_is_named_as_people_name_it(word, axis):
    assert axes.named_axis(word, made_result(3, 3, providers=USED)) == axis


@pytest.mark.parametrize("word", ["", "hashicorp/kubectl", "google"])
def test_a_wrong_axis_is_refused_with_the_right_ones(word):
    with pytest.raises(BadInput, match="terraform, opentofu, gavinbunney/kubectl, hashicorp/aws"):
        axes.named_axis(word, made_result(3, 3, providers=USED))


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ({}, "terraform"),
        ({"source": "hashicorp/terraform-provider-aws#1"}, "hashicorp/aws"),
        ({"good": Pins(providers={"hashicorp/aws": "4.0.0"})}, "hashicorp/aws"),
    ],
)
def test_the_program_that_the_report_points_at_goes_first(fields, first):
    turn = axes.axes_in_turn(made_result(3, 3, providers=USED, repro=REPRO.replace(**fields)))
    assert turn[0] == first
    assert set(turn) == {"terraform", *USED}


def test_the_other_tool_is_entered_by_date_and_not_by_number():
    releases = ["1.6.0", "1.8.0", "1.9.0", "1.10.0", "1.11.0"]
    found = axes.footholds(releases, "opentofu", "terraform", "1.10.0")
    assert found == ["1.9.0", "1.11.0", "1.6.0"]


@pytest.mark.parametrize(
    ("older", "newer", "missing"),
    [
        ("1.10.0", "1.10.2", ["1.10.1"]),
        ("1.9.8", "1.10.0", []),
        ("3.1.0", "3.4.1", ["3.2.x", "3.3.x", "3.4.0"]),
        ("1.13.3", "3.1.0", ["2.x", "3.0.x"]),
        ("1.8.0-rc2", "1.8.0", []),
    ],
)
def test_gaps_in_the_numbering_are_named(older, newer, missing):
    assert axes.unlisted_between(older, newer) == missing
