"""A bug report as people wrote it."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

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
    # By the secret that each replaced, for what joins the thread later. It is never written out.
    stand_ins: Annotated[dict[str, str], Field(exclude=True, repr=False)] = {}

    @property
    def posts(self) -> tuple[Post, ...]:
        return (self.opening, *self.comments)
