import random
import struct

import pytest

from tests.support.building import PROJECT, local_exec, repro_of
from tfrepro.judge.absence import absence
from tfrepro.judge.suspects import Suspects
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Conditions
from tfrepro.model.folder import read_folder
from tfrepro.model.go_names import short_name
from tfrepro.model.observation import Holding
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Shell, Signal
from tfrepro.model.symptoms import HangSymptom, OutputSymptom
from tfrepro.model.versions import Pins
from tfrepro.report import findings
from tfrepro.report.wording import explanation
from tfrepro.runner.holds.go_binary import Unreadable, lock_takers
from tfrepro.runner.holds.programs.holder import Breakpoint
from tfrepro.searches.explaining.explain import explain
from tfrepro.searches.probing import probe_of
from tfrepro.searches.verify import verify
from tfrepro.settings import Settings

APPEND = "plans.ChangesSync.AppendResourceInstanceChange"
AT_APPEND = Conditions(hold=APPEND)
BUG = OutputSymptom(present=("@bug",))
NULL = {"hashicorp/null": "3.2.3"}


@pytest.fixture(scope="module")
def race():
    """It strikes in about 1 of 100 plain runs."""
    repro = read_folder(PROJECT / "bench/workloads/self-race-of-2")
    return repro.replace(versions=repro.versions.replace(version="1.9.8"))


@pytest.fixture(scope="module")
def provider(lab):
    cli = lab.toolchain.cli("terraform", "1.9.8").program
    return lab.toolchain.provider("hashicorp/null", "3.2.3", cli=cli).path


def heard(lab, repro, request):
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        return lab.measure(repro, request), seen


@pytest.mark.parametrize(
    ("tool", "version"),
    [
        # Each has another layout of the table. The last is also loaded at a random address.
        ("terraform", "0.13.7"),
        ("terraform", "1.3.9"),
        ("opentofu", "1.11.5"),
    ],
)
def test_every_release_can_be_held_and_gives_the_functions_source(lab, tool, version):
    repro = repro_of('output "a" {\n  value = 1\n}\n', "apply", symptom=BUG)
    conditions = Conditions(hold="context.ACQUIRERUN")
    request = Request(runs=1, pins=Pins(tool=tool, version=version), conditions=conditions)
    result, (run,) = heard(lab, repro, request)
    package = "tofu" if tool == "opentofu" else "terraform"
    assert absence(result) == "clean"
    assert run.holding.entered == {f"{package}.Context.acquireRun"}
    frame = run.holding.frame
    assert frame.file.endswith(f"{package}/context.go") and 100 < frame.line < 1000
    assert frame.url.endswith(f"/blob/v{version}/{frame.file}#L{frame.line}")


def test_a_hold_makes_a_rare_race_common(sandbox_name, race):
    with Lab(Settings(sandbox=sandbox_name)) as lab:
        assert lab.measure(race, Request(runs=8, conditions=AT_APPEND)).hits >= 3


def test_the_release_with_the_fix_stays_clean_under_it(lab, race):
    request = Request(runs=4, pins=Pins(version="1.10.2"), conditions=AT_APPEND)
    assert absence(lab.measure(race, request)) == "clean"


def test_a_local_build_of_a_provider_is_held_behind_a_script(lab, provider):
    steps = ("init", Shell(script="terraform plan && echo done"))
    repro = repro_of('resource "null_resource" "a" {}', *steps, providers=NULL, symptom=BUG)
    request = Request(
        runs=1,
        provider_binaries={"hashicorp/null": provider},
        conditions=Conditions(hold="fwserver.Server.ResourceSchema"),
    )
    result, (run,) = heard(lab, repro, request)
    assert (absence(result), run.holding.entered) == ("clean", {"fwserver.Server.ResourceSchema"})


def test_only_providers_are_held_where_they_turn_to_a_file(lab):
    request = Request(runs=1, conditions=Conditions(hold="os.OpenFile"))
    result = lab.measure(repro_of("locals {}", "validate", symptom=BUG), request)
    assert "have no function os.OpenFile" in probe_of(result, Pins()).quote


@pytest.mark.slow
@pytest.mark.parametrize(
    ("workload", "function"), [("renamed-file", "os.Remove"), ("concurrent-grants", "Tx.Commit")]
)
def test_a_race_over_a_file_or_a_server_shows_under_a_hold(lab, workload, function):
    repro = read_folder(PROJECT / "bench/workloads" / workload)
    assert lab.measure(repro, Request(runs=40, conditions=Conditions(hold=function))).hits >= 4


def test_a_chain_of_overlapping_holds_counts_for_its_whole_time(tmp_path):
    (tmp_path / "memory").write_bytes(b"\x90")
    with (tmp_path / "memory").open("r+b", buffering=0) as memory:
        point = Breakpoint(memory, 0, 0)
    for start, end in [(0, 2), (1, 4), (2, 3), (3, 5), (7, 8)]:
        point.count_hold(start, end)
    assert point.seconds_held == 6


def test_a_group_gets_more_runs_once_its_holds_hit_and_fewer_once_others_do():
    group, others = frozenset({"os.Remove", "os.rename"}), frozenset(f"f{n}" for n in range(40))

    def share(hitting):
        suspects = Suspects()
        for chosen in [group, others] * 4:
            suspects.count(Holding(chosen=chosen, entered=chosen), chosen == hitting)
        return suspects.share_for(sorted(group))

    assert share(others) < 0.01 < share(None) < share(group)


def test_a_held_step_keeps_its_input_signals_and_exit_status(lab):
    stop = Signal(name="TERM", after_output="@waiting")
    steps = (
        Command(args=["console"], stdin='upper("typed")\n'),
        Command(args=["apply"], signal=stop),
        Shell(script="grep SigIgn /proc/self/status; exit 7"),
    )
    config = local_exec("trap '' INT; echo @wait''ing; exec sleep 100")
    repro = repro_of(config, *steps, symptom=BUG)
    plain, held = (
        heard(lab, repro, Request(runs=1, conditions=Conditions(hold=hold)))[1][0]
        for hold in (False, True)
    )
    assert held.holding.entered and '"TYPED"' in held.steps[0].output
    assert "Interrupt received" in held.steps[1].output
    assert [record.exit_status for record in held.steps] == [0, 1, 7]
    assert held.steps[2].output == plain.steps[2].output


@pytest.mark.parametrize(
    ("function", "why"),
    [
        ("plans.ChangesSync.Renamed", "have no function plans.ChangesSync.Renamed"),
        (APPEND, "no thread came to a function"),
    ],
)
def test_a_function_that_is_lacking_or_never_entered_clears_nothing(lab, function, why):
    request = Request(runs=2, conditions=Conditions(hold=function))
    result = lab.measure(repro_of("locals {}", "validate", symptom=BUG), request)
    probe = probe_of(result, Pins())
    assert (result.verdict, absence(result)) == ("inconclusive", None)
    assert (probe.state, probe.misses) == ("untestable", 0) and why in probe.quote


def test_where_holds_cannot_work_the_result_says_so_and_other_conditions_go_on(tmp_path, provider):
    script = tmp_path / "terraform-provider-null_v3.2.3"
    script.write_text("#!/bin/sh\n" + "# This is no Go program.\n" * 9)
    step = Shell(script="[[ $(export) == *'GC=\"5\"'* ]] && echo @bug; echo done")
    repro = repro_of('resource "null_resource" "a" {}', step, providers=NULL, symptom=BUG)
    with Lab(Settings(provoke=True)) as lab:
        request = Request(provider_binaries={"hashicorp/null": script}, enough_hits=1)
        result = lab.investigate(repro, request)
    assert (result.verdict, result.conditions) == ("flaky", Conditions(gogc=5))
    assert "could not be used: hashicorp/null is not a program" in " ".join(explanation(result))


def test_a_hang_under_a_hold_is_our_delay(lab):
    repro = repro_of("", Shell(script="sleep 9"), symptom=HangSymptom(seconds=0.1))
    result = lab.investigate(repro, Request(runs=1, conditions=Conditions(hold=True)))
    assert (result.hits, result.reasons[0].code) == (0, "our-delay")


def test_a_damaged_program_is_refused_or_read_and_never_breaks_the_reader(tmp_path, provider):
    whole, chance = provider.read_bytes(), random.Random(0)
    assert "fwserver.Server.ResourceSchema" in {
        short_name(function.symbol) for function in lock_takers(provider, 1000)
    }
    table = whole.index(b"\xf1\xff\xff\xff\x00\x00\x01\x08")
    damaged = [b"", whole[:40], whole[: table + 200], whole[:18] + b"\xb7" + whole[19:4096]]
    path = tmp_path / "program"
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(Unreadable):
            lock_takers(path, 1000)
    path.write_bytes(whole)
    with path.open("r+b", buffering=0) as file:
        for place in (24, 32, *range(table + 8, table + 72, 8)):
            file.seek(place)
            file.write(struct.pack("<Q", chance.choice([2**64 - 1, 2**40, 2_999_999, 3])))
            try:
                assert len(lock_takers(path, 10)) <= 10
            except Unreadable as refusal:
                assert "Go" in str(refusal)
            file.seek(place)
            file.write(whole[place : place + 8])


@pytest.mark.slow
def test_explain_names_the_function_and_links_to_it(lab, race):
    many = race.replace(files={"main.tf": race.files["main.tf"].replace("range(2)", "range(24)")})
    found = explain(lab, many, Request())
    assert (found.cause, found.function) == ("concurrency", APPEND)
    assert "/blob/v1.9.8/internal/plans/changes_sync.go#L" in findings.as_text(found)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "outcome"), [("1.10.0", "fixed"), ("1.9.6", "not-fixed")])
def test_a_fix_of_a_rare_race_is_checked_in_few_runs(race, version, outcome):
    with Lab(Settings(provoke=True)) as lab:
        found = verify(lab, race, Request(binary=lab.toolchain.cli("terraform", version).path))
    assert (found.outcome, found.conditions.function) == (outcome, APPEND)
    assert found.build.runs < 60


@pytest.mark.slow
def test_a_build_that_has_renamed_the_function_does_not_look_fixed(tmp_path, race, monkeypatch):
    # Copies provoke this race too, and a search that settles on them meets no renamed function.
    monkeypatch.setattr("tfrepro.judge.provoking.CANDIDATES", {Conditions(hold=True): 1.0})
    with Lab(Settings(provoke=True)) as lab:
        release = lab.toolchain.cli("terraform", "1.9.8").path.read_bytes()
        name = b"(*ChangesSync).AppendResourceInstanceChange\0"
        build = tmp_path / "terraform"
        build.write_bytes(release.replace(name, name.replace(b"Append", b"Record")))
        found = verify(lab, race, Request(binary=build))
    assert (found.outcome, found.conditions.hold) == ("not-fixed", True)
