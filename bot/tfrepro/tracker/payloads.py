"""The parts of GitHub's replies and events that are read. Whatever can be absent has a default."""

import re
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

Body = Annotated[str, BeforeValidator(lambda body: body or "")]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Payload):
    login: str = ""
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


# GitHub gives null for an account that was deleted.
Author = Annotated[User, BeforeValidator(lambda user: user or {})]


class Label(Payload):
    name: str = ""


class Comment(Payload):
    id: int
    body: Body = ""
    user: Author = User()
    html_url: str = ""
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None


class Issue(Payload):
    number: int
    title: Body = ""
    body: Body = ""
    user: Author = User()
    state: str = "open"
    state_reason: str | None = None
    locked: bool = False
    labels: tuple[Label | str, ...] = ()
    pull_request: dict[str, object] | None = None
    repository_url: str = ""
    html_url: str = ""
    type: Label | None = None
    comments: int | None = None
    # No field of GitHub's. It holds the comments where they came along with the issue.
    all_comments: tuple[Comment, ...] | None = None
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None

    @property
    def label_names(self) -> list[str]:
        return [label if isinstance(label, str) else label.name for label in self.labels]

    @property
    def repository(self) -> str | None:
        """`owner/name` of where the issue is now, which a transfer changes."""
        match = re.search(r"/repos/([^/]+/[^/]+)$", self.repository_url)
        return match[1] if match else None

    @property
    def is_open_to_us(self) -> bool:
        return not self.locked and self.pull_request is None


class Repository(Payload):
    full_name: Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+$")]


class Commit(Payload):
    sha: Hash


class Branch(Commit):
    ref: str
    # None for a fork that has been deleted.
    repo: Repository | None = None


class Pull(Payload):
    state: str = "open"
    base: Branch
    head: Branch


class Comparison(Payload):
    merge_base_commit: Commit


class Push(Payload):
    """An entry in a repository's activity, timed by GitHub's own clock."""

    after: str
    timestamp: AwareDatetime
    actor: Author = User()


class Permission(Payload):
    permission: str = "none"
    role_name: str | None = None


class Event(Payload):
    action: str | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    sender: Author = User()
    inputs: Annotated[dict[str, object], BeforeValidator(lambda inputs: inputs or {})] = Field(
        default_factory=dict
    )
