import json

from tfrepro.capture.disguise.public import Public
from tfrepro.capture.disguise.vocabulary import public_names
from tfrepro.capture.replies import logged_replies
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro

PREFIX = "2025-01-02T03:04:05.678Z [DEBUG] provider.terraform-provider-aws_v5.31.0:"


def exchange(call, action, sent, answer):
    shared = f"tf_req_id={call} rpc.method={action}"
    return (
        f"{PREFIX} HTTP Request Sent: {shared} http.method=POST "
        f"http.url=https://logs.example/ http.request.body={json.dumps(sent)}\n"
        f"{PREFIX} HTTP Response Received: {shared} http.status_code=200 "
        f"http.response.body={json.dumps(answer)}\n"
    )


def test_of_many_reads_those_of_the_blamed_resource_are_taken():
    groups = range(100, 140)
    log = exchange("start", "GetCallerIdentity", "", "<Account/>")
    for number in groups:
        log += exchange(number, "Describe", f'{{"name": "g{number}"}}', f'{{"days": {number}}}')
        log += exchange(number, f"Quota{number}", "{}", "[]")
    instances = [{"index_key": n, "attributes": {"id": f"g{n}"}} for n in groups]
    state = {"resources": [{"mode": "managed", "type": "t", "name": "a", "instances": instances}]}

    replies = logged_replies(log.encode(), state, {"t.a[103]"})
    assert [(reply.action, reply.sent, reply.body) for reply in replies] == [
        ("Describe", "g103", '{"days": 103}'),
        ("Quota103", "", "[]"),
    ]
    latest = logged_replies(log.encode(), state, ())
    assert (len(latest), latest[0].sent) == (20, "g139")


def test_a_key_is_public_if_the_provider_has_a_field_of_that_name(tmp_path):
    (tmp_path / "provider").write_bytes(b"\tLogGroups\0")
    reply = Reply(on="POST /", body='{"logGroups": [], "quokkaGroups": []}')
    names = public_names(Repro(replies=[reply]), Public(programs=(tmp_path / "provider",)))
    assert ("logGroups" in names, "quokkaGroups" in names) == (True, False)
