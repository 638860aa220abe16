import difflib
import re

from hypothesis import given
from hypothesis import strategies as st

from tfrepro.model.diffs import diff_of

LINES = st.lists(st.sampled_from("abcde"), max_size=12)


def diff(old, new):
    return diff_of({"f": "\n".join(old)}, {"f": "\n".join(new)}).splitlines()


def patched(old, lines):
    new, position = [], 0
    for line in lines[2:]:
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(hunk[1]) - (not hunk[2])
            new, position = new + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        new += [line[1:]] * (line[0] != "-")
    return new + old[position:]


@given(LINES, LINES)
def test_a_short_file_gets_the_usual_diff(old, new):
    assert diff(old, new) == list(difflib.unified_diff(old, new, "a/f", "b/f", n=1, lineterm=""))


def test_a_long_file_shows_only_what_changed():
    old = [str(number) for number in range(3000)]
    new = [line for line in old if int(line) % 7] + ["end"]
    changes = [line for line in diff(old, new)[2:] if line[0] in "+-"]
    assert changes == [*(f"-{number}" for number in range(0, 3000, 7)), "+end"]
    assert patched(old, diff(old, new)) == new


def test_a_cut_longer_than_the_window_still_applies():
    old = [str(number) for number in range(2000)]
    new = old[:100] + old[900:]
    assert patched(old, diff(old, new)) == new
