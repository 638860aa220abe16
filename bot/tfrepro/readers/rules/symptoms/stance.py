"""Whether the reporter wants the outcome that they paste, going by their words around it."""

import re
from functools import cached_property
from typing import Literal

from tfrepro.model.symptoms import ErrorSymptom, Symptom
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    NO_FAILURE,
    NOT,
    says_failure,
    sentences,
    unquoted,
    words,
)

# "It fails, as intended."
_ACCEPTED = words(
    r"as (?:intended|expected|designed|planned|it should|it must|it ought)|on purpose|by design",
    r"deliberate\w*|intentional\w*|purposely|rightly|correctly|of course|so far,? so good",
    r"(?:is|was|are|['’]s)(?: all| itself| quite)? (?:fine|ok(?:ay)?|expected|intended|correct"
    r"|right|normal|legitimate|wanted|harmless|deserved|what (?:I|we) want\w*)",
    r"(?:that|which|this)['’]s (?:fine|ok(?:ay)?|expected|intended|correct|right)",
    r"(?:expected|intended) (?:error|failure)|fair enough|no complaint",
    r"(?:supposed|meant|made|written|rigged) to fail|(?:I|we) (?:make|made|let|force\w*)\b.{0,40}"
    r"\b(?:fail\w*|error)",
)
_POINTS_AT_THE_PASTE = re.compile(r"(?i)^\W*(?:that|this|which|it|as|so far|fair|of course)\b")
_DENIED = re.compile(rf"(?i)\b{NOT}(?: \w+){{0,3}} $")
SUCCESS = words(
    r"succe\w+|works?|pass(?:es)?|clean(?:ly)?|accept\w*|continues?|(?:go|goes) (?:through|on)",
    r"(?:completes?|finish(?:es)?|appl(?:y|ies)|plans?) (?:normally|fine|without)",
    NO_FAILURE.pattern,
    r"(?:(?:error|failure)s? (?:\w+ ){1,2})?(?:ignor|tolerat)\w+",
)
_NAMES_THE_PASTE = re.compile(
    r"(?i)^\W*the (?:replacement|plan|diff|change|update|destroy|warning|value|output)\b"
)
_CONTRAST = re.compile(r"(?i)\b(?:but|however|yet|then|whereas|although|though)\b")


def last_sentence(text: str) -> str:
    return "".join(sentences(text)[-1:])


class Stance:
    """`paste` is where the symptom was read from, if it was pasted."""

    def __init__(self, report: Report, symptom: Symptom, paste: Passage | None) -> None:
        self.report, self.symptom, self.paste = report, symptom, paste
        self.shown = paste.text if paste else symptom.quote
        self.title = unquoted(report.title)
        self.expected = [unquoted(one.text) for one in report.sentences("expected")]
        self.actual = [unquoted(one.text) for one in report.sentences("actual")]
        self.topic = (self.title, *self.expected)

    @cached_property
    def wish(self) -> Literal["success", "failure"] | None:
        """Which of the two the reporter speaks of first, as what they expected."""
        for sentence in self.expected:
            success = SUCCESS.search(sentence)
            if says_failure(sentence[: success.start()] if success else sentence):
                return "failure"
            if success:
                return "success"
        wanted = self.report.passages(("output", "text"), "expected")
        return "failure" if any(errors(paste.text) for paste in wanted) else None

    @cached_property
    def beside_the_paste(self) -> list[str]:
        if not self.paste:
            return [text for text in self.actual if says_failure(text)]
        after = sentences(self.paste.postscript)[:1]
        return [unquoted(text) for text in (last_sentence(self.paste.caption), *after)]

    def _accepts(self, clause: str) -> bool:
        """“That is correct” accepts an error, and “the value is correct” does not."""
        found = _ACCEPTED.search(clause)
        if not found or _DENIED.search(clause[: found.start()]):
            return False
        is_error = isinstance(self.symptom, ErrorSymptom)
        if says_failure(clause):
            return is_error
        if not is_error and _NAMES_THE_PASTE.search(clause):
            return True
        return bool(_POINTS_AT_THE_PASTE.search(clause)) and not SUCCESS.search(clause)

    @cached_property
    def acceptance(self) -> str:
        """A sentence that calls the pasted outcome right."""
        about_it = [text for text in (*self.actual, *self.expected) if says_failure(text)]
        for sentence in (*self.beside_the_paste, *about_it):
            # "Plan works as expected, but apply fails" accepts something else.
            clauses = _CONTRAST.split(sentence)
            telling = [clause for clause in clauses if says_failure(clause)]
            # "That is fine, but it takes an hour" accepts what stands above it.
            is_postscript = self.paste and sentence == self.beside_the_paste[-1]
            if any(map(self._accepts, telling or (clauses[:1] if is_postscript else clauses[-1:]))):
                return sentence
        return ""

    @property
    def is_wanted(self) -> bool:
        return self.wish == "failure" or bool(self.acceptance)
