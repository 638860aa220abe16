"""What a reader that can learn from a run has to provide. A language model is one."""

from dataclasses import dataclass
from typing import Protocol

from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.thread import Thread


@dataclass(frozen=True)
class Judgement:
    """A draft's result once its evidence is checked, and the run that tells most, if any ran."""

    result: Result
    observation: Observation | None


class Reader(Protocol):
    def draft(self, thread: Thread) -> Repro:
        """What cannot be run yet says why, in `missing` or `unavailable`."""

    def revise(self, draft: Repro, judgement: Judgement) -> Repro | None:
        """A better draft, or None to give up."""
