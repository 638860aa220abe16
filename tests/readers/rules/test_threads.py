import json
from datetime import date

import pytest

from tests.support.extraction import PET, doubts, fenced, read, report
from tfrepro.errors import BadInput
from tfrepro.readers.rules.threads import read_thread


def test_markdown_keeps_the_line_numbers_of_its_file() -> None:
    repro = read(f"# A bug\n\nLike so:\n{fenced(PET)}")
    (where,) = (note.where for note in repro.notes if note.rule == "listing")
    assert (repro.title, str(where)) == ("A bug", "lines 5-8")


def test_a_body_alone_has_no_title() -> None:
    assert read_thread("### Terraform Version\n\n1.9.8").title == ""


@pytest.mark.parametrize(
    "byline", ["[{}]", "{} commented 4 years ago", "{} commented on Mar 3, 2021"]
)
def test_a_copy_from_a_browser(byline: str) -> None:
    posts = [("ana", "It breaks."), ("bo", "Which config?"), ("ana", PET)]
    text = "A bug\n\n" + "\n\n".join(f"{byline.format(who)}\n\n{body}" for who, body in posts)
    assert [post.author for post in read_thread(text).posts] == ["ana", "bo", "ana"]
    assert read(text).files == {"main.tf": PET}


def test_a_commenter_s_config_is_a_last_resort() -> None:
    other = PET.replace("host", "other")
    assert read(f"A bug\n\n[ana]\n\n{PET}\n[bo]\n\n{other}").files == {"main.tf": PET}
    repro = read(f"A bug\n\n[ana]\n\nIt breaks.\n\n[bo]\n\n{other}")
    assert repro.files == {"main.tf": other}
    assert "config-from-comment" in doubts(repro)


def test_the_json_of_gh() -> None:
    issue = {
        "title": "A bug",
        "body": report().replace("\n", "\r\n"),
        "author": {"login": "ana"},
        "createdAt": "2024-03-01T10:00:00Z",
        "url": "https://github.com/acme/terraform-provider-toy/issues/1",
        "comments": [{"body": "Same", "author": None}],
    }
    text = json.dumps(issue)
    assert read_thread(text).repository == "acme/terraform-provider-toy"
    assert (read(text).date, read(text).files) == (date(2024, 3, 1), {"main.tf": PET})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ('{"title": "x"', "gh issue view"),
        ('{"title": "x"}', "body"),
        ("x" * 2_000_001, "characters"),
        ("x\n" + "\n[a]\n\nhi\n" * 2001, "posts"),
        ("x\n" + "".join(fenced(f'output "o{n}" {{}}') for n in range(501)), "files"),
        (report(config="locals {\na = " + "[" * 101 + "]" * 101 + "\n}"), "nested"),
        (report(steps="1. terraform plan\n" * 101), "steps"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_their_cause(text: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_a_byline_needs_no_date():
    thread = read_thread(f"# Bug\n\n{'It fails. ' * 30}\n\n**someone** commented\n\nHere too.")
    assert [(post.author, post.body.strip()) for post in thread.comments] == [
        ("someone", "Here too.")
    ]
