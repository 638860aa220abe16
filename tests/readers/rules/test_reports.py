"""Each `NAME.md` in `tests/reports/` is read as the `NAME.txt` beside it says."""

from pathlib import Path

import pytest

from tests.support.extraction import read, summary_of

REPORTS = sorted(Path(__file__).parents[2].joinpath("reports").glob("*.md"))


@pytest.mark.parametrize("report", REPORTS, ids=lambda path: path.stem)
def test_a_report_is_read_as_expected(report):
    assert summary_of(read(report.read_text())) == report.with_suffix(".txt").read_text()
