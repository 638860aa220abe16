"""Hears how an experiment is going. Its methods may be called from any thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tfrepro.model.observation import Observation


class Watcher:
    def status(self, text: str) -> None:
        """What is being done now."""

    def downloading(self, name: str, done: int, total: int | None) -> None:
        """Bytes of a program have come."""

    def started(self, aim: int) -> None:
        """A series of runs begins."""

    def ran(self, observation: Observation, hit: bool) -> None:
        """One run of the series has ended."""


class Relay(Watcher):
    """Passes everything on, and lets a strategy see whole runs, which no result keeps."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._listeners: list[Callable[[Observation, bool], None]] = [watcher.ran]

    def status(self, text: str) -> None:
        self._watcher.status(text)

    def downloading(self, name: str, done: int, total: int | None) -> None:
        self._watcher.downloading(name, done, total)

    def started(self, aim: int) -> None:
        self._watcher.started(aim)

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
