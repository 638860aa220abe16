"""The only hosts that a stranger's link may lead to."""

import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from tfrepro.errors import Failure
from tfrepro.model.versions import Tool
from tfrepro.toolchain.sites import Sites

TURNED_OFF = "fetching is turned off by the setting `fetch`"


class NotFetched(Exception):
    """Why a link or module cannot be had, in words that can follow a colon."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class NotFetchedNow(Failure):
    """Trouble that will pass. It says nothing about the report, so it is never a verdict."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status

    @classmethod
    def of(cls, subject: str, reason: object) -> Self:
        return cls(
            f"{subject} could not be fetched just now: {reason}. Try again later, "
            "or go without links and remote modules by setting `fetch = false`."
        )


class Offline(NotFetchedNow):
    """No connection could be made at all."""


def _api() -> str:
    """Links lead to github.com, also where the bot runs on an Enterprise server."""
    on_enterprise = os.environ.get("GITHUB_SERVER_URL", "") not in ("", "https://github.com")
    named = None if on_enterprise else os.environ.get("GITHUB_API_URL")
    return (named or "https://api.github.com").rstrip("/")


@dataclass(frozen=True)
class Hosts:
    api: str = field(default_factory=_api)
    github: str = "https://github.com"
    raw: str = "https://raw.githubusercontent.com"
    raw_gists: str = "https://gist.githubusercontent.com"
    archives: str = "https://codeload.github.com"
    terraform_registry: str = Sites.terraform_registry
    opentofu_registry: str = Sites.opentofu_registry
    # Where those redirect to.
    storage: tuple[str, ...] = ("https://objects.githubusercontent.com",)

    def registry(self, tool: Tool) -> str:
        return self.opentofu_registry if tool == "opentofu" else self.terraform_registry

    def allows(self, url: str) -> bool:
        """Scheme, host and port must be spelled as ours are, so no two parsers can disagree."""
        named = (self.api, self.github, self.raw, self.raw_gists, self.archives)
        bases = map(
            urlsplit, (*named, self.terraform_registry, self.opentofu_registry, *self.storage)
        )
        return url.startswith(tuple(f"{base.scheme}://{base.netloc}/" for base in bases))
