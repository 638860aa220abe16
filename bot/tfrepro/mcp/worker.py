"""The process of one call. It reads a job, prints events, and stops when its input closes.

A thread could not be stopped in a download, or in reading a report.
"""

import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from types import FrameType
from typing import NoReturn, TextIO

from tfrepro.errors import TfreproError
from tfrepro.mcp.messages import Event, Job, Reply, advice
from tfrepro.mcp.operations import carry_out
from tfrepro.model.observation import Observation
from tfrepro.output.text import one_line, printable
from tfrepro.progress import chains, described, looking
from tfrepro.report.logs import LOG, run_as_text
from tfrepro.runner.watcher import Watcher

_LOOK_SECONDS = 0.5
_MAX_CHAINS = 3


class _Stopped(BaseException):
    """Unwinds the call, which closes its sandboxes."""


class _Reporter(Watcher):
    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._lock = threading.Lock()
        self._doing = "reading"
        self._runs = self._matches = 0
        self._last: Observation | None = None

    def send(self, event: Event) -> None:
        # The server may have gone.
        with self._lock, suppress(OSError):
            print(event.model_dump_json(), file=self._output, flush=True)

    def look(self) -> None:
        text = one_line("; ".join(map(described, chains()[:_MAX_CHAINS])))
        if text and text != self._doing:
            self._doing = text
            self.send(Event(progress=printable(text)))

    def ran(self, observation: Observation, hit: bool) -> None:
        self._runs, self._matches, self._last = self._runs + 1, self._matches + hit, observation

    def so_far(self) -> Event:
        facts = {"runs_made": self._runs, "unchecked_matches": self._matches}
        files = {f"last/{LOG}": run_as_text(self._last)} if self._last else {}
        reply = Reply(
            complete=False,
            facts=facts,
            advice=[advice("no-verdict")],
            untrusted={"was_doing": printable(self._doing), "logs": list(files)},
        )
        return Event(reply=reply, files=files)


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _Stopped


def _stop_when_input_closes(main_thread: int) -> None:
    while os.read(0, 1):
        pass
    signal.pthread_kill(main_thread, signal.SIGTERM)


def _last_event(job: Job, reporter: _Reporter) -> Event:
    signal.signal(signal.SIGTERM, _stop)
    try:
        arguments = [threading.get_ident()]
        threading.Thread(target=_stop_when_input_closes, args=arguments, daemon=True).start()
        with looking(reporter.look, _LOOK_SECONDS):
            event = carry_out(job, reporter)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except _Stopped:
        return reporter.so_far()
    except (TfreproError, OSError) as error:
        return Event(error=printable(str(error)))
    except Exception as error:
        traceback.print_exc()
        return Event(error=f"tfrepro has a bug ({type(error).__name__}): see the server's log")
    return event


def main() -> None:
    # Whatever else prints, here or in a child, must not get among the events.
    reporter = _Reporter(os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace"))
    os.dup2(2, 1)
    if (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        with suppress(_Stopped):
            reporter.send(_last_event(Job.model_validate_json(line), reporter))


if __name__ == "__main__":
    main()
