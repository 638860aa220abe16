"""How much of GitHub's limits a client has used, so that bulk work can leave room for the rest.

All of a repository's workflows share the limits of one token.
"""

import time
from collections import deque
from collections.abc import Mapping

# The share of each hourly allowance that bulk work leaves unused.
RESERVE = 0.25
# The most writes in so many seconds. GitHub allows 80 a minute and 500 an hour, and no reply says
# how many are left. Nor does it say which requests "create content", so every write counts here.
WRITES_WITHIN = {60: 60, 3600: 400}


class Usage:
    def __init__(self) -> None:
        self._writes: deque[float] = deque(maxlen=max(WRITES_WITHIN.values()))
        # When each allowance that is down to its reserve is renewed. GraphQL has its own.
        self._renewals: dict[str, float] = {}

    def note_reply(self, headers: Mapping[str, str]) -> None:
        numbers = [headers.get(f"x-ratelimit-{key}", "") for key in ("limit", "remaining", "reset")]
        # An Enterprise Server may have no limits.
        if all(number.isdecimal() for number in numbers):
            limit, remaining, reset = map(int, numbers)
            is_low = remaining <= limit * RESERVE
            self._renewals[headers.get("x-ratelimit-resource", "")] = reset + 1 if is_low else 0

    def note_write(self, moment: float) -> None:
        self._writes.append(moment)

    @property
    def last_write(self) -> float:
        return self._writes[-1] if self._writes else 0

    def seconds_until_room(self, writes: int = 0) -> float:
        """How long bulk work has to wait before it reads again, and then writes so many times."""
        moments = list(self._renewals.values())
        for seconds, most in WRITES_WITHIN.items():
            # Counted from the last, this write has to leave the window first.
            oldest = most - writes + 1
            if writes and oldest <= len(self._writes):
                moments.append(self._writes[-oldest] + seconds)
        return max(max(moments, default=0) - time.time(), 0)
