"""Fuzzes the state reader: python fuzz/state.py -max_total_time=120 (needs atheris)."""

import base64
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["tfrepro"]):
    from tfrepro.errors import BadInput
    from tfrepro.github.posting import comment_body
    from tfrepro.github.state import read_state
    from tfrepro.searches.news import news_between, with_newest
    from tfrepro.tracker.markers import has_state

STORED = Path(__file__).parents[1] / "tests/github/stored/format-1.txt"
VALID = zlib.decompress(base64.b64decode(STORED.read_text().split()[3]))
ODD = [None, True, 0, -1, 10**6, 10**30, 0.5, float("nan"), "", "\ud800", [], {}, [[]]]
ODD += ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "latest", "1-"]


def places(node: Any) -> list[tuple[Any, Any]]:
    """Every container in a document, with each of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [place for key in keys for place in ((node, key), *places(node[key]))]


def changed(data: bytes) -> bytes:
    """A valid record with some values replaced. Random bytes would never get past zlib."""
    choose, document = atheris.FuzzedDataProvider(data), json.loads(VALID)
    everywhere = places(document)
    for _ in range(choose.ConsumeIntInRange(1, 4)):
        (node, key), (other, name) = (choose.PickValueInList(everywhere) for _ in range(2))
        values = [choose.PickValueInList(ODD), choose.ConsumeUnicode(20), other[name]]
        node[key] = json.loads(json.dumps(choose.PickValueInList(values)))
    return json.dumps(document).encode()


def check(data: bytes) -> None:
    for stored in (data, base64.b64encode(data), base64.b64encode(zlib.compress(changed(data)))):
        try:
            record = read_state(f"<!-- tfrepro:state 1 {stored.decode(errors='replace')} -->")
        except BadInput:
            continue
        if record:
            # What a scheduled run does with whatever was read.
            assert isinstance(record.history.last_checked, float | int)
            news_between(record.history, with_newest(record.history, RERUN))
            body = comment_body(record)
            assert has_state(body) and len(body.encode()) <= 65_536


RERUN = read_state(STORED.read_text()).result.replace(verdict="not-reproduced", hits=0)

atheris.Setup(sys.argv, check)
atheris.Fuzz()
