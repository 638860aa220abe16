"""Writes the workflow and the settings into a repository."""

import json
import re
import subprocess
from importlib.metadata import distribution
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.github.reference import REPOSITORY
from tfrepro.settings import SETTINGS_FILE, Settings
from tfrepro.templating import render

PROJECT = "tfrepro/tfrepro"
WORKFLOW_FILE = Path(".github/workflows/tfrepro.yml")
# The action of the repository that the workflow is in.
OWN_ACTION = "./"


def _git(checkout: Path, *words: str) -> str:
    try:
        command = ["git", "--git-dir", str(checkout / ".git"), *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def _own_origin() -> tuple[str, str]:
    """The address and the commit that this program was installed from, or is run from."""
    origin = json.loads(distribution("tfrepro").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return origin["url"], origin["vcs_info"]["commit_id"]
    checkout = Path(__file__).parents[3]
    if not (checkout / "action.yml").is_file():
        return "", ""
    return _git(checkout, "remote", "get-url", "origin"), _git(checkout, "rev-parse", "HEAD")


def action_at(address: str, commit: str) -> str:
    """A fork's commit is to be had from that fork."""
    found = re.search(rf"[/@]github\.com[:/]({REPOSITORY})/?$", address, re.ASCII)
    repository = found[1].removesuffix(".git") if found else PROJECT
    return f"{repository}@{commit or 'v' + distribution('tfrepro').version}"


def default_action() -> str:
    return action_at(*_own_origin())


def is_pinned(action: str) -> bool:
    return action == OWN_ACTION or re.search(r"@[0-9a-f]{40}$", action) is not None


def files(action: str, commit_history: bool) -> dict[Path, str]:
    if action != OWN_ACTION and not re.fullmatch(rf"{REPOSITORY}@\w[\w./-]*", action, re.ASCII):
        raise BadInput(
            f"--action takes OWNER/REPO@REF, such as {PROJECT}@ and a commit's full hash"
        )
    values = {
        "action": action,
        "own": action == OWN_ACTION,
        "commit_history": commit_history,
        "default": {name: field.default for name, field in Settings.model_fields.items()},
    }
    return {
        WORKFLOW_FILE: render("github/workflow.yml.j2", **values),
        SETTINGS_FILE: render("github/settings.toml.j2", **values),
    }


def install(root: Path, action: str, commit_history: bool, force: bool) -> dict[Path, bool]:
    """Each file, and whether it was written. Settings that exist are always kept."""
    wanted = files(action, commit_history)
    if not root.is_dir():
        raise BadInput(f"{root} is not a folder")
    workflow = root / WORKFLOW_FILE
    try:
        differs = workflow.exists() and workflow.read_bytes() != wanted[WORKFLOW_FILE].encode()
        if differs and not force:
            raise BadInput(f"{workflow} exists and differs: --force replaces it")
        written = {root / name: not (root / name).exists() for name in wanted}
        written[workflow] |= differs
        workflow.parent.mkdir(parents=True, exist_ok=True)
        for name, text in wanted.items():
            if written[root / name]:
                (root / name).write_bytes(text.encode())
    except OSError as error:
        raise BadInput(f"cannot write {error.filename}: {error.strerror}") from error
    return written
