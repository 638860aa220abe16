"""Starts the process of each call, and ends it at the deadline or when the client cancels."""

import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from tfrepro.mcp.messages import Call, Event, Job, Reply, advice

# Each call takes all the cores and most of the memory for its own.
_AT_ONCE = 2
_CLEARING_UP_SECONDS = 10
_PROGRESS_SECONDS = 1
_MAX_EVENT_BYTES = 1 << 30
# -P keeps the modules of the current folder, which may be a stranger's, from being imported.
_WORKER = (sys.executable, "-P", "-m", "tfrepro.mcp.worker")

# Seconds so far, seconds in all, and what is being done.
Progress = Callable[[float, float, str], Awaitable[None]]


class _Attempt:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._doing = "waiting for other calls"
        self.last: Event | None = None

    async def report(self, progress: Progress) -> None:
        began = time.monotonic()
        while (elapsed := time.monotonic() - began) < self._job.call.seconds:
            await progress(round(elapsed, 2), self._job.call.seconds, self._doing)
            await anyio.sleep(_PROGRESS_SECONDS)

    async def _listen(self, events: BufferedByteReceiveStream) -> None:
        with suppress(anyio.IncompleteRead):
            while True:
                event = Event.model_validate_json(
                    await events.receive_until(b"\n", _MAX_EVENT_BYTES)
                )
                self._doing = event.progress or self._doing
                self.last = self.last if event.progress else event

    async def _end(self, process: Process, events: BufferedByteReceiveStream) -> None:
        assert process.stdin
        with anyio.move_on_after(_CLEARING_UP_SECONDS) as clearing_up:
            with suppress(OSError, anyio.BrokenResourceError):
                await process.stdin.aclose()
            await self._listen(events)
            await process.wait()
        if clearing_up.cancelled_caught:
            # Its sandboxes end by themselves once their pipes close.
            with suppress(ProcessLookupError):
                process.kill()
        await process.aclose()

    async def make(self) -> None:
        self._doing = "starting"
        process = await anyio.open_process(
            _WORKER, stdin=subprocess.PIPE, stderr=None, start_new_session=True
        )
        assert process.stdin and process.stdout
        events = BufferedByteReceiveStream(process.stdout)
        try:
            with suppress(OSError, anyio.BrokenResourceError):
                await process.stdin.send(self._job.model_dump_json().encode() + b"\n")
            await self._listen(events)
        finally:
            with anyio.CancelScope(shield=True):
                await self._end(process, events)
        self.last = self.last or Event(error=f"the call ended with status {process.returncode}")


class Caller:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._turns = anyio.Semaphore(_AT_ONCE)

    async def answer(self, call: Call, progress: Progress) -> Event:
        attempt = _Attempt(Job(call=call, folder=self._folder, deadline=time.time() + call.seconds))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(attempt.report, progress)
            with anyio.move_on_after(call.seconds):
                async with self._turns:
                    await attempt.make()
            tasks.cancel_scope.cancel()
        return attempt.last or Event(reply=Reply(complete=False, advice=[advice("no-verdict")]))
