"""Whether the outcome that a report pastes is what it complains of.

These words only ever raise a doubt about a hit. They never make one.
"""

import re

from tfrepro.judge.causes import is_relayed
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.symptoms.aspects import aspects, exit_status, is_about_the_message
from tfrepro.readers.rules.symptoms.stance import SUCCESS, Stance
from tfrepro.readers.rules.symptoms.told import EXIT_STATUS
from tfrepro.readers.rules.text.prose import FAILURE, says_failure, sentences, unquoted, words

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
# "It prints this, but the other stack does not see it."
_BUT_ELSEWHERE = words(r"but (?:\w+ ){0,2}(?:other|another|remote)")
_OF_A_CHANGE = words(
    r"diff\w*|plan\w*|replac\w+|re-?creat\w+|destroy\w*|updat\w+|chang\w+|drift\w*|forc\w+",
    r"idempoten\w+|perpetual\w*|converg\w+|nothing|no-?op",
)
_OF_A_VALUE = words(
    r"values?|outputs?|results?|return\w*|print\w*|evaluat\w+|wrong\w*|incorrect\w*|instead",
    r"true|false|null|empty|\d+",
)
# No check measures these, and the run prints the same however long it takes.
_OF_A_COST = words(
    r"slow\w*|performance|(?:takes?|took|taking) (?:\w+ ){0,3}(?:long\w*|seconds|minutes|hours)",
    r"memory (?:use|usage|leak)|\d+ ?[gm]i?b of (?:memory|ram)|(?:high|100%) cpu",
)
# These go on about the paste itself, or about nothing.
_REMARK = words(r"expect\w*|should\w*|bug|thanks?|any (?:ideas?|help|hints?)|let me know|happy to")
_IN_ANY_RUN = {"apply", "compl", "resou", "added", "chang", "destr"}
_IN_ANY_TITLE = {"terra", "opent", "with", "when", "that", "this", "from", "does", "shoul", "error"}


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - _IN_ANY_TITLE


def about_something_else(stance: Stance) -> str:
    """The sentence which shows that the paste is not the complaint. Empty if it is."""
    if aside := next(filter(_SET_ASIDE.search, stance.beside_the_paste), ""):
        return aside
    has_other = stance.report.passages(("output", "text"), "expected")
    if _OF_A_COST.search(stance.title) and not (has_other or says_failure(stance.title)):
        return stance.title
    if contrast := _shown_for_contrast(stance):
        return contrast
    is_error = isinstance(stance.symptom, ErrorSymptom)
    if sentence := _beyond_the_error(stance) if is_error else _later_event(stance):
        return sentence
    said = (*stance.topic, *stance.actual)
    is_measured = exit_status(stance) is not None or any(map(is_about_the_message, said))
    if stance.acceptance and not (is_measured and aspects(stance)):
        return stance.acceptance
    return "" if _is_objected_to(stance) else _unchecked_sequel(stance)


def _is_objected_to(stance: Stance) -> bool:
    """Whether the title or the expectation says that the pasted outcome itself is wrong."""
    if isinstance(stance.symptom, ErrorSymptom):
        if stance.is_wanted or stance.wish:
            return not stance.is_wanted
        main_clause = _AS_A_CIRCUMSTANCE.sub("", stance.title)
        if says_failure(main_clause) or _REFUSAL.search(main_clause):
            return True
        # An error that the configuration asks for has the report's own words in any case.
        is_asked_for = any(map(is_relayed, errors(stance.shown)))
        return not is_asked_for and len(stems(stance.report.title) & stems(stance.shown)) > 1
    if not isinstance(stance.symptom, OutputSymptom):
        return True
    said = " ".join((stance.report.title, stance.report.said("expected")))
    is_named = stems(said) & stems(" ".join(stance.symptom.present)) - _IN_ANY_RUN
    has_other = stance.report.passages(("output", "text", "hcl"), "expected")
    return bool(is_named or has_other or _OF_A_VALUE.search(said))


def _unchecked_sequel(stance: Stance) -> str:
    """What the reporter goes on to tell after a paste that they have not objected to.

    The trouble is then likely in that sentence, and no check covers it.
    """
    after = sentences(stance.paste.postscript) if stance.paste else []
    for sentence in after:
        bare = unquoted(sentence)
        is_remark = _ELABORATES.search(bare) or _REMARK.search(bare) or bare.endswith(":")
        if not (is_remark or is_about_the_message(bare) or EXIT_STATUS.search(bare)):
            return sentence
    return ""


def _shown_for_contrast(stance: Stance) -> str:
    """A sentence which says that the paste, or what Linux does, is the side that works."""
    if not stance.paste:
        return ""
    if withheld := next(filter(_WITHHELD.search, sentences(stance.paste.postscript)), ""):
        return withheld
    if not any(_WINDOWS.search(passage.text) for passage in stance.report.own):
        return ""
    of_linux = filter(_LINUX.search, (*stance.beside_the_paste, *stance.actual, *stance.topic))
    return next((s for s in of_linux if not (_THERE_TOO.search(s) or says_failure(s))), "")


def _later_event(stance: Stance) -> str:
    """What is said to follow a plan, a warning or a value that is not objected to."""
    if isinstance(stance.symptom, DiffSymptom):
        is_objected_to = any(map(_OF_A_CHANGE.search, stance.topic))
    elif isinstance(stance.symptom, WarningSymptom):
        is_objected_to = any(re.search("(?i)warn|deprecat", text) for text in stance.expected)
    else:
        is_objected_to = bool(stance.report.passages(("output", "text"), "expected"))
    if is_objected_to or not stance.paste or not stance.expected:
        return ""
    if elsewhere := next(filter(_BUT_ELSEWHERE.search, stance.beside_the_paste), ""):
        return elsewhere
    after = map(unquoted, sentences(stance.paste.postscript))
    later = (text for text in after if _AFTERWARDS.search(text))
    return next((text for text in later if not _ELABORATES.search(text)), "")


def _beyond_the_error(stance: Stance) -> str:
    # The configuration asks for such an error, so a healthy Terraform prints it too.
    is_asked_for = any(map(is_relayed, errors(stance.shown)))
    shared = stems(stance.report.title) & stems(stance.shown.partition("Error")[2].split("\n")[0])
    main_clause = _AS_A_CIRCUMSTANCE.sub("", stance.title)
    is_the_subject = len(shared) > 1 or says_failure(main_clause) or _REFUSAL.search(main_clause)
    is_circumstance = FAILURE.search(stance.title) and not is_the_subject
    if stance.is_wanted:
        said = (*stance.topic, *stance.actual)
    else:
        said = () if is_the_subject or stance.wish else (stance.title,)
    if aftermath := next(filter(_AFTERMATH.search, said), ""):
        return aftermath
    if exit_status(stance) is not None or is_about_the_message(stance.title):
        return ""
    is_particular = any(map(is_about_the_message, stance.expected))
    if is_circumstance and not (is_particular or stance.wish == "success"):
        return stance.title
    if is_the_subject and not stance.is_wanted:
        return "" if shared or says_failure(main_clause) else _goes_on_to_the_title(stance)
    if is_asked_for and not shared and stance.wish != "success":
        return _further_claim(stance, 0)
    if is_asked_for or is_circumstance or stance.is_wanted:
        return _further_claim(stance, 1)
    return "" if stance.wish else _further_claim(stance, 2)


def _goes_on_to_the_title(stance: Stance) -> str:
    """What "cannot be done" may be what the reporter tries next, after an error in passing."""
    subject = stems(_REFUSAL.sub("", stance.title)) - stems(stance.shown)
    after = sentences(stance.paste.postscript) if stance.paste else []
    onward = (one for one in after if _AFTERWARDS.search(one) and not SUCCESS.search(one))
    return next((one for one in onward if subject & stems(one)), "")


def _further_claim(stance: Stance, shared_words: int) -> str:
    """A sentence under Actual that shares so many words with the title or with Expected."""
    topic = stems(" ".join(stance.topic)) - stems(stance.shown)
    for sentence in stance.actual:
        elaborates = _ELABORATES.search(sentence) or SUCCESS.search(sentence)
        if elaborates and not stance.is_wanted:
            continue
        introduces = sentence in stance.beside_the_paste[:1] and says_failure(sentence)
        if introduces or sentence.endswith(":") or is_about_the_message(sentence):
            continue
        shared = len(topic & stems(sentence))
        if says_failure(sentence):
            is_new = shared > 1 and not says_failure(stance.title)
        else:
            is_new = shared >= shared_words or bool(shared and _GOES_ON.match(sentence))
        if is_new:
            return sentence
    return ""
