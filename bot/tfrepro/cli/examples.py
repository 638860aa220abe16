"""The examples at the end of each `--help`."""

from functools import cache
from pathlib import Path

_EXAMPLES = Path(__file__).parents[1] / "templates/terminal/examples.txt"


@cache
def _lines() -> list[str]:
    return _EXAMPLES.read_text(encoding="utf-8").splitlines()


def examples(command: str) -> str:
    """Those under the line `[command]`."""
    lines = _lines()
    start = lines.index(f"[{command}]") + 1
    own = lines[start : [*lines, ""].index("", start)]
    # `\b` keeps Click from wrapping the paragraph.
    return "\n".join(["\b", "Examples:", *(f"  {line}" for line in own)])
