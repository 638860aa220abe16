"""What the rules, a language model or anything else has to provide to be a reader."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.thread import Thread


@dataclass(frozen=True)
class Transcript:
    """One run of a draft, and what the judge made of it."""

    observation: Observation
    run_outcome: RunOutcome


@dataclass(frozen=True)
class Judgement:
    """A draft's result once its evidence is checked, and the run that tells most, if any ran."""

    result: Result
    observation: Observation | None


# A reader that costs nothing revises after one run. One that costs hears the whole judgement.
Heard = TypeVar("Heard", Transcript, Judgement, contravariant=True)


class Reader(Protocol[Heard]):
    def draft(self, thread: Thread) -> Repro:
        """What cannot be run yet says why, in `missing` or `unavailable`."""

    def revise(self, draft: Repro, heard: Heard, /) -> Repro | None:
        """A better draft, or None to let this one be judged."""
