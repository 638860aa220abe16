"""A bug that has been fixed, in plain sentences."""

from dataclasses import dataclass

from tfrepro.model.findings import Fix
from tfrepro.model.history import History
from tfrepro.output.text import one_line
from tfrepro.report import findings
from tfrepro.report.wording import versions_text
from tfrepro.searches import news
from tfrepro.templating import render


@dataclass(frozen=True)
class Fixed:
    """The points may hold a reporter's text, so each target escapes them."""

    lead: str
    points: list[str]
    # What to upgrade to. Empty if no release has the fix yet.
    upgrade: str
    # The address of the changes between the two releases.
    changes: str | None


def _upgrade(fix: Fix | None) -> str:
    if fix is None:
        return "the newest release"
    return f"{findings.program_name(fix.axis)} {fix.release} or later" if fix.is_released else ""


def fixed(history: History, fix: Fix | None) -> Fixed | None:
    """None unless the reported versions showed the symptom, and it is gone on the newest."""
    newest, baseline = history.newest, history.baseline
    if not (newest and baseline and baseline.hits and news.standing(history) == "gone"):
        return None
    error = findings.gist(fix.after.quote) if fix and fix.after.crash_gone else newest.new_error
    rendered = render(
        "fixed.j2",
        fix=fix,
        error=one_line(error),
        clean_runs=news.clean_runs_made(history),
        newest_versions=versions_text(newest.tool, newest.version, newest.providers, newest.module),
        name=findings.program_name,
        listed=findings.listed,
    )
    lead, *points = filter(None, map(one_line, rendered.splitlines()))
    changes = findings.changes_between(fix.axis, fix.last_bad, fix.release) if fix else None
    return Fixed(lead, points, _upgrade(fix), changes)
