"""How one step ended, in the words and the sample that a result shows."""

import re
from itertools import groupby

from tfrepro.judge.matching import Match, crash_match, error_match, tail
from tfrepro.judge.phrases import Vocabulary
from tfrepro.model.observation import StepRecord
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import changes_at
from tfrepro.output.text import SOURCE_LINE, plain

_SAMPLE_LINES = 30
_SOURCE_LINES = 6
_SAMPLE_CHARACTERS = 3000
_TOTALS = re.compile(r"(?m)^(?:Plan: \d|No changes\.|\w+ complete!|Success!|.* initialized!).*")


def clipped(sample: str) -> str:
    """Long source is cut first, since the detail beneath it is what tells errors apart."""
    lines: list[str] = []
    for is_source, run in groupby(sample.splitlines(), lambda line: bool(SOURCE_LINE.match(line))):
        part = list(run)
        is_long = is_source and len(part) > _SOURCE_LINES
        lines += [*part[: _SOURCE_LINES - 2], "      …", part[-1]] if is_long else part
    return "\n".join(lines[:_SAMPLE_LINES])[:_SAMPLE_CHARACTERS]


def failure_of(record: StepRecord) -> str:
    crash = crash_in(record.output) if record.failed else None
    return crash_match(crash).signature if crash else "error" * record.failed


def ending(record: StepRecord) -> Match:
    """How a step ended, for a run that is no hit."""
    if record.limit:
        return Match(False, f"stopped at the {record.limit} limit", tail(record.output))
    if record.failed and (crash := crash_in(record.output)):
        return crash_match(crash)
    if record.failed and (found := errors(record.output)):
        return error_match(found[0])
    label = f"exit status {record.exit_status}" if record.exit_status else "succeeded"
    totals = [] if record.failed else _TOTALS.findall(plain(record.output[-20_000:]))
    return Match(False, label, "\n".join(totals) or tail(record.output, 6))


def outline_of(record: StepRecord, vocabulary: Vocabulary) -> tuple[str, str]:
    """The status, summaries and planned actions; and apart from them, the errors' details."""
    steady = vocabulary.fingerprint
    if record.failed and (crash := crash_in(record.output)):
        # The errors round a provider's panic depend on which call notices it first.
        return f"crash {crash_match(crash).signature}", ""
    found = diagnostics(record.output)
    outline = {f"{d.severity} {steady(d.summary)}" for d in found}
    outline |= {f"{c.action} {steady(c.address)}" for c in changes_at(record)}
    details = {steady(d.message) for d in found if d.severity == "error"}
    return f"{record.exit_status} {sorted(outline)}", str(sorted(details))
