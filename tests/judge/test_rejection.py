import pytest

from tests.support.building import repro_of
from tfrepro.judge.absence import absence, is_clear_of_symptom
from tfrepro.judge.facts import Circumstances, Facts, Runs
from tfrepro.judge.result import result_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.judge.tally import Group
from tfrepro.model.history import History
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Note
from tfrepro.model.result import Reason
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom
from tfrepro.model.versions import Pins
from tfrepro.report import markdown
from tfrepro.report.comment import comment
from tfrepro.report.record import Record
from tfrepro.searches.news import news_between, standing, with_baseline, with_newest
from tfrepro.searches.probing import as_a_fix, probe_of

CONFIG = 'resource "toy_box" "a" {\n  size = var.size\n  lid  = false\n}\n'
PLACE = '\n\n  on main.tf line 1, in resource "toy_box" "a":\n   1: resource "toy_box" "a" {\n\n'
REJECTED = f"Error: Invalid combination{PLACE}A box needs a lid."
PANIC = "panic: no lid\n\ngoroutine 1 [running]:\nmain.open()\n\t/src/main.go:3 +0x1"
MADE_UP = Note(kind="repair", rule="r", text="Declared var.size", invented=["var.size"])


def ended(output, steps=("init", "apply"), at=None, version="1.10.0", runs=3, **fields):
    """The result of runs in which step `at`, or else the last, fails with `output`."""
    at = at or len(steps)
    circumstances = Circumstances(enough_runs=3, **fields.pop("circumstances", {}))
    fields = {"symptom": CrashSymptom(message="no lid", step=len(steps))} | fields
    repro = repro_of(CONFIG, *steps, **fields)
    records = [
        StepRecord(
            number=n,
            exit_status=int(n == at),
            failed=n == at,
            seconds=0,
            output=output if n == at else "ok",
        )
        for n in range(1, at + 1)
    ]
    run_outcome = Judge(repro).assess(Observation(steps=records))
    made = Runs(groups=[Group(run_outcome, runs)], circumstances=circumstances)
    return result_of(Facts(repro=repro, runs=made)).replace(version=version)


@pytest.mark.parametrize(
    ("steps", "at"),
    [
        (("init", "apply"), 2),
        (("init", "validate", "plan -var a=1"), 2),
        (("init", "plan -var a=1", "apply -var a=1"), 2),
        (("init",), 1),
    ],
)
def test_an_ordinary_error_at_the_same_step_means_that_the_crash_has_gone(steps, at):
    result = ended(REJECTED, steps, at)
    assert (absence(result), result.misses) == ("crash-gone", 3)
    assert is_clear_of_symptom(result)
    assert as_a_fix(probe_of(result, Pins()), result.repro).crash_gone


@pytest.mark.parametrize(
    "result",
    [
        ended(REJECTED, at=1),
        ended(REJECTED, ("apply", Edit(files={"b.tf": ""}), "apply"), 1),
        ended(REJECTED, ("plan -var a=1", "plan -var a=2"), 1),
        ended(f"Plan: 1 to add\n\n{REJECTED}", ("apply", "destroy"), 1),
        ended(f"Error: Unsupported argument{PLACE}It is not expected here."),
        ended(f"{REJECTED}\n\nError: Invalid expression{PLACE}Expected one."),
        ended(f'Error: Error in function call{PLACE}Failed: the "map" function\nwas deprecated.'),
        ended("Error: dial tcp: no such host"),
        ended(f"Error: Provider produced invalid plan{PLACE}It is wrong."),
        ended(PANIC.replace("no lid", "index out of range")),
        ended(f"Error: Too small{PLACE}The size must be above 9.", notes=[MADE_UP]),
        ended(REJECTED, circumstances={"unserved": True}),
        ended(f"{REJECTED} StatusCode: 400", circumstances={"caveats": (Reason(code="emulated"),)}),
    ],
)
def test_an_error_that_may_have_come_first_is_no_fix(result):
    assert absence(result) != "crash-gone"
    assert not is_clear_of_symptom(result)
    assert as_a_fix(probe_of(result, Pins()), result.repro).state == "untestable"


def test_a_made_up_value_that_the_error_is_not_about_does_not_matter():
    assert absence(ended(REJECTED, notes=[MADE_UP])) == "crash-gone"


def test_only_a_crash_goes_in_this_way_and_only_after_enough_runs():
    assert absence(ended(REJECTED, symptom=ErrorSymptom(summary="Cycle"))) == "other-end"
    assert not is_clear_of_symptom(ended(REJECTED, runs=1))


def test_on_the_reported_version_it_is_another_failure():
    result = ended(REJECTED, version="1.9.8")
    assert result.verdict == "different-failure"
    assert not is_clear_of_symptom(result)
    history = with_newest(with_baseline(History(), result), ended(REJECTED, runs=29))
    assert (history.presence, standing(history)) == (None, None)


def test_reruns_and_the_comment_call_it_gone_and_quote_the_error():
    crash = ended(PANIC, version="1.9.8", runs=29)
    before = with_newest(with_baseline(History(), crash), crash)
    after = with_newest(before, ended(REJECTED))
    assert news_between(before, after) == "gone"
    news = markdown.render("news", change="gone", before=before, after=after)
    for text in (news, comment(Record(result=crash, history=after))):
        assert "The crash is gone" in text
        assert "Invalid combination: A box needs a lid." in text
