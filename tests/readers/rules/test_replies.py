"""Replies that the rules derive from a report and the requests of a first run."""

import json
import time

import pytest

from tests.support.extraction import fenced, report
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.observation import Exchange
from tfrepro.readers.rules.replies.derive import derived_replies
from tfrepro.readers.rules.replies.logs import pairs_in
from tfrepro.readers.rules.replies.pasted_plan import read_plan
from tfrepro.readers.rules.replies.state import starting_state
from tfrepro.readers.rules.threads import read_thread

BOX = 'resource "toy_box" "a" {\n  label = "Red Box"\n  sizes = ["l", "s"]\n}\n'
ANSWER = '{"box": {"id": 7, "name": "b", "displayLabel": "Red Box", "sizes": ["l", "s"]}}'
CREATE = Exchange(method="POST", host="api.toy.test", path="/v2/boxes", status=201, answer=ANSWER)
READ = CREATE.replace(method="GET", path="/v2/boxes/7?full=1", status=200)
RELABELLED = '~ label = "red box" -> "Red Box"'
RELABEL = '(.. | objects | select(.displayLabel == "Red Box") | .displayLabel) = "red box"'
INCONSISTENT = "Error: Provider produced inconsistent result after apply\n\n"
PANIC = "panic: runtime error: index out of range [0] with length 0\n\ngoroutine 5 [running]:"
STAMP = "2024-05-01T10:00:00.000Z [DEBUG] provider.terraform-provider-toy_v1.0.0:"


def plan(*lines):
    heading = ["  # toy_box.a will be updated in-place", '  ~ resource "toy_box" "a" {']
    return "\n".join([*heading, *(f"      {line}" for line in lines), "    }"])


def reading(actual, steps="1. `terraform apply`\n2. `terraform plan`", **sections):
    text = report(config=BOX, actual=fenced(actual, ""), steps=steps, **sections)
    return with_parsed_report(read_thread(text))


def derived(actual, exchanges=(CREATE, READ), **sections):
    found = derived_replies(*reading(actual, **sections), exchanges)
    return [reply for _, replies in found for reply in replies]


@pytest.mark.parametrize(
    ("lines", "edit"),
    [
        ([RELABELLED], RELABEL),
        (
            ['+ label = "Red Box"'],
            'del(.. | objects | select(.displayLabel == "Red Box") | .displayLabel)',
        ),
        (
            ["- max_load = 5 -> null"],
            'first(.. | objects | select(has("id") or has("name"))) *= {"maxLoad": 5}',
        ),
        (
            ["~ sizes = [", '  - "s",', '    "l",', '  + "s",', "]"],
            '(.. | objects | select(.sizes == ["l", "s"]) | .sizes) = ["s", "l"]',
        ),
    ],
)
def test_a_plan_gives_an_edit_of_the_read_that_has_the_value(lines, edit):
    [reply] = derived(plan('id = "9"', *lines, "- locked = false -> null"))
    assert (reply.on, reply.edit) == ("GET /v2/boxes/*", edit)
    assert reply.quote.split() == " ".join(lines).split()


def test_an_xml_answer_is_edited_as_text():
    answer = "<Box><Label>Red Box</Label></Box>"
    read = CREATE.replace(path="/", action="DescribeBoxes", status=200, answer=answer)
    [reply] = derived(plan(RELABELLED), [read])
    assert (reply.on, reply.action) == ("POST /", "DescribeBoxes")
    assert reply.edit == 'split("<Label>Red Box</Label>") | join("<Label>red box</Label>")'


def test_an_empty_plan_under_expected_makes_the_pasted_one_the_symptom():
    expected = fenced("No changes. Your infrastructure matches the configuration.", "")
    [reply] = derived(plan(RELABELLED), steps="1. `terraform apply`", expected=expected)
    assert reply.edit == RELABEL


def test_a_value_that_we_never_sent_gives_no_reply():
    assert derived(plan('~ label = "red box" -> "Blue Box"')) == []


def test_a_diff_that_follows_an_edit_gives_no_reply():
    steps = '1. `terraform apply`\n2. Change `label` to "Blue"\n3. `terraform plan`'
    assert derived(plan(RELABELLED), steps=steps, expected="No changes.") == []


def test_an_inconsistent_result_gives_edits_of_the_write_and_the_read():
    was = '.label: was cty.StringVal("Red Box"), but now\ncty.StringVal("red box").'
    replies = derived(f"{INCONSISTENT}It produced an unexpected new value: {was}")
    assert [(one.on, one.edit) for one in replies] == [
        ("POST /v2/boxes", RELABEL),
        ("GET /v2/boxes/*", RELABEL),
    ]
    assert derived(f"Error: Provider produced inconsistent final plan\n\n{was}") == []


@pytest.mark.parametrize(
    ("said", "body"),
    [
        ("GET https://api.toy.test/v2/boxes/31: 404 Not Found []", '{"message": "Not Found"}'),
        (
            "GET https://api.toy.test/v2/boxes/31: 404 {message: 404 Gone}",
            '{"message": "404 Gone"}',
        ),
        ('sending GET request to /v2/boxes/31: 404 Not Found. Body: {"e":1}', '{"e":1}'),
        ('[GET /v2/boxes/{id}][404] getBox {"e":1}', '{"e":1}'),
    ],
)
def test_an_error_gives_the_status_and_the_body_that_it_prints(said, body):
    [reply] = derived(f"Error: reading the box: {said}")
    assert (reply.on, reply.status, reply.body) == ("GET /v2/boxes/*", 404, body)


def test_a_sentence_gives_an_answer_that_is_no_refusal():
    [reply] = derived(PANIC, context="`GET /v2/boxes/ID` gets status 200 and the body `[]`.")
    assert (reply.status, reply.body) == (200, "[]")


@pytest.mark.parametrize(
    "said",
    ["POST https://api.toy.test/v2/boxes: 422 taken", "GET https://api.toy.test/v2/lids: 404 no"],
)
def test_no_reply_is_only_printed_back_or_to_a_request_that_we_did_not_make(said):
    assert derived(f"Error: making the box: {said}") == []


def sdk_log(status, body):
    return (
        f"{STAMP} Sending HTTP Request: tf_http_req_method=GET tf_http_req_uri=/v2/boxes/31 "
        f"tf_http_trans_id=a\n{STAMP} Sending HTTP Request: tf_http_req_method=GET "
        f"tf_http_req_uri=/v2/lids tf_http_trans_id=b\n{STAMP} Received HTTP Response: "
        f"tf_http_res_body={json.dumps(body)} tf_http_res_status_code={status} tf_http_trans_id=a"
    )


AWS_LOG = f"""{STAMP} HTTP Request Sent: http.method=POST http.url=https://ssm.test/ tf_req_id=1
  http.request.body=
  | {{"Name":"a"}}
   rpc.method=GetBox
{STAMP} HTTP Response Received: tf_req_id=1 rpc.method=GetBox
  http.response.body=
  | {{"a": 1}}
   http.status_code=200"""
AZURE_LOG = f"""{STAMP} AzureRM Request:
GET /boxes/a?api-version=1 HTTP/1.1
Host: azure.test: timestamp=1
{STAMP} AzureRM Response for https://azure.test/boxes/a?api-version=1:
HTTP/2.0 200 OK
Expires: -1

{{"a": 1}}: timestamp=2"""


@pytest.mark.parametrize(
    ("log", "call"),
    [
        (sdk_log(200, '{"a": 1}'), ("GET", "/v2/boxes/31", "")),
        (AWS_LOG, ("POST", "/", "GetBox")),
        (AZURE_LOG, ("GET", "/boxes/a", "")),
    ],
)
def test_a_log_pairs_each_answer_with_its_request(log, call):
    [pair] = pairs_in(log)
    assert ((pair.method, pair.path, pair.action), pair.status, pair.body) == (
        call,
        200,
        '{"a": 1}',
    )


LOGGED = '{"box":{"owner":"private-word","caption":"red box","sizes":[]}}'


@pytest.mark.parametrize(
    ("actual", "status", "answer"),
    [
        (plan(RELABELLED), 200, 'setpath(["box", "caption"]; "red box")'),
        (PANIC, 200, 'like({"box": {"owner": "madeup", "caption": "madeup", "sizes": []}})'),
        (f"{INCONSISTENT}Root object was present, but now absent.", 404, '"sizes": []}}'),
    ],
)
def test_a_log_gives_a_reply_and_is_not_echoed(actual, status, answer):
    replies = derived(actual, debug=fenced(sdk_log(status, LOGGED), ""))
    assert replies[0].on == "GET /v2/boxes/*"
    assert (replies[0].edit or replies[0].body).endswith(answer)
    assert "private-word" not in str([reply.model_dump() for reply in replies])


def test_of_an_error_in_xml_only_the_code_is_kept():
    body = '<E id="private"><Code>NoSuchBox</Code><M>private<![CDATA[private]]></M></E>'
    [reply] = derived(PANIC, debug=fenced(sdk_log(404, body), ""))
    assert reply.body == "<E><Code>NoSuchBox</Code><M></M></E>"


@pytest.mark.parametrize("piece", ['\\"', "<a ", "[", '{"a":', "GET /", " a="])
def test_a_long_and_broken_body_is_read_quickly(piece):
    repro, told = reading(plan(RELABELLED))
    logs = [sdk_log(status, piece * 30_000) for status in (200, 404)]
    started = time.process_time()
    for log in logs:
        found = derived_replies(repro, told.replace(printed=(*told.printed, log)), [READ])
        assert list(found)[-1][1][0].edit == RELABEL
    assert time.process_time() - started < 5


def test_the_values_before_a_plan_leave_out_what_cannot_be_read():
    text = plan(
        *('~ arn = "x" -> (known after apply)', "~ key = (sensitive value)", '+ new = "n"'),
        *("~ text = <<-EOT", "  - a = 1", "EOT", "~ doc = jsonencode(", "  ~ {", "    }", ")"),
        *("~ lid {", "  ~ tags = {", '    - "a.b" = "c" -> null', "    }", "  }"),
    )
    assert read_plan(text).before == {"lid": [{"tags": {"a.b": "c"}}]}


def test_a_state_has_the_configuration_with_the_plans_old_values():
    state = starting_state(*reading(plan('id = "9"', RELABELLED)), ["acme/toy"], "1.9.8")
    [instance] = json.loads(state)["resources"][0]["instances"]
    assert instance["attributes"] == {"id": "9", "label": "red box", "sizes": ["l", "s"]}


def test_no_state_is_built_for_a_plan_of_another_configuration():
    assert not starting_state(*reading(plan('~ label = "a" -> "Blue"')), ["acme/toy"], "1.9.8")
