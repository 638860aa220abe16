"""Posts a triage's results, each once."""

import time

from tfrepro.errors import BadInput, TfreproError
from tfrepro.github import runner
from tfrepro.github.posting import post_result
from tfrepro.model.request import Request
from tfrepro.searches.triage.entries import GROUPS, Listing
from tfrepro.searches.triage.ledger import Ledger
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.reference import IssueReference, parse_reference
from tfrepro.tracker.retries import RateLimited


def _issue_of(listing: Listing) -> IssueReference | None:
    return parse_reference(listing.source) or parse_reference(listing.url)


def check_postable(ledger: Ledger, settings: Settings) -> None:
    """Before the runs, which take long."""
    issue = next(filter(None, map(_issue_of, ledger.listings())), None)
    if issue is None:
        raise BadInput("--post needs issues: OWNER/REPO, or a list that has the field `url`")
    if not Client(issue.repository, settings, issue.host).is_logged_in:
        raise BadInput("posting needs GITHUB_TOKEN (and GITHUB_API_URL, for GitHub Enterprise)")


def post_all(ledger: Ledger, settings: Settings) -> int:
    """Returns how many failed. An issue that is locked or gone is passed over."""
    failed = 0
    for row in (row for group in GROUPS for row in ledger.rows(group)):
        entry, issue = row.entry, _issue_of(row.listing)
        # The answer that holds a correction is the bot's to renew.
        if row.posted or entry.problem or entry.is_corrected or not (issue and entry.baseline):
            continue
        request = Request(module_ref=entry.module_ref)
        try:
            address = post_result(issue, entry.baseline, settings, request, newest=entry.newest)
        except TfreproError as error:
            runner.log(f"{issue} was not posted: {error}")
            failed += not isinstance(error, BadInput)
            if isinstance(error, RateLimited):
                # Asking again while limited can get the token banned.
                break
        else:
            ledger.mark_posted(row.position)
            runner.log(f"posted {address}")
            # Each has a client of its own, which knows nothing of the last one's writes.
            time.sleep(settings.github_pause)
    return failed
