"""Replies and starting states with a real provider, from a draft to a verified fix."""

import json

import pytest

from tests.lab.test_evidence import fenced, judged, report, rests_on
from tests.support.building import PROJECT, repro_of, tfrepro
from tests.support.observing import observed
from tfrepro.errors import BadInput
from tfrepro.lab.correcting import corrected, corrected_parsed_report
from tfrepro.lab.lab import Lab
from tfrepro.lab.parsed_report import parse_report
from tfrepro.model.manifest.reading import read_correction, read_repro
from tfrepro.model.manifest.writing import write_correction, write_repro
from tfrepro.model.replies import Reply
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom
from tfrepro.readers.rules.threads import read_thread
from tfrepro.report.json import as_json
from tfrepro.report.standalone import standalone
from tfrepro.report.wording import explanation
from tfrepro.searches.shrinking.shrink import shrink
from tfrepro.settings import Settings

slow = pytest.mark.slow
PROVIDERS = {"pagerduty/pagerduty": "1.7.4"}
VERSIONS = "1.5.7\n+ provider registry.terraform.io/pagerduty/pagerduty v1.7.4"
CONFIG = """terraform {
  required_providers {
    pagerduty = { source = "pagerduty/pagerduty" }
  }
}

resource "pagerduty_team" "night" {
  name = "Night Shift"
}
"""
LINE = '~ name = "night shift" -> "Night Shift"'
PLAN = f"""  # pagerduty_team.night will be updated in-place
  ~ resource "pagerduty_team" "night" {{
        description = "Managed by Terraform"
        id = "PX41"
      {LINE}
    }}"""
STEPS = ("init", "apply", "plan")
REPORT = report(CONFIG, fenced(PLAN), steps=STEPS, version=VERSIONS)
LOWERED = Reply(on="GET /teams/*", edit=".team.name |= ascii_downcase", quote=LINE)
IDLE = Reply(on="GET /abilities", body='{"abilities": ["teams"]}')
DIFF = DiffSymptom(address="pagerduty_team.night", action="update", attributes=("name",))


def draft(*replies, steps=STEPS, files=CONFIG, symptom=DIFF):
    return repro_of(
        files, *steps, version="1.5.7", providers=PROVIDERS, symptom=symptom, replies=replies
    )


def test_replies_are_saved_and_read_back():
    repro = draft(LOWERED, Reply(on="post /", action="Get", status=500, body="a\r\n'''", times=1))
    assert read_repro(*write_repro(repro)) == repro
    assert read_correction(write_correction(repro)).replies == repro.replies


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('on = "/teams"\nstatus = 404', "replies.1.on: this has to be a method and a path"),
        ('on = "GET /"', "either `edit`, or `status` and `body`"),
        ('on = "GET /"\nedit = "."\nbody = ""', "either `edit`, or `status` and `body`"),
        ('on = "GET /"\nstatus = 99', "replies.1.status: .* 200"),
        ('on = "GET /"\nbody = []', "replies.1.body: this has to be text"),
        ('on = "GET /"\nbody = ""\nqoute = ""', "Did you mean `quote`"),
        (f'on = "GET /"\nbody = "{"x" * 32_001}"', "at most 32000 characters"),
        ("\n[[replies]]\n".join(['on = "GET /"\nstatus = 404'] * 21), "at most 20"),
    ],
    ids=range(8),
)
def test_a_bad_reply_is_refused_in_plain_words(keys, said):
    with pytest.raises(BadInput, match=said):
        read_repro(f"format = 2\n[[replies]]\n{keys}", {})


def test_a_stated_reply_counts_as_an_assumption_and_an_idle_one_is_dropped(lab):
    result = judged(lab, REPORT, draft(IDLE, LOWERED))
    assert (result.verdict, result.repro.replies) == ("reproduced", (LOWERED,))
    shown = json.loads(as_json(result))
    assert shown["headline"].endswith(", if the API answers as the report's plan implies.")
    [assumed] = shown["assumes"]
    assert (assumed["stated_by"], assumed["reply"]["on"]) == ("plan", "GET /teams/*")
    assert assumed["request"].startswith("GET api.pagerduty.com/teams/")


@slow
def test_a_reply_that_only_a_maintainer_states_counts_only_from_them(lab):
    unquoted = LOWERED.replace(quote="")
    assert "it has no `quote`" in rests_on(judged(lab, REPORT, draft(unquoted)))["reply"]

    given = [read_correction(f'[[replies]]\non = "{LOWERED.on}"\nedit = "{LOWERED.edit}"')]
    told = parse_report(read_thread(REPORT))
    request = Request(runs=1, parsed_report=corrected_parsed_report(told, given))
    result = lab.investigate(corrected(told.read, given, told), request)
    assert (result.verdict, result.assumes[0].stated_by) == ("reproduced", "maintainer")


@slow
def test_a_clean_run_on_the_store_denies_nothing_and_every_run_starts_empty(lab):
    seen = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        result = lab.investigate(draft(LOWERED.replace(on="GET /users/*")), Request(runs=2))
    assert (result.verdict, result.misses) == ("inconclusive", 2)
    assert "The reply to `GET /users/*` met no request" in " ".join(explanation(result))
    assert seen[0].exchanges == seen[1].exchanges


@slow
def test_an_edit_that_is_no_jq_is_named(lab):
    result = lab.investigate(draft(LOWERED.replace(edit=".team.name = ")), Request(runs=1))
    assert (result.verdict, result.reasons[0].code) == ("inconclusive", "bad-reply")
    assert result.reasons[0].subject.startswith("the edit of reply 1 failed: jq: error: syntax")


@slow
def test_a_state_that_is_built_from_the_pasted_plan_is_an_assumption(lab):
    attributes = {"id": "PX41", "name": "night shift", "description": "Managed by Terraform"}
    resource = {
        "mode": "managed",
        "type": "pagerduty_team",
        "name": "night",
        "provider": 'provider["registry.terraform.io/pagerduty/pagerduty"]',
        "instances": [{"schema_version": 0, "attributes": attributes}],
    }
    state = json.dumps({"version": 4, "serial": 1, "lineage": "x", "resources": [resource]})
    files = {"main.tf": CONFIG, "terraform.tfstate": state}
    result = judged(lab, REPORT, draft(steps=("init", "plan -refresh=false"), files=files))
    assert result.verdict == "reproduced", result.reasons
    assert [(one.kind, one.file) for one in result.assumes] == [("state", "terraform.tfstate")]


@slow
def test_the_bare_store_names_the_requests_that_it_could_not_answer():
    config = 'data "http" "list" {\n  url = "http://feeds.example/v1/list"\n}\n'
    config += 'output "first" {\n  value = jsondecode(data.http.list.response_body).items[0]\n}\n'
    repro = repro_of(config, "init", "plan", symptom=ErrorSymptom(summary="Unsupported attribute"))
    with Lab(Settings(jobs=1)) as lab:
        result = lab.investigate(repro, Request(runs=1))
    assert (result.verdict, result.unanswered) == ("unsupported", ("GET feeds.example/v1/list",))
    assert [program.name for program in result.emulators] == ["api-store"]


@slow
def test_a_repositorys_own_profile_is_used():
    profile = 'providers = "pagerduty/pagerduty"\ndefaults.PAGERDUTY_TOKEN = "x"\n'
    login = '[[rule]]\nat = "/abilities"\nlogin = true\nanswers = {}\n'
    ids = '[[rule]]\nat = "**"\nid = "text"\n'
    results = []
    for text in (profile, profile + login + ids):
        with Lab(Settings(jobs=1, profiles={"ours": text})) as lab:
            results.append(lab.investigate(draft(LOWERED), Request(runs=1)))
    assert [result.verdict for result in results] == ["unsupported", "reproduced"]
    assert results[0].unanswered == ("GET api.pagerduty.com/abilities",)


@slow
def test_shrink_drops_the_replies_that_are_not_needed(lab):
    found = shrink(lab, draft(LOWERED.replace(on="GET /users/*"), LOWERED), Request(runs=1))
    assert found.result.repro.replies == (LOWERED,)


@slow
def test_an_exported_script_carries_the_store_and_the_replies(lab):
    refused = Reply(on="GET /teams/*", status=403, body='{"error": {"message": "no night shift"}}')
    symptom = ErrorSymptom(detail="no night shift")
    line = "unset HTTPS_PROXY HTTP_PROXY SSL_CERT_FILE PAGERDUTY_TOKEN TF_CLI_ARGS_apply; "
    line += "PYTHON=/opt/python/bin/python PYTHONPATH=/opt/proxy sh run.sh"
    statuses = []
    for reply in (refused, refused.replace(on="GET /users/*")):
        files = {"run.sh": standalone(draft(reply, symptom=symptom)), "main.tf": CONFIG}
        [record] = observed(lab, draft(steps=[Shell(script=line)], files=files))
        statuses.append(record.exit_status)
    assert statuses == [1, 0], record.output


@slow
def test_an_exported_script_carries_moto_and_the_replies(lab):
    config = 'provider "aws" {\n  region = "us-east-1"\n}\nresource "aws_iam_user" "night" {\n'
    config += '  name = "night"\n}\n'
    error = "<ErrorResponse><Error><Code>Closed</Code><Message>no night shift</Message></Error>"
    refused = Reply(on="POST /", action="GetUser", status=400, body=f"{error}</ErrorResponse>")
    pinned = {"version": "1.5.7", "providers": {"hashicorp/aws": "2.62.0"}}
    symptom = ErrorSymptom(detail="no night shift")
    # The sandbox's own moto has the usual port.
    line = "sed -i s/4578/4590/g run.sh; unset ${!HTTP*} ${!http*} ${!AWS_*} SSL_CERT_FILE; "
    line += "PYTHON=/opt/python/bin/python PYTHONPATH=/opt/proxy sh run.sh"
    statuses = []
    for reply in (refused, refused.replace(action="GetGroup")):
        exported = repro_of(config, "init", "apply", symptom=symptom, replies=[reply], **pinned)
        files = {"run.sh": standalone(exported), "main.tf": config}
        [record] = observed(lab, repro_of(files, Shell(script=line), **pinned))
        statuses.append(record.exit_status)
    assert statuses == [1, 0], record.output


@slow
def test_a_built_state_names_the_request_that_kept_its_object_from_being_made(tmp_path):
    shipped = PROJECT / "bot/tfrepro/emulators/store/profiles/keycloak.toml"
    own = tmp_path / ".github/tfrepro/profiles/keycloak.toml"
    own.parent.mkdir(parents=True)
    # With no path, the provider cannot find the group that it has just made.
    own.write_text(shipped.read_text().replace("fills.path", "fills.other"))
    config = 'resource "keycloak_group" "night" {\n  realm_id = "a"\n  name = "Night Shift"\n}'
    plan = PLAN.replace("pagerduty_team", "keycloak_group").replace("description", "realm_id")
    versions = "1.5.7\n+ provider registry.terraform.io/keycloak/keycloak v5.7.0"
    text = report(
        config, fenced(plan.replace("Managed by Terraform", "a")), steps=STEPS, version=versions
    )
    (tmp_path / "issue.md").write_text(text)
    said = " ".join(tfrepro("run", "issue.md", "--runs=1", cwd=tmp_path).stdout.split())
    assert "if the state is as the report's plan implies" in said
    assert "/admin/realms/a/group-by-path/` went unanswered" in said
