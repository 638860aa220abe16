"""A reason why a hit does not count."""

from typing import Literal, NamedTuple

from tfrepro.model.repro import Note

Kind = Literal[
    # What was seen is not what the report claims.
    "other-symptom",
    "partial-symptom",
    "wanted-symptom",
    # A part of the repro is not the reporter's.
    "value",
    "gap",
    "file",
    "step",
    "line-ending",
    "draft",
    # The sandbox is not the reporter's machine.
    "path",
    "program",
    "host",
    "variable",
    "clock",
    "terminal",
    "untraced",
    # The run starts with less than the reporter had.
    "input",
    "earlier-work",
    # The match may be made of a store's answers.
    "store",
    "reply",
]


class Cause(NamedTuple):
    kind: Kind
    # Follows "it rests on".
    what: str
    # What the reporter could give in its place.
    wanted: str = ""

    @property
    def note(self) -> Note:
        return Note(
            kind="repair",
            rule=f"evidence-{self.kind}",
            subject="evidence",
            text=self.what[:300],
            asks=self.wanted[:300],
            doubt=True,
            causes_symptom=True,
        )

    @property
    def doubt(self) -> Note:
        """For runs with no hit, which then say nothing against the report."""
        text = f"What the runs showed may rest on {self.what}"
        return self.note.replace(kind="guess", text=text[:300], asks="", causes_symptom=False)
