"""When a hit may rest on a reply, a starting state or a store, from runs that are written out."""

import json

import pytest

from tests.support.building import repro_of
from tfrepro.judge.answers import changed_fields
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.replies import Evidence
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Exchange, Observation, StepRecord
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.replies import Reply
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom, ErrorSymptom, OutputSymptom

CONFIG = 'resource "toy_team" "blue_team" {\n  name = "Blue"\n  size = 5\n}\n'
SENT = '{"name": "Blue", "size": 5, "ttl": 0}'
MADE = Exchange(method="POST", host="toy", path="/teams", sent=SENT, status=201, by="toy-store")
READ = Exchange(method="GET", host="toy", path="/teams/71", status=200, by="toy-store")
RENAMED = '~ name = "blue" -> "Blue"'
DIFF = DiffSymptom(attributes=("name",))
VANISHED = (
    "Error: Provider produced inconsistent result after apply\n\nWhen applying changes to "
    "toy_team.blue_team, provider produced an unexpected new value: Root object was present."
)
PANIC = "panic: oh no\n\ngoroutine 1 [running]:\nexample.com/toy.readTeam(...)\n\t/src/team.go:{}\n"
CRASH = CrashSymptom(message="oh no", frames=("toy.readTeam",))


def plan(line):
    return (
        '  # toy_team.blue_team will be updated in-place\n  ~ resource "toy_team" "blue_team" {\n'
        f"      {line}\n    }}\n"
    )


def run_of(output, *exchanges):
    failed = output.startswith(("Error", "panic"))
    record = StepRecord(number=1, exit_status=int(failed), failed=failed, output=output, seconds=1)
    return Observation(steps=[record], improvised=True, exchanges=(MADE, *exchanges))


def evidence_of(symptom, run, told, *replies, files=None, **fields):
    repro = repro_of(
        {"main.tf": CONFIG, **(files or {})}, "apply", symptom=symptom, replies=replies
    )
    assert Judge(repro).assess(run).hit
    report = ParsedReport(code=[CONFIG], printed=[told], **fields)
    return Evidence(Hit.of(repro, run), report)


def said(found):
    return found.what if isinstance(found, Cause) else found.stated_by


def edited(after):
    return READ.replace(reply=1, edited=(SENT, json.dumps(json.loads(SENT) | after)))


@pytest.mark.parametrize(
    ("after", "quote", "answer"),
    [
        ({"name": "blue"}, RENAMED, "plan"),
        ({"name": "blue"}, "gives back `blue`", "report"),
        ({"name": "blue"}, "", "it has no `quote`"),
        ({"name": "blue"}, 'it says "blue"', "its `quote` is not in the report"),
        ({"name": "Blue"}, 'name = "Blue"', "its `quote` is not in the report"),
        ({"name": "green"}, RENAMED, "does not have its `name = green`"),
        ({"name": "gives"}, "gives back `blue`", "does not have its `name = gives`"),
        ({"name": "blue", "size": 9}, RENAMED, "does not have its `size = 9`"),
        ({"name": ""}, "the name always changes", "does not have its `name = `"),
        ({"name": ""}, "the name comes back empty", "report"),
        ({"size": 3}, "in 3 tries", "does not have its `size = 3`"),
        ({"size": "5"}, RENAMED, "changes no value"),
        ({"name": "blue", "size": None}, RENAMED, "does not have its `size = null`"),
    ],
)
def test_all_that_an_edit_changes_has_to_be_in_its_quote(after, quote, answer):
    reply = Reply(on="GET *", edit=".", quote=quote)
    run = run_of(plan(RENAMED), edited(after))
    prose = "It gives back `blue` in 3 tries: the name always changes, or the name comes back empty"
    evidence = evidence_of(DIFF, run, plan(RENAMED), reply, prose=prose)
    assert answer in said(evidence.of_reply(1))


def test_an_edit_of_xml_is_read_element_by_element():
    before = "<Team><Tag>a</Tag><Tag>b</Tag><Name>x &amp; y</Name></Team>"
    changed = changed_fields(before, before.replace("<Tag>b</Tag>", "").replace("x", "z"))
    assert [(field.name, field.value) for field in changed] == [("Name", "z & y"), ("Tag", "null")]


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ('{"name": "blue", "size": 5, "tags": []}', "plan"),
        ("<Team><Name>blue</Name></Team>", "plan"),
        ('{"name": "Blue"}', "has nothing of its body"),
        ('{"name": "blue", "mode": "off"}', "does not have its `mode = off`"),
    ],
)
def test_a_whole_answer_may_repeat_what_was_sent(body, answer):
    reply = Reply(on="GET *", body=body, quote=RENAMED)
    evidence = evidence_of(DIFF, run_of(plan(RENAMED), READ.replace(reply=1)), plan(RENAMED), reply)
    assert answer in said(evidence.of_reply(1))


@pytest.mark.parametrize(
    ("quote", "answer"),
    [
        ("GET /teams/ID gives 404", "report"),
        ("the read is answered with Not Found", "report"),
        ("GET /users/12 gives 404", "about another request"),
        ("see #404", "lacks the status"),
        ("Provider produced inconsistent result", "lacks the status"),
    ],
)
def test_a_refusal_that_makes_a_provider_inconsistent_has_to_be_stated(quote, answer):
    reply = Reply(on="GET *", status=404, body='{"message": "inconsistent result"}', quote=quote)
    run = run_of(VANISHED, READ.replace(reply=1, status=404))
    symptom = ErrorSymptom(summary="Provider produced inconsistent result after apply")
    evidence = evidence_of(symptom, run, VANISHED, reply, prose=quote)
    assert answer in said(evidence.of_reply(1))
    assert not Hit.of(repro_of(CONFIG, "apply", symptom=symptom), run).proves_itself
    # The resource's own name is no attribute.
    assert not evidence.is_tied_to_report


@pytest.mark.parametrize(
    ("fields", "path", "more", "answer"),
    [
        ({"status": 422}, "/teams", "", "only printed back"),
        ({"status": 422, "sent": '"name": "Blue"'}, "/teams", SENT, "only printed back"),
        ({"status": 422, "sent": '"ttl": 0'}, "/teams", "", "only printed back"),
        ({"status": 422, "sent": '"ttl": 0'}, "/teams", SENT, "report"),
        ({"status": 404}, "/orgs//teams", "", "report"),
        ({"status": 404}, "/orgs/offline/teams", "", "only printed back"),
    ],
)
def test_a_refusal_that_is_printed_back_needs_the_faulty_request(fields, path, more, answer):
    shown = "/teams" if fields["status"] == 422 else "/orgs//teams"
    error = f"Error: POST https://toy{shown}: {fields['status']} no"
    reply = Reply(on="POST *", quote=f"{fields['status']} no", **fields)
    run = run_of(error, MADE.replace(path=path, reply=1, status=fields["status"]))
    evidence = evidence_of(ErrorSymptom(detail="no"), run, f"{error}\n{more}", reply)
    assert answer in said(evidence.of_reply(1))


def test_a_value_that_is_our_own_reply_is_printed_back():
    reply, line = Reply(on="GET *", edit=".", quote='name = "b-1"'), 'name = "b-1"'
    run = run_of(line, edited({"name": "b-1"}))
    evidence = evidence_of(OutputSymptom(present=[line]), run, line, reply)
    assert "only printed back" in said(evidence.of_reply(1))


@pytest.mark.parametrize(("told", "answer"), [(PANIC, "nobody"), ("panic: oh no", "no `quote`")])
def test_a_panic_counts_with_any_reply_only_in_the_reported_frame(told, answer):
    run = run_of(PANIC.format(7), READ.replace(reply=1))
    assert answer in said(evidence_of(CRASH, run, told, Reply(on="GET *", body="[]")).of_reply(1))


def test_a_maintainers_reply_needs_no_quote():
    reply, run = Reply(on="GET *", edit="."), run_of(plan(RENAMED), edited({"name": "blue"}))
    evidence = evidence_of(DIFF, run, plan(RENAMED), reply, vouched_replies=[reply])
    assert said(evidence.of_reply(1)) == "maintainer"


@pytest.mark.parametrize(
    ("line", "is_other"),
    [(RENAMED, False), ('~ name = "x" -> "Blue"', True), ('+ name = "B"', True)],
)
def test_the_plan_has_to_change_the_pasted_value(line, is_other):
    assert bool([*evidence_of(DIFF, run_of(plan(line)), plan(RENAMED)).other_diff()]) == is_other


@pytest.mark.parametrize(
    ("attributes", "told", "answer"),
    [
        ({"id": "1", "name": "blue", "size": 5, "tags": None}, plan(RENAMED), "plan"),
        ({"id": "1", "name": "blue", "size": 6}, plan(RENAMED), "does not have its `size = 6`"),
        ({"id": "1", "name": "blue"}, 'The name is "blue".', "pastes no plan"),
    ],
)
def test_a_starting_state_has_to_be_built_from_the_report(attributes, told, answer):
    state = json.dumps({"resources": [{"instances": [{"attributes": attributes}]}]})
    evidence = evidence_of(DIFF, run_of(plan(RENAMED)), told, files={"terraform.tfstate": state})
    assert [answer in said(evidence.of_state(path)) for path in evidence.states()] == [True]


@pytest.mark.parametrize(
    ("symptom", "output", "is_the_stores"),
    [
        (DIFF, plan('+ name = "Blue"'), True),
        (DIFF, plan('~ name = "" -> "Blue"'), True),
        (DIFF, plan('+ name = "never sent"'), False),
        (DIFF, plan(RENAMED), False),
        (CRASH, PANIC.format(7), False),
        (CRASH, PANIC.format(70), True),
    ],
)
def test_what_a_store_may_have_left_out_is_no_hit(symptom, output, is_the_stores):
    run = run_of(output)
    run = run.replace(exchanges=[MADE.replace(is_guess=True)])
    evidence = evidence_of(symptom, run, plan(RENAMED) + PANIC.format(7))
    assert bool([*evidence.made_by_the_store(is_reported_release=True)]) == is_the_stores


@pytest.mark.parametrize(
    ("output", "later", "kind"),
    [
        (PANIC.format(7), [], "emulator-gap"),
        ("Error: something else", [], "emulator-gap"),
        ("No changes.", [], "clean"),
        (PANIC.format(7), [READ.replace(method="PUT")], "hit"),
        ("Error: something else", [READ.replace(method="PUT")], "improvised"),
    ],
)
def test_a_run_that_ends_on_an_unanswered_request_says_nothing(output, later, kind):
    run = run_of(output, READ.replace(status=404, by=""), *later)
    assert Judge(repro_of(CONFIG, "apply", symptom=CRASH)).assess(run).kind == kind
