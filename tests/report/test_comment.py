"""Comments are rendered with GitHub's own Markdown library, and the HTML is what is checked."""

import re
from collections import Counter
from functools import cache
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.made_results import REPRO, made_result, made_verdict
from tfrepro.judge.result import unrun
from tfrepro.model.history import History
from tfrepro.model.replies import Assumption, Reply
from tfrepro.model.repro import Note
from tfrepro.model.result import Program, Reason, Verdict
from tfrepro.model.steps import Moment, Shell
from tfrepro.report.comment import as_markdown, comment
from tfrepro.report.record import Record
from tfrepro.report.summary import sweep_summary
from tfrepro.searches.news import with_baseline, with_newest
from tfrepro.searches.sweep import Row


class Page(HTMLParser):
    """The tags of rendered Markdown, and its text outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self._in_code = [], "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self._in_code = tag == "code"
        if tag != "code":
            self.tags.append(tag)

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_comment(self, data):
        self.tags.append("comment")

    def handle_data(self, data):
        self.prose += "" if self._in_code else data


def record_full_of(text):
    note = Note(kind="repair", rule="r", text=text, diff=text)
    repro = REPRO.replace(
        source=text,
        files={"`@a <b>.tf": text},
        notes=[note],
        steps=[*REPRO.steps, Shell(script=text)],
        symptom=REPRO.symptom.replace(quote=text),
    )
    result = made_result(2, 5, text, repro=repro, providers={text: text})
    result = result.replace(
        outcomes=[outcome.replace(label=text, sample=text) for outcome in result.outcomes],
        reasons=[Reason(code="doubt", subject=text)],
        comparisons=[result.as_comparison("control")],
    )
    short = made_result(2, 5, text[:200], providers={text[:200]: text[:200]})
    history = with_newest(with_baseline(History(), short), short)
    return Record(result=result, history=history, elsewhere=True, newest_problem=text)


SYNTAX = r"` `` ``` ~~~ | \ * _ # > - 1. $ & &#64; ! [ ] ( ) x @octocat #12 GH-3 a@b.example"
PIECES = [
    *SYNTAX.split(),
    *["\n", "\r", "\n\n", " ", "    ", "</details>", "</td>", "<img src=x>", "`" * 300],
    *["<!-- tfrepro:state 1 x -->", "https://x.example", "www.x.example", "::error::", "##[x]"],
]


@cache
def harmless_tags():
    return Page(comment(record_full_of("x"))).tags


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("\n```\n@octocat <img src=x>\n::error::x")
@example("\\`@octocat`")
def test_a_strangers_text_stays_text(hostile):
    text = f"x{hostile}x"
    markdown = comment(record_full_of(text))
    page = Page(markdown)
    assert page.tags == harmless_tags()
    assert not re.search(r"@\w|#\d|GH-\d", page.prose)
    assert not re.search(r"<!-- tfrepro|##\[|^\s*::", markdown, re.M)

    def table(text):
        return Page(sweep_summary([Row(name=text, problem=text)])).tags

    assert table(text) == table("x")


def request_full_of(text):
    repro = record_full_of(text).result.repro.replace(missing=[text])
    return Page(comment(Record(result=unrun(repro), source="acme/widgets#1")))


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("\n````\n`````\n@octocat <img src=x>")
def test_so_it_does_in_a_request_and_in_the_block_to_edit(hostile):
    page = request_full_of(f"x{hostile}x")
    assert not Counter(page.tags) - Counter(request_full_of("x").tags)
    assert not re.search(r"@\w|#\d|GH-\d", page.prose)


def test_the_parts_come_in_order():
    repro = REPRO.noted(Note(kind="guess", rule="r", text="Added `init`"))
    result = made_result(7, 29, repro=repro.replace(source="a/b#1"), providers={"a/b": "2.0.0"})
    result = result.replace(comparisons=[made_result(0, 3, "1.5.7").as_comparison("control")])
    history = with_newest(with_baseline(History(), result), made_result(0, 29, "1.15.5"))
    markdown = comment(Record(result=result, history=history))
    parts = [
        "**Fixed by the newest release.**",
        "**`flaky`** The reported output occurs in 7 of 29 runs on Terraform 1.9.8, a/b 2.0.0.",
        "**The version that the report calls good** (Terraform 1.5.7): `not-reproduced`, 0 of 3",
        "**Newest release** (Terraform 1.15.5; tried ",
        "it occurs in none of 29 runs.",
        "Cycle: local.a, local.b",
        "Cycle: local.b, local.a",
        f"```hcl\n{REPRO.files['main.tf']}```",
        "**Guess**: Added `init`",
        "tfrepro run 'a/b#1' --terraform 1.9.8 --provider a/b=2.0.0",
    ]
    assert sorted(parts, key=markdown.index) == parts


@pytest.mark.parametrize("verdict", Verdict)
def test_no_verdict_confirms_a_bug(verdict):
    markdown = as_markdown(made_verdict(verdict))
    assert verdict in markdown.splitlines()[0]
    assert "confirmed" not in markdown


def test_secrets_are_masked_everywhere():
    assert "hunter2" not in comment(record_full_of('password = "hunter2"'))


@pytest.mark.parametrize("limit", [65_000, 29_000])
def test_it_always_fits(limit):
    record = record_full_of("😀<" * 20_000)
    repro = record.result.repro
    files = {f"{number}.tf": "😀" * 15_000 for number in range(500)}
    result = record.result.replace(repro=repro.replace(files=files, notes=repro.notes * 500))
    markdown = comment(record.replace(result=result), limit)
    assert len(markdown.encode()) <= limit
    assert markdown.count("<details>") == markdown.count("</details>")


def test_steps_say_how_they_are_taken_and_binary_files_are_named():
    steps = [*REPRO.steps, Shell(script="false", must_fail=True, during=Moment(after_seconds=1))]
    repro = REPRO.replace(steps=steps, binaries={"a.zip": "AAEC"})
    markdown = as_markdown(made_result(3, 3, repro=repro))
    assert re.search(r"3\. false  \(during step 2 .*; must fail\)", markdown)
    assert "`a.zip`\n\n```text\n(a binary file of 3 bytes)" in markdown


def test_a_reply_and_a_request_stay_text():
    hostile = "`</code><img src=x>` @someone [a](https://evil.example)\n# Title"
    reply = Reply(on="GET /`<b>`", action=hostile, body=hostile)
    assumed = Assumption(kind="reply", text=str(reply), stated_by="report", reply=reply)
    store = Program(name="api-store", version="1", origin="tfrepro")
    plain = made_result(0, 3).replace(emulators=[store], unanswered=["x"])
    for result in (plain.replace(assumes=[assumed]), plain.replace(unanswered=[hostile])):
        page = Page(as_markdown(result))
        assert {"img", "a", "h1"}.isdisjoint(
            Counter(page.tags) - Counter(Page(as_markdown(plain)).tags)
        )
        assert "@someone" not in page.prose
