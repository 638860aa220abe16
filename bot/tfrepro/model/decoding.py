"""Text from bytes: leniently for what people read, and exactly for what a run is given."""

import codecs

import webencodings

from tfrepro.errors import BadInput

_ENCODINGS = "UTF-8, UTF-16 or Windows-1252"
# Terraform's parser skips a byte order mark in these. In any other file it is content.
_HCL_SUFFIXES = (".tf", ".tofu", ".tfvars", ".hcl")


class NotText(BadInput):
    def __init__(self, name: str, encodings: str, before: str) -> None:
        line = before.count("\n") + 1
        super().__init__(f"{name} is not text in {encodings}, at line {line}: save it as UTF-8")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError) or error.encoding != "utf-8":
        raise error
    # The five bytes that Windows-1252 lacks become NUL, which no text holds.
    character = error.object[error.start : error.start + 1].decode("cp1252", "ignore")
    return character or "\0", error.start + 1


codecs.register_error("windows-1252", _as_windows_1252)


def readable_text(name: str, content: bytes) -> str:
    """A report or a log. Only the bytes that are not UTF-8 are read as Windows-1252."""
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="windows-1252")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        raise NotText(name, _ENCODINGS, before) from error
    if "\0" in text:
        raise NotText(name, _ENCODINGS, text.partition("\0")[0])
    return text


def exact_text(path: str, content: bytes) -> str:
    """A file of a run. It is written back as UTF-8, so any other reading would change it."""
    try:
        text = content.decode("utf-8-sig" if path.endswith(_HCL_SUFFIXES) else "utf-8")
    except UnicodeDecodeError as error:
        raise NotText(path, "UTF-8", error.object[: error.start].decode()) from error
    if "\0" in text:
        raise NotText(path, "UTF-8", text.partition("\0")[0])
    return text
