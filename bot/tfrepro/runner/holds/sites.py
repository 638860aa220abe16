"""The functions of a program at which threads may be held. They are looked for only once."""

import re
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError

from tfrepro.model.go_names import FUNCTION_NAME, short_name
from tfrepro.model.value import Value
from tfrepro.progress import doing
from tfrepro.runner.holds.go_binary import OUTSIDE_LOCKS, GoFunction, lock_takers
from tfrepro.runner.local import ORIGIN
from tfrepro.toolchain.cache import digest
from tfrepro.toolchain.toolchain import Installed

_MAX_FUNCTIONS = 20_000
# To be raised when the same program would give another list.
_FORMAT = "holds-3"
# What carries every program's messages and logs. It is entered all the time, and decides nothing
# that a hold at its caller does not.
_PLUMBING = (
    "google.golang.org/grpc",
    "google.golang.org/protobuf",
    "github.com/golang/protobuf",
    "github.com/hashicorp/go-hclog",
    "github.com/hashicorp/go-plugin",
    "github.com/hashicorp/yamux",
    "go.opencensus.io",
    "go.opentelemetry.io",
    "golang.org/x/",
)


class _Stored(Value):
    functions: tuple[GoFunction, ...]


def _is_worth_a_hold(function: GoFunction) -> bool:
    if function.symbol in OUTSIDE_LOCKS:
        return True
    path = function.symbol.partition("[")[0].rpartition("vendor/")[2]
    top = path.partition("/")[0] if "/" in path else path.partition(".")[0]
    # The packages of Go's own library have neither a host nor a hyphen in their first part.
    is_standard = top != "main" and top.isalnum()
    has_a_name = re.fullmatch(FUNCTION_NAME, short_name(function.symbol))
    return bool(has_a_name) and not is_standard and not path.startswith(_PLUMBING)


def _store(file: Path, stored: _Stored) -> None:
    """A list that cannot be stored is only made again."""
    draft = file.with_name(uuid4().hex)
    with suppress(OSError):
        try:
            draft.write_text(stored.model_dump_json(), encoding="utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def sites_of(installed: Installed, lists: Path) -> tuple[GoFunction, ...]:
    """`lists` is the cache's folder for them. Raises `Unreadable`."""
    # A breakpoint in the wrong place would break the program, so the list is of this very file.
    facts = installed.path.stat()
    identity = map(str, (installed.path, facts.st_ino, facts.st_size, facts.st_mtime_ns))
    file = lists / f"{digest(_FORMAT, *identity)}.json"
    with suppress(OSError, ValidationError):
        return _Stored.model_validate_json(file.read_bytes()).functions
    with doing(f"finding the locks of {installed.program.name}"):
        found = tuple(filter(_is_worth_a_hold, lock_takers(installed.path, _MAX_FUNCTIONS)))
    if installed.program.origin != ORIGIN:
        _store(file, _Stored(functions=found))
    return found
