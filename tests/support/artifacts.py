"""Copies a folder as upload-artifact and download-artifact do between them."""

import re
import shutil
from pathlib import Path


def refused_by_artifacts(folder):
    return [p for p in folder.rglob("*") if re.search(r'[":<>|*?\r\n]', str(p.relative_to(folder)))]


def copy_as_artifact(source, target, with_hidden=True):
    """Only the content of files arrives: no empty folder, no mode and no link."""
    source = Path(source)
    if refused_by_artifacts(source):
        raise ValueError("The path for one of the files in artifact is not valid")
    root, paths = (source.parent, [source]) if source.is_file() else (source, source.rglob("*"))
    for path in filter(Path.is_file, paths):
        name = path.relative_to(root)
        if with_hidden or not any(part.startswith(".") for part in name.parts):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)
