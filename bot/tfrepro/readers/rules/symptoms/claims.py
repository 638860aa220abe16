"""All that a report shows as wrong, and whether the pasted failure is its complaint at all.

These words only ever raise a doubt about a hit. They never make one.
"""

import re
from collections.abc import Iterator
from typing import get_args

from tfrepro.model.claims import Aspect, Claims
from tfrepro.model.symptoms import (
    Check,
    DiffSymptom,
    ErrorSymptom,
    OutputSymptom,
    Symptom,
    WarningSymptom,
)
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import changes
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.report import ACCOUNT, Report
from tfrepro.readers.rules.symptoms.failures import CONSEQUENCE, is_of_a_good_run
from tfrepro.readers.rules.symptoms.messages import detail_of
from tfrepro.readers.rules.symptoms.printed import EXIT_STATUS
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    FAILURE,
    NO_FAILURE,
    NOT,
    says_failure,
    sentences,
    unquoted,
    words,
)

_MAX_CLAIMS = 50
# "With 1.5.7 I get this instead:" shows another experiment than the one that is reported.
_OTHER_EXPERIMENT = words(
    r"if (?:I|we|you)|without|instead|tried|trying|older|earlier|newer|v?\d+\.\d+(?:\.\d+)?",
    r"or|sometimes|other (?:runs|times)|real|original|production",
)
# "It fails, as intended."
_ACCEPTED = words(
    r"as (?:intended|expected|designed|planned|it should|it must|it ought)|on purpose|by design",
    r"deliberate\w*|intentional\w*|purposely|rightly|correctly|of course|so far,? so good",
    r"(?:is|was|are|['’]s)(?: all| itself| quite)? (?:fine|ok(?:ay)?|expected|intended|correct"
    r"|right|normal|legitimate|wanted|harmless|deserved|what (?:I|we) want\w*)",
    r"(?:that|which|this)['’]s (?:fine|ok(?:ay)?|expected|intended|correct|right)",
    r"(?:expected|intended) (?:error|failure)|fair enough|no complaint",
)
# "Please ignore this one."
_SET_ASIDE = words(
    r"unrelated|irrelevant|(?:ignore|disregard|never mind) (?:th\w+|it)|beside the point",
    r"(?:separate|different|another|known) (?:issue|bug|problem|matter|ticket)|by the way",
    r"(?:not|isn't) (?:the|my|our|this) (?:issue|bug|problem|point|complaint|concern)",
    r"not what (?:this|I)|in passing|as an aside|side note",
)
_POINTS_AT_THE_PASTE = re.compile(r"(?i)^\W*(?:that|this|which|it|as|so far|fair|of course)\b")
_DENIED = re.compile(rf"(?i)\b{NOT}(?: \w+){{0,3}} $")
_SUCCESS = words(
    r"succe\w+|works?|pass(?:es)?|clean(?:ly)?|accept\w*|continues?|(?:go|goes) (?:through|on)",
    r"(?:completes?|finish(?:es)?|appl(?:y|ies)|plans?) (?:normally|fine|without)",
    NO_FAILURE.pattern,
)
_LOST = r"los[et]\w*|empt\w+|wip\w+|corrupt\w*|truncat\w+|gone|drop\w*|forg[eo]t\w*|vanish\w*"
# What may come with a failure, and is not shown by it.
_AFTERMATH = words(
    rf"state\b.{{0,40}}\b(?:{_LOST}|saved|written|kept|intact)|(?:{_LOST}|keeps?)\b.{{0,30}}\bstate",
    r"(?:in|from) (?:the )?state|lock\b.{0,40}\b(?:left|releas\w+|remains?|stays?|held)",
    r"orphan\w*|left (?:behind|over|running)|leaves\b.{0,40}\bbehind|leftover|tainted",
    r"roll(?:ed|s)? ?back|std(?:out|err)|standard (?:out|error)\w*|clean(?:ed|s)? ?up",
)
# "The state is emptied when a provisioner fails", or "A failed apply deletes the file".
_AS_A_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:when(?:ever)?|after|if|on|once|upon|despite|following|though)\b.*|\bfail(?:ed|ing) "
    r"(?!to\b|with\b)\w+"
)
_GOES_ON = re.compile(
    r"(?i)\W*(?:but|however|yet|afterwards?|after (?:that|this)|then|now|and then|what\b"
    r"|the (?:real |actual )?(?:bug|problem|issue|trouble) is)\b"
)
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


def _stems(text: str) -> set[str]:
    found = re.findall(r"[a-z]{4,}", text.lower())
    return {word[:5] for word in found} - {"terra", "opent", "with", "when", "that", "this", "from"}


def _is_about_the_message(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in _ASPECTS.values())


def _accepts(clause: str) -> bool:
    """“That is correct” accepts the paste, and “the value is correct” does not."""
    found = _ACCEPTED.search(clause)
    if not found or _DENIED.search(clause[: found.start()]):
        return False
    if says_failure(clause):
        return True
    return bool(_POINTS_AT_THE_PASTE.search(clause)) and not _SUCCESS.search(clause)


def _checks_in(paste: Passage, symptom: Symptom) -> Iterator[Check]:
    """What a paste shows of the same kind as the symptom, each with its whole text."""
    if isinstance(symptom, DiffSymptom):
        for change in changes(paste.text):
            if change.action not in ("create", "read", "drift"):
                yield DiffSymptom(address=change.address, action=change.action, quote=change.text)
        return
    is_error = isinstance(symptom, ErrorSymptom)
    warnings = (one for one in diagnostics(paste.text) if one.severity == "warning")
    for one in errors(paste.text) if is_error else warnings:
        if one.message and not CONSEQUENCE.search(one.summary):
            yield (ErrorSymptom if is_error else WarningSymptom)(
                summary=one.summary[:2000],
                detail=detail_of(one, paste.text),
                address=one.address,
                quote=one.text[:4000],
            )


class _Reading:
    def __init__(self, report: Report, symptom: Symptom) -> None:
        self._report, self._symptom = report, symptom
        pastes = report.passages(("output", "text"), *ACCOUNT, "context")
        self._pastes = [one for one in pastes if not one.name and not is_of_a_good_run(one)]
        # The paste that the symptom was read from, if it was pasted.
        opening = one_line(plain(symptom.quote))[:120]
        self._paste = next((p for p in self._pastes if opening in one_line(plain(p.text))), None)
        self._shown = self._paste.text if self._paste else symptom.quote
        self._title = unquoted(report.title)
        self._expected = [unquoted(one.text) for one in report.sentences("expected")]
        self._actual = [unquoted(one.text) for one in report.sentences("actual")]

    def pasted(self, *, has_rivals: bool) -> Iterator[Check]:
        """With rival configurations, or outcomes that vary, other pastes are of other runs."""
        telling = _stems(self._title) - _stems(self._shown)
        for paste in self._pastes:
            is_beside = self._report.is_actual(paste) or paste.section == "steps"
            is_of_this_run = is_beside and not _OTHER_EXPERIMENT.search(_last(paste.caption))
            for check in _checks_in(paste, self._symptom):
                is_in_title = len(telling & _stems(check.quote.partition("\n")[0])) > 1
                if paste is self._paste or is_in_title or (is_of_this_run and not has_rivals):
                    yield check
        if status := self._exit_status():
            yield OutputSymptom(exit_status=int(status))

    def _exit_status(self) -> str:
        """Terraform's own, if that is a subject of the report. A paste has a provisioner's."""
        if not re.search(r"(?i)\bexit|return code", " ".join((self._title, *self._expected))):
            return ""
        told = EXIT_STATUS.findall("\n".join((*self._actual, self._title)))
        status = "".join(told[:1]).lower().replace("zero", "0")
        return "" if f"status {status}" in self._shown else status

    def _wish(self) -> str:
        """Whether the reporter first speaks of `success` or of `failure` as what they expected."""
        for sentence in self._expected:
            success = _SUCCESS.search(sentence)
            if says_failure(sentence[: success.start()] if success else sentence):
                return "failure"
            if success:
                return "success"
        wanted = self._report.passages(("output", "text"), "expected")
        return "failure" if any(errors(paste.text) for paste in wanted) else ""

    def _beside_the_paste(self) -> list[str]:
        if not self._paste:
            return [text for text in self._actual if says_failure(text)]
        after = sentences(self._paste.postscript)[:1]
        return [unquoted(text) for text in (_last(self._paste.caption), *after)]

    def _acceptance(self) -> str:
        """A sentence that calls the pasted outcome right."""
        about_it = [text for text in (*self._actual, *self._expected) if says_failure(text)]
        for sentence in (*self._beside_the_paste(), *about_it):
            # "Plan works as expected, but apply fails" accepts something else.
            clauses = re.split(
                r"(?i)\b(?:but|however|yet|then|whereas|although|though)\b", sentence
            )
            for clause in filter(says_failure, clauses) if says_failure(sentence) else clauses[-1:]:
                if _accepts(clause):
                    return sentence
        return ""

    def aspects(self) -> tuple[Aspect, ...]:
        """What about the message itself the reporter objects to."""
        is_wanted = self._wish() == "failure" or bool(self._acceptance())
        if isinstance(self._symptom, DiffSymptom) or (self._wish() == "success" and not is_wanted):
            return ()
        said = "\n".join((self._title, *self._expected, *self._actual * is_wanted))
        named = {aspect for aspect, pattern in _ASPECTS.items() if pattern.search(said)}
        # One who wants a failure and objects to this one is particular about its words.
        named = named | {"wording"} if is_wanted else named - {"timing"}
        return tuple(aspect for aspect in get_args(Aspect) if aspect in named)

    def times(self) -> int:
        said = " ".join((*self._actual, self._title)).lower()
        told = re.search(r"\b(twice|\w+(?= times))\b", said)
        word = told[1] if told else ""
        return int(word) if word.isdecimal() and len(word) < 4 else _COUNTS.get(word, 2)

    def other_complaint(self) -> str:
        """The sentence which shows that the report is about something else than its paste."""
        if aside := next(filter(_SET_ASIDE.search, self._beside_the_paste()), ""):
            return aside
        acceptance, wish = self._acceptance(), self._wish()
        if isinstance(self._symptom, DiffSymptom | WarningSymptom):
            return "" if self.aspects()[1:] or _is_about_the_message(self._title) else acceptance
        if wish == "success" and not acceptance:
            return ""
        topic = [self._title, *self._expected]
        is_wanted = wish == "failure" or bool(acceptance)
        names_it = len(_stems(self._report.title) & _stems(self._shown.partition("\n")[0])) > 1
        said = (*topic, *self._actual) if is_wanted else [self._title] * (not names_it)
        if aftermath := next(filter(_AFTERMATH.search, said), ""):
            return aftermath
        if self._exit_status() or any(map(_is_about_the_message, (*topic, *said))):
            return ""
        is_the_subject = names_it or FAILURE.search(_AS_A_CIRCUMSTANCE.sub("", self._title))
        if says_failure(self._title) and not is_the_subject:
            return self._title
        beyond = _stems(" ".join(topic)) - _stems(self._shown)
        for sentence in (text for text in self._actual if not says_failure(text)):
            goes_on = _GOES_ON.match(sentence) and not is_the_subject
            if (goes_on or is_wanted) and beyond & _stems(sentence):
                return sentence
        return acceptance


def _last(text: str) -> str:
    return "".join(sentences(text)[-1:])


def read_claims(report: Report, symptom: Symptom, *, has_rivals: bool) -> Claims:
    if not isinstance(symptom, ErrorSymptom | WarningSymptom | DiffSymptom):
        return Claims()
    reading = _Reading(report, symptom)
    aspects = reading.aspects()
    return Claims(
        pasted=tuple(dict.fromkeys(reading.pasted(has_rivals=has_rivals)))[:_MAX_CLAIMS],
        aspects=aspects,
        times=reading.times() if "count" in aspects else 1,
        other_complaint=one_line(reading.other_complaint())[:200],
    )
