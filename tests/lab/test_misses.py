"""Where tfrepro has no check, it shows what was printed and does not blame the reporter."""

from tests.support.evidence import SMALLEST, judged, report
from tests.support.made_results import made_result
from tfrepro.model.result import Reason, Verdict
from tfrepro.report.wording import explanation, next_steps


def test_the_outputs_stand_beside_the_reporters_words(lab):
    said = "It picks oddly."
    result = judged(lab, report(SMALLEST, said, steps=("apply", "plan")))
    assert [reason.code for reason in result.reasons] == ["no-check"]
    assert "least = 9" in result.outcomes[0].sample
    assert said in explanation(result)[0]
    (advice,) = next_steps(result)
    assert "run `tfrepro run SOURCE --expect TEXT`" in advice


def test_a_query_with_no_answer_is_not_the_reporters_fault():
    reasons = [Reason(code="unanswered", subject="the query failed")]
    result = made_result(0, 3).replace(verdict=Verdict.INCONCLUSIVE, reasons=reasons)
    assert next_steps(result)[0].startswith("The check's query is at fault")
