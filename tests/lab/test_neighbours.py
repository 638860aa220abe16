"""A release that cannot be had lies between two that can."""

import pytest

from tests.support.building import repro_of
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell, Switch
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Pins

# conda-forge has 1.9.2 and 1.9.6, and the tie goes to the older.
ON_THE_NEWER = repro_of("", "version", version="1.9.4", symptom=OutputSymptom(present=("v1.9.6",)))


def test_the_other_neighbour_is_tried_and_its_repro_keeps_to_it(lab):
    result = lab.investigate(ON_THE_NEWER, Request(runs=1))
    assert (result.hits, result.version, result.programs[0].stands_in_for) == (1, "1.9.6", "1.9.4")
    assert lab.measure(result.repro, Request(runs=1)).version == "1.9.6"


@pytest.mark.parametrize(
    ("good", "pins"), [(Pins(version="1.9.6"), Pins()), (None, Pins(version="1.9.3"))]
)
def test_not_if_it_is_called_good_or_another_version_is_asked_for(lab, good, pins):
    result = lab.investigate(ON_THE_NEWER.replace(good=good), Request(runs=1, pins=pins))
    assert (result.hits, result.version) == (0, "1.9.2")


def test_so_is_that_of_the_release_which_an_upgrade_starts_from(lab):
    steps = (Switch(version="1.9.4"), Shell(script="terraform version >old"), Switch())
    repro = repro_of("", *steps, Shell(script="cat old"), symptom=ON_THE_NEWER.symptom)
    assert lab.investigate(repro, Request(runs=1)).hits
