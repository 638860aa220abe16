"""Hears of an experiment's runs. Its methods may be called from any thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tfrepro.model.observation import Observation
from tfrepro.progress import Wait, innermost

_MAX_MARKS = 300


class Watcher:
    def started(self, aim: int) -> None:
        """A series of runs begins."""

    def ran(self, observation: Observation, hit: bool) -> None:
        """One run of the series has ended."""


class _Score(Watcher):
    """Keeps count on the wait in which a series began."""

    def __init__(self) -> None:
        self._wait: Wait | None = None
        self._aim = self._runs = self._hits = 0

    def started(self, aim: int) -> None:
        self._wait, self._aim, self._runs, self._hits = innermost(), aim, 0, 0

    def ran(self, observation: Observation, hit: bool) -> None:
        self._runs += 1
        self._hits += hit
        if wait := self._wait:
            wait.detail = f"run {self._runs} of at most {self._aim}, hits: {self._hits}"
            wait.share = self._runs / max(self._aim, self._runs)
            wait.marks = (wait.marks + ("x" if hit else "."))[-_MAX_MARKS:]


class Relay(Watcher):
    """Passes everything on, and lets a strategy see whole runs, which no result keeps."""

    def __init__(self, watcher: Watcher) -> None:
        self._watchers = (_Score(), watcher)
        self._listeners: list[Callable[[Observation, bool], None]] = [w.ran for w in self._watchers]

    def started(self, aim: int) -> None:
        for watcher in self._watchers:
            watcher.started(aim)

    def ran(self, observation: Observation, hit: bool) -> None:
        for listener in self._listeners:
            listener(observation, hit)

    @contextmanager
    def overheard(self, listener: Callable[[Observation, bool], None]) -> Iterator[None]:
        """The listener is called for one run at a time."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)
