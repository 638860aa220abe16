"""How much of a thread is read. Each limit is far above what real reports bring."""

from tfrepro.errors import BadInput

MAX_THREAD_CHARACTERS = 2_000_000
MAX_POSTS = 2_000
MAX_LISTINGS = 500
MAX_NESTING = 100
# Each is tried against every line of the files.
MAX_TOLD_EDITS = 50
MAX_PASTED_ASSIGNMENTS = 200
MAX_LINKS = 10
# The end of a linked log holds its error. What comes before is not read.
MAX_LOG_CHARACTERS = 200_000


def refuse_above(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise BadInput(f"the report has {count:,} {things}, and the limit is {limit:,}")
