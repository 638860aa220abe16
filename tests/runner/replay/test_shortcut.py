from tests.support.building import repro_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.runner.repeat import one_run
from tfrepro.runner.replay.shortcut import Shortcut

JUDGE = Judge(repro_of("", "plan", symptom=ErrorSymptom(summary="Cycle")))
CLEAN = "No changes."
HIT = "Error: Cycle"
BROKEN = "Error: Failed to load plugin schemas"


class Scripted:
    """A runner whose runs print what it was given, in turn."""

    def __init__(self, *outputs):
        self.outputs = list(outputs)

    def run(self, worker):
        output = self.outputs.pop(0)
        failed = output.startswith("Error")
        step = StepRecord(
            number=1, exit_status=int(failed), output=output, seconds=1, failed=failed
        )
        return Observation(steps=(step,))


def kinds_of_three_runs(full, replayed):
    shortcut = Shortcut(full, replayed, JUDGE, one_run(full, JUDGE, 0))
    kinds = [shortcut.run(0)[1].kind for _ in range(3)]
    assert full.outputs == replayed.outputs == []
    return kinds


def test_after_a_rehearsal_that_agrees_every_replayed_run_counts_but_the_rehearsal():
    replayed = Scripted(CLEAN, HIT, CLEAN, HIT)
    assert kinds_of_three_runs(Scripted(CLEAN), replayed) == ["hit", "clean", "hit"]


def test_a_hit_that_only_the_rehearsal_shows_is_no_hit():
    assert kinds_of_three_runs(Scripted(*[CLEAN] * 4), Scripted(HIT)) == ["clean"] * 3


def test_a_rehearsal_with_another_plan_is_not_believed():
    replayed = Scripted("  # aws_eip.front will be created\n\nPlan: 1 to add, 0 to change.")
    assert kinds_of_three_runs(Scripted(*[CLEAN] * 4), replayed) == ["clean"] * 3


def test_trouble_with_a_plugin_is_no_run_and_ends_the_replay():
    assert kinds_of_three_runs(Scripted(*[HIT] * 3), Scripted(HIT, HIT, BROKEN)) == ["hit"] * 3
