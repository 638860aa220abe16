"""Fuzzes the extractor: python fuzz/extract.py -max_total_time=180 (needs atheris)."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tfrepro.readers.rules", "tfrepro.hcl"]):
    from tfrepro.readers.rules.pipeline import extract
    from tfrepro.readers.rules.threads import read_thread

from tfrepro.errors import BadInput

SEEDS = sorted(Path(__file__).parents[1].glob("tests/reports/*.md"))


def check(data: bytes) -> None:
    try:
        extract(read_thread(data.decode(errors="replace"))).model_dump_json()
    except BadInput as refusal:
        # A refusal states a limit. Any other is a value that a rule should not have made.
        assert any(cause in str(refusal) for cause in ("limit is", "is empty", "gh issue view"))


atheris.Setup([*sys.argv, f"-seed_inputs={','.join(map(str, SEEDS))}", "-max_len=6000"], check)
atheris.Fuzz()
