"""Bisections, matrices, checks of a fix, shrinking and explanations, as sentences and tables.

They may hold a reporter's text, so each target escapes them.
"""

from collections.abc import Sequence

from tfrepro.judge.statistics import ruled_out
from tfrepro.model.findings import (
    MODULE,
    Bisection,
    ChangelogLine,
    Explanation,
    Finding,
    Matrix,
    Moment,
    Probe,
    Shrinkage,
    Verification,
)
from tfrepro.model.go_source import repository_of
from tfrepro.model.versions import Pins, order
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import one_line, printable, safe_json
from tfrepro.report import wording
from tfrepro.report.commands import IN_A_TERMINAL, Commands
from tfrepro.report.provoking import provoking_account
from tfrepro.searches.axes import unlisted_between
from tfrepro.templating import render

_MAX_LISTED = 12
_FOLD = "\n-- fine print --\n"


def program_name(axis: str | None) -> str:
    if axis == MODULE:
        return "the module"
    return wording.TOOL_NAMES.get(axis or "", axis or "")


def listed(releases: Sequence[str]) -> str:
    if len(releases) > _MAX_LISTED:
        return f"many from {releases[0]} to {releases[-1]}"
    return ", ".join(releases)


def _versions(probe: Probe) -> str:
    return wording.versions_text(probe.tool, probe.version, probe.providers)


def gist(quote: str) -> str:
    """An error without its place and source, short enough for a sentence."""
    found = errors(quote)
    return one_line(f"{found[0].summary}: {found[0].detail}" if found else quote).strip(": ")[:300]


def _sentences(finding: Finding, commands: Commands = IN_A_TERMINAL) -> tuple[list[str], list[str]]:
    """The template's paragraphs, above and below its fold.

    Values hold no line break, so a report can add neither a paragraph nor a fold.
    """
    rendered = render(
        f"findings/{finding.kind}.j2",
        found=finding,
        baseline=wording.headline(finding.baseline),
        why=wording.main_points(finding.baseline) + wording.next_steps(finding.baseline, commands),
        commands=commands,
        name=program_name,
        listed=listed,
        gist=gist,
        between=unlisted_between,
        provoked=one_line(provoking_account(finding.baseline)),
        versions=_versions,
        ruled_out=ruled_out,
    )
    above, _, below = rendered.partition(_FOLD)
    return _paragraphs(above), _paragraphs(below)


def _paragraphs(text: str) -> list[str]:
    return [one_line(paragraph) for paragraph in text.split("\n\n") if paragraph.strip()]


def headline(finding: Finding) -> str:
    return _sentences(finding)[0][0]


def main_points(finding: Finding, commands: Commands = IN_A_TERMINAL) -> list[str]:
    return _sentences(finding, commands)[0][1:]


def fine_print(finding: Finding) -> list[str]:
    return _sentences(finding)[1]


def explanation(finding: Finding, commands: Commands = IN_A_TERMINAL) -> list[str]:
    return main_points(finding, commands) + fine_print(finding)


def _cell(probe: Probe) -> str:
    return one_line(render("findings/cell.j2", probe=probe))


def _row_name(pins: Pins, row: Sequence[Probe]) -> str:
    ran = next((probe for probe in row if probe.runs), row[0])
    return wording.versions_text(ran.tool, ran.version or pins.version, {})


def _column_name(pins: Pins, column: Sequence[Probe]) -> str:
    """What was asked for, made exact where every cell ran the same release."""
    names = []
    for name, asked in pins.providers.items():
        ran = {probe.providers.get(name) for probe in column if probe.runs}
        names.append(f"{name} {ran.pop() if len(ran) == 1 else asked}")
    return ", ".join(names) or "Hits"


def table(finding: Finding) -> list[list[str]]:
    """The heading and then the rows, or nothing."""
    if isinstance(finding, Bisection) and finding.probes:
        rows = [[release, _cell(probe)] for release, probe in finding.probes.items()]
        return [["Module" if finding.axis == MODULE else program_name(finding.axis), "Hits"], *rows]
    if isinstance(finding, Matrix) and finding.cells:
        columns = zip(finding.providers, zip(*finding.cells, strict=False), strict=False)
        return [
            ["CLI", *(_column_name(pins, column) for pins, column in columns)],
            *(
                [_row_name(pins, row), *map(_cell, row)]
                for pins, row in zip(finding.clis, finding.cells, strict=False)
            ),
        ]
    if isinstance(finding, Explanation) and finding.counts:
        counts = [[str(a.conditions) or "plain", f"{a.hits} of {a.runs}"] for a in finding.counts]
        return [["Runs", "Hits"], *counts]
    return []


def _timeline(moments: Sequence[Moment]) -> str:
    width = max((len(moment.address) for moment in moments), default=0)
    lines = (f"{n}. {m.address:{width}}  {m.what}" for n, m in enumerate(moments, 1))
    return "\n".join(lines)


def _differences(found: Explanation) -> list[tuple[str, str]]:
    titled = []
    if ordering := found.ordering:
        titled += [("The order in a hit", _timeline(ordering.hit))]
        titled += [("The order in a miss", _timeline(ordering.miss))]
    if difference := found.difference:
        titled += [("A hit shows", "\n".join(difference.hit))]
        titled += [("A miss shows", "\n".join(difference.miss))]
    return [(title, text) for title, text in titled if text]


def quotes(finding: Finding) -> list[tuple[str, str]]:
    """Versions, each with the other error that they ended in or why they could not be tested.

    For an explanation, what differs between a hit and a miss.
    """
    if isinstance(finding, Explanation):
        return _differences(finding)
    if isinstance(finding, Bisection):
        edges = [edge for edge in (finding.older, finding.newer) if edge]
        wanted = [v for edge in edges for v in (edge.good, *edge.untestable)] or [*finding.probes]
        named = [
            (f"{program_name(finding.axis)} {v}", p)
            for v, p in finding.probes.items()
            if v in wanted
        ]
    elif isinstance(finding, Matrix):
        named = [(_versions(probe), probe) for row in finding.cells for probe in row]
    elif isinstance(finding, Verification) and finding.build:
        named = [
            (f"The module at {finding.module}" if finding.module else "The build", finding.build)
        ]
    else:
        named = []
    alike: dict[str, list[str]] = {}
    for name, probe in named:
        if probe.quote:
            alike.setdefault(probe.quote, []).append(name)
    return [("; ".join(names), quote) for quote, names in alike.items()]


def changes_between(axis: str, one: str, other: str) -> str | None:
    """The address on GitHub of the changes between two releases of a program."""
    if axis == MODULE:
        return None
    old, new = sorted((one, other), key=order)
    return f"https://github.com/{repository_of(axis)}/compare/v{old}...v{new}"


def links(finding: Finding) -> list[tuple[str, str]]:
    """A title and an address on GitHub, for a function or a bisection's changes at each end."""
    if isinstance(finding, Explanation) and finding.hold and (source := finding.hold.source):
        return [("The function's source", source.url)] if source.url else []
    if not isinstance(finding, Bisection) or not finding.axis:
        return []
    came = "What brought the feature" if finding.too_old else "What broke it"
    return [
        (title, address)
        for title, edge in ((came, finding.older), ("What fixed it", finding.newer))
        if edge and edge.good and edge.settled
        if (address := changes_between(finding.axis, edge.good, edge.bad))
    ]


def changelog(finding: Finding) -> list[ChangelogLine]:
    edges = (finding.older, finding.newer) if isinstance(finding, Bisection) else ()
    return [line for edge in edges if edge for line in edge.changelog]


def as_json(finding: Finding, commands: Commands = IN_A_TERMINAL) -> str:
    words: dict[str, object] = {
        "headline": headline(finding),
        "explanation": explanation(finding, commands),
        "links": [address for _, address in links(finding)],
    }
    if isinstance(finding, Shrinkage):
        words |= {"before": finding.before.model_dump(), "after": finding.after.model_dump()}
    return safe_json(finding.model_dump(mode="json") | words)


def as_text(finding: Finding, commands: Commands = IN_A_TERMINAL) -> str:
    rows = table(finding)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    rendered = render(
        "findings/terminal.txt.j2",
        sentences=_sentences(finding, commands)[0],
        fine_print=fine_print(finding),
        table=lines,
        quotes=quotes(finding),
        links=links(finding),
        changelog=changelog(finding),
    )
    return printable(rendered).rstrip()
