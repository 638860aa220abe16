"""The lines of a program's changelog that may be about a bug which a bisection has placed."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from tfrepro.fetch.hosts import Hosts, NotFetched, NotFetchedNow
from tfrepro.fetch.web import Web
from tfrepro.hcl.statements import statements
from tfrepro.model.findings import MODULE, Bisection, ChangelogLine, Edge
from tfrepro.model.go_source import repository_of
from tfrepro.model.result import Result
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom, WarningSymptom
from tfrepro.model.versions import order
from tfrepro.output.text import one_line
from tfrepro.progress import doing

MAX_LINES = 5
_SECONDS = 20
_LINE_CHARACTERS = 400
_SECTION_CHARACTERS = 100_000
# As in `## 1.9.2 (July 10, 2024)` and `## [v3.6.1](address)`.
_RELEASE_HEADING = re.compile(r"(?m)^#{1,3} +\[?v?([0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9})\b.*")
_CRASH = re.compile(r"\b(?:panic|crash)", re.I)


def _sections(changelog: str, older: str, newer: str) -> list[tuple[str, str]]:
    """Each release after `older`, as far as `newer`, with its text."""
    _, *parts = _RELEASE_HEADING.split(changelog)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [pair for pair in pairs if order(older) < order(pair[0]) <= order(newer)]


def _entries(section: str) -> Iterator[str]:
    """Each item or paragraph on one line, with its code in backticks and no link's address."""
    for token in MarkdownIt().parse(section[:_SECTION_CHARACTERS]):
        shapes = {"text": "{}", "code_inline": "`{}`", "softbreak": " "}
        parts = (shapes.get(part.type, "").format(part.content) for part in token.children or ())
        if entry := one_line("".join(parts)):
            yield entry


def _names(result: Result) -> list[re.Pattern[str]]:
    """The repro's types of resource, its functions, the function that crashed, and the error."""
    found = statements(result.repro.every_file())
    blocks = (one.trail[0].split(".") for one in found)
    types = {block[1] for block in blocks if block[1:] and block[0] in ("resource", "data")}
    words = set(types)
    if isinstance(symptom := result.repro.symptom, ErrorSymptom | WarningSymptom):
        words.add(symptom.summary)
    elif isinstance(symptom, CrashSymptom):
        words.add(symptom.message)
    functions = {name for one in found for name, _ in one.calls}
    if result.frame:
        functions.add(result.frame.function.rpartition(".")[2])
    patterns = [rf"(?<!\w){re.escape(word)}(?!\w)" for word in words if word]
    # Many functions are named with everyday words, so they count only where they stand as code.
    patterns += [rf"`{n}`|\b{n}(?:\(| function\b)" for n in map(re.escape, functions)]
    return [re.compile(pattern, re.I) for pattern in patterns]


def lines_about(changelog: str, older: str, newer: str, result: Result) -> list[ChangelogLine]:
    """Those that name the most come first. A crash alone is a clue only where there is no other."""
    names, is_crash = _names(result), isinstance(result.repro.symptom, CrashSymptom)
    scored = []
    for release, section in _sections(changelog, older, newer):
        for entry in _entries(section):
            named = sum(bool(name.search(entry)) for name in names)
            score = 2 * named + bool(is_crash and _CRASH.search(entry))
            scored.append((score, ChangelogLine(release=release, text=entry[:_LINE_CHARACTERS])))
    least = 2 if any(score > 1 for score, _ in scored) else 1
    scored.sort(key=lambda pair: -pair[0])
    return [line for score, line in scored if score >= least][:MAX_LINES]


def _with_lines(web: Web, program: str, edge: Edge | None, result: Result) -> Edge | None:
    if not (edge and edge.good and edge.settled):
        return edge
    older, newer = sorted((edge.good, edge.bad), key=order)
    # Some projects write a release's entries only after they have tagged it.
    for ref in (f"v{newer}", "HEAD"):
        try:
            reply = web.get(f"{web.hosts.raw}/{repository_of(program)}/{ref}/CHANGELOG.md")
        except (NotFetched, NotFetchedNow):
            continue
        if lines := lines_about(reply.body.decode(errors="replace"), older, newer, result):
            return edge.replace(changelog=lines)
    return edge


def with_changelog(found: Bisection, hosts: Hosts) -> Bisection:
    """A changelog that cannot be fetched takes nothing from the bisection."""
    if found.axis is None or found.axis == MODULE:
        return found
    web = Web(hosts, _SECONDS)
    with doing("reading the changelog"):
        return found.replace(
            older=_with_lines(web, found.axis, found.older, found.baseline),
            newer=_with_lines(web, found.axis, found.newer, found.baseline),
        )
