import json
import re
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from tests.support.made_results import REPRO, made_result
from tfrepro.cli.main import app
from tfrepro.judge.statistics import runs_to_rule_out
from tfrepro.model.folder import write_folder
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.searches.news import with_baseline
from tfrepro.searches.reruns import on_newest
from tfrepro.searches.sweep import read_history


@pytest.fixture
def repros(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "repros"


def sweep(*words, status=0):
    outcome = CliRunner().invoke(app, ["sweep", "--runs=3", "--jobs=1", *words])
    assert outcome.exit_code == status, outcome.output
    return outcome.stdout


def test_history_news_and_likely_duplicates(repros):
    for name in ("first", "second"):
        write_folder(REPRO, repros / name)
    found = json.loads(sweep("--json"))
    assert [row["change"] for row in found["repros"]] == [None, None]
    assert found["duplicates"] == [["repros/first", "repros/second"]]
    history = read_history(repros / "first")
    assert history.baseline.version == "1.9.8" != history.newest.version
    assert history.presence == "present"

    (repros / "second/main.tf").write_text("locals {\n  a = 1\n}\n")
    table = sweep("--runs=9")
    assert re.search(r"repros/second +A cycle that is not there .* clean 0/9 +gone +gone", table)
    assert "|" not in table and table.endswith("2 repros: 1 still there, 1 gone\n")
    summary = (repros.parent / "summary.md").read_text()
    assert "| `repros/second` | **gone** | `not-reproduced`, 0 of 9 runs |" in summary
    assert read_history(repros / "first").baseline == history.baseline
    assert len(read_history(repros / "first").checks) == 2


def test_a_damaged_history_is_kept_and_stops_nothing_else(repros):
    write_folder(REPRO, repros / "damaged")
    write_folder(REPRO.replace(missing=["a configuration"]), repros / "lacking")
    (repros / "damaged/history.json").write_text('{"format": 2}')
    assert "not checked: repros/damaged/history.json: format" in sweep(status=2)
    assert (repros / "damaged/history.json").read_text() == '{"format": 2}'
    assert read_history(repros / "lacking").baseline.verdict == "needs-info"


def test_nothing_is_started_after_the_time_is_up(repros, monkeypatch):
    monkeypatch.setenv("TFREPRO_RERUN_MINUTES", "1e-12")
    write_folder(REPRO, repros / "late")
    assert re.search("repros/late .* left for next time", sweep())
    assert not (repros / "late/history.json").exists()


@pytest.mark.parametrize(("hits", "runs"), [(0, 29), (29, 29), (7, 29), (3, 480)])
def test_a_rerun_makes_the_runs_that_the_measured_rate_asks_for(hits, runs):
    asked = []

    def run(repro, request):
        asked.append(runs_to_rule_out(request.rate))
        return made_result(0, 3)

    modules = SimpleNamespace(newest=lambda repro: repro)
    lab = SimpleNamespace(measure=run, modules=modules, settings=SimpleNamespace(runs=None))
    history = with_baseline(History(), made_result(hits, 100 if hits == 3 else 29))
    on_newest(lab, REPRO, history, Request())
    assert asked == [runs]
