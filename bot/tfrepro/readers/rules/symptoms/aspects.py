"""What about a message the reporter objects to: its words, place, count, timing or status."""

import re
from typing import get_args

from tfrepro.model.claims import Aspect
from tfrepro.model.symptoms import ErrorSymptom, WarningSymptom
from tfrepro.readers.rules.symptoms.stance import Stance
from tfrepro.readers.rules.symptoms.told import EXIT_STATUS
from tfrepro.readers.rules.text.prose import words

_ASPECTS: dict[Aspect, re.Pattern[str]] = {
    "wording": words(
        r"messages?|word(?:ing|ed)|typo|misspel\w+|mislead\w*|confus\w+|unclear|(?:un)?helpful",
        r"cryptic|clear(?:er)?|mentions?|blames?|leak\w*|reveal\w*|expos\w+|redact\w*|mask\w*",
        r"(?:error|diagnostic|warning)s? (?:\w+ ){0,3}(?:says?|names?|shows?|prints?|quotes?"
        r"|contains?|includes?|lists?|tells?|suggests?|text)",
    ),
    "place": words(
        r"(?:wrong|which|right|correct|no|a|the) (?:source )?(?:line|location|position)",
        r"(?:wrong|which) (?:file|block)|line numbers?|line \d+|points?(?:ing)? (?:at|to)",
    ),
    "count": words(
        r"twice|(?:\d+|two|three|four|five|several|many|multiple) times",
        r"(?:only|just|exactly) once|once (?:only|per|for)|duplicated|repeated|repeats",
        r"(?:printed|reported|shown|appears?) once|(?:one|single) (?:error|warning|diagnostic)",
    ),
    "timing": words(
        r"(?:at|during|in|by) (?:the )?(?:plan|validat)\w*|(?:plan|validat)\w*[ -]time",
        r"too late|(?:caught|detected|rejected) (?:early|earlier|sooner)",
    ),
}
_COUNTS = {"twice": 2, "two": 2, "three": 3, "four": 4, "five": 5}


def is_about_the_message(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in _ASPECTS.values())


def exit_status(stance: Stance) -> int | None:
    """Terraform's own, if that is a subject of the report. A paste has a provisioner's."""
    if not re.search(r"(?i)\bexit|return code", " ".join(stance.topic)):
        return None
    told = EXIT_STATUS.findall("\n".join((*stance.actual, stance.title)))
    status = "".join(told[:1]).lower().replace("zero", "0")
    return int(status) if status and f"status {status}" not in stance.shown else None


def aspects(stance: Stance) -> tuple[Aspect, ...]:
    """What about the message itself the reporter objects to."""
    is_message = isinstance(stance.symptom, ErrorSymptom | WarningSymptom)
    if not is_message or (stance.wish == "success" and not stance.is_wanted):
        return ()
    said = "\n".join((*stance.topic, *stance.actual * stance.is_wanted))
    named = {aspect for aspect, pattern in _ASPECTS.items() if pattern.search(said)}
    # One who wants a failure and objects to this one is particular about its words.
    named = named | {"wording"} if stance.is_wanted else named - {"timing"}
    return tuple(aspect for aspect in get_args(Aspect) if aspect in named)


def times(stance: Stance) -> int:
    """How often a message is said to be printed, by one who objects to that."""
    said = " ".join((*stance.actual, stance.title)).lower()
    told = re.search(r"\b(twice|\w+(?= times))\b", said)
    word = told[1] if told else ""
    return int(word) if word.isdecimal() and len(word) < 4 else _COUNTS.get(word, 2)
