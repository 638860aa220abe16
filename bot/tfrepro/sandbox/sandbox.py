"""Runs scripts in one sandbox. Deadlines and output limits are kept here, on the host."""

import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from tfrepro.errors import Failure
from tfrepro.sandbox.backend import Channel

_CHORE_SECONDS = 60
_CHORE_BYTES = 16 << 20
_TOKEN_BYTES = 16
_TRAILER_BYTES = 2 * _TOKEN_BYTES + len("\n 000\n")
# What driver.sh gives in place of the status of a script that failed and may have lacked room.
_SCRATCH_FULL = 999
_OVERRUNS = {
    "memory (TFREPRO_MEMORY_MB)": re.compile(r"oom_kill [1-9]"),
    "processes (TFREPRO_PROCESSES)": re.compile(r"pids.events max [1-9]"),
}


@dataclass(frozen=True)
class Completed:
    # None when a limit came first. The script is then still running, until `sweep`.
    exit_status: int | None
    raw: bytes
    seconds: float
    limit: Literal["time", "output"] | None = None

    @property
    def output(self) -> str:
        return self.raw.decode(errors="replace")


class Sandbox:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._has_answered = False

    def execute(self, script: str, seconds: float, max_bytes: int = _CHORE_BYTES) -> Completed:
        done = self._ask("run", script, seconds, max_bytes)
        if done.exit_status == _SCRATCH_FULL:
            raise Failure(
                "a step failed after writing enough to pass the sandbox's limit on scratch space "
                "(TFREPRO_SCRATCH_MB)"
            )
        return done

    def chore(self, script: str, seconds: float = _CHORE_SECONDS) -> str:
        """Run a script of our own, which has to succeed, and return its output."""
        done = self.execute(script, seconds)
        if done.exit_status != 0:
            ending = f"its {done.limit} limit" if done.limit else f"status {done.exit_status}"
            raise Failure(f"setting up the sandbox ended with {ending}: {done.output[-400:]}")
        return done.output

    def serve(self, script: str) -> None:
        """Start one process that outlives every `sweep`. The script has to `exec` it."""
        self._ask("serve", script, _CHORE_SECONDS, _CHORE_BYTES)

    def begin(self, script: str) -> bytes:
        """Start a script and return at once. When it ends, a line starts with what is returned.

        From then on, all output has to be taken with `receive`.
        """
        return self._send("run", script)

    def receive(self, seconds: float) -> bytes:
        """What scripts have printed within `seconds`. Raises EOFError once the sandbox is gone."""
        return self._channel.receive(seconds)

    def sweep(self) -> None:
        """End every process but the served ones, and fail if any ran into the sandbox's limits."""
        done = self._ask("sweep", ":", _CHORE_SECONDS, 4 * _CHORE_BYTES)
        if done.limit:
            raise Failure("the sandbox stopped answering")
        for resource, overrun in _OVERRUNS.items():
            if overrun.search(done.raw[-2000:].decode(errors="replace")):
                raise Failure(f"a run went past the sandbox's limit on {resource}")

    def close(self) -> None:
        self._channel.close()

    def _send(self, action: str, script: str) -> bytes:
        # The report shares the pipe, so the end of the output is marked with what it cannot guess.
        token = secrets.token_hex(_TOKEN_BYTES).encode()
        body = script.encode(errors="replace")
        # A sandbox that has ended may still have left its reason to be read.
        with suppress(BrokenPipeError):
            self._channel.send(b"%s %s %d\n%s" % (action.encode(), token, len(body), body))
        return token

    def _ask(self, action: str, script: str, seconds: float, max_bytes: int) -> Completed:
        received = bytearray()
        searched = 0
        started = time.monotonic()
        try:
            token = self._send(action, script)
            while True:
                elapsed = time.monotonic() - started
                end = received.find(b"\n" + token, searched)
                status = received[end + _TRAILER_BYTES - 4 : end + _TRAILER_BYTES - 1]
                if 0 <= end <= max_bytes and len(status) == 3 and status.isdigit():
                    self._has_answered = True
                    return Completed(int(status), bytes(received[:end]), elapsed)
                if len(received) > max_bytes + _TRAILER_BYTES:
                    return Completed(None, bytes(received[:max_bytes]), elapsed, "output")
                if elapsed >= seconds:
                    return Completed(None, bytes(received), elapsed, "time")
                searched = max(0, len(received) - _TRAILER_BYTES)
                received += self._channel.receive(seconds - elapsed)
        except (EOFError, OSError, ValueError) as error:
            if self._has_answered:
                raise Failure("the sandbox ended in the middle of a run") from error
            complaint = received[-400:].decode(errors="replace").strip() or "no reason given"
            raise Failure(f"the sandbox did not start ({complaint})") from error
