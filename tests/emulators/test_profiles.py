"""Each shipped profile, with its real provider, in a real sandbox."""

import pytest

from bench import profiles as bench
from tfrepro.emulators.store.profile import profiles


def test_every_profile_of_the_common_style_is_tried():
    assert {name for name, one in profiles({}).items() if one.style == "rest"} == {*bench.PROVIDERS}


@pytest.mark.parametrize(
    "name",
    [n if n == "pagerduty" else pytest.param(n, marks=pytest.mark.slow) for n in bench.PROVIDERS],
)
def test_the_commonest_resources_apply_plan_clean_and_are_destroyed(lab, name):
    [observation] = bench.observe(lab, name)
    assert bench.carried(observation) == bench.resources(name)
    assert len(bench.resources(name)) >= 3
    assert not observation.gaps
