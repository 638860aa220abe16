"""Unified diffs, which show what tfrepro changed in a reporter's files."""

from collections.abc import Iterator, Mapping
from difflib import unified_diff

# difflib's time grows with the square of the lines, and a stranger chooses the files.
MAX_LINES = 2000


def _diff(path: str, old: list[str], new: list[str]) -> Iterator[str]:
    if max(len(old), len(new)) <= MAX_LINES:
        yield from unified_diff(old, new, f"a/{path}", f"b/{path}", n=1, lineterm="")
    elif old != new:
        yield from (f"--- a/{path}", f"+++ b/{path}")
        yield f"@@ changed, and too long to compare: over {MAX_LINES:,} lines @@"


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """A unified diff between two sets of files. A very long file is only named."""
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        if (old := before.get(path, "")) != (new := after.get(path, "")):
            lines += _diff(path, old.splitlines(), new.splitlines())
    return "".join(f"{line}\n" for line in lines)
