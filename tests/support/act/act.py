"""Runs a repository's workflows under act, in a network namespace that has only loopback.

The workflows, tfrepro's action and tfrepro are the real ones. GitHub's API and its own actions are
stood in for. act shows neither permissions nor concurrency.
"""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from tests.support.act.played import ACTIONS
from tests.support.building import PROJECT
from tests.support.github_actions import git
from tests.support.github_objects import REPOSITORY
from tests.support.github_server import TOKEN

ACT_VERSION = "0.2.87"
ACTION = f"acme/tfrepro@{'a' * 40}"
SECONDS = 1200

# GitHub documents these two keys, and act refuses them.
_UNKNOWN_KEYS = re.compile(r"(?m)^ +(cache-mode|queue):.*\n")
_GITHUBS_ACTION = re.compile(r"uses: actions/([\w/-]+)@(\w{40})")


def _copy_tfrepro(folder):
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("bot", "templates", ".github"):
        shutil.copytree(PROJECT / name, folder / name, symlinks=True, ignore=litter)
    for name in ("action.yml", "pyproject.toml", "README.md", "constraints.txt"):
        shutil.copy(PROJECT / name, folder)
    for workflow in folder.glob(".github/workflows/*.yml"):
        workflow.write_text(_UNKNOWN_KEYS.sub("", workflow.read_text()))


def _write_stand_in(name, folder, github):
    step = {
        "id": "play",
        "shell": "bash",
        "env": {
            "INPUTS": "${{ toJSON(inputs) }}",
            "PLAYED": str(github),
            "PYTHONPATH": str(PROJECT),
        },
        "run": shlex.join([sys.executable, "-P", "-m", "tests.support.act.played", name]),
    }
    action = {
        "name": name,
        "description": "A stand-in",
        "inputs": {key: {"description": key, "default": ""} for key in ACTIONS[name][1]},
        "outputs": {
            "artifact-id": {"description": "id", "value": "${{ steps.play.outputs.artifact-id }}"}
        },
        "runs": {"using": "composite", "steps": [step]},
    }
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "action.yml").write_text(yaml.safe_dump(action))


@contextmanager
def _served_by(github, channel):
    """Has the stand-in for GitHub answer on the socket that isolate.py sends."""
    _, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    assert descriptors, "no network namespace could be made"

    def accept():
        with suppress(OSError):
            while True:
                github.answer(*listener.accept())

    with socket.socket(fileno=descriptors[0]) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)


class Act:
    """`bot` has the event and the API. Its folder is committed, and is the repository."""

    def __init__(self, bot, program, root):
        self.bot, self.program, self.root, self.log = bot, program, root, ""
        self.origin, self.artifacts = root / "origin", root / "artifacts"
        self.artifacts.mkdir()
        _copy_tfrepro(root / "tfrepro")
        git(root, "init", "--bare", "--initial-branch=main", "origin")
        git(bot.folder, "init", "--initial-branch=main")
        git(bot.folder, "add", "--", ".", ":!event.json")
        git(bot.folder, "commit", "--allow-empty", "-m", "Install")
        git(bot.folder, "push", "--tags", self.origin, "HEAD:main")

    def link_install(self):
        """Each job then takes the tests' own tfrepro, and saves the seconds of an install."""
        script = f'ln -s {shlex.quote(sys.prefix)} "$RUNNER_TEMP/tfrepro-venv"\n'
        (self.root / "tfrepro/.github/install.sh").write_text(script)

    @property
    def saved(self):
        """The paths that were saved to the Actions cache."""
        record = self.root / "saved"
        return record.read_text().splitlines() if record.exists() else []

    def _repositories(self):
        """Where act finds each repository that it would otherwise download."""
        folders = {ACTION: self.root / "tfrepro"}
        sources = [PROJECT / "action.yml", *PROJECT.glob(".github/workflows/*-jobs.yml")]
        for name, commit in _GITHUBS_ACTION.findall("".join(map(Path.read_text, sources))):
            _write_stand_in(name, self.root / "actions", self.root)
            repository = name.partition("/")[0]
            folders[f"actions/{repository}@{commit}"] = self.root / "actions" / repository
        return [f"--local-repository={name}={folder}" for name, folder in folders.items()]

    def _command(self, workflow):
        return [
            self.program,
            os.environ["GITHUB_EVENT_NAME"],
            f"--workflows=.github/workflows/{workflow}",
            f"--eventpath={os.environ['GITHUB_EVENT_PATH']}",
            "--platform=ubuntu-24.04=-self-hosted",
            f"--secret=GITHUB_TOKEN={TOKEN}",
            f"--env=GITHUB_API_URL={self.bot.github.api}",
            f"--env=GITHUB_REPOSITORY={REPOSITORY}",
            "--env=GITHUB_REF=refs/heads/main",
            "--action-offline-mode",
            "--no-skip-checkout",
            "--no-cache-server",
            "--artifact-server-addr=127.0.0.1",
            "--cache-server-addr=127.0.0.1",
            "--container-daemon-socket=-",
            "--json",
            *self._repositories(),
        ]

    def _environment(self):
        """The jobs inherit it, so it has no token and none of the runner's variables."""
        runners = ("GITHUB_", "RUNNER_", "ACTIONS_", "XDG_")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(runners)}
        return kept | {"HOME": str(self.root / "home"), "ACT_DISABLE_VERSION_CHECK": "1"}

    def run(self, workflow="tfrepro.yml"):
        """The result of each job that ran."""
        ours, theirs = socket.socketpair()
        port = urlsplit(self.bot.github.api).port
        isolate = [sys.executable, Path(__file__).with_name("isolate.py"), theirs.fileno(), port]
        with theirs:
            process = subprocess.Popen(
                [*map(str, isolate), *self._command(workflow)],
                cwd=self.bot.folder,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                pass_fds=[theirs.fileno()],
            )
        with process, ours, _served_by(self.bot.github, ours):
            try:
                printed, _ = process.communicate(timeout=SECONDS)
            finally:
                # act ends its jobs at this signal. Nothing is sent if it has ended by itself.
                process.send_signal(signal.SIGINT)
        lines = [json.loads(n) if n.startswith("{") else {"msg": n} for n in printed.splitlines()]
        self.log = "\n".join(f"{n.get('jobID', 'act')}: {n['msg'].rstrip()}" for n in lines)
        assert process.returncode == 0, self.log
        results = {line["jobID"]: line["jobResult"] for line in lines if "jobResult" in line}
        return {job: result for job, result in results.items() if result != "skipped"}
