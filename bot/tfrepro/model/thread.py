"""A bug report as people wrote it."""

from datetime import datetime

from tfrepro.model.value import Value


class Post(Value):
    body: str
    author: str = ""
    created: datetime | None = None


class Attachment(Value):
    """What a link in the thread led to: text files by relative path, or why there are none."""

    url: str
    files: dict[str, str] = {}
    problem: str = ""


class Picture(Value):
    media_type: str
    data: bytes


class Thread(Value):
    title: str
    opening: Post
    comments: tuple[Post, ...] = ()
    source: str = ""
    # `owner/name`, where known. A provider's repository says which provider is meant.
    repository: str = ""
    attachments: tuple[Attachment, ...] = ()

    @property
    def posts(self) -> tuple[Post, ...]:
        return (self.opening, *self.comments)
