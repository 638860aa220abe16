"""A new emulator beside moto, behind the one proxy, in a real sandbox."""

import os

import pytest

from tests.emulators import echo
from tests.support.building import repro_of
from tfrepro.emulators import choice
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.report.logs import run_as_text
from tfrepro.settings import Settings

AWS = 'data "aws_caller_identity" "me" {}\n'


@pytest.fixture(scope="module")
def lab():
    """The sandbox's user has to read the programs, whatever our umask."""
    umask = os.umask(0o077)
    try:
        with pytest.MonkeyPatch.context() as patch, Lab(Settings(jobs=1)) as opened:
            patch.setattr(choice, "DECLARATIONS", (*choice.DECLARATIONS, echo.DECLARATION))
            yield opened
    finally:
        os.umask(umask)


def result_of(lab, script, *present, runs=1):
    providers, symptom = {"hashicorp/aws": "2.62.0"}, OutputSymptom(present=present)
    repro = repro_of(AWS, Shell(script=script), providers=providers, symptom=symptom)
    return lab.measure(repro, Request(runs=runs))


def test_each_site_answers_for_its_own_hosts_and_starts_every_run_clean(lab):
    script = """
visit https://echo.test/one
visit https://my--logs.echo.test/two
visit https://s3.amazonaws.com/ | grep -o ListAllMyBucketsResult
"""
    result = result_of(
        lab,
        script,
        "it's $me, call 1 to https://echo.test/one",
        "it's $me, call 2 to https://my--logs.echo.test/two",
        "ListAllMyBucketsResult",
        runs=2,
    )
    assert result.hits == 2, result.outcomes
    assert [program.name for program in result.emulators] == ["moto", "echo"]


def test_the_gaps_of_any_site_are_named(lab):
    result = result_of(lab, "visit https://echo.test/lacking", "call 1")
    assert (result.verdict, result.reasons[0].subject) == (
        "unsupported",
        "https://echo.test/lacking",
    )


def test_the_log_has_each_request_of_the_last_run_and_who_answered_it(lab):
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        result_of(lab, "visit 'https://echo.test/one?page=2'; visit https://no.aws/", "1", runs=2)
    assert [exchange.summary for exchange in seen[-1].exchanges] == [
        "GET echo.test/one?page=2: 200, by echo",
        "GET no.aws/: 400, unanswered",
    ]
    assert "by echo\n    < it's $me, call 1" in run_as_text(seen[-1])


def test_a_host_that_no_site_has_is_unreachable(lab):
    script = "visit https://other.test/ | grep -c '502 network is unreachable'"
    assert result_of(lab, script, "1").hits == 1
