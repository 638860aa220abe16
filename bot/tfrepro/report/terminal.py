"""Results and repros as text for a terminal."""

import re
from typing import TextIO

from rich.console import Console
from rich.text import Text

from tfrepro.model.repro import Repro
from tfrepro.model.result import Result, Verdict
from tfrepro.output.text import printable
from tfrepro.report import wording
from tfrepro.report.commands import IN_A_TERMINAL, Commands
from tfrepro.report.wording import versions_text
from tfrepro.templating import render

_COLOURS = {Verdict.REPRODUCED: "red", Verdict.FLAKY: "yellow", Verdict.NOT_REPRODUCED: "green"}


def _print(text: Text, file: TextIO | None) -> None:
    text.highlight_regex(re.compile(r"^ +│.*", re.M), "dim")
    text.highlight_regex(re.compile(r"^[A-Z][a-z]+(?: [a-z]+)*$", re.M), "bold")
    Console(file=file, soft_wrap=True).print(text, end="")


def show_result(
    result: Result,
    file: TextIO | None = None,
    command: str | None = None,
    commands: Commands = IN_A_TERMINAL,
) -> None:
    rendered = render(
        "terminal/result.txt.j2",
        result=result,
        command=command,
        headline=wording.headline(result),
        main_points=wording.main_points(result),
        next_steps=wording.next_steps(result, commands),
        crash_site=wording.crash_site(result),
        fine_print=wording.fine_print(result),
        draft_notes=wording.draft_notes(result),
        notes=wording.own_notes(result),
        uncounted=wording.is_uncounted(result),
        versions_text=versions_text,
    )
    text = Text(printable(rendered))
    text.stylize(f"bold {_COLOURS.get(result.verdict, 'cyan')}", 0, len(result.verdict))
    _print(text, file)


def show_repro(repro: Repro, file: TextIO | None = None) -> None:
    rendered = render(
        "terminal/repro.txt.j2",
        repro=repro,
        symptom=repro.symptom.model_dump(exclude_defaults=True, exclude={"quote"}),
        versions_text=versions_text,
    )
    _print(Text(printable(rendered)), file)
