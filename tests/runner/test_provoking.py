import os

import pytest

from tests.support.building import repro_of, result_of, tfrepro
from tfrepro.judge.absence import is_clear_of_symptom
from tfrepro.lab import parsed_report
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Conditions
from tfrepro.model.folder import write_folder
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import HangSymptom, OutputSymptom
from tfrepro.model.thread import Post, Thread
from tfrepro.report.wording import explanation, headline
from tfrepro.searches.reruns import rerun
from tfrepro.searches.verify import verify
from tfrepro.settings import Settings

BUG = OutputSymptom(present=("bug",))
WIDE = Conditions(parallelism=64, gomaxprocs=16)
STALLED = Request(runs=1, conditions=Conditions(stall="providers"))
# Stands for a race that only many operations at once bring out.
# It must not name the flag, which would then be left to it.
IS_WIDE = "[[ $TF_CLI_ARGS_plan == *=64 ]]"
WHEN_WIDE = f"{IS_WIDE} && echo bug; echo done"


def scripted(script, **fields):
    return repro_of("", Shell(script=script), **{"symptom": BUG, **fields})


@pytest.fixture(scope="module")
def lab():
    with Lab(Settings(provoke=True)) as opened:
        yield opened


def test_a_bug_that_only_provoking_shows_is_flaky_and_its_runs_are_counted_apart(lab):
    result = lab.investigate(scripted(WHEN_WIDE), Request(enough_hits=5))
    plain, *others = result.attempts
    assert (result.verdict, result.conditions, result.interval) == ("flaky", WIDE, None)
    assert (plain.hits, plain.runs, plain.conditions) == (0, 29, Conditions())
    assert [a.conditions for a in others if a.hits] == [WIDE]
    assert result.hits == result.runs >= 5
    assert "under parallelism=64,GOMAXPROCS=16" in headline(
        result
    ) and "none of 29 plain runs" in headline(result)
    assert any(
        "--under parallelism=64,GOMAXPROCS=16" in sentence for sentence in explanation(result)
    )


@pytest.mark.parametrize(
    ("script", "asked", "runs"),
    [
        (WHEN_WIDE, Request(runs=12), 12),
        (WHEN_WIDE, Request(max_runs=12), 12),
        ("echo bug", Request(), 29),
    ],
)
def test_nothing_is_provoked_in_a_steady_bug_or_past_a_number_of_runs(lab, script, asked, runs):
    result = lab.investigate(scripted(script), asked)
    assert (result.runs, result.attempts) == (runs, ())


def test_conditions_reach_terraform_and_replace_the_steps_own(lab):
    steps = ("plan -parallelism=7",)
    repro = repro_of('resource "terraform_data" "a" {}', *steps, symptom=BUG)
    request = Request(runs=1, traced=True, conditions=Conditions(parallelism=3, log=True))
    logged = repro.replace(steps=(*repro.steps, Shell(script="grep 'CLI command a' ../trace.log")))
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        result = lab.investigate(logged, request)
    plan, flags = (record.output for record in seen[0].steps)
    assert "TRACE" not in plan and "-parallelism=3" in flags and "=7" not in flags
    assert 'vertex "terraform_data.a": visit complete' in seen[0].trace
    # What hides a race must not deny it.
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "other-conditions")


def test_a_stall_stops_its_target_for_moments_and_ends_with_the_step(lab):
    watch = """
        (printf terraform-provi >/proc/self/comm; sleep 30; :) &
        until grep -q 'State:.T' /proc/$!/status; do :; done
        until grep -q 'State:.S' /proc/$!/status; do :; done
    """
    assert lab.investigate(scripted(f"{watch} echo bug"), STALLED).hits == 1


@pytest.mark.parametrize(
    ("script", "symptom"),
    [
        ("sleep 9", HangSymptom(seconds=0.1)),
        ("echo 'bug: context deadline exceeded'; false", BUG),
    ],
)
def test_a_delay_of_ours_is_never_the_hang_or_the_time_out(lab, script, symptom):
    result = lab.investigate(scripted(script, symptom=symptom), STALLED)
    assert (result.verdict, result.hits, result.misses) == ("inconclusive", 0, 0)
    assert result.reasons[0].code == "our-delay"


def test_a_provoked_hit_that_is_our_doing_does_not_count(lab):
    report = Thread(
        title="It prints bug", opening=Post(body="Terraform v1.9.8\n\n```hcl\nlocals {}\n```\n")
    )
    result = lab.investigate(
        scripted(WHEN_WIDE),
        Request(enough_hits=2, parsed_report=parsed_report.parse_report(report)),
    )
    assert (result.verdict, result.hits, result.attempts) == ("inconclusive", 0, ())
    assert result.reasons[0].code == "our-doing"


@pytest.mark.parametrize(
    ("fix", "outcome"),
    [("false", "fixed"), pytest.param("true", "not-fixed", marks=pytest.mark.slow)],
)
def test_a_fix_is_checked_under_the_conditions_that_show_the_bug(lab, fix, outcome):
    is_old = "terraform version | grep -q v1.9.8"
    repro = scripted(f"{IS_WIDE} && {{ {is_old} || {fix}; }} && echo bug; echo done")
    found = verify(lab, repro, Request(binary=lab.toolchain.cli("terraform", "1.10.2").path))
    assert (found.outcome, found.conditions) == (outcome, WIDE)


@pytest.mark.slow
def test_a_rerun_keeps_to_the_conditions_that_showed_the_bug(lab):
    history = rerun(lab, scripted(WHEN_WIDE), History()).added_to(History())
    assert (history.presence, history.newest.conditions) == ("present", WIDE)


def test_one_core_denies_nothing(lab):
    repro, cores = scripted("echo fine"), os.sched_getaffinity(0)
    assert lab.investigate(repro, Request(runs=3)).verdict == "not-reproduced"
    os.sched_setaffinity(0, {min(cores)})
    try:
        result = lab.investigate(repro, Request(runs=3))
    finally:
        os.sched_setaffinity(0, cores)
    assert (result.verdict, [r.code for r in result.reasons]) == ("inconclusive", ["one-core"])
    assert not is_clear_of_symptom(result)


@pytest.mark.slow
def test_the_command_that_a_result_gives_shows_the_bug(tmp_path):
    write_folder(scripted(WHEN_WIDE), tmp_path / "repro")
    first = result_of(tmp_path / "repro", "--provoke")
    again = result_of(*first["command"].split()[2:], "--runs", "2")
    assert (again["hits"], again["conditions"]["parallelism"], again["attempts"]) == (2, 64, [])
    assert tfrepro("run", tmp_path / "repro", "--under", "GOGC=often").returncode == 2
