"""A report that does not say which tag of the module it had, on real Terraform."""

import pytest

from tests.support.module_repository import ADDRESS, call, module_repository, report
from tfrepro.lab.lab import Lab
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.request import Request
from tfrepro.readers.rules.threads import read_thread


@pytest.mark.parametrize(
    ("constraint", "verdict", "ref", "misses"),
    [("~> 2.0", "reproduced", "v2.2.0", 2), (">= 2.3", "inconclusive", "v2.4.0", 2 + 2 * 3)],
)
def test_each_tag_gets_one_run_before_any_gets_a_series(
    lab, tmp_path, constraint, verdict, ref, misses
):
    made = module_repository(tmp_path)
    made.commit("Release 2.4.0", {}, "v2.4.0")
    repro, told = with_parsed_report(read_thread(report(call(ADDRESS, constraint), "")))
    hits = []
    with (
        Lab(lab.settings.model_copy(update={"module": made.flag()})) as own,
        own.watcher.overheard(lambda observation, hit: hits.append(hit)),
    ):
        result = own.investigate(repro, Request(runs=3, parsed_report=told))
    assert (result.verdict, result.module.ref, result.runs) == (verdict, ref, 3)
    assert [*hits, True].index(True) == misses
