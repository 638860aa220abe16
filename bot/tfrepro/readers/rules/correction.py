"""Reads the files that a maintainer's comment gives."""

import posixpath

from tfrepro.errors import BadInput
from tfrepro.model.correction import Correction
from tfrepro.model.repro import Note
from tfrepro.model.thread import Post, Thread
from tfrepro.readers.rules.files.layout import read_files
from tfrepro.readers.rules.report import Report


def files_in(markdown: str) -> Correction:
    report = Report(Thread(title="", opening=Post(body=markdown)))
    found = read_files(report)
    layout = found.value
    notes = [one for one in found.findings if isinstance(one, Note)]
    if refused := next((note for note in notes if note.subject == "refused-file"), None):
        raise BadInput(f"the correction cannot be used: {refused.text}")
    listed = [note.text for note in notes if note.subject == "listing"]
    is_named = any(not text.startswith("unnamed") for text in listed)
    if layout.rebuilt or not (is_named or any(passage.kind == "hcl" for passage in report.own)):
        return Correction()
    if layout.variants:
        raise BadInput("the correction gives two rival configurations, and only one can stay")
    first, *later = (
        {posixpath.relpath(path, layout.nest): text for path, text in stage.files.items()}
        for stage in layout.stages
    )
    return Correction(
        files=first,
        root=posixpath.relpath(layout.root, layout.nest),
        is_whole="unnamed config" in listed,
        later=tuple(later),
    )
