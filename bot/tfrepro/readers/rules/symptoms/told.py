"""Symptoms of a run that succeeds, which are told in words and have no paste to show them."""

import re
from collections.abc import Iterator

from tfrepro.model.claims import Exhibit
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.readers.rules.findings import guess, read
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.symptoms.exhibits import PRINT_OUTPUTS, output_names, values_in
from tfrepro.readers.rules.symptoms.pastes import CONTRAST, as_lines, pasted_output, told_quote
from tfrepro.readers.rules.text.prose import (
    NO_FAILURE,
    NOT,
    URL,
    code_spans,
    excerpt,
    quotations,
    says_failure,
    words,
)

EXIT_STATUS = re.compile(
    r"(?i)(?:\bexit(?:s|ed|ing)?(?:[ -]?(?:code|status))?|\b(?:return|status) code"
    r"|\b(?:ends|returns) with (?:code|status)|\$\?|\brc)"
    r"(?:\W{1,3}(?:with|is|of|was|code|status|a|an|always|still|be)){0,3}\W{1,4}(\d{1,3}|zero)\b"
    r"(?!\.\d)"
)
_SKIPPED = words(rf"skip\w*|ignor\w+|(?:{NOT}|without)(?: \w+){{0,2}} (?:run|ran|execut|fire)\w*")
_SAME = words(r"(?<!not )(?<!not the )(?:same|identical|equal)|duplicates?|repeat(?:s|ed)?|alike")
_DIFFERENT = words(rf"differ\w*|distinct|unique|own|independent\w*|separate|vary|{NOT}")
_ACCEPTED = words(NO_FAILURE.pattern, r"succe\w+|pass(?:es|ed)|accept(?:s|ed)|valid|allow(?:s|ed)")
_REFUSED = words(r"unable to|cannot|can't")
_PROVISO = words(r"when\w*|if|after\w*|while|once|unless|until|only|but|second|other|another")
_RANDOM = re.compile(r'resource "(?:random_|tls_|time_)|\b(?:uuid|\w*timestamp|bcrypt)\(')
_LITERAL = re.compile(r'"[^"]*"|-?\d[\d.e+-]*|true|false|null|\[.*\]|\{.*\}|to\w+\(.*\)')


def exit_status(script: Script) -> Iterator[Exhibit]:
    report, pasted = script.report, pasted_output(script.report)
    said = [CONTRAST.split(s.text)[0] for s in report.sentences("actual", "title", "intro")]
    told = EXIT_STATUS.findall("\n".join(said)) + [p.text for p in pasted if "$?" in p.command]
    seen = "".join(told[:1]).strip().lower().replace("zero", "0")
    wanted = EXIT_STATUS.findall(report.said("expected"))
    matters = wanted or re.search(r"(?i)exit|\bcode\b|status", report.said("title", "expected"))
    runs = [move for move in script.moves if move.name]
    runs = [move for move in runs if "-detailed-exitcode" in str(move.step)] or runs
    # Status 1 is that of any error, ours too.
    if re.fullmatch(r"[0-9]{1,3}", seen) and seen not in (*wanted, "1") and matters and runs:
        present = ["No changes."] * any("No changes." in paste.text for paste in pasted)
        yield Exhibit(
            check=OutputSymptom(exit_status=int(seen), present=present, quote=told_quote(report)),
            typed=str(runs[-1].step),
            note=read("exit-status", f"exit status {seen}", runs[-1].where),
        )


def skipped_provisioner(script: Script) -> Iterator[Exhibit]:
    report, said = script.report, script.report.said("actual", "title", "intro")
    about = re.search(r"(?i)provisioner|local-exec", said + report.said("expected"))
    current = "\n".join(script.files.values())
    config = current if "provisioner" in current else script.layout.text
    blocks = config.split('provisioner "')[1:] if about and _SKIPPED.search(said) else []
    on_destroy = [block for block in blocks if re.search(r'when\s*=\s*"?destroy', block[:400])]
    echoes = re.findall(r"""echo +\\?['"]?(\w[\w .:,!-]{2,80})""", "".join(on_destroy or blocks))
    pasted = "\n".join(paste.text for paste in pasted_output(report))
    marks = [text.strip() for text in echoes if text.strip() not in pasted]
    for mark in marks[:1] or ["Provisioning with"] * (len(blocks) == 1):
        # Without the event that it is tied to, any provisioner is silent.
        event = "Destruction complete" if on_destroy else "Creation complete"
        yield Exhibit(
            check=OutputSymptom(present=(event,), absent=(mark,), quote=told_quote(report)),
            commands=("apply", "destroy"),
            note=guess("skipped-provisioner", f"{mark!r} is not printed, though {event!r} is"),
        )


def identical_values(script: Script) -> Iterator[Exhibit]:
    report, names, config = script.report, output_names(script), script.layout.text
    expected = report.said("expected")
    is_told = _SAME.search(report.said("actual", "title")) and _RANDOM.search(config)
    if not (names and is_told) or (expected and not _DIFFERENT.search(expected)):
        return
    values = values_in(pasted_output(report), names)
    twins = [name for name, value in values.items() if list(values.values()).count(value) > 1]
    chosen = twins or [name for name, value in values.items() if "\n" in value][:1] or names
    if len(chosen) > 1 or re.search(r"\bcount\b|for_each", config):
        text = f"tfrepro checks whether these have the same value: {', '.join(chosen)}"
        yield Exhibit(
            check=OutputSymptom(identical=chosen, quote=told_quote(report)),
            commands=PRINT_OUTPUTS,
            note=guess("identical-values", text, doubt=not values),
        )


def _as_printed(script: Script, span: str, is_bare: bool) -> str | None:
    names, config = output_names(script), script.layout.text
    if " = " in span and span.partition(" = ")[0] in names:
        return span
    if _RANDOM.search(config):
        # Another run draws another value. Only an escape in it will come again.
        escape = re.search(r"\\(?:u00|x|[nt])", span)
        return f"*{escape[0]}*" if escape and escape[0] not in config else None
    if not _LITERAL.fullmatch(span):
        return None
    is_the_one = len(names) == 1 and span[0] not in "[{"
    return span if is_bare else f"{names[0]} = {span}" if is_the_one else None


def quoted_value(script: Script) -> Iterator[Exhibit]:
    """A value in backticks under Actual, where Expected names no such value."""
    report, looks = script.report, script.named("console", "output")[-1:]
    expected = {text.strip('"') for text in quotations(report.said("expected"))}
    is_bare = any(str(move.step) != "terraform output" for move in looks)
    for sentence in report.sentences("actual"):
        for span in reversed(code_spans(CONTRAST.split(sentence.text)[0])):
            if span.strip('"') not in expected and (value := _as_printed(script, span, is_bare)):
                text = f"tfrepro took this for the wrong value: {excerpt(value)}"
                yield Exhibit(
                    check=as_lines([value], told_quote(report)),
                    commands=[move.name for move in looks] or PRINT_OUTPUTS,
                    note=guess("told-value", text, sentence.where),
                )


def _is_about_the_code_alone(script: Script) -> bool:
    """A circumstance that only the words give may be all that makes a success wrong."""
    # A sentence with a link points to something related, and tells of no circumstance.
    if not all(URL.search(one.text) for one in script.report.sentences("intro", "context")):
        return False
    said = script.report.said("actual", "expected")
    *before, circumstance = _PROVISO.split(script.report.title)
    subject = circumstance if before else f"{circumstance} {said}"
    names = [*code_spans(subject), *(word for word in subject.split() if "_" in word)]
    # `validate` looks at nothing but the code.
    is_all_there_is = not before and {move.name for move in script.moves} <= {"init", "validate"}
    is_named = any(name in script.layout.text for name in names)
    return (is_named or is_all_there_is) and not _PROVISO.search(said)


def mere_outcome(script: Script) -> Iterator[Exhibit]:
    """It is said to fail or to be accepted, and the other was expected."""
    report, quote = script.report, told_quote(script.report)
    actual = report.said("actual") or report.said("title", "intro")
    note = guess("told-outcome", f"taken as the complaint: {excerpt(actual)}")
    fails, is_to_fail = says_failure(actual), says_failure(report.said("expected"))
    if (fails or _REFUSED.search(actual)) and not is_to_fail:
        yield Exhibit(check=ErrorSymptom(quote=quote), needs_sure_reading=True, note=note)
    is_accepted = is_to_fail and _ACCEPTED.search(actual) and not (fails or script.unstated)
    if is_accepted and _is_about_the_code_alone(script):
        check = OutputSymptom(exit_status=0, quote=quote)
        yield Exhibit(check=check, needs_sure_reading=True, note=note)
