"""Errors and warnings as they are pasted: without their heading, cut short, or running on."""

import re
from dataclasses import replace

from tfrepro.model.symptoms import ErrorSymptom, WarningSymptom
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.text import BOX_EDGES, plain
from tfrepro.readers.rules.text import looks

_CUT = re.compile(r"\W{0,2}(?:\.\.\.|…|snip)\W{0,2}$|\$ |make: |exit status|ERRO\[")
_ELLIPSIS = re.compile(r" ?\S{0,200}(?:\.\.\.|…|\[truncated\])\W{0,2}$")
_PLACE = re.compile(r"\s*(?:with \S+,$|on \S+ line \d)")
# What is left of those lines when the paste stops in the middle of one.
_CLIPPED_PLACE = re.compile(r"with \S+$|on \S+(?: l\w*(?: \d.*)?)?$")


def quote_of(text: str) -> str:
    return "\n".join(line[:300] for line in text.strip().split("\n")[:16])


def _detail_of(found: Diagnostic, paste: str) -> str:
    """The explanation, up to where the paste was cut or the reporter takes over."""
    kept: list[str] = []
    for paragraph in found.detail.split("\n"):
        own_voice = kept and "│" not in found.text and looks.in_own_voice(paragraph)
        if _CUT.match(paragraph) or _CLIPPED_PLACE.match(paragraph) or own_voice:
            break
        kept.append(paragraph)
    detail = "\n".join(kept[:3])[:2000]
    # A box that is never closed may end in the middle of a word.
    if paste.count("╷") > paste.count("╵") and paste.rstrip().endswith(detail[-8:]):
        return re.sub(r" ?\w{1,200}$", "", detail)
    return _ELLIPSIS.sub("", detail)


def check_for(found: Diagnostic, paste: str) -> ErrorSymptom | WarningSymptom:
    return (ErrorSymptom if found.severity == "error" else WarningSymptom)(
        summary=_ELLIPSIS.sub("", found.summary[:2000]),
        detail=_detail_of(found, paste),
        address=found.address,
        quote=quote_of(found.text),
    )


def headless_error(paste: str) -> Diagnostic | None:
    """A paste that has no `Error:`, but a diagnostic's box or its lines about the place."""
    lines = [line for line in plain(paste).split("\n")[:200] if line.strip() not in BOX_EDGES]
    place = next((at for at, line in enumerate(lines) if _PLACE.match(line)), None)
    if diagnostics(paste) or (place is None and not paste.lstrip().startswith(("╷", "│"))):
        return None
    above = [line for line in lines[: place or 0] if line.strip()]
    found = errors("\n".join(["Error: " + "".join(above[-1:]), "", *lines[place or 0 :]]))
    return replace(found[0], text=paste) if found and found[0].message else None
