"""Inside a repository, a bare number names one of its issues."""

import os
import re
from pathlib import Path

from tfrepro.errors import BadInput

# Issues are filed where a fork came from. `gh` prefers the remotes in this order too.
_REMOTES = ("upstream", "github", "origin")


def _remote_addresses() -> list[str]:
    from tfrepro.fetch.checkout.git import GitFailed, git

    try:
        listed = git(Path(), "config", "--get-regexp", r"^remote\..*\.url$").decode(
            errors="replace"
        )
    except (GitFailed, BadInput):
        return []
    remotes = dict(re.findall(r"(?m)^remote\.(\S+)\.url (\S+)$", listed))
    return [remotes[name] for name in (*_REMOTES, *remotes) if name in remotes]


def with_repository(source: str) -> str:
    """`owner/repo#123` for `123` or `#123`, unless a file has that name. Any other stays."""
    number = re.fullmatch(r"#?([1-9][0-9]{0,9})", source)
    if not number or Path(source).exists():
        return source
    from tfrepro.fetch.checkout.naming import named

    api = re.sub(r"^\w+://(?:api\.)?|[:/].*", "", os.environ.get("GITHUB_API_URL", ""))
    for remote in filter(None, map(named, _remote_addresses())):
        host, _, repository = remote.package.partition("/")
        if repository.count("/") == 1 and host == api:
            return f"{repository}#{number[1]}"
        if repository.count("/") == 1 and host == "github.com":
            return f"https://{host}/{repository}/issues/{number[1]}"
    raise BadInput(
        f"{source} is no file, and this folder is in no clone of a GitHub repository: "
        f"name the issue as OWNER/REPO#{number[1]}"
    )
