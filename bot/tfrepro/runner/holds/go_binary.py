"""Finds the functions that take a lock, in a Go program for Linux on x86-64.

Go's runtime needs a table of all functions for its stack traces, so even a stripped program has
one. The program may be a stranger's: every count and length is checked before it is followed.
"""

import mmap
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_ELF_HEADER = struct.Struct("<6s12xH4xQQ16xH")
_ELF_MAGIC, _X86_64 = b"\x7fELF\x02\x01", 62
_SEGMENT = struct.Struct("<IIQQ8xQ16x")
_LOADED, _EXECUTABLE, _WRITABLE = 1, 1, 2
# A table starts with a byte that names its layout, and then with these.
_TABLE_MARK = b"\xff\xff\xff\x00\x00\x01\x08"
_GO_1_2, _GO_1_16, _GO_1_18, _GO_1_20 = 0xFB, 0xFA, 0xF0, 0xF1
# Where the runtime's `moduledata`, which starts with the table's address, has that of the code.
_TEXT_IN_MODULE = 22 * 8
# The fields of a function's record that follow its address, at four bytes each.
_NAME, _FILES, _LINES, _UNIT = 0, 4, 5, 7
_CALL = 0xE8
# A `Lock` is mostly inlined, and then leaves only the call of `lockSlow`. So does an `RLock`.
_LOCKS = {
    "internal/sync.(*Mutex).lockSlow",
    "sync.(*Mutex).lockSlow",
    "sync.(*Mutex).Lock",
    "sync.(*RWMutex).Lock",
    "sync.(*RWMutex).RLock",
    "sync.runtime_SemacquireMutex",
    "sync.runtime_SemacquireRWMutexR",
}
# With these, the kernel or a server takes the lock. Most races of providers are over a file or
# an object of an API, and have no lock of Go's in their window.
OUTSIDE_LOCKS = {
    "os.OpenFile",
    "os.(*File).Write",
    "os.Remove",
    "os.rename",
    "net/http.(*Transport).roundTrip",
    "database/sql.(*DB).conn",
    "database/sql.(*Tx).Commit",
}

_MAX_SEGMENTS, _MAX_DATA_SEGMENTS = 64, 3
_MAX_MARKS = 16
_MAX_FUNCTIONS = 3_000_000
_MAX_LOCKS = 32
_MAX_NAME_BYTES = 2000
# The AWS provider, at 1.3 GB, has 5 million.
_MAX_NEAR_CALLS = 30_000_000


class Unreadable(Exception):
    """The message completes a sentence that begins with the program's name."""


class GoFunction(NamedTuple):
    # With its package's whole path.
    symbol: str
    # From the program's entry point, and so the same wherever the program is loaded.
    distance: int
    # Where it was when the program was built.
    path: str
    line: int


@dataclass(frozen=True)
class _Segment:
    flags: int
    offset: int
    address: int
    size: int


def _places(data: mmap.mmap, wanted: bytes, start: int, end: int) -> Iterator[int]:
    while (start := data.find(wanted, start, end)) >= 0:
        yield start
        start += 1


class _Elf:
    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        magic, machine, self.entry, first, count = _ELF_HEADER.unpack_from(data)
        if (magic, machine) != (_ELF_MAGIC, _X86_64):
            raise Unreadable("is not a program for x86-64")
        places = (first + n * _SEGMENT.size for n in range(min(count, _MAX_SEGMENTS)))
        segments = (_SEGMENT.unpack_from(data, place) for place in places)
        self.segments = [_Segment(*fields) for kind, *fields in segments if kind == _LOADED]

    def words(self, offset: int, count: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{count}Q", self.data, offset)

    def address_of(self, offset: int) -> int:
        return next(s.address + offset - s.offset for s in self.segments if self._has(s, offset))

    @staticmethod
    def _has(segment: _Segment, offset: int) -> bool:
        return 0 <= offset - segment.offset < segment.size

    def code_at(self, address: int) -> _Segment:
        code = (segment for segment in self.segments if segment.flags & _EXECUTABLE)
        return next(s for s in code if 0 <= address - s.address < s.size)


class _FunctionTable:
    """Its layouts are those of the runtime's `symtab.go`."""

    def __init__(self, elf: _Elf, start: int) -> None:
        self._data = elf.data
        self._start = start
        self._layout = layout = elf.data[start]
        self._header = elf.words(start + 16, 7)
        (count,), header = elf.words(start + 8, 1), self._header
        if layout not in (_GO_1_2, _GO_1_16, _GO_1_18, _GO_1_20) or not 0 < count < _MAX_FUNCTIONS:
            raise ValueError("not a function table")
        if layout == _GO_1_2:
            self._names, self._records, rows, word, base = start, start, start + 16, "Q", 0
        elif layout == _GO_1_16:
            self._names, rows, word, base = start + header[1], start + header[5], "Q", 0
            self._records = rows
        else:
            self._names, rows, word = start + header[2], start + header[6], "I"
            self._records, base = rows, header[1] or self._text_address(elf, start)
        self._word_bytes = struct.calcsize(word)
        cells = struct.unpack_from(f"<{2 * count + 1}{word}", elf.data, rows)
        # The last is where the last function ends.
        self.starts = [base + cell for cell in cells[::2]]
        self._record_offsets = cells[1::2]
        self.code = elf.code_at(self.starts[0])

    def _text_address(self, elf: _Elf, start: int) -> int:
        """Since Go 1.26, the table leaves it out."""
        opening = struct.pack("<2Q", elf.address_of(start), elf.address_of(self._names))
        data = [one for one in elf.segments if one.flags & _WRITABLE][:_MAX_DATA_SEGMENTS]
        module = next(
            place for s in data for place in _places(elf.data, opening, s.offset, s.offset + s.size)
        )
        return elf.words(module + _TEXT_IN_MODULE, 1)[0]

    def _number(self, offset: int) -> int:
        number: int = struct.unpack_from("<I", self._data, offset)[0]
        return number

    def _field(self, index: int, field: int) -> int:
        record = self._records + self._record_offsets[index]
        return self._number(record + self._word_bytes + 4 * field)

    def _text(self, start: int) -> str:
        text = self._data[start : start + _MAX_NAME_BYTES].partition(b"\0")[0]
        return text.decode(errors="replace")

    def _name_at(self, index: int) -> int:
        return self._names + self._field(index, _NAME)

    def name(self, index: int) -> str:
        return self._text(self._name_at(index))

    def _first_value(self, offset: int) -> int:
        """Of a table by instruction. It is a step from -1, as a varint with the sign in bit 0."""
        tables = self._start
        if self._layout != _GO_1_2:
            tables += self._header[4 if self._layout == _GO_1_16 else 5]
        step = 0
        for position, byte in enumerate(self._data[tables + offset : tables + offset + 5]):
            step |= (byte & 0x7F) << 7 * position
            if byte < 0x80:
                break
        return -1 + (~(step >> 1) if step & 1 else step >> 1)

    def source(self, index: int) -> tuple[str, int]:
        """The file and the line of its first instruction."""
        file, line = (self._first_value(self._field(index, field)) for field in (_FILES, _LINES))
        if self._layout == _GO_1_2:
            files = self._start + self._number(self._start + 8 + 16 * len(self.starts))
            return self._text(self._start + self._number(files + 4 * file)), line
        units, files = self._header[2:4] if self._layout == _GO_1_16 else self._header[3:5]
        offset = self._number(self._start + units + 4 * (self._field(index, _UNIT) + file))
        return self._text(self._start + files + offset), line

    def indexes_of(self, names: set[str]) -> list[int]:
        wanted = tuple(f"{name}\0".encode() for name in names)
        longest = max(map(len, wanted))
        places = map(self._name_at, range(len(self._record_offsets)))
        return [
            index
            for index, place in enumerate(places)
            if self._data[place : place + longest].startswith(wanted)
        ]


def _function_table(elf: _Elf) -> _FunctionTable:
    for mark in islice(_places(elf.data, _TABLE_MARK, 1, len(elf.data)), _MAX_MARKS):
        try:
            return _FunctionTable(elf, mark - 1)
        except (ValueError, OverflowError, StopIteration, struct.error):
            # Other data may hold the same bytes.
            continue
    raise Unreadable("has no table of Go functions")


def _near_calls(target: int, data: mmap.mmap, code: _Segment) -> Iterator[int]:
    """Where a call of this offset may end. To look at every call would take minutes.

    A call holds the distance from its end to its target. The upper two bytes of that are the same
    throughout 64 KiB of code, and so there is one string to find in each such stretch.
    """
    first, last = code.offset + 5, min(code.offset + code.size, len(data))
    for upper in range(max((target - last) >> 16, -0x8000), 0x8000):
        if (latest := target - (upper << 16)) < first:
            return
        start, end = max(latest - 0xFFFF, first) - 2, min(latest, last)
        yield from (place + 2 for place in _places(data, struct.pack("<h", upper), start, end))


def _calls_of(functions: list[int], data: mmap.mmap, code: _Segment) -> Iterator[int]:
    """From the addresses of functions to those of their calls."""
    shift = code.offset - code.address
    targets = (address + shift for address in functions)
    near = ((target, end) for target in targets for end in _near_calls(target, data, code))
    for target, end in islice(near, _MAX_NEAR_CALLS):
        if data[end - 5] == _CALL and end + struct.unpack_from("<i", data, end - 4)[0] == target:
            yield end - 5 - shift
    if next(near, None):
        raise Unreadable("has more Go code than can be searched")


def _lock_takers(elf: _Elf) -> Iterator[GoFunction]:
    table = _function_table(elf)
    named = table.indexes_of(_LOCKS | OUTSIDE_LOCKS)[:_MAX_LOCKS]
    outside = {index for index in named if table.name(index) in OUTSIDE_LOCKS}
    locks = [table.starts[index] for index in named if index not in outside]
    # A table that is misread, or that is another program's, leads to no call.
    calls = _calls_of(locks, elf.data, table.code)
    callers = {bisect_right(table.starts, call) - 1 for call in calls}
    for index in sorted(callers | outside if callers else ()):
        if 0 <= index < len(table.starts) - 1:
            distance = table.starts[index] - elf.entry
            yield GoFunction(table.name(index), distance, *table.source(index))


def lock_takers(program: Path, most: int) -> list[GoFunction]:
    try:
        with (
            program.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            return list(islice(_lock_takers(_Elf(data)), most))
    except (ValueError, OverflowError, struct.error) as error:
        raise Unreadable("is not a whole Go program") from error
