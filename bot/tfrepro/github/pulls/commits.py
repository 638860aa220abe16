"""Carries a pull request's two commits from the job with a token to the job without one."""

import os
import subprocess
from pathlib import Path

from tfrepro.errors import Failure
from tfrepro.github.handover import PullCheck
from tfrepro.progress import doing

_SECONDS = 900
# The token is read when git asks for it, so it is in no file and on no command line.
_LOG_IN = 'credential.helper=!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f'


@doing("getting the pull request's commits")
def _git(folder: Path, *words: str, token: str = "") -> str:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "TOKEN": token}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words],
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"cannot run git: {error}") from error
    if done.returncode:
        raise Failure(f"git failed on the pull request's commits: {done.stderr.strip()[-300:]}")
    return done.stdout.strip()


def pack(check: PullCheck, store: Path, token: str) -> None:
    """By their hashes, which no push can move. Nothing is checked out.

    A module's tags and branches come too, since a report may upgrade from one.
    """
    origin = _git(Path(), "remote", "get-url", "origin")
    store.mkdir(parents=True, exist_ok=True)
    _git(store, "init", "--quiet", "--bare", "--template=")
    wanted = [f"+{check.base}:refs/pull/base", f"+{check.head}:refs/pull/head"]
    wanted += ["+refs/tags/*:refs/tags/*", "+refs/heads/*:refs/heads/*"] * (not check.is_built)
    depth = ["--depth=1"] * check.is_built
    # Git's maintenance would go on in the background, and move files while they are uploaded.
    fetch = ["fetch", "--no-tags", "--no-auto-gc", *depth]
    _git(store, "-c", _LOG_IN, *fetch, "--", origin, *wanted, token=token)
    # A loose ref is a file of the branch's name, and artifacts refuse some of those names.
    _git(store, "pack-refs", "--all")


def check_out(check: PullCheck, store: Path, commit: str, folder: Path) -> None:
    # An artifact drops empty folders, and without this one Git sees no repository.
    (store / "refs").mkdir(parents=True, exist_ok=True)
    folder.mkdir()
    _git(folder, "init", "--quiet")
    _git(folder, "remote", "add", "origin", check.address)
    everything = (str(store.absolute()), "+refs/*:refs/*")
    _git(folder, "fetch", "--update-shallow", "--update-head-ok", "--", *everything)
    _git(folder, "checkout", "--quiet", "--force", "--detach", commit)
