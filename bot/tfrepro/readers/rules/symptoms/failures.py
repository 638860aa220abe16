"""Crashes, hangs and errors, pasted or quoted. Looser words count once a run has printed them."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from tfrepro.judge.causes import shows_incomplete_config
from tfrepro.model.claims import Exhibit
from tfrepro.model.symptoms import Check, CrashSymptom, ErrorSymptom, HangSymptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.report import ACCOUNT, TITLE, Report
from tfrepro.readers.rules.symptoms.messages import check_for, headless_error, quote_of
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    NO_FAILURE,
    NOT,
    excerpt,
    quotations,
    says_failure,
    unquoted,
    words,
)

_MAX_FRAGMENTS = 60
_GOOD_RUN = words(
    r"(?:good|successful|healthy|correct|right|proper|normal) "
    r"(?:run|error|message|complaint|one|output)",
    r"as expected|expected(?: error| output)?(?=:)|should (?:be|say|look|print)|for comparison"
    r"|work-?around",
    r"(?:different|another|other|unrelated) error|fails? differently",
)
_CRASHES = words(
    r"(?<!pod )(?<!pods )(?<!container )crash(?:es|ed|ing)?(?! ?loop|\.log| output)",
    r"panic(?:s|ked|king)?|segfaults?|segmentation fault|stack ?trace|SIGSEGV",
)
_GO_PANIC = re.compile(
    r"panic: (?![A-Z][a-z]+ )|panic in function|runtime error: |interface conversion: |nil pointer"
    r"|invalid memory address|index out of range|assignment to entry|stack overflow|concurrent map"
)
_HANGS = words(
    r"hang(?:s|ing)?|hung|stuck|freez(?:es?|ing)|frozen|deadlock\w*|stalls?",
    r"(?:infinite|endless) loop",
    rf"{NOT}(?: ever)? (?:finish|return|complete|exit|end|terminate)e?s?(?=\s*(?:[^\w\s]|$))",
    r"(?:wait|block|run|spin|sit|loop|creat|destroy)\w*[^.\n]{0,30}(?:for ?ever|indefinitely)",
)
# Where a message that is not in quotes gives way to the reporter's words.
_RUNS_ON = re.compile(r"[`\"”]| (?:when|with|while|during|after|on|if|for|[-–—]) ")
_WAITING = re.compile(r"Still (?:creating|destroying|modifying|reading)\.\.\.")
_INTERRUPTED = re.compile(r"(?i)execution halted|cancell?ed|interrupt|signal: ")
CONSEQUENCE = re.compile(
    r"(?i)plugin did not respond|request cancelled|see above"
    r"|exit(?:ed with)? (?:code|status) \d+\.?$|rpc error|Process completed"
)
# Words of Terraform's own, which mark a quotation as an error.
_ERROR_WORDS = words(
    r"invalid|unsupported|inconsistent|unexpected|cannot|could not|failed to|unable to|must",
    r"not (?:found|allowed|valid|supported|suitable|recorded)|(?:is|are) required",
    r"missing|duplicate|cycle|already exists|no such|incorrect|provider produced|this is a bug",
)
_INTRODUCES = re.compile(
    r"(?i)\b(?:(?:fail|error|message)[^.]{0,30}(?:with|like|:)|says?|saying|throws?|reports?)"
    r"\W{0,3}$"
)
# What would happen with another configuration.
_OTHERWISE = re.compile(r"(?i)\(?(?:without (?:the|that|this|it)|otherwise)\b")
_COUNT = re.compile(r"\d errors?(?:\(s\))? occurred")


def is_of_a_good_run(passage: Passage) -> bool:
    is_pasted = passage.kind in ("output", "text")
    return is_pasted and bool(_GOOD_RUN.search(passage.caption.rpartition(". ")[2]))


def pastes_of_the_bad_run(report: Report) -> list[Passage]:
    found = report.passages(("output", "text"), *ACCOUNT, "context")
    return [paste for paste in found if not paste.name and not is_of_a_good_run(paste)]


def _panic_told(report: Report) -> str:
    for sentence in report.sentences(*ACCOUNT):
        quoted = quotations(sentence.text)
        for text in [*quoted, sentence.text]:
            if found := _GO_PANIC.search(text):
                message = text[found.start() :].removeprefix("panic: ").strip('`"”*. ')
                return message if text in quoted else _RUNS_ON.split(message)[0]
        for text in quoted if _CRASHES.search(unquoted(sentence.text)) else ():
            if re.fullmatch(r"[a-z][a-z',]*(?: [\w',]+){2,}", text) and not looks.like_command(
                text
            ):
                return text
    return ""


def _pasted_crash(report: Report) -> Found[Check] | None:
    found = [(crash, p) for p in pastes_of_the_bad_run(report) if (crash := crash_in(p.text))]
    if not found:
        return None
    crash, paste = max(found, key=lambda pair: (bool(pair[0].message), bool(pair[0].frames)))
    message, quote = crash.message or _panic_told(report), quote_of(crash.text)
    check = CrashSymptom(message=message, frames=crash.frames, origin=crash.origin, quote=quote)
    return Found(check, (read("pasted-crash", excerpt(message) or "a crash", paste.where),))


def _told_crash(report: Report) -> Found[Check] | None:
    for sentence in report.sentences("actual", "title", "output", "intro", "steps"):
        said = NO_FAILURE.sub("", sentence.text)
        if _CRASHES.search(said) or _GO_PANIC.search(said):
            # Reporters also call an ordinary error a crash.
            quoted = (
                one for one in possible_errors(report, likely=True) if one.note.where != TITLE
            )
            if not (message := _panic_told(report)) and any(quoted):
                return None
            text = f"tfrepro looks for a crash with {message or 'any message'}"
            note = guess("told-crash", text, sentence.where, doubt=False)
            return Found(CrashSymptom(message=message, quote=sentence.text), (note,))
    return None


def _hang(report: Report) -> Found[Check] | None:
    said = report.sentences("actual", "title", "intro", "steps")
    told = next((one.text for one in said if _HANGS.search(unquoted(one.text))), "")
    pasted = "\n\n".join(paste.text for paste in pastes_of_the_bad_run(report))
    waiting = _WAITING.search(pasted[-600:])
    is_unfinished = waiting and "complete" not in waiting.string[waiting.end() :]
    has_failed = any(not _INTERRUPTED.search(error.message) for error in errors(pasted))
    if has_failed or not (told or is_unfinished):
        return None
    note = guess("hang", "tfrepro counts a step as hanging if it is still going at the time limit")
    return Found(HangSymptom(marker=waiting[0] if waiting else "", quote=told), (note,))


def _is_an_aside(report: Report, paste: Passage) -> bool:
    """An error outside Actual is not the symptom where Actual shows a run that went through."""
    if paste.section in ("actual", "output") or says_failure(report.said("actual", "title")):
        return False
    shown = bool(report.passages(("output",), "actual"))
    return shown or (paste.section == "context" and report.has_actual)


def _errors_in(paste: Passage) -> list[Diagnostic]:
    """Before 0.12, errors come as a list under their count."""
    items = re.findall(r"(?m)^\s{0,12}\* (\S.*)", paste.text) if _COUNT.search(paste.text) else []
    listed = [
        Diagnostic(severity="error", summary="", detail=item, text=paste.text)
        for item in items
        if not _COUNT.search(item)
    ]
    return (listed or [error for error in errors(paste.text) if error.message])[:50]


def _pasted_error(report: Report) -> Found[Check] | None:
    good = filter(is_of_a_good_run, report.passages(("output", "text"), *ACCOUNT))
    wanted = (*report.passages(("output", "text"), "expected"), *good)
    expected = next((error.message[:2000] for one in wanted for error in errors(one.text)), "")
    pastes = pastes_of_the_bad_run(report)
    whole = [(error, paste) for paste in pastes for error in _errors_in(paste)]
    found = whole or [(error, paste) for paste in pastes if (error := headless_error(paste.text))]
    found = [pair for pair in found if pair[0].message != expected] or found
    if not found or _is_an_aside(report, found[0][1]):
        return None

    def telling(pair: tuple[Diagnostic, Passage]) -> tuple[bool, ...]:
        is_the_title = pair[0].summary and pair[0].summary.lower() in report.title.lower()
        # A value that could not be worked out is then missed, in an error of its own.
        is_a_lack = shows_incomplete_config(pair[0])
        return not CONSEQUENCE.search(pair[0].message), bool(is_the_title), not is_a_lack

    error, paste = max(found, key=telling)
    check = check_for(error, paste.text).replace(expected=expected * (expected != error.message))
    text = f"tfrepro took this for an error without its heading: {excerpt(error.message)}"
    note = read("pasted-error", excerpt(error.message), paste.where)
    return Found(check, (note if whole else guess("headless-error", text, paste.where),))


def _fragments(report: Report) -> Iterator[tuple[str, Passage, bool]]:
    """Words that may be an error's own, the surest first, and whether they are likely to be."""
    said = [one for one in report.sentences(*ACCOUNT) if not _OTHERWISE.match(one.text)]
    for one in said:
        if "Error: " in one.text and not _GOOD_RUN.search(one.text):
            whole = next((text for text in quotations(one.text) if "Error: " in text), one.text)
            after = whole.partition("Error: ")[2].strip("*_` ")
            is_enclosed = after[:1] in '"“' and after.rstrip(".")[-1:] in '"”'
            yield after.rstrip(".")[1:-1] if is_enclosed else after, one.passage, True
    for paste in pastes_of_the_bad_run(report):
        text = plain(paste.text).strip()
        is_placed = paste.section in ("actual", "output") or _INTRODUCES.search(paste.caption[-80:])
        # `fmt -check` prints a diff and fails when all is well.
        is_data = looks.like_output(text) or looks.like_assignment(text) or "\n@@ " in text
        if is_placed and not is_data:
            text = one_line(text.partition("\n\n")[0][:1000])
            yield text, paste, bool(_ERROR_WORDS.search(text))
    for before, one in pairwise(said):
        if _INTRODUCES.search(before.text[-80:]) and not looks.in_own_voice(one.text):
            yield one.text.strip('*_`"“”'), one.passage, bool(_ERROR_WORDS.search(one.text))
    account = report.said("actual", "title", "intro")
    fails = says_failure(account) or "inconsistent" in account.lower()
    for one in said:
        # A title may well open with the message.
        is_told = (
            fails
            or one.passage.section == "actual"
            or (one.where == TITLE and one.text[0] in '"“`')
        )
        for text in (text for text in quotations(one.text) if is_told and " " in text):
            if not (looks.like_command(text) or {*"={"} & {*text[:30]}):
                yield text, one.passage, bool(_ERROR_WORDS.search(text))
    for one in report.sentences("title", "actual") if fails else ():
        for part in (
            () if NO_FAILURE.search(one.text) else _RUNS_ON.split(one.text.replace(": ", " - "))
        ):
            is_heading = one.passage.section == "title" and _ERROR_WORDS.match(part) and " " in part
            yield part.strip("*_. ").removesuffix(" error"), one.passage, bool(is_heading)


def possible_errors(report: Report, *, likely: bool = False) -> Iterator[Exhibit]:
    for text, passage, is_likely in islice(_fragments(report), _MAX_FRAGMENTS):
        # Fewer words may meet an error's by chance.
        is_long = sum(map(str.isalpha, text.split())) > 3
        if (is_likely and len(text) > 5) or (is_long and not likely):
            titled = quotations(report.title) if passage.where == TITLE else report.title
            is_sure = "Error: " in passage.text or text in titled
            why = f"tfrepro looks for an error with these words: {excerpt(text)}"
            note = guess("quoted-error", why, passage.where, doubt=not is_sure)
            yield Exhibit(check=ErrorSymptom(detail=text, quote=text), note=note)


def _quoted_error(report: Report) -> Found[Check] | None:
    return next((Found(e.check, (e.note,)) for e in possible_errors(report, likely=True)), None)


def failure_in(report: Report) -> Found[Check | None]:
    rules = (_pasted_crash, _hang, _pasted_error, _told_crash, _quoted_error)
    return next(filter(None, (rule(report) for rule in rules)), Found(None))
