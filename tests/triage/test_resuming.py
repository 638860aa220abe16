"""Which kept results a later start trusts."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from tests.support.github_actions import git
from tests.support.github_objects import REPOSITORY
from tests.support.made_results import made_result
from tests.support.made_triage import examined, made_entry
from tests.support.module_repository import module_repository
from tfrepro.model.modules import Revision
from tfrepro.model.result import Program, Reason
from tfrepro.searches.triage import lanes
from tfrepro.searches.triage.entries import Entry, Listing, Ticket, limits_of
from tfrepro.searches.triage.ledger import open_ledger
from tfrepro.searches.triage.outdating import Releases, forget_outdated
from tfrepro.settings import load_settings

STORED = Path(__file__).parent / "format-1"
STEADY, CLEAN = made_result(29, 29), made_result(0, 29, "1.15.5")


def is_kept(folder, baseline, newest, **settings):
    """Whether results that were reached under the default settings outlast a start with these."""
    limits = limits_of(load_settings())
    with open_ledger(folder) as ledger:
        ledger.begin(fresh=True)
        ledger.add(Ticket(listing=Listing(source="a")), "")
        entry = Entry(checked=date.today(), baseline=baseline, newest=newest, limits=limits)
        ledger.record(1, entry)
        forget_outdated(ledger, load_settings(**settings))
        return bool(ledger.totals())


def lacking(result, code):
    return result.replace(verdict="inconclusive", reasons=[Reason(code=code)])


@pytest.mark.parametrize(
    ("baseline", "newest", "is_settled"),
    [
        (STEADY, CLEAN, True),
        (STEADY, made_result(1, 1, "1.15.5"), True),
        (made_result(0, 299), lacking(made_result(0, 3, "1.15.5"), "too-few-runs"), True),
        (made_result(5, 5), CLEAN, False),
        (made_result(10, 200), CLEAN, False),
        (made_result(20, 29), made_result(4, 4, "1.15.5"), False),
        (STEADY, lacking(made_result(0, 9, "1.15.5"), "too-few-runs"), False),
        (lacking(made_result(0, 120), "may-be-rare"), None, False),
        (lacking(made_result(0, 1, misses=0), "time-limit"), None, False),
    ],
)
def test_only_a_higher_limit_reopens_what_was_cut_short(bot, baseline, newest, is_settled):
    assert is_kept(bot.folder, baseline, newest)
    assert is_kept(bot.folder, baseline, newest, budget=60)
    assert is_kept(bot.folder, baseline, newest, budget=600, step_seconds=600) == is_settled


def stood_in(wanted):
    program = Program(name="terraform", version="1.9.6", origin="x", stands_in_for=wanted)
    return STEADY.replace(programs=[program])


@pytest.mark.sandbox
def test_the_real_list_of_releases_decides(tmp_path):
    newest = Releases(load_settings()).of("terraform", STEADY)[-1]
    clean = CLEAN.replace(version=newest)
    assert is_kept(tmp_path, STEADY, clean)
    assert not is_kept(tmp_path, STEADY, clean.replace(version="1.14.9"))
    assert not is_kept(tmp_path, STEADY, clean.replace(providers={"hashicorp/random": "2.0.0"}))
    assert is_kept(tmp_path, STEADY, clean.replace(providers={"../no name": "2.0.0"}))
    assert not is_kept(tmp_path, stood_in("1.9.8"), clean)
    assert is_kept(tmp_path, stood_in("1.9.99"), clean)


def test_a_new_commit_of_the_module_is_a_new_release(bot):
    (folder := bot.folder / "module").mkdir()
    module = module_repository(folder).flag()
    commit = Releases(load_settings(module=module)).module_commit
    newest = CLEAN.replace(module=Revision(ref="main", commit=commit))
    assert is_kept(bot.folder, STEADY, newest, module=module)
    git(folder, "commit", "--allow-empty", "-m", "More")
    assert not is_kept(bot.folder, STEADY, newest, module=module)


def test_the_command_runs_again_what_a_budget_or_a_release_would_change(bot, github, monkeypatch):
    for kind in ("fixed", "hurried", "vague"):
        github.open(f"made: {kind}")

    def started(*words):
        before = len(examined())
        bot.cli("triage", REPOSITORY, *words)
        return sorted(source[-1] for source in examined()[before:])

    assert (started(), started()) == (["1", "2", "3"], [])
    assert (started("--budget=500"), started("--budget=500")) == (["2"], [])
    monkeypatch.setattr(Releases, "of", lambda *_: ["1.15.5", "1.16.0"])
    assert started() == ["1", "2"]


def test_a_folder_of_format_1_opens_whole_and_resumes(bot, monkeypatch):
    shutil.copy(STORED / "issues.json", ".")
    Path("out").mkdir()
    with closing(sqlite3.connect("out/triage.sqlite")) as database:
        database.executescript((STORED / "triage.sql").read_text())
    with open_ledger(Path("out")) as ledger:
        assert ledger.totals() == {"fixed": 1, "ask-reporter": 1, "set-aside": 1}
        [row] = ledger.rows("fixed")
    assert (row.entry.baseline.hits, row.entry.newest.misses) == (3, 29)
    assert "zones" in row.entry.baseline.repro.files["main.tf"]
    monkeypatch.delenv("TFREPRO_RUNS")
    monkeypatch.setattr(lanes, "examine", lambda *_: made_entry("broken"))
    # That release called the first bug steady on 3 runs, so it alone is run again.
    assert "2 of them done earlier" in bot.cli("triage", "issues.json", "-o", "out")
    issues = json.loads(Path("out/triage.json").read_text())["issues"]
    assert [one["group"] for one in issues] == ["still-broken", "ask-reporter"]
