"""Reruns saved repros on the newest release."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from tfrepro.errors import BadInput, Failure, TfreproError
from tfrepro.lab.sources import with_saved_report
from tfrepro.model.files import HISTORY, MANIFEST
from tfrepro.model.folder import RUN_SCRIPT
from tfrepro.model.history import History
from tfrepro.model.value import Value
from tfrepro.output.text import safe_json
from tfrepro.progress import doing
from tfrepro.searches import news
from tfrepro.searches.reruns import Rerun, rerun

if TYPE_CHECKING:
    from tfrepro.lab.lab import Lab

MAX_HISTORY_BYTES = 1_000_000
_REPRO_FILES = (MANIFEST, RUN_SCRIPT, "*.tf", "*.tofu", "*.tf.json", "*.tofu.json")


class Row(Value):
    """How one repro came out of a sweep."""

    name: str
    title: str = ""
    history: History = History()
    change: news.News | None = None
    # Why it was not checked, and the exit status that this calls for.
    problem: str = ""
    exit_status: int = 0
    # Left for the next sweep, for want of time or requests.
    postponed: bool = False

    @classmethod
    def failed(cls, name: str, error: Exception) -> Self:
        if not isinstance(error, TfreproError):
            error = Failure(f"tfrepro has a bug: {error!r}")
        return cls(name=name, problem=str(error), exit_status=error.exit_status)


def _holds_repro(folder: Path, below: str = "") -> bool:
    return any(any(folder.glob(below + pattern)) for pattern in _REPRO_FILES)


def saved_folders(root: Path) -> list[Path]:
    """The repro folders in `root`, or `root` alone if it is one."""
    if not root.is_dir():
        return []
    if _holds_repro(root):
        return [root]
    folders = (path for path in sorted(root.iterdir()) if path.is_dir() and not path.is_symlink())
    return [
        path
        for path in folders
        if not path.name.startswith(".")
        # Configuration one level down is one repro. Folders with manifests of their own are not.
        and (
            _holds_repro(path) or (_holds_repro(path, "*/") and not any(path.glob(f"*/{MANIFEST}")))
        )
    ]


def read_history(folder: Path) -> History:
    path = folder / HISTORY
    try:
        if path.is_symlink() or path.stat().st_size > MAX_HISTORY_BYTES:
            raise BadInput(f"{path} must be a plain file of at most {MAX_HISTORY_BYTES:,} bytes")
        return History.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return History()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise BadInput.invalid(str(path), error) from error


def record(folder: Path, results: Rerun) -> Row:
    """Add results to a folder's history. The file is replaced whole, or left as it was."""
    before = read_history(folder)
    after = results.added_to(before)
    try:
        with tempfile.TemporaryDirectory(prefix=".tfrepro-", dir=folder) as scratch:
            draft = Path(scratch, HISTORY)
            draft.write_text(safe_json(after.model_dump(mode="json")) + "\n", encoding="utf-8")
            draft.replace(folder / HISTORY)
    except OSError as error:
        raise Failure(f"cannot write {folder / HISTORY}: {error.strerror}") from error
    return Row(name=str(folder), history=after, change=news.news_between(before, after))


def _last_checked(folder: Path) -> float:
    try:
        return read_history(folder).last_checked
    except BadInput:
        return 0


def sweep(lab: "Lab", folders: Iterable[Path], seconds: float) -> Iterator[Row]:
    """Rerun folders, longest unchecked first, and start none after `seconds`."""
    deadline = time.monotonic() + seconds
    for folder in sorted(folders, key=_last_checked):
        if time.monotonic() > deadline:
            yield Row(name=str(folder), postponed=True)
            continue
        try:
            with doing(f"rerunning {folder}"):
                repro, report = with_saved_report(folder, lab.settings)
                results = rerun(lab, repro, read_history(folder), report)
            yield record(folder, results).replace(title=repro.title)
        except Exception as error:
            # Not even a bug of ours may let one repro stop the rest.
            yield Row.failed(str(folder), error)
        lab.release()


def likely_duplicates(rows: Iterable[Row]) -> list[list[Row]]:
    """Groups of repros whose hits were the same crash or error."""
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.history.sighting and row.history.sighting.signature:
            groups[row.history.sighting.signature].append(row)
    return [group for group in groups.values() if len(group) > 1]
