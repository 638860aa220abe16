"""Keeps the repro folder and the output of every run, for the job's artifact."""

import shutil
import threading
from pathlib import Path

from tfrepro.model.folder import write_folder
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.report.secrets import masked
from tfrepro.runner.watcher import Watcher

MAX_CHARACTERS = 50_000_000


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

    def status(self, text: str) -> None:
        self._write(f"# {text}\n")

    def ran(self, observation: Observation, hit: bool) -> None:
        steps = "".join(
            f"--- step {step.number}: exit status {step.exit_status}, {step.seconds:.2f} s\n"
            f"{step.output}\n"
            for step in observation.steps
        )
        self._write(f"=== a run {'with' if hit else 'without'} the symptom\n{steps}")

    def save(self, repro: Repro) -> None:
        write_folder(repro, self._folder / "repro")
