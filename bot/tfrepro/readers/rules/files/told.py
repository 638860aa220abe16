"""Configuration and values that stand in a sentence or an error, and in no listing."""

import re
from collections.abc import Iterator

from tfrepro.hcl.outline import top_level_texts
from tfrepro.readers.rules.files.listings import Listing
from tfrepro.readers.rules.reading import ACCOUNT, Reading
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import code_spans

_MAX_VARIABLES = 50
_EMPTY = {"string": '""', "list": "[]", "set": "[]", "tuple": "[]", "map": "{}", "object": "{}"}
_VALUE = (
    r'`?("[^"`\n]{0,200}"|-?\d+(?:\.\d+)?(?![\w.]\w)|true\b|false\b|null\b|\[[^\]`\n]{0,200}\])'
    rf"|(?:an? |the )?empty ({'|'.join(_EMPTY)})"
)
_LINK = r"`?(?: variable)? (?:is|was|=|set to|defaults to)(?: [a-z ]{1,30}?(?:to|default),?)? "
_A_CHANGE = re.compile(r"(?i)\b(?:chang|then|switch|work-?around|works|fine|instead|from)")


def inline_blocks(reading: Reading) -> list[Listing]:
    return [
        Listing(f"{span}\n", passage)
        for passage in reading.passages(("prose",), "config", "intro", "steps", "actual")
        for span in code_spans(passage.text)
        if looks.like_block(span) and span.endswith("}") and "..." not in span
    ]


def _statements(reading: Reading) -> Iterator[tuple[str, Passage]]:
    # An error prints the values that its expression met.
    for passage in reading.passages(("output",), *ACCOUNT):
        lines = re.findall(r"(?m)^[ │|]{1,12}(var\.[\w-]+ is .{1,300})", passage.text)
        yield from ((line, passage) for line in lines)
    for sentence in reading.sentences("config", "intro", "actual", "context"):
        if not _A_CHANGE.search(sentence.text):
            yield sentence.text, sentence.passage


def told_values(reading: Reading, found: list[Listing]) -> list[Listing]:
    """Values for the root module's variables that nothing else sets."""
    config = "\n".join(one.text for one in found if one.form == "config" and "/" not in one.name)
    names = set(re.findall(r"\bvar\.([\w-]+)", config))
    for entry, block in top_level_texts(config) if names else ():
        if entry.name == "variable" and re.search(r"\bdefault\s*=", block):
            names -= set(entry.labels)
    names -= {entry.name for one in found if one.form == "values" for entry in one.entries}
    steps = "\n".join(p.text for p in reading.own if p.section == "steps" or p.kind == "shell")
    wanted = [name for name in sorted(names)[:_MAX_VARIABLES] if name not in steps]
    if not wanted or any(one.form == "test" for one in found):
        return []
    pattern = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, wanted))}){_LINK}(?:{_VALUE})")
    values: dict[str, Listing] = {}
    for text, passage in _statements(reading):
        for name, literal, kind in pattern.findall(text):
            line = f"{name} = {literal or _EMPTY[kind]}\n"
            if name not in values:
                values[name] = Listing(line, passage)
                reading.guess(
                    "told-variable", f"taken from the text: {line.strip()}", passage.where
                )
    return list(values.values())
