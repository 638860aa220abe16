"""What is known to be public: the language, and the names and programs of released providers."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

_CHUNK_BYTES = 8 << 20
_OVERLAP_BYTES = 1024
# A shorter text is in any large program by chance.
_SHORTEST = 3


@cache
def listed(table: str) -> frozenset[str]:
    tables = tomllib.loads(files(__package__).joinpath("public.toml").read_text())
    return frozenset(word for words in tables[table].values() for word in words.split())


@dataclass(frozen=True)
class Public:
    # Such as `hashicorp/aws`. One from a private registry or a local build is not among them.
    providers: frozenset[str] = frozenset()
    # From their schemas: the types that the repro uses, with their attributes and blocks.
    names: frozenset[str] = frozenset()
    programs: tuple[Path, ...] = ()

    def in_programs(self, texts: Iterable[str]) -> set[str]:
        """Those that a provider's own program holds."""
        wanted = {text for text in texts if len(text) >= _SHORTEST}
        found: set[str] = set()
        for program in self.programs:
            with program.open("rb") as stream:
                chunk = b""
                while wanted - found and (more := stream.read(_CHUNK_BYTES)):
                    chunk = chunk[-_OVERLAP_BYTES:] + more
                    found |= _held(chunk, wanted - found)
        return found


def _held(chunk: bytes, texts: Collection[str]) -> set[str]:
    """Go joins its strings with nothing between, but a plain word has to stand alone."""

    def is_held(text: str) -> bool:
        if (raw := text.encode()) not in chunk:
            return False
        is_plain = text.isalpha() and (text.islower() or text.istitle())
        # With the look back at its end, the pattern starts with a literal, which is found fast.
        alone = b"%s(?![a-z])(?<![A-Za-z]%s)" % (raw, raw)
        return not is_plain or re.search(alone, chunk) is not None

    return set(filter(is_held, texts))
