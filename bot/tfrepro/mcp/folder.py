"""The folder that the user has named, which is the only place where a call may write."""

import os
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.model.folder import check_vacant


def place_in(folder: Path | None, name: str) -> Path:
    """A vacant place below the folder, whose own path has no links left in it."""
    if folder is None:
        raise BadInput("save_to needs a server that was started as `tfrepro mcp --folder DIR`")
    try:
        place = (folder / name).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise BadInput(f"save_to is no usable path: {error}") from error
    if folder not in place.parents:
        raise BadInput(f"save_to has to name a new folder inside {folder}")
    # Git, editors and agents run what they find in hidden folders.
    if any(part.startswith(".") for part in place.relative_to(folder).parts):
        raise BadInput("save_to cannot name a hidden folder, or a place inside one")
    check_vacant(place)
    return place


def located(folder: Path | None, source: str) -> str:
    """What was saved under a name is found by it."""
    return str(folder / source) if folder and os.path.lexists(folder / source) else source
