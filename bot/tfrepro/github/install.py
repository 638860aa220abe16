"""Writes the workflows and the settings into a repository."""

import re
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.fetch.checkout.naming import named, with_twins
from tfrepro.origin import git_says, own_origin
from tfrepro.settings import SETTINGS_FILE, Settings, settings_in
from tfrepro.templating import render
from tfrepro.tracker.reference import REPOSITORY

WORKFLOW_FILE = Path(".github/workflows/tfrepro.yml")
SCHEDULE_FILE = Path(".github/workflows/tfrepro-schedule.yml")
TRIAGE_FILE = Path(".github/workflows/tfrepro-triage.yml")
# The jobs and the action are those of the repository that the workflow is in.
OWN_ACTION = "./"


def action_at(address: str, commit: str) -> str:
    """No name is guessed: whoever held it would be handed the token of every user."""
    found = re.search(rf"[/@]github\.com[:/]({REPOSITORY})/?$", address, re.ASCII)
    if not found or not commit:
        raise BadInput(
            "cannot tell which GitHub repository this tfrepro came from. Name one that you trust "
            "with the workflow's token: --action OWNER/REPO@FULL_COMMIT_HASH"
        )
    return f"{found[1].removesuffix('.git')}@{commit}"


def default_action() -> str:
    return action_at(*own_origin())


def is_pinned(action: str) -> bool:
    return action == OWN_ACTION or re.search(r"@[0-9a-f]{40}$", action) is not None


def module_at(root: Path) -> str | None:
    """The registry's address of the module there. Empty if that is unknown, and None with none."""
    patterns = ("*.tf", "*.tofu", "*.tf.json", "modules/**/*.tf")
    settings = root / SETTINGS_FILE
    is_set = settings.is_file() and re.search(rb"(?m)^module *= *.(?!none)", settings.read_bytes())
    if not (is_set or any(any(root.glob(pattern)) for pattern in patterns)):
        return None
    origin = named(git_says(root, "remote", "get-url", "origin"))
    names = with_twins([origin.package]) if origin else []
    return names[0] if len(names) > 1 else ""


def files(
    action: str, commit_history: bool, module: str | None = None, has_app: bool = False
) -> dict[Path, str]:
    if action != OWN_ACTION and not re.fullmatch(rf"{REPOSITORY}@\w[\w./-]*", action, re.ASCII):
        raise BadInput("--action takes OWNER/REPO@REF, where REF is best a commit's full hash")
    repository, _, ref = action.removeprefix(OWN_ACTION).partition("@")
    values = {
        "repository": repository,
        "ref": ref,
        "commit_history": commit_history,
        "module": module,
        "has_app": has_app,
        "default": {name: field.default for name, field in Settings.model_fields.items()},
    }
    return {
        WORKFLOW_FILE: render("github/workflow.yml.j2", **values),
        SCHEDULE_FILE: render("github/schedule.yml.j2", **values),
        TRIAGE_FILE: render("triage/workflow.yml.j2", **values),
        SETTINGS_FILE: render("github/settings.toml.j2", **values),
    }


@dataclass(frozen=True)
class Installation:
    # Each file, and whether it was written.
    written: dict[Path, bool]
    # The copies of the workflows that were replaced.
    saved: list[Path]
    commit_history: bool
    has_app: bool


def _save_copy(workflow: Path) -> Path:
    """GitHub runs only files that end in .yml or .yaml. An earlier copy is left as it is."""
    endings = chain([".old"], (f".old{number}" for number in count(2)))
    names = (workflow.with_name(workflow.name + ending) for ending in endings)
    copy = next(name for name in names if not name.exists())
    copy.write_bytes(workflow.read_bytes())
    return copy


def install(root: Path, action: str, commit_history: bool, force: bool) -> Installation:
    """Settings that exist are always kept, and the workflows grant what those settings need."""
    if not root.is_dir():
        raise BadInput(f"{root} is not a folder")
    try:
        settings = settings_in(root / SETTINGS_FILE)
        commit_history = commit_history or settings.get("commit_history") is True
        has_app = bool(settings.get("app_id"))
        texts = files(action, commit_history, module_at(root), has_app)
        wanted = {root / name: text.encode() for name, text in texts.items()}
        differing = [
            path
            for path in (root / WORKFLOW_FILE, root / SCHEDULE_FILE, root / TRIAGE_FILE)
            if path.exists() and path.read_bytes().replace(b"\r\n", b"\n") != wanted[path]
        ]
        if differing and not force:
            raise BadInput(
                f"{differing[0]} exists and differs: --force saves a copy and replaces it"
            )
        saved = [_save_copy(path) for path in differing]
        written = {path: path in differing or not path.exists() for path in wanted}
        (root / WORKFLOW_FILE).parent.mkdir(parents=True, exist_ok=True)
        for path, content in wanted.items():
            if written[path]:
                path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"cannot write {error.filename}: {error.strerror}") from error
    return Installation(written, saved, commit_history, has_app)
