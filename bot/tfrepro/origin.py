"""The git repository and the commit that this tfrepro came from.

No name is ever guessed: whoever held that package or repository could run code as our users.
"""

import json
import shlex
import subprocess
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import unquote, urlsplit


def git_says(checkout: Path, *words: str) -> str:
    """Empty if the folder is not itself a checkout, or git fails."""
    try:
        command = ["git", "--git-dir", str(checkout / ".git"), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


@cache
def own_origin() -> tuple[str, str]:
    """The address and the commit. Both are empty if they are unknown, as for a wheel."""
    records = (found.read_text("direct_url.json") for found in distributions(name="tfrepro"))
    record = json.loads(next(filter(None, records), "{}"))
    if "vcs_info" in record:
        return record["url"], record["vcs_info"]["commit_id"]
    checkouts = [Path(__file__).parents[2]]
    if "dir_info" in record:
        # The action installs from its own checkout.
        checkouts.append(Path(unquote(urlsplit(record["url"]).path)))
    for checkout in checkouts:
        if (checkout / "action.yml").is_file():
            address = git_says(checkout, "remote", "get-url", "origin")
            return address, git_says(checkout, "rev-parse", "HEAD")
    return "", ""


def requirement_at(address: str, commit: str) -> str | None:
    """What pip takes, with no login in it. None for an address that only this machine has."""
    parts = urlsplit(address if "://" in address else f"ssh://{address.replace(':', '/', 1)}")
    host = parts.netloc.rpartition("@")[2]
    if not commit or not (parts.scheme == "https" or host == "github.com"):
        return None
    return f"git+https://{host}{parts.path.rstrip('/')}@{commit}"


def install_command() -> str | None:
    """The command with which anybody installs this very tfrepro, if its origin is known."""
    requirement = requirement_at(*own_origin())
    return requirement and shlex.join(["pipx", "install", requirement])
