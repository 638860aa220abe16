"""Puts text that a maintainer names in the place of the reported symptom."""

from tfrepro.errors import BadInput
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.readers.rules.topics import with_topics

_LISTED_STEPS = 12


def _number_of(repro: Repro, wanted: int | str) -> int | None:
    """A command's name means the last step that runs it."""
    names = {
        number: step.name if isinstance(step, Command) else "a script"
        for number, step in enumerate(repro.steps, 1)
        if isinstance(step, Command | Shell)
    }
    found = [number for number, name in names.items() if wanted in (number, name)]
    if found or repro.missing or not names:
        return max(found, default=None)
    listed = ", ".join(f"{n} ({name[:20]})" for n, name in [*names.items()][:_LISTED_STEPS])
    raise BadInput(f"there is no step {wanted} to look at. Those that print are {listed}")


def expecting(repro: Repro, text: str, step: int | str | None = None) -> Repro:
    if not text.strip("* \t\n"):
        raise BadInput("the text to expect is empty")
    note = Note(kind="read", rule="expect", text=f"Looked for the text that was asked for: {text}")
    number = _number_of(repro, step) if step else None
    symptom = OutputSymptom(present=(f"*{text}*",), quote=text, step=number)
    notes = [*(earlier for earlier in repro.notes if not earlier.causes_symptom), note]
    asked = repro.replace(symptom=symptom, also=(), expected=(), notes=tuple(dict.fromkeys(notes)))
    # No reader has seen this text, and it may be about what we replace.
    involves = dict.fromkeys((*repro.involves, *with_topics(asked).involves))
    return asked.replace(involves=tuple(involves))
