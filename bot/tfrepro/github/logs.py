"""Keeps the repro folder and the output of every run, for the job's artifact."""

import shutil
import threading
from pathlib import Path

from tfrepro.model.folder import write_folder
from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.saved_report import SavedReport
from tfrepro.output.secrets import masked
from tfrepro.output.text import one_line
from tfrepro.progress import described, innermost
from tfrepro.report.logs import run_as_text
from tfrepro.runner.watcher import Watcher

MAX_CHARACTERS = 50_000_000

# One of these in any file's name fails the upload of the whole artifact.
_REFUSED_IN_NAMES = frozenset('":<>|*?\r\n')


def uploads_as_folder(repro: Repro) -> bool:
    return _REFUSED_IN_NAMES.isdisjoint("".join(write_repro(repro)[1]))


class Logs(Watcher):
    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        self._folder = folder
        self._lock = threading.Lock()
        self._room = MAX_CHARACTERS

    def _write(self, text: str) -> None:
        with self._lock:
            if self._room <= 0:
                return
            self._room -= len(text)
            with (self._folder / "runs.log").open("a", encoding="utf-8", errors="replace") as log:
                log.write(masked(text))
                if self._room <= 0:
                    log.write(f"# The log stops at {MAX_CHARACTERS:,} characters.\n")

    def started(self, aim: int) -> None:
        if wait := innermost():
            self._write(f"# {one_line(described(wait.chain))}\n")

    def ran(self, observation: Observation, hit: bool) -> None:
        heading = f"=== a run {'with' if hit else 'without'} the symptom"
        self._write(f"{heading}\n{run_as_text(observation)}")

    def save(self, repro: Repro, report: SavedReport | None = None) -> None:
        folder = self._folder / "repro"
        write_folder(repro, folder, report)
        if not uploads_as_folder(repro):
            shutil.make_archive(str(folder), "gztar", self._folder, folder.name)
            shutil.rmtree(folder)
