"""Knows our own comments by their hidden last line, which `github/state.py` writes."""

import re

STATE = re.compile(r"<!-- tfrepro:state ([0-9]{1,3}) (\S*) -->")
NOTE = re.compile(r"<!-- tfrepro:note (\S+) -->")


def last_line(body: str) -> str:
    return body.rstrip().rpartition("\n")[2]


def has_state(body: str) -> bool:
    return STATE.fullmatch(last_line(body)) is not None


def has_marker(body: str) -> bool:
    return has_state(body) or NOTE.fullmatch(last_line(body)) is not None
