"""Crashes, hangs and errors: pasted, quoted in a sentence, or only in the title."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from tfrepro.model.symptoms import Check, CrashSymptom, ErrorSymptom, HangSymptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.report import ACCOUNT, Report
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

_GOOD_RUN = words(
    r"(?:good|successful|healthy|correct|right|proper|normal) "
    r"(?:run|error|message|complaint|one|output)",
    r"as expected|expected(?: error| output)?(?=:)|should (?:be|say|look|print)|for comparison"
    r"|work-?around",
    r"(?:different|another|other|unrelated) error|fails? differently",
)
_CRASHES = words(
    r"crash(?:es|ed|ing)?|panic(?:s|ked|king)?|segfaults?|segmentation fault|stack ?trace|SIGSEGV"
)
_GO_PANIC = re.compile(
    r"panic: |panic in function implementation|runtime error: |interface conversion: "
    r"|nil pointer dereference"
    r"|invalid memory address|index out of range|assignment to entry in nil map|stack overflow"
    r"|concurrent map"
)
_HANGS = words(
    r"hang(?:s|ing)?|hung|stuck|freez(?:es?|ing)|frozen|deadlock\w*|stalls?"
    r"|(?:infinite|endless) loop",
    rf"{NOT}(?: ever)? (?:finish|return|complete|exit|end|terminate|come|stop)e?s?(?: back)?"
    r"(?=\s*(?:[^\w\s]|$)| (?:at all|when|after|on|if|until|even|unless|because|while|and|but|for"
    r"|control|within|to the (?:prompt|shell)|creating|destroying|applying|planning|running)\b)",
    r"(?:waits?|waiting|blocks?|runs?|spins?|sits?|loops?|creating|destroying)\b[^.\n]{0,30}"
    r"(?:forever|for ever|indefinitely)",
)
# Where an unquoted message gives way to the reporter's words.
_RUNS_ON = re.compile(r"[`\"”]| (?:when|with|while|during|after|on|if|for|-) ")
_WAITING = re.compile(r"Still (?:creating|destroying|modifying|report)\.\.\.")
_INTERRUPTED = re.compile(
    r"(?i)execution halted|operation cancell?ed|context canceled|interrupt|request cancel|signal: "
)
CONSEQUENCE = re.compile(
    r"(?i)plugin did not respond|request cancelled|see above"
    r"|exit(?:ed with)? (?:code|status) \d+\.?$|rpc error|Process completed"
)
_INTRODUCES = re.compile(
    r"(?i)(?:\b(?:fail\w*|errors?|dies|stops|aborts|exits)\b[^.]{0,30}\b(?:with|saying|like|says)"
    r"|\b(?:error|message)\b[^.]{0,20}:"
    r"|\b(?:say|says|complains?|throws?|reports?|answers?|responds?|replies):?)\W{0,3}$"
)
# Words of Terraform's own, which mark a quotation as an error where nothing else does.
_ERROR_WORDS = words(
    r"invalid|unsupported|inconsistent|unexpected|cannot|can['’]t|could not|couldn['’]t|failed to"
    r"|unable to|must|missing",
    r"not (?:found|allowed|valid|supported|suitable|compatible|recorded|exist)"
    r"|(?:is|are) required|duplicate|cycle"
    r"|already exists|unknown|no such|incorrect|this is a bug",
)
# What would happen with another configuration.
_OTHERWISE = re.compile(r"(?i)\(?(?:without (?:the|that|this|it)|otherwise)\b")
_COUNT = re.compile(r"\d errors?(?:\(s\))? occurred")


def _pasted(report: Report) -> list[Passage]:
    found = report.passages(("output", "text"), *ACCOUNT, "context")
    return [p for p in found if not p.name and not is_of_a_good_run(p)]


def pasted_crash(report: Report) -> Found[Check] | None:
    found = [(crash, p) for p in _pasted(report) if (crash := crash_in(p.text))]
    if not found:
        return None
    crash, passage = max(found, key=lambda pair: (bool(pair[0].message), bool(pair[0].frames)))
    message = crash.message or _panic_told(report)
    note = read("pasted-crash", excerpt(message) or "a crash", passage.where)
    quote = quote_of(crash.text)
    return Found(
        CrashSymptom(message=message, frames=crash.frames, origin=crash.origin, quote=quote),
        (note,),
    )


def _panic_told(report: Report) -> str:
    for sentence in report.sentences(*ACCOUNT):
        quoted = quotations(sentence.text)
        for text in [*quoted, sentence.text]:
            if found := _GO_PANIC.search(text):
                message = text[found.start() :].removeprefix("panic: ").strip('`"”*. ')
                if text in quoted:
                    return message
                # Go's messages open in lower case, so "panic: Sensitive values ..." is a headline.
                if not re.match(r"[A-Z][a-z]+ ", message):
                    return _RUNS_ON.split(message)[0]
        if _CRASHES.search(unquoted(sentence.text)):
            phrases = (
                text for text in quoted if re.fullmatch(r"[a-z][a-z',]*(?: [\w',]+){2,}", text)
            )
            if phrase := next((text for text in phrases if not looks.like_command(text)), None):
                return phrase
    return ""


def told_crash(report: Report) -> Found[Check] | None:
    for sentence in report.sentences("actual", "title", "output", "intro", "steps"):
        text = NO_FAILURE.sub("", sentence.text)
        if (_CRASHES.search(text) or _GO_PANIC.search(text)) and not re.search(
            r"(?i)crash ?loop|(?:pod|container|app)s? crash|crash\.log|crash output", text
        ):
            message = _panic_told(report)
            if not message and quoted_error(report):
                return None
            note = guess(
                "told-crash",
                f"taken as a crash, with {message or 'any message'}",
                sentence.where,
                doubt=False,
            )
            return Found(CrashSymptom(message=message, quote=sentence.text), (note,))
    return None


def hang(report: Report) -> Found[Check] | None:
    said = report.sentences("actual", "title", "intro", "steps")
    told = next((one for one in said if _HANGS.search(unquoted(one.text))), None)
    pasted = _pasted(report)
    if any(not _INTERRUPTED.search(error.message) for p in pasted for error in errors(p.text)):
        return None
    waiting = next((found for p in pasted if (found := _WAITING.search(p.text[-600:]))), None)
    unfinished = waiting and not re.search(r"complete", waiting.string[waiting.end() :])
    if not told and not unfinished:
        return None
    note = guess(
        "hang", "a step that is still going at the time limit counts", told.where if told else None
    )
    return Found(
        HangSymptom(marker=waiting[0] if waiting else "", quote=told.text if told else ""), (note,)
    )


def is_of_a_good_run(passage: Passage) -> bool:
    return passage.kind in ("output", "text") and bool(
        _GOOD_RUN.search(passage.caption.rpartition(". ")[2])
    )


def _expected_error(report: Report) -> Diagnostic | None:
    good = filter(is_of_a_good_run, report.passages(("output", "text"), *ACCOUNT))
    wanted = (*report.passages(("output", "text"), "expected"), *good)
    return next((error for passage in wanted for error in errors(passage.text)), None)


def _is_an_aside(report: Report, passage: Passage) -> bool:
    """An error outside Actual is not the symptom where Actual shows a run that went through."""
    if passage.section in ("actual", "output") or says_failure(report.said("actual", "title")):
        return False
    shown = bool(report.passages(("output",), "actual"))
    return shown or (passage.section == "context" and report.has_actual)


def pasted_error(report: Report) -> Found[Check] | None:
    expected = wanted.message[:2000] if (wanted := _expected_error(report)) else ""
    found = [(error, p) for p in _pasted(report) for error in errors(p.text)[:50] if error.message]
    found = [pair for pair in found if pair[0].message != expected] or found
    if not found or _is_an_aside(report, found[0][1]):
        return None
    title = set(re.findall(r"\w{4,}", report.title.lower()))

    def telling(pair: tuple[Diagnostic, Passage]) -> tuple[bool, bool, bool]:
        summary = set(re.findall(r"\w{4,}", pair[0].summary.lower()))
        return (
            not CONSEQUENCE.search(pair[0].message),
            bool(summary) and summary <= title,
            pair[1] is found[0][1],
        )

    error, passage = max(found, key=telling)
    symptom = check_for(error, passage.text)
    note = read("pasted-error", excerpt(error.message), passage.where)
    return Found(symptom.replace(expected="" if expected == error.message else expected), (note,))


def error_without_heading(report: Report) -> Found[Check] | None:
    for passage in _pasted(report):
        if (error := headless_error(passage.text)) and not _is_an_aside(report, passage):
            text = f"taken as an error that lacks its heading: {excerpt(error.message)}"
            return Found(
                check_for(error, passage.text), (guess("headless-error", text, passage.where),)
            )
    return None


def listed_error(report: Report) -> Found[Check] | None:
    """Before 0.12, errors come as a list under their count, often with no heading."""
    for passage in _pasted(report):
        items = (
            re.findall(r"(?m)^\s{0,12}\* (\S.*)", passage.text)
            if _COUNT.search(passage.text)
            else []
        )
        if item := next((text for text in items if not _COUNT.search(text)), None):
            note = read("listed-error", excerpt(item), passage.where)
            return Found(ErrorSymptom(detail=item[:2000], quote=quote_of(passage.text)), (note,))
    return None


def _fragments(report: Report) -> Iterator[tuple[str, Passage]]:
    """Words that may be an error's own, the surest first."""
    sentences = [one for one in report.sentences(*ACCOUNT) if not _OTHERWISE.match(one.text)]
    for sentence in sentences:
        if "Error: " in sentence.text and not _GOOD_RUN.search(sentence.text):
            inside = [text for text in quotations(sentence.text) if "Error: " in text]
            after = (inside[0] if inside else sentence.text).partition("Error: ")[2].strip("*_` ")
            enclosed = after[:1] in '"“' and after.rstrip(".")[-1:] in '"”'
            yield (quotations(after) or [after])[0] if enclosed else after, sentence.passage
    for passage in _pasted(report):
        text = plain(passage.text).strip()
        introduced = _INTRODUCES.search(passage.caption[-80:])
        bare = not looks.like_output(text) and not looks.like_assignment(text)
        placed = passage.section in ("actual", "output")
        if (introduced or placed) and bare and _ERROR_WORDS.search(text[:600]):
            yield one_line(text.partition("\n\n")[0][:1000]), passage
    for before, sentence in pairwise(sentences):
        if (
            _INTRODUCES.search(before.text[-80:])
            and _ERROR_WORDS.search(sentence.text)
            and not looks.in_own_voice(sentence.text)
        ):
            yield sentence.text.strip('*_`"“”'), sentence.passage
    failing = says_failure(report.said("actual", "title", "intro"))
    for sentence in sentences:
        received = re.search(r"(?i)\b(?:gets?|got|getting|gives?|see|says?|with)\b", sentence.text)
        for text in quotations(sentence.text) if failing or received else ():
            worded = _ERROR_WORDS.search(text) or (
                len(text.split()) > 2
                and re.search(r"(?i)\berror|fails? with", unquoted(sentence.text))
            )
            if (
                worded
                and len(text.split()) > 1
                and not looks.like_command(text)
                and not re.search(r"[={]", text[:30])
            ):
                yield text, sentence.passage


def quoted_error(report: Report) -> Found[Check] | None:
    for text, passage in _fragments(report):
        if len(text) > 5:
            note = guess(
                "quoted-error",
                f"taken as the error's words: {excerpt(text)}",
                passage.where,
                doubt=text.strip() not in report.title and "Error: " not in passage.text,
            )
            return Found(ErrorSymptom(detail=text, quote=text), (note,))
    return None


def error_in_title(report: Report) -> Found[Check] | None:
    """A title that is the error's heading, whole or after a dash or colon."""
    said = report.said("actual", "title", "intro", "steps")
    if not says_failure(said) and not re.search(r"(?i)inconsistent (?:final plan|result)", said):
        return None
    for part in re.split(
        r" [-–—] |: | (?:when|with|on|after|for|if|in|while|during) ",
        re.sub(r"^\[\w+\]:? *", "", report.title),
    ):
        opens = re.match(
            r"(?i)invalid|unsupported|inconsistent|provider produced|failed to|cannot|can't"
            r"|missing|duplicate|incorrect|unable to",
            part,
        )
        if opens and len(part.split()) > 1:
            text = re.sub(r"(?i) error$", "", part)
            note = guess(
                "title-error", f"taken as the error's words: {excerpt(text)}", report.own[0].where
            )
            return Found(ErrorSymptom(detail=text, quote=report.title), (note,))
    return None


RULES: tuple[Callable[[Report], Found[Check] | None], ...] = (
    pasted_crash,
    hang,
    listed_error,
    pasted_error,
    error_without_heading,
    told_crash,
    quoted_error,
    error_in_title,
)


def failure_in(report: Report) -> Found[Check | None]:
    return next(filter(None, (rule(report) for rule in RULES)), Found(None))
