"""Fuzzes the state reader: python fuzz/state.py -max_total_time=120 (needs atheris)."""

import base64
import sys
import zlib

import atheris

with atheris.instrument_imports(include=["tfrepro"]):
    from tfrepro.errors import BadInput
    from tfrepro.experiment.news import with_baseline, with_newest
    from tfrepro.github.posting import comment_body
    from tfrepro.github.state import has_state, read_state
    from tfrepro.model.history import History
    from tfrepro.model.result import Result
    from tfrepro.report.record import Record

RESULT = Result.model_validate_json("""{
  "verdict": "flaky", "runs": 9, "reached": 9, "hits": 2, "misses": 7, "interval": [0.1, 0.6],
  "tool": "terraform", "version": "1.9.8", "reported": {}, "reasons": [{"code": "doubt"}],
  "outcomes": [{"hit": true, "count": 2, "label": "x", "step": 1, "exit_status": 1, "sample": "x"}],
  "repro": {"files": {"main.tf": "x"}, "steps": [{"kind": "terraform", "args": ["plan"]}]}
}""")
HISTORY = with_newest(with_baseline(History(), RESULT), RESULT)
VALID = Record(result=RESULT, history=HISTORY).model_dump_json().encode()


def check(data: bytes) -> None:
    # Random bytes would never get past zlib, so they are also spliced into a valid record.
    start, length = int.from_bytes(data[:2]) % len(VALID), int.from_bytes(data[2:3]) % 16
    spliced = base64.b64encode(zlib.compress(VALID[:start] + data[3:] + VALID[start + length :]))
    for stored in (data, base64.b64encode(data), spliced):
        try:
            record = read_state(f"<!-- tfrepro:state 1 {stored.decode(errors='replace')} -->")
        except BadInput:
            continue
        if record:
            # A scheduled run writes whatever was read back into the comment.
            assert has_state(comment_body(record))


atheris.Setup(sys.argv, check)
atheris.Fuzz()
