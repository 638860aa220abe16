"""The files of recent calls. They stay in memory, so looking at a run writes nothing."""

from collections.abc import Mapping
from itertools import count

from tfrepro.errors import BadInput
from tfrepro.mcp.messages import Reply
from tfrepro.output.text import printable

_MAX_CALLS = 50
_MAX_CHARACTERS = 100_000_000
_PAGE_CHARACTERS = 12_000
_LISTED = 60
_MATCHES = 20
_CONTEXT_CHARACTERS = 200


def _matches(text: str, find: str, offset: int) -> list[dict[str, object]]:
    found: list[dict[str, object]] = []
    while len(found) < _MATCHES and (at := text.find(find, offset)) >= 0:
        start, offset = max(at - _CONTEXT_CHARACTERS, 0), at + len(find)
        found.append({"offset": at, "text": printable(text[start : offset + _CONTEXT_CHARACTERS])})
    return found


class RecentFiles:
    def __init__(self) -> None:
        self._calls: dict[str, Mapping[str, str]] = {}
        self._serial = count(1)

    def add(self, kind: str, files: Mapping[str, str]) -> str:
        """Returns their id. The oldest give way."""
        while self._calls and (len(self._calls) >= _MAX_CALLS or self._size() > _MAX_CHARACTERS):
            del self._calls[next(iter(self._calls))]
        name = f"{kind}-{next(self._serial)}"
        self._calls[name] = files
        return name

    def _size(self) -> int:
        return sum(len(text) for files in self._calls.values() for text in files.values())

    def look(self, name: str, file: str | None, find: str | None, offset: int) -> Reply:
        if name not in self._calls:
            known = ", ".join(list(self._calls)[-10:]) or "none yet"
            raise BadInput(f"there is no call {name[:40]!r}. The latest are: {known}")
        files = self._calls[name]
        listed = {"files": list(files)[:_LISTED]} if file is None else {}
        if file is None and files:
            file = next((path for path in files if path.endswith(".log")), next(iter(files)))
        if file is None or file not in files:
            raise BadInput(f"{name} has no such file. With no `file`, those it has are listed")
        text = files[file]
        facts = {"characters": len(text)}
        if find:
            facts["matches"] = text.count(find)
            shown: dict[str, object] = {"matches": _matches(text, find, offset)}
        else:
            start = max(len(text) + offset, 0) if offset < 0 else offset
            end = start + _PAGE_CHARACTERS
            facts |= {"next_offset": end} if end < len(text) else {}
            shown = {"text": printable(text[start:end])}
        return Reply(id=name, facts=facts, untrusted={**listed, "file": file, **shown})
