"""Splits a backlog between jobs that do not talk to each other."""

import re
import zlib
from dataclasses import dataclass
from typing import Self

from tfrepro.errors import BadInput

# The most jobs that one Actions matrix may have.
MAX_SHARDS = 256


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Self:
        match = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", (text or "1/1").strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
            raise BadInput(f"--shard takes I/N, such as 2/4, with 1 <= I <= N <= {MAX_SHARDS}")
        return cls(int(match[1]), int(match[2]))

    def holds(self, key: int | str) -> bool:
        """Decided by the key alone, so that shards agree even if they saw different backlogs."""
        number = key if isinstance(key, int) else zlib.crc32(key.encode())
        return number % self.count == self.index - 1

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"
