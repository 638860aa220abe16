"""Finds the paths in a jq query, so that a run can tell a missing key from a null value.

jq gives `null` for both, and a mistyped path would then decide a verdict.
"""

import json
import re

_STRING = r'"(?:[^"\\]|\\.)*"'
_PLAIN_STRING = r'"[^"\\]*"'
_KEY = rf"\.(?:[A-Za-z_]\w*|{_PLAIN_STRING})"
_SUBSCRIPT = rf"\[(?:-?\d+|{_PLAIN_STRING})?\]"
# For example `.values.outputs["name"].value`, or `$resource.change.actions[0]`.
_PATH = (
    r"(?<![\w.)\]}\"?])(?P<variable>\$\w+)?"
    rf"(?P<path>(?:{_KEY}|\.{_SUBSCRIPT})(?:{_KEY}|\.?{_SUBSCRIPT}|\?)*)"
)
_TOKEN = re.compile(rf"{_STRING}|#.*|{_PATH}")
_EACH = re.compile(r'(?<=[\w"\]])\[\](?!\?)')
# A default or an assignment shows that the author reckons with the key's absence.
_ALLOWS_ABSENCE = re.compile(r"\s*(?://|[-+*/%|]?=(?!=))")


def watched(query: str) -> str:
    """The query with each path that has to exist wrapped in `at`, which `absent_path` defines."""

    def wrapped(found: re.Match[str]) -> str:
        path, variable = found["path"], found["variable"] or ""
        if not path or path.endswith("?") or _ALLOWS_ABSENCE.match(query, found.end()):
            return found[0]
        # jq fails on `[]` after a missing key, so the path up to there is looked at first.
        heads = [path[: each.start()] for each in _EACH.finditer(path)]
        *first, whole = (f"at({json.dumps(variable + part)}; {part})" for part in (*heads, path))
        return f"({variable or '.'} | {''.join(f'({call} | empty), ' for call in first)}{whole})"

    return _TOKEN.sub(wrapped, query)
