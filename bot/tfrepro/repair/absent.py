"""Asks for the modules that a configuration calls and the report does not show."""

import posixpath
from collections.abc import Iterator

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Shell
from tfrepro.repair.layers import all_files, asking
from tfrepro.repair.reported import reports

_NO_FOLDER = r"unreadable module|module not (?:found|installed)|failed to read module|not readable"
_NO_SOURCE = r'"source" is required|module source'


def _requests(repro: Repro) -> Iterator[str]:
    folders = {posixpath.dirname(path) or "." for path, _ in all_files(repro)}
    scripts = "\n".join(step.script for step in repro.steps if isinstance(step, Shell))
    for path, text in repro.every_file():
        # An override file may leave the source to the block that it overrides.
        if not path.endswith(CONFIG_SUFFIXES) or "module" not in text or "override." in path:
            continue
        for call in parse(text).blocks("module"):
            name, source = "".join(call.labels), call.string("source") or ""
            if "source" not in call.attributes:
                if not call.node.has_error and not reports(repro, _NO_SOURCE):
                    yield f'the source and the files of module "{name}"'
            elif source.startswith(("./", "../")) and not reports(repro, _NO_FOLDER):
                folder = posixpath.normpath(posixpath.join(posixpath.dirname(path), source))
                if folder not in folders and posixpath.basename(folder) not in scripts:
                    yield f'the files of module "{name}" ({source})'


def ask_for_modules(repro: Repro) -> Repro:
    return asking(repro, *_requests(repro))
