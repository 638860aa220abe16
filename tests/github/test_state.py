import base64
import random
import zlib
from pathlib import Path

import pytest

from tests.support.made_results import REPRO, made_result
from tfrepro.errors import BadInput
from tfrepro.github.posting import comment_body
from tfrepro.github.state import read_state
from tfrepro.report.record import Record
from tfrepro.searches.news import digest
from tfrepro.tracker.markers import has_state


def record_with(text):
    return Record(result=made_result(3, 3, repro=REPRO.replace(files={"main.tf": text})))


def marker(document, version=1):
    return f"<!-- tfrepro:state {version} {base64.b64encode(zlib.compress(document)).decode()} -->"


def test_the_repro_is_stored_exactly_though_it_is_shown_cut():
    record = record_with('name = "a"\r\n' + "# é filler\n" * 30_000)
    body = comment_body(record)
    assert len(body.encode()) <= 65_536
    assert read_state(body.replace("\n", "\r\n") + "\r\n") == record


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (random.Random(1).randbytes(60_000).hex(), "it is too large"),
        ("x" * 3_000_000, "it is too large"),
    ],
    ids=["compressed", "inflated"],
)
def test_a_repro_that_cannot_be_stored_says_so(text, why):
    body = comment_body(record_with(text))
    assert f"could not be stored**, because {why}" in body
    assert len(body.encode()) <= 65_536
    assert has_state(body)
    assert read_state(body) is None


def test_a_marker_in_the_report_is_not_our_state():
    forged = marker(record_with("forged").model_dump_json().encode())
    record = record_with(f"```\n{forged}\n")
    body = comment_body(record)
    assert body.count("<!-- tfrepro") == 1
    assert read_state(body) == record
    assert read_state(f"{forged}\nand more") is None


@pytest.mark.parametrize(
    "body",
    [
        "<!-- tfrepro:state 1 not-base64 -->",
        "<!-- tfrepro:state 1 é -->",
        "<!-- tfrepro:state 1 AAAA -->",
        marker(b"{}"),
        marker(b"[" * 100_000),
        marker(record_with("x").model_dump_json().encode() + b" " * 20_000_000),
    ],
    ids=range(6),
)
def test_damaged_or_swollen_state_is_refused(body):
    with pytest.raises(BadInput, match="damaged or too large"):
        read_state(body)


def test_another_format_is_named():
    with pytest.raises(BadInput, match="format 2"):
        read_state(marker(b"{}", version=2))


def test_state_of_format_1_is_still_read():
    """The last line of a real answer to examples/race.md. Never write this file anew."""
    record = read_state(Path(__file__).with_name("stored").joinpath("format-1.txt").read_text())
    assert "26 of 100 runs on Terraform 1.9.8" in comment_body(record)
    assert record.history.presence == "absent"
    assert record.history.baseline.digest == digest(record.result.repro)
