"""A part of ours that a hit rests on."""

from typing import NamedTuple

from tfrepro.model.repro import Note

RULE = "evidence"


class Cause(NamedTuple):
    # Follows "it rests on".
    what: str
    # What the reporter could give in its place.
    wanted: str = ""

    @property
    def note(self) -> Note:
        return Note(
            kind="repair",
            rule=RULE,
            text=self.what[:300],
            asks=self.wanted[:300],
            doubt=True,
            causes_symptom=True,
        )
