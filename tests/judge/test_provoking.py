import pytest

from tests.support.building import repro_of
from tfrepro.errors import BadInput
from tfrepro.judge.provoking import best_attempt, candidates, next_to_try
from tfrepro.judge.statistics import chance_of_so_few
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.symptoms import ErrorSymptom, HangSymptom
from tfrepro.report.provoking import by_hand
from tfrepro.sandbox.cores import own_cores

GC, LOAD = Conditions(gogc=5), Conditions(load=True)


def offered(*steps, **fields):
    return candidates(repro_of("", *steps, **fields), providers=True, emulators=True)


def test_conditions_are_read_as_they_are_written():
    assert all(Conditions.parse(str(one)) == one for one in offered("plan"))
    assert str(Conditions.parse("Load gogc=5, -parallelism=2")) == "parallelism=2,GOGC=5,load"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("HOLD, copies=5", "copies=5,hold"),
        ("hold=plans.ChangesSync.Append", "hold=plans.ChangesSync.Append"),
        ("hold=example.com/x/plans.(*ChangesSync).Append", "hold=plans.ChangesSync.Append"),
        ("hold=addrs.Map[...].Put", "hold=addrs.Map.Put"),
    ],
)
def test_a_function_has_one_name_however_it_is_written(text, written):
    assert str(Conditions.parse(text)) == written


@pytest.mark.parametrize(
    "text",
    ["", "GOGC", "GOGC=0", "stall=me", "fast", "parallelism=1;ls", "copies", "hold=", "hold=a;ls"],
)
def test_wrong_conditions_are_refused(text):
    with pytest.raises(BadInput, match="conditions are parallelism="):
        Conditions.parse(text)


@pytest.mark.parametrize(
    ("step", "symptom"),
    [
        ("apply", HangSymptom()),
        ("apply", ErrorSymptom(summary="timeout while waiting for state")),
        ("apply -lock-timeout=1s", ErrorSymptom(summary="Error acquiring the state lock")),
    ],
)
def test_what_waits_is_not_slowed_down(step, symptom):
    names = list(map(str, offered(step, symptom=symptom)))
    assert names == ["untuned", "parallelism=64,GOMAXPROCS=16"]


def test_the_reporters_own_parallelism_stays():
    assert not any(conditions.parallelism for conditions in offered("plan -parallelism=1"))


def test_runs_move_to_what_hits():
    attempts = [Attempt(conditions=GC, hits=2, seconds=4), Attempt(conditions=LOAD, seconds=1)]
    assert next_to_try(attempts, {GC: 0.5, LOAD: 0.5}) == GC
    assert next_to_try([a.replace(hits=0) for a in attempts], {GC: 0.5, LOAD: 0.5}) == LOAD


@pytest.mark.parametrize(
    ("plain_hits", "hits", "seconds", "is_better"),
    [(0, 1, 20, True), (0, 0, 20, False), (4, 8, 20, True), (4, 2, 20, False), (4, 8, 900, False)],
)
def test_conditions_have_to_beat_luck_and_the_clock(plain_hits, hits, seconds, is_better):
    other = Attempt(conditions=GC, runs=20, hits=hits, seconds=seconds)
    best = best_attempt([Attempt(runs=100, hits=plain_hits, seconds=100), other])
    assert best == (other if is_better else None)


def test_fishers_test_on_the_lady_tasting_tea():
    assert chance_of_so_few(0, 4, 4, 4) == pytest.approx(1 / 70)
    assert chance_of_so_few(1, 4, 3, 4) == pytest.approx(17 / 70)


def test_the_command_by_hand():
    repro = repro_of("", "init", "apply saved.plan")
    wide = GC.replace(parallelism=64)
    assert by_hand(repro, wide) == "GOGC=5 terraform apply -parallelism=64 saved.plan"
    assert by_hand(repro, LOAD) == ""


@pytest.mark.parametrize(
    ("line", "files", "is_one"),
    [
        ("0::/jobs/ours", {"jobs/cpu.max": "100000 100000", "jobs/ours/cpu.max": "max 1"}, True),
        ("0::/", {"cpu.max": "max 100000"}, False),
        ("0::/", {"cpu.max": "150000 100000"}, False),
        ("2:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "5", "cpu/cpu.cfs_period_us": "10"}, True),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10"}, False),
    ],
)
def test_a_quota_of_one_core_is_one_core(tmp_path, line, files, is_one):
    laid_out = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": line, **laid_out}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (own_cores(tmp_path) == 1) == is_one
