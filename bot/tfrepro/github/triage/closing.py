"""Closes the fixed issues that a maintainer names, each with its evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfrepro.errors import BadInput, Failure, TfreproError
from tfrepro.github import state
from tfrepro.github.posting import post_note
from tfrepro.github.triage.posting import Writer, issue_of
from tfrepro.progress import doing
from tfrepro.report.comment import MAX_BYTES, comment
from tfrepro.report.fixed import fixed
from tfrepro.report.triage.wording import NAMES, record_of
from tfrepro.searches.news import digest
from tfrepro.searches.triage.entries import SHELVES, Entry
from tfrepro.searches.triage.ledger import Ledger
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.reference import IssueReference, parse_reference
from tfrepro.tracker.retries import RateLimited

# For the hidden line that ends the comment.
_MARKER_BYTES = 100


class Closing(NamedTuple):
    issue: IssueReference
    # What happened, in words that follow the issue's name.
    outcome: str
    failed: bool = False


def _is_named(name: str, *ways: IssueReference | None) -> bool:
    """`ways` are an issue's own names. A bare number fits that issue of any repository."""
    known = [way for way in ways if way]
    if name.removeprefix("#") in (str(way.number) for way in known):
        return True
    asked = parse_reference(name)
    return asked is not None and any(
        (way.repository.casefold(), way.number) == (asked.repository.casefold(), asked.number)
        and asked.host in (None, way.host)
        for way in known
    )


def chosen(ledger: Ledger, names: Sequence[str]) -> dict[IssueReference, Entry]:
    """Every name has to be that of a fixed issue, or none is closed."""
    found: dict[str, dict[IssueReference, Entry]] = {name: {} for name in names}
    for row in (row for shelf in SHELVES for row in ledger.rows(shelf)):
        issue, address = issue_of(row.listing), parse_reference(row.listing.url)
        for name, fitting in found.items():
            if issue and _is_named(name, issue, address):
                fitting[issue] = row.entry
    for name, fitting in found.items():
        shelves = [entry.shelf for entry in fitting.values()]
        if not shelves:
            problem = "is no GitHub issue that this triage has a result for"
        elif shelves[1:]:
            problem = "fits several issues: name it as OWNER/REPO#NUMBER"
        elif shelves != ["fixed"]:
            problem = f"is under “{NAMES[shelves[0]]}”, and the runs show no fix"
        else:
            continue
        raise BadInput(f"nothing was closed, because {name[:200]} {problem}")
    return {issue: entry for fitting in found.values() for issue, entry in fitting.items()}


def _close(client: Client, reference: IssueReference, entry: Entry) -> str:
    record = record_of(entry, str(reference))
    evidence = record and fixed(record.history, record.fix)
    if not (record and evidence):
        raise BadInput("its result shows no fix")
    issue = client.issue_to_answer(reference.number)
    if issue is None:
        raise BadInput("it is locked, deleted or transferred")
    if issue.state != "open":
        return "was closed already"
    key, comments = f"closed-{digest(record.result.repro)}", client.comments_of(issue)
    # Another maintainer may have closed it, so the comment counts whoever wrote it.
    if issue.state_reason == "reopened" and any(state.has_note(c.body, key) for c in comments):
        return "stays open, because somebody reopened it after it was closed on this evidence"
    # The evidence goes first, so that no failure leaves an issue closed without it.
    text = comment(record, MAX_BYTES - _MARKER_BYTES, form="closing")
    post_note(client, issue.number, comments, key, text)
    client.close_issue(issue.number)
    return f"is now closed. {evidence.lead}"


def close(ledger: Ledger, names: Sequence[str], settings: Settings) -> Iterator[Closing]:
    """One issue's trouble stops no other, unless it is a rate limit."""
    entries, writer = chosen(ledger, names), Writer(ledger, settings)
    for reference in entries:
        writer.client(reference)
    for reference, entry in entries.items():
        try:
            with doing(f"closing {reference}"):
                writer.wait_for_room()
                done = Closing(reference, _close(writer.client(reference), reference, entry))
        except RateLimited as limit:
            # Asking again while limited can get the token banned.
            raise Failure(f"{limit}. The same command goes on from {reference}") from limit
        except TfreproError as error:
            done = Closing(reference, f"was not closed: {error}", failed=True)
        yield done
