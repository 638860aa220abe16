"""The names by which we know a Go program's functions."""

from typing import Annotated

from pydantic import StringConstraints

# It needs no quoting in a shell, in Markdown's code spans or in a list of conditions.
FUNCTION_NAME = r"^[A-Za-z_][A-Za-z0-9_.%-]{0,199}$"
FunctionName = Annotated[str, StringConstraints(pattern=FUNCTION_NAME)]


def short_name(symbol: str) -> str:
    """`plans.ChangesSync.Append` for `example.com/internal/plans.(*ChangesSync).Append`.

    It stays the same when a package moves, and has no type arguments.
    """
    before, _, rest = symbol.partition("[")
    bare = before + rest.rpartition("]")[2]
    return bare.rpartition("/")[2].replace("(*", "").replace(")", "")


def is_called(name: str, given: str) -> bool:
    """A user may leave out the package and the type, and write any letter case."""
    return f".{name}".lower().endswith(f".{given}".lower())
