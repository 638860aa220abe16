"""Hears how an experiment is going. Its methods may be called from any thread."""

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
