"""The names by which we know a Go program's functions."""

from typing import Annotated

from pydantic import StringConstraints

# It needs no quoting in a shell, in Markdown's code spans or in a list of conditions.
FunctionName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_.%-]{0,199}$")]


def short_name(symbol: str) -> str:
    """`plans.ChangesSync.Append` for `example.com/internal/plans.(*ChangesSync).Append`.

    It stays the same when a package moves, and has no type arguments.
    """
    before, _, rest = symbol.partition("[")
    bare = before + rest.rpartition("]")[2]
    return bare.rpartition("/")[2].replace("(*", "").replace(")", "")
