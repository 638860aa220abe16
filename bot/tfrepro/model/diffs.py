"""Unified diffs, in time that grows only as the files do."""

from collections.abc import Iterator, Mapping
from difflib import Match, SequenceMatcher

# Each change makes difflib search the rest of the file, so it is shown this many lines at a time.
# After an insertion or a cut of more lines than that, the diff is still right but may be longer.
_WINDOW = 400


class _WindowedMatcher(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks, a, b = [Match(0, 0, 0)], 0, 0
        while a < len(self.old) and b < len(self.new):
            window = SequenceMatcher(None, self.old[a : a + _WINDOW], self.new[b : b + _WINDOW])
            *found, end = window.get_matching_blocks()
            for i, j, size in found:
                last = blocks[-1]
                if (last.a + last.size, last.b + last.size) == (a + i, b + j):
                    blocks[-1] = last._replace(size=last.size + size)
                else:
                    blocks.append(Match(a + i, b + j, size))
            # What follows the last match may match beyond the window, so it is looked at again.
            i, j, size = found[-1] if found else end
            if max(i, j) + size < _WINDOW // 2:
                i, j, size = end
            a, b = a + i + size, b + j + size
        return [*blocks, Match(len(self.old), len(self.new), 0)]


def _lines(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    for hunk in _WindowedMatcher(old, new).get_grouped_opcodes(1):
        yield f"@@ -{_lines(hunk[0][1], hunk[-1][2])} +{_lines(hunk[0][3], hunk[-1][4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[new_start:new_end] if tag != "equal")


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """A unified diff between two sets of files, to disclose a repair."""
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path, "").splitlines(), after.get(path, "").splitlines()
        if old != new:
            lines += [f"--- a/{path}", f"+++ b/{path}", *_hunks(old, new)]
    return "".join(f"{line}\n" for line in lines)
