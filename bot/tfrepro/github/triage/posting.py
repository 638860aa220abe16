"""Posts a triage's results, each once."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from tfrepro.errors import BadInput, TfreproError
from tfrepro.github import runner
from tfrepro.github.posting import post_on
from tfrepro.model.request import Request
from tfrepro.progress import doing
from tfrepro.searches.triage.entries import GROUPS, Listing
from tfrepro.searches.triage.ledger import Ledger, Row
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.labels import Labels
from tfrepro.tracker.reference import IssueReference, parse_reference
from tfrepro.tracker.retries import RateLimited
from tfrepro.tracker.usage import Usage

# The comment, its label, and the removal of an earlier label.
_WRITES_AN_ISSUE = 3
# A wait of more seconds than this is worth a line in the log.
_WORTH_TELLING = 90
_NEEDS_TOKEN = "posting needs GITHUB_TOKEN (and GITHUB_API_URL, for GitHub Enterprise)"


def issue_of(listing: Listing) -> IssueReference | None:
    return parse_reference(listing.source) or parse_reference(listing.url)


def check_postable(ledger: Ledger, settings: Settings) -> None:
    """Before the runs, which take long."""
    issue = next(filter(None, map(issue_of, ledger.listings())), None)
    if issue is None:
        raise BadInput("--post needs issues: OWNER/REPO, or a list that has the field `url`")
    if not Client(issue.repository, settings, issue.host).is_logged_in:
        raise BadInput(_NEEDS_TOKEN)


@dataclass
class Unposted:
    failed: int = 0
    # For which the time or GitHub's limits left no room.
    waiting: int = 0

    def __bool__(self) -> bool:
        return bool(self.failed or self.waiting)

    def __str__(self) -> str:
        parts = {"could not be posted": self.failed, "wait for GitHub's limits": self.waiting}
        return " and ".join(f"{count} {words}" for words, count in parts.items() if count)


def _due(ledger: Ledger, settings: Settings) -> Iterator[tuple[Row, IssueReference]]:
    """Issues with no label of ours come first, so that renewing answers never holds up new ones."""
    ours = {label.casefold() for label in Labels(settings).known()}
    for is_new, group in product((True, False), GROUPS):
        for row in ledger.rows(group, unposted=True):
            entry, issue = row.entry, issue_of(row.listing)
            # The answer that holds a correction is the bot's to renew.
            is_postable = entry.baseline and not (entry.problem or entry.is_corrected)
            is_unlabelled = ours.isdisjoint(map(str.casefold, row.listing.labels))
            if issue and is_postable and is_unlabelled == is_new:
                yield row, issue


class Writer:
    """Keeps to a share of GitHub's limits, until `triage_minutes` are over."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._settings = settings
        self._deadline = time.time() + 60 * settings.triage_minutes
        self._clients: dict[tuple[str, str | None], Client] = {}
        # GitHub's limits on writing hold for the token, over all repositories and earlier starts.
        self._usage = Usage()
        for moment in ledger.posting_times():
            for _ in range(_WRITES_AN_ISSUE):
                self._usage.note_write(moment)

    def client(self, reference: IssueReference) -> Client:
        key = reference.repository, reference.host
        if key not in self._clients:
            self._clients[key] = Client(key[0], self._settings, key[1], self._usage)
        client = self._clients[key]
        if not client.is_logged_in:
            raise BadInput(_NEEDS_TOKEN)
        # Other work can use up a limit too, and then GitHub says how long to wait.
        client.may_wait(self._deadline - time.time())
        return client

    def wait_for_room(self) -> None:
        wait = self._usage.seconds_until_room(_WRITES_AN_ISSUE)
        if time.time() + wait > self._deadline:
            raise RateLimited("`triage_minutes` leave no time for it")
        if wait > _WORTH_TELLING:
            runner.log(f"waiting {wait / 60:.0f} minutes, to stay below GitHub's limits")
        with doing("waiting to stay below GitHub's limits"):
            time.sleep(wait)


def _post(writer: Writer, ledger: Ledger, row: Row, reference: IssueReference) -> None:
    writer.wait_for_room()
    client, entry = writer.client(reference), row.entry
    issue = client.issue_with_comments(reference.number)
    if not (issue and entry.baseline):
        raise BadInput("it is locked, deleted or transferred")
    request = Request(module_ref=entry.module_ref)
    address = post_on(client, issue, reference, entry.baseline, request, entry.newest, entry.fix)
    ledger.mark_posted(row.position, time.time())
    runner.log(f"posted {address}")


def post_all(ledger: Ledger, settings: Settings) -> Unposted:
    """An issue that is locked or gone is passed over."""
    unposted, writer, due = Unposted(), Writer(ledger, settings), _due(ledger, settings)
    for row, reference in due:
        try:
            _post(writer, ledger, row, reference)
        except TfreproError as error:
            runner.log(f"{reference} was not posted: {error}")
            if isinstance(error, RateLimited):
                # Asking again while limited can get the token banned.
                unposted.waiting = 1 + sum(1 for _ in due)
            elif not isinstance(error, BadInput):
                unposted.failed += 1
    return unposted
