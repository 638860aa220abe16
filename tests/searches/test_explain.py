import json
import random

import pytest

from tests.support.building import PROJECT, RACE, repro_of, tfrepro
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.report import findings
from tfrepro.report.comment import comment
from tfrepro.report.record import Record, section_of
from tfrepro.searches.explaining.cause import cause_of
from tfrepro.searches.explaining.explain import explain
from tfrepro.searches.explaining.ordering import separating_order
from tfrepro.searches.explaining.trace import events_in

COIN = "((RANDOM % 2))"
AT_ONCE = "[[ $TF_CLI_ARGS_plan != *parallelism=1* ]]"


@pytest.mark.parametrize(
    ("usual", "serial", "cause"),
    [
        # The first three were measured on real bugs.
        ((23, 100), [(0, 100)], "concurrency"),
        ((36, 60), [(35, 60), (38, 60)], "chance"),
        ((10, 60), [(14, 60), (12, 60)], "chance"),
        ((20, 40), [(40, 40)], "concurrency"),
        ((20, 40), [(18, 40), (0, 40)], "concurrency"),
        ((29, 29), [(0, 10)], "steady"),
        ((2, 2), [], "unknown"),
        ((3, 100), [(0, 100), (0, 100)], "unknown"),
        ((20, 40), [(18, 40)], "unknown"),
    ],
)
def test_the_cause_takes_counts_that_show_it(usual, serial, cause):
    ways = (Conditions(parallelism=1), Conditions(parallelism=1, gomaxprocs=1))
    counts = [
        Attempt(conditions=way, hits=hits, runs=runs)
        for way, (hits, runs) in zip(ways, serial, strict=False)
    ]
    assert cause_of(Attempt(hits=usual[0], runs=usual[1]), counts) == cause


def traced(*names, fails=False):
    lines = []
    for name in names:
        vertex = f'[TRACE] vertex "a.b[\\"{name}\\"]"'
        lines += [f"{vertex}: starting visit (*terraform.Node)", f"{vertex}: visit complete"]
        lines.insert(-1, f'[TRACE] {"gave up on" if fails else "saved"} a.b["{name}"]')
    return events_in("\n".join(lines))


def shuffled(count):
    rng = random.Random(0)
    return [rng.sample("uvwxyz", 6) for _ in range(count)]


def test_the_order_that_decides_is_found_among_the_others():
    orders = shuffled(40)
    hits = [traced(*names) for names in orders if names.index("y") < names.index("v")]
    misses = [traced(*names) for names in orders if names.index("y") > names.index("v")]
    found = separating_order(hits, misses)
    assert (found.in_hits, found.in_misses) == (len(hits), 0)
    assert (found.deciding, found.hit[0].what, found.hit[2].what) == ((1, 3), "starts", "starts")
    assert [m.address[5] for m in (*found.hit, *found.miss)] == list("yyvvvvyy")


def test_neither_luck_nor_what_follows_from_a_hit_is_an_order():
    orders = shuffled(40)
    hits = [traced(*names, fails=True) for names in orders[:15]]
    assert separating_order(hits, [traced(*names) for names in orders[15:]]) is None


@pytest.mark.parametrize(
    ("hits_if", "cause", "workaround", "words"),
    [
        (f"{AT_ONCE} && {COIN}", "concurrency", True, "`-parallelism=1` is a workaround."),
        (COIN, "chance", False, "`-parallelism=1` is no workaround"),
        ("true", "steady", False, "It is steady: it shows in 40 of 40 runs."),
        ("false", "unknown", None, "There is nothing to explain"),
    ],
)
def test_runs_are_compared_with_runs_of_one_thing_at_a_time(lab, hits_if, cause, workaround, words):
    step = Shell(script=f"if {hits_if}; then echo '@bug'; else echo fine; fi")
    repro = repro_of("", step, symptom=OutputSymptom(present=("@bug",)))
    found = explain(lab, repro, Request(runs=40))
    assert (found.cause, found.workaround) == (cause, workaround)
    assert words in findings.as_text(found)
    record = Record(result=found.baseline).with_sections(section_of("explain", found))
    assert "**`/repro explain`**" in comment(record)
    if cause == "chance":
        assert (found.difference.hit, found.difference.miss) == (("@bug",), ("fine",))


def test_an_error_that_is_nearly_the_reported_one_is_a_miss(lab):
    said = 'The given value is not valid for variable \\"cache\\": attribute $name is required.'
    script = f'{COIN} && name=cluster || name=engine; echo "Error: Invalid value\n\n{said}"; false'
    detail = 'The given value is not valid for variable "cache": attribute cluster is required.'
    symptom = ErrorSymptom(summary="Invalid value", detail=detail)
    config = 'variable "cache" {\n  default = { cluster = 1, engine = 2 }\n}\n'
    found = explain(lab, repro_of(config, Shell(script=script), symptom=symptom), Request(runs=30))
    assert (found.cause, [attempt.runs for attempt in found.counts]) == ("chance", [30, 30, 30])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("report", "cause"),
    [(RACE, "concurrency"), (PROJECT / "tests/reports/nested-tfvars-error-varies.md", "chance")],
)
def test_real_bugs_are_explained(report, cause):
    assert json.loads(tfrepro("explain", report, "--json").stdout)["cause"] == cause
