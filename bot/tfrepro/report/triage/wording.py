"""A triage's entries in plain words, which may hold a reporter's text."""

import re

from tfrepro.output.text import one_line
from tfrepro.report import wording
from tfrepro.report.comment import comment
from tfrepro.report.fixed import fixed
from tfrepro.report.record import Record, trimmed
from tfrepro.searches import news
from tfrepro.searches.triage.entries import Entry, Listing, Shelf
from tfrepro.templating import render

NAMES: dict[Shelf, str] = {
    "still-broken": "still broken",
    "fixed": "fixed since",
    "ask-reporter": "ask the reporter",
    "needs-maintainer": "needs a maintainer",
    "set-aside": "set aside",
}


def short_name(listing: Listing) -> str:
    """`#123`, or the end of a path."""
    if number := re.search(r"(?:#|/issues/)([0-9]+)$", listing.source):
        return f"#{number[1]}"
    *folders, name = listing.source.rstrip("/").split("/")
    return f"{folders[-1]}/{name}" if folders and name.startswith("issue.") else name


def baseline_role(entry: Entry) -> str:
    """What the versions that ran first are to the report."""
    if entry.stand_ins:
        return "stand-in"
    return "reported" if entry.baseline and entry.baseline.reported.version else "assumed"


def _as_reported(entry: Entry) -> str:
    """Completes "It occurs"."""
    if entry.stand_ins:
        named = (f"{p.name} {p.version} in place of {p.stands_in_for}" for p in entry.stand_ins)
        return f"with {' and '.join(named)}"
    if entry.baseline and baseline_role(entry) == "assumed":
        return f"on {entry.baseline.version} (the report names no version)"
    return "as reported"


def why(entry: Entry) -> str:
    """Why it is in its group."""
    baseline, newest, history = entry.baseline, entry.newest, entry.history
    rendered = render(
        "triage/why.j2",
        entry=entry,
        as_reported=_as_reported(entry),
        history=history,
        fixed=fixed(history, entry.fix),
        standing=news.standing(history),
        needed=news.clean_runs_needed(history),
        wording=wording,
        baseline=baseline,
        newest=newest,
        versions=newest
        and wording.versions_text(newest.tool, newest.version, newest.providers, newest.module),
    )
    return one_line(rendered)


def record_of(entry: Entry, source: str = "") -> Record | None:
    if not entry.baseline:
        return None
    return Record(
        result=trimmed(entry.baseline),
        history=entry.history,
        fix=entry.fix,
        newest_problem=entry.problem.text if entry.problem else "",
        source=source,
    )


def reply(entry: Entry) -> str:
    """The bot's comment, for a maintainer to paste."""
    record = record_of(entry)
    return comment(record) if record else ""


def name_to_close(listing: Listing) -> str:
    """What `tfrepro close` knows it by. Empty for a report that is no issue on GitHub."""
    issue = re.fullmatch(r"https?://[\w.:-]+/([\w.-]+/[\w.-]+)/issues/([0-9]+)", listing.url, re.A)
    if not issue:
        return ""
    short = f"{issue[1]}#{issue[2]}"
    return short if short == listing.source else listing.url
