"""Gists, repositories and attachments, as the files of a thread."""

from collections.abc import Callable, Iterable

from tfrepro.fetch.hosts import TURNED_OFF, Hosts, NotFetched, NotFetchedNow, Offline
from tfrepro.model.thread import Attachment, Thread
from tfrepro.settings import Settings

MAX_LINKS = 10


def attach(
    thread: Thread,
    urls: Iterable[str],
    settings: Settings,
    hosts: Hosts | None = None,
    is_enough: Callable[[Thread, bool], bool] = lambda *_: False,
) -> Thread:
    """The thread with what each link leads to, or with why that could not be fetched.

    Trouble that will pass is a failure, unless the thread `is_enough` without the links that met
    it. That function is also told whether the only trouble was that this machine is offline.
    """
    known = {attachment.url for attachment in thread.attachments}
    wanted = [url for url in dict.fromkeys(urls) if url not in known]
    if not wanted:
        return thread
    if not settings.fetch:
        skipped = (Attachment(url=url, problem=TURNED_OFF) for url in wanted)
        return thread.replace(attachments=(*thread.attachments, *skipped))
    from tfrepro.fetch.targets import files_at
    from tfrepro.fetch.web import Web

    web = Web(hosts or Hosts())
    attachments = list(thread.attachments)
    troubles: dict[str, NotFetchedNow] = {}
    for url in wanted[:MAX_LINKS]:
        try:
            attachments.append(Attachment(url=url, files=files_at(web, url)))
        except NotFetched as error:
            attachments.append(Attachment(url=url, problem=str(error)))
        except NotFetchedNow as error:
            attachments.append(Attachment(url=url, problem=str(error)))
            troubles[url] = error
    too_many = f"only the first {MAX_LINKS} links are fetched"
    attachments += [Attachment(url=url, problem=too_many) for url in wanted[MAX_LINKS:]]
    attached = thread.replace(attachments=tuple(attachments))
    is_offline = all(isinstance(trouble, Offline) for trouble in troubles.values())
    if troubles and not is_enough(attached, is_offline):
        url, trouble = next(iter(troubles.items()))
        raise NotFetchedNow.of(url[:200], trouble) from trouble
    return attached
