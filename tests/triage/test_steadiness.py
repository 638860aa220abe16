"""How many runs triage makes before it calls a bug steady."""

from itertools import cycle
from types import SimpleNamespace

import pytest

from tests.support.made_results import REPRO, made_result
from tfrepro.model.request import Request
from tfrepro.searches import reruns
from tfrepro.searches.triage.entries import Listing, Ticket
from tfrepro.searches.triage.examining import examine
from tfrepro.settings import load_settings

STEADY, SEVEN_IN_EIGHT, NEVER = [1], [1] * 14 + [0] * 2, [0]


class ScriptedLab:
    """Each release's runs follow a pattern of hits, and stop where the request says."""

    def __init__(self, reported, newest):
        self._patterns = {"1.9.8": cycle(reported), "1.15.5": cycle(newest)}
        self.settings = load_settings()
        self.modules = SimpleNamespace(newest=lambda repro: repro)

    def measure(self, repro, request):
        version, hits, runs = "1.15.5" if request.pins.version else "1.9.8", 0, 0
        while runs < (request.runs or request.max_runs or 29):
            hits, runs = hits + next(self._patterns[version]), runs + 1
            is_told = hits < runs or not request.must_tell_steady
            if is_told and hits >= (request.enough_hits or 99):
                break
        return made_result(hits, runs, version, repro=repro)

    investigate = measure


@pytest.mark.parametrize("intermittent", [False, True])
@pytest.mark.parametrize(
    ("reported", "newest", "verdicts"),
    [
        (SEVEN_IN_EIGHT, SEVEN_IN_EIGHT, ("flaky", "flaky")),
        (STEADY, SEVEN_IN_EIGHT, ("reproduced", "flaky")),
        (SEVEN_IN_EIGHT, STEADY, ("flaky", "reproduced")),
        (NEVER, SEVEN_IN_EIGHT, ("not-reproduced", "flaky")),
        (NEVER, [1] * 4 + [0] * 99, ("not-reproduced", "flaky")),
        (STEADY, [0] * 3 + [1] * 7 + [0], ("reproduced", "flaky")),
    ],
)
def test_a_few_hits_make_no_bug_steady(monkeypatch, reported, newest, verdicts, intermittent):
    monkeypatch.setattr(reruns, "audited", lambda lab, result, request: result)
    ticket = Ticket(listing=Listing(source="a"), repro=REPRO.replace(intermittent=intermittent))
    entry = examine(ScriptedLab(reported, newest), ticket, Request())
    assert entry.problem is None
    assert (entry.baseline.verdict, entry.newest.verdict) == verdicts
    assert entry.shelf == "still-broken" and not entry.is_cut_short


def test_a_steady_bug_takes_the_usual_runs_on_both_releases():
    lab = ScriptedLab(STEADY, STEADY)
    entry = examine(lab, Ticket(listing=Listing(source="a"), repro=REPRO), Request())
    assert (entry.shelf, entry.baseline.runs, entry.newest.runs) == ("still-broken", 29, 29)
