"""GitHub's rate limits for the stand-in, and a clock on which an hour passes at once."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field

from tfrepro.github.triage import posting
from tfrepro.tracker import client, retries, usage

HOUR = 3600


class Clock:
    """Takes the place of the module `time` wherever tfrepro waits for GitHub."""

    def __init__(self):
        self.now = float(int(time.time()))

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def install(self, assign=setattr):
        for module in (client, posting, retries, usage):
            assign(module, "time", self)
        return self


@dataclass
class Limits:
    """The defaults are those of a workflow's token. REST and GraphQL each have an allowance."""

    clock: Clock
    hourly: int = 1000
    anonymous_hourly: int = 60
    writes_within: dict = field(default_factory=lambda: {60: 80, HOUR: 500})
    # What was used in all, the most of it in one hour, and how many requests were refused.
    used: Counter = field(default_factory=Counter)
    peak: Counter = field(default_factory=Counter)
    refused: int = 0
    _hours: dict = field(default_factory=dict)
    _writes: list = field(default_factory=list)

    def spend(self, resource, points=1):
        """Whether the allowance has the points, and the headers that tell of it."""
        limit = self.anonymous_hourly if resource == "anonymous" else self.hourly
        reset, used = self._hours.get(resource, (0, 0))
        if self.clock.now >= reset:
            reset, used = math.ceil(self.clock.now) + HOUR, 0
        is_allowed = used + points <= limit
        if is_allowed:
            used += points
            self.used[resource] += points
            self.peak[resource] = max(self.peak[resource], used)
        self.refused += not is_allowed
        self._hours[resource] = reset, used
        return is_allowed, {
            "X-RateLimit-Limit": str(limit),
            "X-RateLimit-Remaining": str(limit - used if is_allowed else 0),
            "X-RateLimit-Used": str(used),
            "X-RateLimit-Reset": str(reset),
            "X-RateLimit-Resource": "graphql" if resource == "graphql" else "core",
        }

    def write(self):
        """Counts a write, or else returns the seconds until one is allowed."""
        now = self.clock.now
        self._writes = [moment for moment in self._writes if moment > now - HOUR]
        for seconds, most in self.writes_within.items():
            if len(self._writes) >= most and self._writes[-most] > now - seconds:
                self.refused += 1
                return math.ceil(self._writes[-most] + seconds - now)
        self._writes.append(now)
        self.used["writes"] += 1
        self.peak["writes"] = max(self.peak["writes"], len(self._writes))
        return 0
