"""What the release 65742ae left in repositories goes on working. Never write `stored/` anew."""

import base64
import json
import zlib
from pathlib import Path

from tests.support.github_objects import ACTIONS
from tfrepro.github.state import read_state
from tfrepro.searches.news import digest

STORED = Path(__file__).with_name("stored")
# The answer to `/repro`, `/repro matrix` and `/repro shrink` on a bug of Terraform 1.10.0.
ANSWER = (STORED / "answer-65742ae.md").read_text(encoding="utf-8")


def holds(whole, part):
    """Whether every value of one JSON document is in another, which may have more keys."""
    if isinstance(part, dict):
        # A migration raises the format's number.
        return all(
            key in whole and holds(whole[key], part[key]) for key in part.keys() - {"format"}
        )
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_released_answer_opens_whole():
    written = json.loads(zlib.decompress(base64.b64decode(ANSWER.split()[-2])))
    # This key was the same in every comment, and so held nothing.
    assert written["request"].pop("explore") is True
    record = read_state(ANSWER)
    assert holds(record.model_dump(mode="json"), written)
    # With another digest, the clean runs so far would be taken for those of another repro.
    assert record.history.baseline.digest == digest(record.result.repro)


def test_a_released_answer_is_rerun_and_its_clean_runs_add_up(bot, github):
    issue = github.open("Never mind.", labels=["repro:reproduced"])
    answer = github.say(issue, ACTIONS, ANSWER)
    bot.event("schedule")
    bot.handle()
    before, after = read_state(ANSWER), read_state(answer.body)
    assert (after.result, after.sections) == (before.result, before.sections)
    old, new = after.history.checks
    assert (new.digest, new.hits, new.misses) == (old.digest, 0, 3)
    assert (issue.by(), issue.labels) == ([answer], ["repro:reproduced"])


def test_a_search_from_a_released_answer_still_meets_the_bug(bot, github):
    issue = github.open("Never mind.")
    answer = github.say(issue, ACTIONS, ANSWER)
    bot.comment(issue, "/repro matrix terraform=1.10.0,1.10.2")
    bot.handle()
    matrix, shrinkage = read_state(answer.body).sections
    assert [row[1][:6] for row in matrix.table[1:]] == ["3 of 3", "0 of 3"]
    assert shrinkage == read_state(ANSWER).sections[1]
