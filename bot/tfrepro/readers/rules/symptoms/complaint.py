"""Whether the outcome that a report pastes is what it complains of.

These words only ever raise a doubt about a hit. They never make one.
"""

import re
from functools import cached_property
from typing import Literal, get_args

from tfrepro.judge.causes import is_relayed
from tfrepro.model.claims import Aspect
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom, Symptom, WarningSymptom
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.symptoms.told import EXIT_STATUS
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
# "Please ignore this one."
_SET_ASIDE = words(
    r"unrelated|irrelevant|(?:ignore|disregard|never mind) (?:th\w+|it)|beside the point",
    r"(?:separate|different|another|known) (?:issue|bug|problem|matter|ticket)(?! from| than)",
    r"by the way",
    r"(?:not|isn't) (?:the|my|our|this) (?:issue|bug|problem|point|complaint|concern)",
    r"not what (?:this|I)|in passing|as an aside|side note",
)
# "That is from the Linux runner. On my desktop it is the other way round."
_WINDOWS = re.compile(r"(?i)\bwindows(?:_\w+)?\b")
_LINUX = words(r"linux|ubuntu|debian|wsl2?|unix")
_THERE_TOO = words(r"too|also|both|same|as well|either|every\w*|all")
# "I cannot paste that one."
_WITHHELD = words(
    r"(?:can ?not|can['’]t|couldn['’]t|unable to) (?:paste|copy|capture) "
    r"(?:that|the (?:bad|wrong|other))"
)
_POINTS_AT_THE_PASTE = re.compile(r"(?i)^\W*(?:that|this|which|it|as|so far|fair|of course)\b")
_DENIED = re.compile(rf"(?i)\b{NOT}(?: \w+){{0,3}} $")
_SUCCESS = words(
    r"succe\w+|works?|pass(?:es)?|clean(?:ly)?|accept\w*|continues?|(?:go|goes) (?:through|on)",
    r"(?:completes?|finish(?:es)?|appl(?:y|ies)|plans?) (?:normally|fine|without)",
    NO_FAILURE.pattern,
    r"(?:(?:error|failure)s? (?:\w+ ){1,2})?(?:ignor|tolerat)\w+",
)
_LOST = r"los[et]\w*|empt\w+|wip\w+|corrupt\w*|truncat\w+|gone|drop\w*|forg[eo]t\w*|vanish\w*"
# What may come with a failure, and is not shown by it.
_AFTERMATH = words(
    rf"state\b.{{0,40}}\b(?:{_LOST}|saved|written|kept|intact)|(?:{_LOST}|keeps?)\b.{{0,30}}\bstate",
    r"(?:in|from) (?:the )?state|lock\b.{0,40}\b(?:left|releas\w+|remains?|stays?|held)",
    r"orphan\w*|left (?:behind|over|running)|leaves\b.{0,40}\bbehind|leftover|tainted",
    r"roll(?:ed|s)? ?back|std(?:out|err)|standard (?:out|error)\w*|clean(?:ed|s)? ?up",
)
# The part of a title in which a failure is only the occasion for something else.
_AS_A_CIRCUMSTANCE = words(
    # "The state is emptied when a provisioner fails"
    r"(?:when(?:ever)?|after|if|on|once|upon|despite|following|though)\b.*",
    # "A failed apply deletes the file"
    r"fail(?:ed|ing) (?!to\b|with\b)\w+",
    # "The failure leaves a lock", and not "An error is thrown"
    r"(?:error|failure)s? (?:do(?:es)?|did|leaves?|causes?|makes?|\w+n't)",
    r"(?:error|failure)s? (?:is|are) (?!thrown|raised|returned|reported|shown|given|produced)\w+",
    # "It takes minutes to report an error"
    r"(?:for|to \w+) an? (?:\w+ )?(?:error|failure)",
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
_NAMES_THE_PASTE = re.compile(
    r"(?i)^\W*the (?:replacement|plan|diff|change|update|destroy|warning|value|output)\b"
)
_CONTRAST = re.compile(r"(?i)\b(?:but|however|yet|then|whereas|although|though)\b")
# A title that says one of these is about a failure, though it has no word for that.
_REFUSAL = words(
    r"cannot|can't|unable|refus\w+|reject\w*",
    r"invalid|impossible|no way|won't|not (?:work|accept|allow)\w*",
)
# "It only happens with an empty list" says more about the failure, and nothing new.
_ELABORATES = words(
    r"happen\w*|occur\w*|same|reproduc\w+|work-?around|seems?|looks like|think|guess|because",
    r"since|if|only|without|used to|\d+\.\d+",
)
_AFTERWARDS = words(r"afterwards?|after (?:that|this|it|applying)|later on")
_OF_A_CHANGE = words(
    r"diff\w*|plan\w*|replac\w+|re-?creat\w+|destroy\w*|updat\w+|chang\w+|drift\w*|forc\w+",
    r"idempoten\w+|perpetual\w*|converg\w+|nothing|no-?op",
)
_OF_A_VALUE = words(
    r"values?|outputs?|results?|return\w*|print\w*|evaluat\w+|wrong\w*|incorrect\w*|instead",
    r"true|false|null|empty|\d+",
)
# These go on about the paste itself, or about nothing.
_REMARK = words(r"expect\w*|should\w*|bug|thanks?|any (?:ideas?|help|hints?)|let me know|happy to")
_IN_ANY_RUN = {"apply", "compl", "resou", "added", "chang", "destr"}
_IN_ANY_TITLE = {"terra", "opent", "with", "when", "that", "this", "from", "does", "shoul", "error"}


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - _IN_ANY_TITLE


def last_sentence(text: str) -> str:
    return "".join(sentences(text)[-1:])


def _is_about_the_message(sentence: str) -> bool:
    return any(pattern.search(sentence) for pattern in _ASPECTS.values())


class Complaint:
    """`paste` is where the symptom was read from, if it was pasted."""

    def __init__(self, report: Report, symptom: Symptom, paste: Passage | None) -> None:
        self._report, self._symptom, self._paste = report, symptom, paste
        self._shown = paste.text if paste else symptom.quote
        self._title = unquoted(report.title)
        self._expected = [unquoted(one.text) for one in report.sentences("expected")]
        self._actual = [unquoted(one.text) for one in report.sentences("actual")]
        self._topic = (self._title, *self._expected)

    @cached_property
    def _wish(self) -> Literal["success", "failure"] | None:
        """Which of the two the reporter speaks of first, as what they expected."""
        for sentence in self._expected:
            success = _SUCCESS.search(sentence)
            if says_failure(sentence[: success.start()] if success else sentence):
                return "failure"
            if success:
                return "success"
        wanted = self._report.passages(("output", "text"), "expected")
        return "failure" if any(errors(paste.text) for paste in wanted) else None

    @cached_property
    def _beside_the_paste(self) -> list[str]:
        if not self._paste:
            return [text for text in self._actual if says_failure(text)]
        after = sentences(self._paste.postscript)[:1]
        return [unquoted(text) for text in (last_sentence(self._paste.caption), *after)]

    def _accepts(self, clause: str) -> bool:
        """“That is correct” accepts an error, and “the value is correct” does not."""
        found = _ACCEPTED.search(clause)
        if not found or _DENIED.search(clause[: found.start()]):
            return False
        is_error = isinstance(self._symptom, ErrorSymptom)
        if says_failure(clause):
            return is_error
        if not is_error and _NAMES_THE_PASTE.search(clause):
            return True
        return bool(_POINTS_AT_THE_PASTE.search(clause)) and not _SUCCESS.search(clause)

    @cached_property
    def _acceptance(self) -> str:
        """A sentence that calls the pasted outcome right."""
        about_it = [text for text in (*self._actual, *self._expected) if says_failure(text)]
        for sentence in (*self._beside_the_paste, *about_it):
            # "Plan works as expected, but apply fails" accepts something else.
            clauses = _CONTRAST.split(sentence)
            telling = [clause for clause in clauses if says_failure(clause)]
            # "That is fine, but it takes an hour" accepts what stands above it.
            is_postscript = self._paste and sentence == self._beside_the_paste[-1]
            if any(map(self._accepts, telling or (clauses[:1] if is_postscript else clauses[-1:]))):
                return sentence
        return ""

    @property
    def _is_wanted(self) -> bool:
        return self._wish == "failure" or bool(self._acceptance)

    def exit_status(self) -> int | None:
        """Terraform's own, if that is a subject of the report. A paste has a provisioner's."""
        if not re.search(r"(?i)\bexit|return code", " ".join(self._topic)):
            return None
        told = EXIT_STATUS.findall("\n".join((*self._actual, self._title)))
        status = "".join(told[:1]).lower().replace("zero", "0")
        return int(status) if status and f"status {status}" not in self._shown else None

    def aspects(self) -> tuple[Aspect, ...]:
        """What about the message itself the reporter objects to."""
        is_message = isinstance(self._symptom, ErrorSymptom | WarningSymptom)
        if not is_message or (self._wish == "success" and not self._is_wanted):
            return ()
        said = "\n".join((*self._topic, *self._actual * self._is_wanted))
        named = {aspect for aspect, pattern in _ASPECTS.items() if pattern.search(said)}
        # One who wants a failure and objects to this one is particular about its words.
        named = named | {"wording"} if self._is_wanted else named - {"timing"}
        return tuple(aspect for aspect in get_args(Aspect) if aspect in named)

    def times(self) -> int:
        """How often a message is said to be printed, by one who objects to that."""
        said = " ".join((*self._actual, self._title)).lower()
        told = re.search(r"\b(twice|\w+(?= times))\b", said)
        word = told[1] if told else ""
        return int(word) if word.isdecimal() and len(word) < 4 else _COUNTS.get(word, 2)

    def about_something_else(self) -> str:
        """The sentence which shows that the paste is not the complaint. Empty if it is."""
        if aside := next(filter(_SET_ASIDE.search, self._beside_the_paste), ""):
            return aside
        if contrast := self._shown_for_contrast():
            return contrast
        is_error = isinstance(self._symptom, ErrorSymptom)
        if sentence := self._beyond_the_error() if is_error else self._later_event():
            return sentence
        said = (*self._topic, *self._actual)
        is_measured = self.exit_status() is not None or any(map(_is_about_the_message, said))
        if self._acceptance and not (is_measured and self.aspects()):
            return self._acceptance
        return "" if self._is_objected_to() else self._unchecked_sequel()

    def _is_objected_to(self) -> bool:
        """Whether the title or the expectation says that the pasted outcome itself is wrong."""
        if isinstance(self._symptom, ErrorSymptom):
            if self._is_wanted or self._wish:
                return not self._is_wanted
            main_clause = _AS_A_CIRCUMSTANCE.sub("", self._title)
            if says_failure(main_clause) or _REFUSAL.search(main_clause):
                return True
            # An error that the configuration asks for has the report's own words in any case.
            is_asked_for = any(map(is_relayed, errors(self._shown)))
            return not is_asked_for and len(stems(self._report.title) & stems(self._shown)) > 1
        if not isinstance(self._symptom, OutputSymptom):
            return True
        said = " ".join((self._report.title, self._report.said("expected")))
        is_named = stems(said) & stems(" ".join(self._symptom.present)) - _IN_ANY_RUN
        has_other = self._report.passages(("output", "text", "hcl"), "expected")
        return bool(is_named or has_other or _OF_A_VALUE.search(said))

    def _unchecked_sequel(self) -> str:
        """What the reporter goes on to tell after a paste that they have not objected to.

        The trouble is then likely in that sentence, and no check covers it.
        """
        after = sentences(self._paste.postscript) if self._paste else []
        for sentence in after:
            bare = unquoted(sentence)
            is_remark = _ELABORATES.search(bare) or _REMARK.search(bare) or bare.endswith(":")
            if not (is_remark or _is_about_the_message(bare) or EXIT_STATUS.search(bare)):
                return sentence
        return ""

    def _shown_for_contrast(self) -> str:
        """A sentence which says that the paste, or what Linux does, is the side that works."""
        if not self._paste:
            return ""
        if withheld := next(filter(_WITHHELD.search, sentences(self._paste.postscript)), ""):
            return withheld
        if not any(_WINDOWS.search(passage.text) for passage in self._report.own):
            return ""
        of_linux = filter(_LINUX.search, (*self._beside_the_paste, *self._actual, *self._topic))
        return next((s for s in of_linux if not (_THERE_TOO.search(s) or says_failure(s))), "")

    def _later_event(self) -> str:
        """What is said to follow a plan, a warning or a value that is not objected to."""
        if isinstance(self._symptom, DiffSymptom):
            is_objected_to = any(map(_OF_A_CHANGE.search, self._topic))
        elif isinstance(self._symptom, WarningSymptom):
            is_objected_to = any(re.search("(?i)warn|deprecat", text) for text in self._expected)
        else:
            is_objected_to = bool(self._report.passages(("output", "text"), "expected"))
        if is_objected_to or not self._paste or not self._expected:
            return ""
        after = map(unquoted, sentences(self._paste.postscript))
        later = (text for text in after if _AFTERWARDS.search(text))
        return next((text for text in later if not _ELABORATES.search(text)), "")

    def _beyond_the_error(self) -> str:
        # The configuration asks for such an error, so a healthy Terraform prints it too.
        is_asked_for = any(map(is_relayed, errors(self._shown)))
        shared = stems(self._report.title) & stems(self._shown.partition("Error")[2].split("\n")[0])
        main_clause = _AS_A_CIRCUMSTANCE.sub("", self._title)
        is_the_subject = (
            len(shared) > 1 or says_failure(main_clause) or _REFUSAL.search(main_clause)
        )
        is_circumstance = FAILURE.search(self._title) and not is_the_subject
        if self._is_wanted:
            said = (*self._topic, *self._actual)
        else:
            said = () if is_the_subject or self._wish else (self._title,)
        if aftermath := next(filter(_AFTERMATH.search, said), ""):
            return aftermath
        if self.exit_status() is not None or _is_about_the_message(self._title):
            return ""
        is_particular = any(map(_is_about_the_message, self._expected))
        if is_circumstance and not (is_particular or self._wish == "success"):
            return self._title
        if is_the_subject and not self._is_wanted:
            return ""
        if is_asked_for and not shared and self._wish != "success":
            return self._further_claim(0)
        if is_asked_for or is_circumstance or self._is_wanted:
            return self._further_claim(1)
        return "" if self._wish else self._further_claim(2)

    def _further_claim(self, shared_words: int) -> str:
        """A sentence under Actual that shares so many words with the title or with Expected."""
        topic = stems(" ".join(self._topic)) - stems(self._shown)
        for sentence in self._actual:
            elaborates = _ELABORATES.search(sentence) or _SUCCESS.search(sentence)
            if elaborates and not self._is_wanted:
                continue
            if sentence.endswith(":") or _is_about_the_message(sentence):
                continue
            shared = len(topic & stems(sentence))
            if says_failure(sentence):
                is_new = shared > 1 and not says_failure(self._title)
            else:
                is_new = shared >= shared_words or bool(shared and _GOES_ON.match(sentence))
            if is_new:
                return sentence
        return ""
