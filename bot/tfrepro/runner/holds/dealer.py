"""Decides where each run of a trial is held, and for how long."""

import random
import threading
from collections import Counter
from collections.abc import Callable

from tfrepro.judge.suspects import GROUP_SHARE, SHARE, Suspects
from tfrepro.model.go_names import is_called
from tfrepro.model.result import Reason
from tfrepro.runner.holds.holds import Hold, Holds
from tfrepro.runner.repeat import Run

# The longest hold at each of a few functions. It has to outlast what the other threads still do.
_SECONDS = 0.02
# Holds at more functions than this are shorter, down to a third, or runs would mostly wait.
_FEW = 6
_SHORTEST = 1 / 3
# Some runs have longer holds, for a window that another thread needs a call to get into. With
# many functions that takes long, and so it is done seldom.
_STRETCHES, _WEIGHTS_FOR_MANY = (1, 4, 16), (9, 3, 1)
# The functions of a run share this many eager holds, but each has a few. Longer holds are fewer,
# so that a function which is called all the time costs about the same in every run.
_EAGER, _FEWEST_EAGER, _FEWEST_LONG = 48, 4, 2


class HoldDealer:
    """It does nothing until a run is to be held."""

    def __init__(self, lay_out: Callable[[], Holds]) -> None:
        self._lay_out = lay_out
        self._holds: Holds | None = None
        self._lock = threading.Lock()
        self._chance = random.Random()
        self._lacks: Counter[str] = Counter()

    def hold(self, wanted: bool | str, suspects: Suspects | None = None) -> Hold:
        """With no `suspects`, every run has the same chances, so that rates can be compared."""
        with self._lock:
            holds = self._holds = self._holds or self._lay_out()
        if holds.lack:
            return Hold(lack=holds.lack)
        if isinstance(wanted, str):
            if chosen := [name for name in holds.names if is_called(name, wanted)]:
                return self._at(holds, chosen, 1)
            return Hold(lack=f"these programs have no function {wanted} that takes a lock")
        share = suspects.share_for(holds.outside) if suspects else GROUP_SHARE
        if holds.outside and self._chance.random() < share:
            # These are few, so they can have the long holds that a race over a file or a server
            # needs, and can have them in pairs.
            chosen = self._chance.sample(holds.outside, (len(holds.outside) + 1) // 2)
            return self._at(holds, chosen, len(chosen))
        if suspects:
            chosen, entered = suspects.choose(holds.names, self._chance)
        else:
            chosen, entered = [name for name in holds.names if self._chance.random() < SHARE], 0
        return self._at(holds, chosen, entered or len(holds.names))

    def _at(self, holds: Holds, chosen: list[str], entered: int) -> Hold:
        part = min(max(_FEW / entered, _SHORTEST), 1)
        (stretch,) = self._chance.choices(_STRETCHES, _WEIGHTS_FOR_MANY if part < 1 else None)
        seconds = round(_SECONDS * part * stretch, 4)
        eager = max(_EAGER // entered, _FEWEST_EAGER)
        return holds.at(chosen, seconds, max(eager // stretch, _FEWEST_LONG))

    def count(self, run: Run) -> None:
        """Of the series. A run that failed may have done so before any thread could be held."""
        observation, run_outcome = run
        holding = observation.holding
        if holding and (holding.lack or run_outcome.kind in ("hit", "clean")):
            unentered = "" if holding.entered else "no thread came to a function that was chosen"
            with self._lock:
                self._lacks[holding.lack or unentered] += 1

    @property
    def caveat(self) -> Reason | None:
        """If most runs of the series went without the holds that were asked for."""
        if 2 * self._lacks[""] >= self._lacks.total():
            return None
        return Reason(code="not-held", subject=max(self._lacks, key=self._lacks.__getitem__))

    def close(self) -> None:
        if self._holds:
            self._holds.close()
