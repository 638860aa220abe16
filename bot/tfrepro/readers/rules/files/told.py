"""Blocks that stand in a sentence and values that stand in an error, and in no listing."""

import re

from tfrepro.hcl.outline import top_level_texts
from tfrepro.readers.rules.files.listings import Listing
from tfrepro.readers.rules.findings import Found, guess
from tfrepro.readers.rules.report import ACCOUNT, Report
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import code_spans

# An error prints the values that its expression met.
_PRINTED_VALUE = re.compile(
    r'(?m)^[ │|]{1,12}var\.([\w-]+) is ("[^"\n]{0,200}"|-?\d+(?:\.\d+)?|true|false|null)$'
)


def inline_blocks(report: Report) -> list[Listing]:
    return [
        Listing(f"{span}\n", passage)
        for passage in report.passages(("prose",), "config", "intro", "steps", "actual")
        for span in code_spans(passage.text)
        if looks.like_block(span) and span.endswith("}") and "..." not in span
    ]


def printed_values(report: Report, found: list[Listing]) -> Found[str]:
    """Lines of values for the root module's variables that nothing else sets."""
    config = "\n".join(one.text for one in found if one.form == "config" and "/" not in one.name)
    names = set(re.findall(r"\bvar\.([\w-]+)", config))
    for entry, block in top_level_texts(config) if names else ():
        if entry.name == "variable" and re.search(r"\bdefault\s*=", block):
            names -= set(entry.labels)
    names -= {entry.name for one in found if one.form == "values" for entry in one.entries}
    steps = "\n".join(p.text for p in report.own if p.section == "steps" or p.kind == "shell")
    if any(one.form == "test" for one in found):
        return Found("")
    lines: dict[str, str] = {}
    notes = []
    for passage in report.passages(("output",), *ACCOUNT):
        for name, value in _PRINTED_VALUE.findall(passage.text)[:50]:
            if name in names and name not in lines and name not in steps:
                line = lines[name] = f"{name} = {value}"
                text = f"tfrepro took this value from the pasted error: {line}"
                notes.append(guess("told-variable", text, passage.where))
    return Found("".join(f"{line}\n" for line in lines.values()), tuple(notes))
