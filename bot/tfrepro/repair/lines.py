"""Takes out lines and blocks that were pasted along with the code."""

import re

from tfrepro.hcl.outline import entries
from tfrepro.model.repro import Repro
from tfrepro.repair.complaint import Complaint, Place, edited
from tfrepro.repair.layers import disclosed

_NOT_CODE = r"Argument or block definition required|Invalid block definition|Unsupported block type"


def comment_out_remarks(complaint: Complaint, repro: Repro) -> Repro:
    """Sentences and bare file names that were pasted among the code."""
    edits = [
        (place, (place.span[0], place.span[0], "# "))
        for _, place in complaint.places(_NOT_CODE)
        if not re.search(r"[={}\[\]]", place.source) and place.source.strip()
    ]
    text = "Turned lines that are not code into comments"
    return disclosed(repro, edited(repro, edits), "comment-out", text)


def drop_duplicates(complaint: Complaint, repro: Repro) -> Repro:
    """A block that is shown twice, once in context and once to talk about it."""
    edits = []
    for _, place in complaint.places(r"^Duplicate (?!object|attribute)"):
        for entry in entries(place.text):
            if entry.first == place.line:
                last = Place(place.path, place.text, entry.end - 1)
                edits.append((place, (place.span[0], last.span[1], "")))
    text = "Kept the first of two blocks with the same name"
    return disclosed(repro, edited(repro, edits), "drop-duplicates", text)
