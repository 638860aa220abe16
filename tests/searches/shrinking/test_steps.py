from tests.support.building import repro_of
from tfrepro.model.steps import Command, Moment
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.searches.shrinking.cuts import without_steps


def test_checks_follow_their_steps_and_steps_at_once_stay_together():
    repro = repro_of(
        "",
        *("init", "validate", "fmt", "apply", Command(args=["show"], during=Moment()), "plan"),
        symptom=CrashSymptom(step=6),
        also=[CrashSymptom(step=2)],
        expected=[CrashSymptom()],
    )
    small = without_steps(repro, [1, 2, 3, 4, 5])
    assert [step.name for step in small.steps] == ["validate", "apply", "show", "plan"]
    assert [check.step for check in small.checks] == [4, 1, None]
