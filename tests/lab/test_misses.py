"""Where tfrepro has no check, it shows what was printed and does not blame the reporter."""

import pytest

from tests.support.building import repro_of
from tests.support.evidence import SMALLEST, judged, report
from tests.support.made_results import made_result
from tfrepro.model.request import Request
from tfrepro.model.result import Reason, Verdict
from tfrepro.model.symptoms import ErrorSymptom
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


@pytest.mark.slow
@pytest.mark.parametrize(("command", "asked_no_api"), [("plan", True), ("apply", False)])
def test_only_a_miss_that_reached_an_api_is_sent_to_the_real_service(lab, command, asked_no_api):
    repro = repro_of(
        'resource "aws_ssm_parameter" "a" {\n  name = "a"\n  type = "String"\n  value = "b"\n}\n',
        "init",
        command,
        version="0.12.31",
        providers={"hashicorp/aws": "2.62.0"},
        symptom=ErrorSymptom(summary="Invalid index", step=2),
    )
    result = lab.investigate(repro, Request(runs=1))
    assert (result.misses, result.asked_no_api) == (1, asked_no_api)
    assert ("real service" in " ".join(next_steps(result))) != asked_no_api
