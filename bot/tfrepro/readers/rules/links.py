"""The links of a thread that may lead to its files or its output."""

import re
from collections.abc import Iterator

from tfrepro.model.repro import Note
from tfrepro.model.thread import Thread
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.limits import MAX_LINKS
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import URL, words

_FILES = re.compile(
    r"https://(?:gist\.github(?:usercontent)?\.com/|raw\.githubusercontent\.com/"
    r"|github\.com/(?:user-attachments|[\w.-]+/[\w.-]+)/files/)"
)
_REPOSITORY = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)(?:/?$|/(?:tree|blob)/)")
# A link to the program's own source explains the bug, and is no example of it.
_PRODUCT = re.compile(r".*/(?:terraform|opentofu|hcl|go-cty|terraform-(?:provider|plugin)-[\w-]+)")
_EXAMPLE = words(r"repro\w*|example|minimal|clone|demo\w*|sample|config\w*|test ?case")
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|mp4|mov)$|/assets/", re.I)


def urls(passage: Passage) -> Iterator[str]:
    """Where a passage points, but for pictures."""
    if passage.kind in ("prose", "shell", "text") and not passage.url:
        found = (url.rstrip(".,;:!?*") for url in URL.findall(passage.text))
        yield from (url for url in found if not _PICTURE.search(url))


def _worth_fetching(url: str, passage: Passage) -> bool:
    if passage.section in ("boilerplate", "workaround", "expected"):
        return False
    if _FILES.match(url):
        return True
    repository = _REPOSITORY.match(url)
    if not repository or _PRODUCT.fullmatch(repository[1]):
        return False
    return passage.section in ("config", "steps") or bool(_EXAMPLE.search(passage.text[:2000]))


def links_in(thread: Thread) -> tuple[str, ...]:
    own = Report(thread).own
    found = (url for passage in own for url in urls(passage) if _worth_fetching(url, passage))
    return tuple(dict.fromkeys(found))[:MAX_LINKS]


def failed_links(report: Report) -> Iterator[Note]:
    problems = {one.url: one.problem for one in report.thread.attachments if one.problem}
    for passage in report.own if problems else ():
        for url in urls(passage):
            if problem := problems.pop(url, None):
                text = f"{url} could not be fetched: {problem}"
                # A lost log hides nothing from the run. Lost files or steps may.
                doubt = passage.section in ("config", "steps")
                yield guess("failed-link", text, passage.where, doubt=doubt, subject="unread-link")
