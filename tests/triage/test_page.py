"""index.html, with a reporter who writes markup wherever they can."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.support.browser import visit
from tests.support.made_results import REPRO, made_result
from tests.support.made_triage import made_entry
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command
from tfrepro.report.triage import files
from tfrepro.report.triage.wording import reply
from tfrepro.searches.triage.entries import Aside, Entry, Listing, Problem, Ticket
from tfrepro.searches.triage.ledger import open_ledger

HOSTILE = (
    "\"' onmouseover=planted=1 ></textarea></pre></title><script>planted=1</script>"
    "<img src=x onerror=planted=1>`<img src=x>`{{ 7*7 }}<!--"
)
SECRET = "ghp_" + "a1B2" * 9


def hostile_entry():
    repro = REPRO.replace(
        files={"main.tf": f"# {HOSTILE}\n# {SECRET}\n{'x' * 5000}"},
        steps=(Command(args=("init",)), Command(args=("plan", HOSTILE))),
        symptom=REPRO.symptom.replace(summary=HOSTILE, quote=f"{HOSTILE}\u202e"),
        notes=[Note(kind="repair", rule="x", text=HOSTILE, diff=HOSTILE)],
    )
    result = made_result(3, 3, signature="own", repro=repro, providers={HOSTILE: HOSTILE})
    result = result.replace(outcomes=[result.outcomes[0].replace(sample=HOSTILE, label=HOSTILE)])
    return made_entry("broken").replace(baseline=result, newest=result)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder, vague = tmp_path_factory.mktemp("page"), made_entry("vague")
    hostile = {"title": HOSTILE, "labels": [HOSTILE], "url": "javascript:planted=1"}
    issues = [
        ({"title": "A widget", "url": "https://github.example/a/b/issues/1"}, made_entry("broken")),
        ({"title": "Another", "labels": ["old"]}, made_entry("fixed")),
        ({"title": "Vague"}, vague),
        (hostile, hostile_entry()),
        (hostile, Entry(checked=vague.checked, problem=Problem(text=HOSTILE, is_ours=False))),
        (hostile, Entry(checked=vague.checked, aside=Aside(purpose="feature", because=HOSTILE))),
    ]
    with open_ledger(folder) as ledger:
        for number, (fields, entry) in enumerate(issues, 1):
            source = f"{HOSTILE if fields is hostile else 'a/b'}#{number}"
            ledger.add(Ticket(listing=Listing(source=source, **fields)), "")
            ledger.record(number, entry)
        files.write(ledger, folder, [HOSTILE])
    return (folder / "index.html").read_text()


def test_a_reporters_text_adds_no_element_and_keeps_no_secret(page):
    class Tags(HTMLParser):
        found = []

        def handle_starttag(self, tag, attrs):
            self.found += [tag, *(name for name, _ in attrs)]

    Tags().feed(page)
    assert Tags.found.count("script") == 1
    assert not [name for name in Tags.found if name in ("img", "src") or name.startswith("on")]
    assert "javascript:" not in page and SECRET not in page and "\u202e" not in page


@pytest.mark.slow
@pytest.mark.parametrize("with_policy", [True, False])
def test_in_a_browser(page, tmp_path, with_policy):
    bare = re.sub(r'<meta http-equiv="Content-Security-Policy".*', "", page)
    assert bare != page
    (tmp_path / "index.html").write_text(page if with_policy else bare)
    assert visit(tmp_path, Path(__file__).with_name("visitor.html")) == {
        "all": ["#1", "#4", "#2", "#3", "#5", "#6"],
        "searched": ["#1"],
        "nothing": True,
        "labelled": ["#2"],
        "duplicates": ["#1", "#2"],
        "fixed": ["#2"],
        "opened": ["#1"],
        "copied": reply(made_entry("fixed")),
        "styled": "sticky",
        "overflows": False,
        "fetched": 0,
        "links": ["https://github.example/a/b/issues/1", "#issue-2", "#issue-1"],
        "planted": 0,
        "ran": False,
        "hostileTitle": HOSTILE.replace("`", ""),
    }
