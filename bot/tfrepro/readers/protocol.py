"""What the rules, a language model or anything else has to provide to be a reader."""

from dataclasses import dataclass
from typing import Protocol

from tfrepro.judge.sighting import Sighting
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.thread import Thread


@dataclass(frozen=True)
class Transcript:
    """One run of a draft, and what the judge made of it."""

    observation: Observation
    sighting: Sighting


class Reader(Protocol):
    def draft(self, thread: Thread) -> Repro:
        """What cannot be run yet says why, in `missing` or `unavailable`."""

    def revise(self, draft: Repro, transcript: Transcript) -> Repro | None:
        """A better draft, or None to let this one be judged."""
