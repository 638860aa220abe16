"""A secret that is planted in a report is in none of the bytes that tfrepro keeps or sends."""

import base64
import gzip
import json
import os
import sqlite3
import zlib
from contextlib import closing
from datetime import date
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from tests.support.building import TFREPRO
from tests.support.github_objects import ACTIONS, REPOSITORY
from tests.support.leaks import leaked, leaks_in
from tests.support.made_results import REPRO, made_result
from tests.support.model_server import ModelServer, call
from tfrepro.fetch import targets
from tfrepro.github.handover import Answer
from tfrepro.github.state import read_memory, read_state
from tfrepro.lab.stand_ins import noting_stand_ins
from tfrepro.model.history import History
from tfrepro.model.request import Request
from tfrepro.model.thread import Post, Thread
from tfrepro.report.record import Record
from tfrepro.searches.news import with_baseline, with_newest
from tfrepro.searches.triage.entries import Entry, Listing, Ticket
from tfrepro.searches.triage.ledger import LEDGER, open_ledger

PASSWORD, TOKEN = "FAKEfakePassw0rd-NOT-REAL", "ghp_FAKEFAKEFAKEFAKEFAKEFAKEFAKEFAKE0000"
IN_A_COMMAND, IN_A_GIST, IN_A_CORRECTION = "Typed-4-mysql", "Linked-77-file", "Mended-555-later"
SECRETS = [PASSWORD, TOKEN, IN_A_COMMAND, IN_A_GIST, IN_A_CORRECTION]
AS_REPORTED = Path(__file__).with_name("two-secrets.md").read_text()
# Terraform's error quotes this line, and with it the password.
REPORT = AS_REPORTED.replace('"10.0.0.0"', "local.db_password")
REMARK = f"It is the same after `mysql -u root -p{IN_A_COMMAND}`, with {PASSWORD} too."
LINK = "\n\n### Debug Output\n\nhttps://gist.github.com/someone/0123456789abcdef\n"


def test_the_search_looks_inside_what_is_packed():
    packed = b"state x" + base64.b64encode(zlib.compress(gzip.compress(REPORT.encode())))
    assert leaked(packed, SECRETS) == [PASSWORD, TOKEN]


def test_none_is_in_a_reply_to_an_agent(tmp_path):
    (tmp_path / "report.md").write_text(AS_REPORTED)
    config = f'locals {{\n  password = "{PASSWORD}"\n}}\noutput "a" {{ value = local.password }}\n'
    manifest = 'format = 2\nsteps = ["terraform plan"]\n[versions]\nversion = "1.9.8"\n'
    draft = {"manifest": manifest, "files": {"main.tf": config}}

    async def replies():
        server = StdioServerParameters(command=TFREPRO, args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            given = [await client.call_tool("read_report", {"report": str(tmp_path / "report.md")})]
            for source in ({"report_text": f"{REPORT}\n{REMARK}"}, draft):
                arguments = source | {"max_runs": 1, "seconds": 300}
                given.append(ran := await client.call_tool("run_repro", arguments))
                for file in ("repro/main.tf", "result.json"):
                    looking = {"id": ran.structured_content["id"], "file": file}
                    given.append(await client.call_tool("look_at_run", looking))
            return given

    given = anyio.run(replies)
    assert not any(reply.is_error for reply in given)
    assert "db_password" in given[0].content[0].text
    assert given[1].structured_content["facts"]["verdict"] == "reproduced"
    assert leaked("".join(reply.model_dump_json() for reply in given).encode(), SECRETS) == []


def test_none_is_in_the_folder_of_a_triage(bot, github):
    issue = github.open(REPORT, title=f"{PASSWORD} is no network")
    github.say(issue, "reporter", REMARK)
    Path("report.md").write_text(AS_REPORTED)
    bot.setenv("TFREPRO_RUNS", "1")
    printed = bot.cli("triage", REPOSITORY, "report.md", "-o", "out")
    issues = json.loads(Path("out/triage.json").read_text())["issues"]
    assert [one["group"] for one in issues] == ["still-broken"] * 2
    assert (leaks_in(Path("out"), SECRETS), leaked(printed.encode(), SECRETS)) == ({}, [])


def test_a_stored_triage_opens_and_loses_its_secrets(tmp_path):
    thread = Thread(title=PASSWORD, opening=Post(body=REPORT))
    listing = Listing(source="report.md", title=PASSWORD)
    result = made_result(3, 3, repro=REPRO.replace(files={"main.tf": f'a = "{PASSWORD}"'}))
    row = (
        listing,
        Ticket(listing=listing, thread=thread),
        Entry(checked=date.today(), baseline=result),
    )
    with closing(sqlite3.connect(tmp_path / LEDGER)) as database, database:
        database.executescript(
            "CREATE TABLE issues (source TEXT PRIMARY KEY, position INTEGER, stamp TEXT,"
            "digest TEXT, queue TEXT, programs TEXT, shelf TEXT, failure TEXT,"
            "retry INTEGER DEFAULT 0, posted INTEGER DEFAULT 0, listing TEXT, ticket TEXT,"
            "entry TEXT); PRAGMA user_version = 1;"
        )
        database.execute(
            "INSERT INTO issues (source, position, shelf, listing, ticket, entry) "
            "VALUES ('report.md', 1, 'still-broken', ?, ?, ?)",
            [part.model_dump_json() for part in row],
        )
    with open_ledger(tmp_path) as ledger:
        [kept] = ledger.rows("still-broken")
    assert (kept.entry.baseline.hits, len(kept.listing.title)) == (3, len(PASSWORD))
    assert leaks_in(tmp_path, SECRETS) == {}


def test_none_is_in_an_artifact_or_a_comment_and_reruns_still_hit(bot, github):
    issue = github.open(REPORT, title=f"{PASSWORD} is no network")
    github.say(issue, "reporter", REMARK)
    extra = f'`extra.tf`:\n```hcl\nlocals {{\n  api_key = "{IN_A_CORRECTION}"\n}}\n```'
    bot.setenv("TFREPRO_RUNS", "1")
    bot.comment(issue, f'/repro expect="address: {PASSWORD}"\n\n{extra}')
    for event in ("comment", "schedule"):
        printed = bot.handle("--dir", "tfrepro-handover")
        [answer] = issue.by()
        assert leaks_in(Path("tfrepro-handover"), SECRETS) == {}, event
        assert leaked(f"{answer.body} {printed} {bot.summary}".encode(), SECRETS) == [], event
        bot.event("schedule")
    assert issue.labels == ["repro:reproduced"]
    assert "extra.tf" in read_memory(answer.body).corrections[0].files
    assert [check.hits for check in read_state(answer.body).history.checks] == [1, 1]


def test_none_of_a_linked_file_goes_to_a_model(bot, github, monkeypatch):
    log = f"sending {PASSWORD}\nAuthorization: Bearer {IN_A_GIST}\n"
    monkeypatch.setattr(targets, "files_at", lambda web, url: {"debug.log": log})
    issue = github.open(f'Terraform v1.9.8 fails with password = "{PASSWORD}". {REMARK}{LINK}')
    bot.configure('model = "scripted"')
    bot.comment(issue, "/repro")
    with ModelServer() as server:
        server.replies = [[call("give_up", reason="There is no code.")]]
        bot.setenv("TFREPRO_MODEL_URL", f"{server.url}/v1")
        for stage in ("collect", "run"):
            bot.handle("--stage", stage)
    sent = json.dumps(server.requests)
    assert "sending " in sent
    assert (leaked(sent.encode(), SECRETS), leaks_in(Path("tfrepro-handover"), SECRETS)) == ([], {})


def test_a_stored_secret_goes_no_further_and_its_stand_in_shows_no_fix(bot, github):
    config = f'output "a" {{\n  value = {{ password = "{PASSWORD}" }}\n}}\n'
    result = made_result(3, 3, repro=REPRO.replace(files={"main.tf": config}))
    history = with_newest(with_baseline(History(), result), result)
    stored = zlib.compress(Record(result=result, history=history).model_dump_json().encode())
    issue = github.open("A report", labels=["repro:reproduced"])
    answer = github.say(
        issue, ACTIONS, f"<!-- tfrepro:state 1 {base64.b64encode(stored).decode()} -->"
    )
    bot.event("schedule")
    [task] = bot.collect().tasks
    repro = noting_stand_ins(task.record.result.repro, Request())
    bot.post(Answer(newest=made_result(0, 100, "1.15.5", repro=repro)))
    assert (leaks_in(Path("tfrepro-handover"), SECRETS), leaked(answer.body.encode(), SECRETS)) == (
        {},
        [],
    )
    assert (issue.by(), read_state(answer.body).history.presence) == ([answer], "present")
    assert "may need the real ones" in answer.body
    assert leaked(answer.body.encode(), [history.baseline.digest]) == []
