"""Whatever the input, extraction ends soon, in a repro or in a refusal that states a limit."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.extraction import PET, check_of, fenced, read, report, steps_of
from tests.support.pace import laps, seconds_for
from tfrepro.errors import BadInput

REPORTS = [
    path.read_text() for path in sorted(Path(__file__).parents[2].joinpath("reports").glob("*.md"))
]
LINES = sorted({line for text in REPORTS for line in text.split("\n") if len(line) < 200})
BODY = 65_536


def read_or_refuse(text: str) -> None:
    try:
        read(text)
    except BadInput as error:
        assert any(cause in str(error) for cause in ("the limit is", "is empty", "gh issue view"))


@given(st.text())
def test_any_text(text: str) -> None:
    read_or_refuse(text)


@settings(max_examples=150)
@given(
    st.sampled_from(REPORTS),
    st.lists(st.tuples(st.integers(0, 99), st.sampled_from(LINES), st.integers(0, 3)), max_size=12),
)
def test_reports_with_lines_of_others(text: str, splices: list[tuple[int, str, int]]) -> None:
    lines = text.split("\n")
    for at, line, dropped in splices:
        lines[at : at + dropped] = [line]
    read_or_refuse("\n".join(lines))


VERBS = "terraform apply plan init console import destroy change set remove add rename uncomment"
LINKS = "to from with then and , ` ' \" ( ) = -> provider upgrade manually"
NAMES = "length prefix host var.a main.tf ../x 3 1.5.7 3.1.0"
SHELL = "cd echo cat rm mv > >> | && <<EOF $X export -chdir=a -out=p"
WORDS = [*f"{VERBS} {LINKS} {NAMES} {SHELL}".split(), "\n", "\n1."]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS), max_size=25), st.booleans())
def test_any_steps(words: list[str], in_fence: bool) -> None:
    steps = f"terraform apply\n{' '.join(words)}"
    read_or_refuse(report(steps=fenced(steps, "sh") if in_fence else steps))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff\n\n" + text + "\n\n",
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n### ", "\n\n\n### "),
        lambda text: re.sub(r"(?m)^### .*", lambda heading: heading[0].lower(), text),
        lambda text: re.sub(r"(?m)^### .*", lambda heading: heading[0].upper(), text),
        lambda text: re.sub(r"(?m)^### (.*)", r"**\1**", text),
        lambda text: re.sub(r"(?m)^### (.*)", r"## \1:", text),
        lambda text: re.sub(r"(?m)^### (.*)", r"\1", text),
        lambda text: re.sub(r"(?m)^### (.*)", r"# \1", text),
        lambda text: re.sub(r"(?m)^```(hcl|terraform)$", lambda fence: fence[0].upper(), text),
        lambda text: f"{text}\n\nSent from my phone\n",
    ],
)
def test_a_report_reads_the_same_however_it_was_saved(saved: Callable[[str], str]) -> None:
    for text in REPORTS:
        clean, other = read(text), read(saved(text))
        assert (other.files, other.versions) == (clean.files, clean.versions)
        assert (steps_of(other), check_of(other)) == (steps_of(clean), check_of(clean))


UNITS = [
    "`",
    " ",
    "{",
    '"',
    "a",
    "1.2 ",
    "a.tf ",
    "\n",
    "> ",
    "<!--",
    "# a\n",
    "```\n",
    "Error: a\n",
    "(",
    "$ ",
    "/",
    "change a to 1. ",
    "a = 1\n",
    "fine on 1.2.3, ",
    "\n\nword",
    "echo a\n",
    "locals {\n",
    "../",
    "x_y.z ",
]


@pytest.mark.parametrize("unit", UNITS)
def test_hostile_text_is_read_quickly(unit: str) -> None:
    filler = unit * (BODY // 4 // len(unit))
    text = report(
        version=filler,
        config=fenced(PET + filler),
        actual=filler,
        steps=f"terraform apply\n{filler}",
    )
    # The slowest take about 10 laps, and over 20 on a busy machine.
    assert laps(lambda: read_or_refuse(text)) < 50


@pytest.mark.parametrize(
    "sections",
    [
        lambda count: {"steps": "terraform apply\n" + "Change a to b. " * count},
        lambda count: {"steps": "terraform apply\n" + "set a to b, " * count},
        lambda count: {"steps": "Apply with a = b. " * count},
        lambda count: {"steps": fenced("run terraform apply\n" + "change a to b\n" * count, "")},
        lambda count: {
            "actual": "1. `terraform init`\n2. `terraform apply`. " + "Change a to b. " * count
        },
    ],
    ids=["repeated", "in one sentence", "beside a command", "in a fence", "under another heading"],
)
def test_every_told_edit_counts_towards_the_limit(sections):
    assert "apply" in steps_of(read(report(**sections(50))))
    with pytest.raises(BadInput, match="has 51 edits told in words, and the limit is 50"):
        read(report(**sections(51)))


def test_pasted_assignments_have_a_limit():
    def pasting(count):
        pastes = (fenced("".join(f"a{n}x{m} = 1\n" for m in range(25))) for n in range(count))
        return report(steps="\n\nAdd:\n\n".join(["terraform apply", *pastes]))

    assert "+a7x24 = 1" in steps_of(read(pasting(8)))
    with pytest.raises(BadInput, match="has 225 assignments pasted as edits, and the limit is 200"):
        read(pasting(9))


def test_ten_times_the_arguments_take_about_ten_times_as_long() -> None:
    def seconds(lines: int) -> float:
        text = report(config=fenced(PET + "a = 1\n" * lines), steps="terraform apply")
        return seconds_for(lambda: read(text))

    assert seconds(30_000) < 25 * seconds(3_000)
