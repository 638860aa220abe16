"""The escape sequences in a program's output, and which of them a terminal may be shown."""

import codecs
import re

from tfrepro.output.text import printable

_SEQUENCE = (
    r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"
    r"|[ -/]{0,4}[0-~])"
)
_ESCAPE = re.compile(_SEQUENCE)
_UNFINISHED = re.compile(
    r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|[\]PX^_][^\x07\x1b\n]{0,4096}\x1b?|[ -/]{0,4})\Z"
)
_CONTROL = re.compile(rf"{_SEQUENCE}|[\x00-\x1f\x7f-\x9f]")
# Colours, moving the cursor, erasing, and bracketed paste. None makes a terminal answer, or
# reaches its title, clipboard or keys.
_DRAWING = re.compile(r"[\a\b\t\n\r]|\x1b\[(?:[\d;]*[@A-HJKPm]|\?(?:25|2004)[hl])")
_MAX_LINE = 1 << 20

# Undoes whatever `_DRAWING` can leave switched on.
RESTORE = "\x1b[0m\x1b[?25h\x1b[?2004l"


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


class Screen:
    """Makes a stream harmless, wherever it is cut: for a terminal, or else as plain lines."""

    def __init__(self, *, is_terminal: bool) -> None:
        self._is_terminal = is_terminal
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""

    def feed(self, data: bytes) -> str:
        """No data means the end of the stream."""
        text = self._held + self._decoder.decode(data, final=not data)
        end = self._whole(text) if data else len(text)
        text, self._held = text[:end], text[end:]
        if not self._is_terminal:
            return printable(without_escapes(text))
        return _CONTROL.sub(lambda found: found[0] if _DRAWING.fullmatch(found[0]) else "", text)

    def _whole(self, text: str) -> int:
        """Where the part ends that nothing to come can change."""
        if not self._is_terminal:
            return len(text) if len(text) > _MAX_LINE else text.rfind("\n") + 1
        unfinished = _UNFINISHED.search(text)
        return unfinished.start() if unfinished else len(text)
