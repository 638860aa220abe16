"""The files of a repository that a run needs."""

import base64
import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from tfrepro.errors import Unavailable
from tfrepro.fetch.archives import MAX_FILE_BYTES, MAX_TEXT_BYTES
from tfrepro.fetch.calls import is_config, is_test
from tfrepro.fetch.checkout.git import Entry
from tfrepro.fetch.folders import is_inside, module_files, resolved, with_references
from tfrepro.fetch.secrets import has_secret_name, holds_private_key
from tfrepro.model.decoding import NotText, exact_text, readable_text
from tfrepro.model.files import is_safe_path
from tfrepro.model.modules import HOME

_VALUES = (".tfvars", ".tfvars.json")


@dataclass
class Selection:
    files: dict[str, str] = field(default_factory=dict)
    binaries: dict[str, str] = field(default_factory=dict)
    # What the configuration may need and does not get: secrets, large files and links out.
    withheld: list[str] = field(default_factory=list)

    def add(self, path: str, content: bytes, *, is_named: bool) -> None:
        """A file keeps its bytes. A binary one that nothing names is left out."""
        try:
            self.files[path] = exact_text(path, content)
        except NotText as error:
            if is_config(path):
                raise Unavailable(str(error)) from error
            if is_named or b"\0" not in content:
                self.binaries[path] = base64.b64encode(content).decode()


class Tree:
    def __init__(
        self, entries: Mapping[str, Entry], contents: Callable[[Sequence[Entry]], list[bytes]]
    ) -> None:
        self._contents = contents
        self._entries = {p: entry for p, entry in entries.items() if is_safe_path(f"{HOME}/{p}")}

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold configuration. The root is the empty string."""
        return {posixpath.dirname(path) for path in self._entries if is_config(path)}

    def _read(self, entries: dict[str, Entry]) -> dict[str, bytes]:
        if sum(entry.size for entry in entries.values()) > MAX_TEXT_BYTES:
            raise Unavailable(f"the module is past the limit of {MAX_TEXT_BYTES >> 20} MB")
        return dict(zip(entries, self._contents(list(entries.values())), strict=True))

    @cached_property
    def _allowed(self) -> dict[str, Entry]:
        """A link stands for its target, if that is a file or folder of the repository."""
        safe = {path: entry for path, entry in self._entries.items() if not has_secret_name(path)}
        plain = {p: e for p, e in safe.items() if not e.is_link and e.size <= MAX_FILE_BYTES}
        linked = {}
        for path, content in self._read({p: e for p, e in safe.items() if e.is_link}).items():
            target = resolved(posixpath.dirname(path), content.decode(errors="replace"))
            for name, entry in plain.items() if not is_inside(path, target) else ():
                if name == target or is_inside(name, target):
                    linked[path + name.removeprefix(target)] = entry
        return plain | {p: entry for p, entry in linked.items() if is_safe_path(f"{HOME}/{p}")}

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        read = self._read({path: self._allowed[path] for path in paths if path in self._allowed})
        texts = dict.fromkeys(read, "")
        for path, content in read.items():
            with suppress(NotText):
                texts[path] = readable_text(path, content)
        return texts

    @cached_property
    def configuration(self) -> dict[str, str]:
        return self.texts(filter(is_config, self._allowed))

    def select(self, modules: Collection[str], example: str | None) -> Selection:
        """Those folders, with all that they call and read. Only an example has its own values."""
        # Only configuration has to be read to tell what belongs.
        outline = dict.fromkeys((*self._entries, *self._allowed), "") | self.configuration
        chosen: dict[str, str] = {}
        for folder in modules:
            chosen |= module_files(outline, folder)
        if example:
            chosen |= {p: t for p, t in outline.items() if is_inside(p, example) and is_test(p)}
        needed = with_references(outline, chosen)
        code = "\n".join(needed.values())
        paths = [
            p for p in needed if not p.endswith(_VALUES) or (example and is_inside(p, example))
        ]
        read = self._read({path: self._allowed[path] for path in paths if path in self._allowed})
        selection = Selection()
        for path in needed:
            content = read.get(path)
            is_named = is_config(path) or posixpath.basename(path) in code
            if content is None or (holds_private_key(content) and not is_config(path)):
                is_linked_folder = any(is_inside(other, path) for other in read)
                selection.withheld += [path] * (is_named and not is_linked_folder)
            else:
                selection.add(path, content, is_named=is_named)
        return selection
