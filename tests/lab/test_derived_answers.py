"""The rules assume what a report shows of an API, with a real provider."""

import pytest

from tests.support.building import PROJECT
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.readers.rules.threads import read_thread

REWRITTEN = (PROJECT / "tests/reports/api/api-rewrites-a-name.md").read_text()
# The apply fails before it gets to the record.
FAILING = 'provisioner "local-exec" {\n    command = "exit 1"\n  }'
UNMADE = REWRITTEN.replace('name = "orchard.example"', f'name = "orchard.example"\n  {FAILING}')


def investigated(lab, text, **request):
    repro, parsed_report = with_parsed_report(read_thread(text))
    return lab.investigate(repro, Request(runs=1, parsed_report=parsed_report, **request))


def assumed(result):
    return result.verdict, [(one.kind, one.stated_by) for one in result.assumes]


def test_a_pasted_diff_is_reproduced_by_a_reply_that_is_marked_as_the_plans(lab):
    assert assumed(investigated(lab, REWRITTEN)) == ("reproduced", [("reply", "plan")])


@pytest.mark.slow
def test_no_reply_is_derived_on_a_version_that_is_asked_for(lab):
    result = investigated(lab, REWRITTEN, pins=Pins(version="1.9.8"))
    assert (result.hits, result.repro.replies) == (0, ())


@pytest.mark.slow
def test_an_object_that_cannot_be_made_is_put_into_the_state(lab):
    assert assumed(investigated(lab, UNMADE)) == ("reproduced", [("state", "plan")])
