"""Gists, repositories and attachments, as the files of a thread."""

from collections.abc import Iterable

from tfrepro.fetch.hosts import Hosts, NotFetched
from tfrepro.model.thread import Attachment, Thread

MAX_LINKS = 10


def attach(thread: Thread, urls: Iterable[str], hosts: Hosts | None = None) -> Thread:
    """The thread with what each link leads to, or with why that could not be fetched."""
    known = {attachment.url for attachment in thread.attachments}
    wanted = [url for url in dict.fromkeys(urls) if url not in known]
    if not wanted:
        return thread
    from tfrepro.fetch.targets import files_at
    from tfrepro.fetch.web import Web

    web = Web(hosts or Hosts())
    attachments = list(thread.attachments)
    for url in wanted[:MAX_LINKS]:
        try:
            attachments.append(Attachment(url=url, files=files_at(web, url)))
        except NotFetched as error:
            attachments.append(Attachment(url=url, problem=str(error)))
    too_many = f"only the first {MAX_LINKS} links are fetched"
    attachments += [Attachment(url=url, problem=too_many) for url in wanted[MAX_LINKS:]]
    return thread.replace(attachments=tuple(attachments))
