import random

import pytest

from tfrepro.judge.campaign import Campaign
from tfrepro.judge.provoking import CANDIDATES, IN_PLACE_OF_HOLDS, MAX_PROVOKED_RUNS
from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.judge.suspects import Suspects
from tfrepro.model.observation import Holding
from tfrepro.model.result import Reason
from tfrepro.searches.narrowing import at_one_function

NAMES = [f"graph.Walker.Step{number}" for number in range(400)]
ENTERED, DECIDER, ON_FAILURE = frozenset(NAMES[:80]), NAMES[41], NAMES[300]


def ending(hit=False, reason=None):
    return RunOutcome(
        hit=hit, reason=reason, reached=True, label="", step=1, exit_status=0, sample=""
    )


def played(rate_of, seed, lack=None):
    """The attempts of a whole campaign. `rate_of` is given the conditions and what was held."""
    chance, suspects = random.Random(seed), Suspects()
    campaign = Campaign(CANDIDATES, suspects, None)
    while conditions := campaign.begin(1):
        if conditions.hold and lack:
            campaign.count(conditions, ending(reason=lack), None, 0)
            continue
        chosen = suspects.choose(NAMES, chance)[0] if conditions.hold is True else [conditions.hold]
        held = frozenset(filter(None, chosen))
        hit = chance.random() < rate_of(conditions, held)
        entered = held & (ENTERED | {ON_FAILURE} if hit else ENTERED)
        holding = Holding(chosen=held, entered=entered) if conditions.hold else None
        campaign.count(conditions, ending(hit), holding, 0)
    return campaign.attempts


def rare(conditions, held):
    once = (0.95 if len(held) < 4 else 0.35) if DECIDER in held else 0.002
    return 1 - (1 - once) ** (4 if conditions.copies else 1)


def common(conditions, held):
    """Holds at other functions hide it, so that any one harmless function looks good."""
    return 1 if DECIDER in held else 0.35 if len(held) < 2 else 0.1


@pytest.mark.parametrize("rate_of", [rare, common])
def test_the_deciding_function_is_found_among_hundreds(rate_of):
    campaigns = [played(rate_of, seed) for seed in range(10)]
    found = [at_one_function(attempts) for attempts in campaigns]
    assert sum(one is not None and one.function == DECIDER for one in found) >= 9
    assert sum(attempt.runs for attempts in campaigns for attempt in attempts) < 10 * 70


def test_no_function_leads_where_holds_change_nothing():
    found = [at_one_function(played(lambda *_: 0.1, seed)) for seed in range(4)]
    assert found == [None] * 4


def test_what_holds_make_useless_is_tried_only_where_there_are_none():
    clean = played(lambda *_: 0, 0)
    assert sum(attempt.runs for attempt in clean) == MAX_PROVOKED_RUNS
    assert IN_PLACE_OF_HOLDS.keys().isdisjoint(attempt.conditions for attempt in clean)

    without = played(lambda *_: 0, 0, lack=Reason(code="not-held", subject="no ptrace"))
    assert IN_PLACE_OF_HOLDS.keys() <= {one.conditions for one in without if one.runs}
    assert {one.lack for one in without if one.conditions.hold} == {"no ptrace"}
