"""Puts reports into a triage's ledger, and reads a repository's open issues for it."""

from collections.abc import Callable
from datetime import date
from functools import partial

from tfrepro.errors import BadInput
from tfrepro.github import state
from tfrepro.searches.triage.entries import Filters, Listing, Problem, Ticket
from tfrepro.searches.triage.ledger import Ledger
from tfrepro.settings import Settings
from tfrepro.tracker.client import ACTIONS_LOGIN, Client
from tfrepro.tracker.issues import thread_of
from tfrepro.tracker.markers import has_state
from tfrepro.tracker.payloads import Comment, Issue
from tfrepro.tracker.reference import IssueReference
from tfrepro.tracker.retries import RateLimited, Refused


def filters_from(
    labels: tuple[str, ...], since: str | None, until: str | None, limit: int | str | None
) -> Filters:
    def day(name: str, text: str | None) -> date | None:
        try:
            return date.fromisoformat(text.strip()) if text else None
        except ValueError as error:
            raise BadInput(f"{name} takes a date such as 2025-01-31, not {text!r:.40}") from error

    count = "" if limit is None else str(limit).strip()
    if count and not (count.isdecimal() and len(count) < 10 and int(count)):
        raise BadInput(f"limit takes a whole number of at least 1, not {limit!r:.40}")
    return Filters(labels, day("since", since), day("until", until), int(count) if count else None)


class Lister:
    """Making one begins a new listing."""

    def __init__(
        self, ledger: Ledger, settings: Settings, filters: Filters, *, fresh: bool = False
    ) -> None:
        self.settings = settings
        self._ledger = ledger
        self._filters = filters
        # Under other values of these, an earlier result no longer serves.
        self._terms = settings.model_dump_json(include={"model", "module", "runs", "fetch"})
        # Why the listing lacks some issues, if it does.
        self.cut_short = ""
        ledger.begin(fresh=fresh)

    @property
    def is_full(self) -> bool:
        return self._ledger.listed == self._filters.limit

    def add(self, listing: Listing, read: Callable[[], Ticket], stamp: str | None = None) -> None:
        """`read` is called only for a report that is wanted, and whose `stamp` is new."""
        # A list that changes between two of its pages gives an issue twice.
        if (
            self.is_full
            or not self._filters.admit(listing)
            or self._ledger.is_listed(listing.source)
        ):
            return
        known = self._ledger.unchanged(listing.source, stamp) if stamp else None
        try:
            ticket = known.replace(listing=listing) if known else read()
        except RateLimited:
            raise
        except Exception as error:
            ticket = Ticket(listing=listing, problem=Problem.of(error))
        self._ledger.add(ticket.without_secrets(), self._terms, stamp)

    def add_issue(self, client: Client, issue: Issue, host: str | None) -> None:
        reference = IssueReference(client.repository, issue.number, host)
        listing = Listing(
            source=str(reference),
            title=issue.title,
            url=issue.html_url,
            labels=tuple(issue.label_names),
            type=issue.type.name if issue.type else "",
            opened=issue.created_at and issue.created_at.date(),
        )
        stamp = f"{issue.updated_at} {issue.comments}" if issue.updated_at else None
        self.add(listing, partial(_ticket, client, reference, issue, listing), stamp)

    def add_repository(self, repository: str, host: str | None = None) -> None:
        client, since = Client(repository, self.settings, host), self._filters.since
        try:
            # An issue needs all the labels, so GitHub is asked for one and `add` checks the rest.
            for issue in client.open_issues(self._filters.labels[:1]):
                self.add_issue(client, issue, host)
                if self.is_full or (since and issue.created_at and issue.created_at.date() < since):
                    break
        except RateLimited as limit:
            if not self._ledger.listed:
                raise
            # What has been read is worth a page, and need not be read again the next time.
            hint = "" if client.is_logged_in else ". With GITHUB_TOKEN set, the limit is far higher"
            self.cut_short = f"the list of {repository}'s issues is incomplete: {limit}{hint}"
        except Refused as refusal:
            if not refusal.is_absent:
                raise
            hint = "" if client.is_logged_in else " (a private one needs GITHUB_TOKEN)"
            raise BadInput(f"{repository} is no file, folder or repository{hint}") from refusal


def _ticket(client: Client, reference: IssueReference, issue: Issue, listing: Listing) -> Ticket:
    if issue.all_comments is None:
        client.leave_room()
    comments = client.comments_of(issue)
    answers = (c.body for c in comments if has_state(c.body) and _is_ours(client, c))
    answer = next(answers, "")
    if not state.read_memory(answer).given:
        return Ticket(listing=listing, thread=thread_of(reference, issue, comments))
    # As the schedule does, run what a maintainer has made of the report.
    if (record := state.read_state(answer)) is None:
        raise BadInput("a maintainer has corrected it, and only `/repro` can run the correction")
    return Ticket(listing=listing, repro=record.result.repro, is_corrected=True)


def _is_ours(client: Client, comment: Comment) -> bool:
    """A maintainer's own token is not the one that the workflow posts with."""
    return comment.user.login == ACTIONS_LOGIN or (client.is_logged_in and client.wrote(comment))
