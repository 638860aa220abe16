"""Stands in for GitHub's own actions under act, which cannot download them.

    python -m tests.support.act.played NAME

`INPUTS` has the step's inputs as JSON, and `PLAYED` names the folder that stands for GitHub.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.artifacts import copy_as_artifact


def checkout(given, github):
    workspace = Path(os.environ["GITHUB_WORKSPACE"])
    # act leaves `job.workflow_repository` empty, so only the path tells that tfrepro is meant.
    if given["path"]:
        shutil.copytree(github / "tfrepro", workspace / given["path"], symlinks=True)
        return
    depth = [] if given["fetch-depth"] == "0" else ["--depth=1"]
    origin = (github / "origin").as_uri()
    subprocess.run(["git", "clone", "--quiet", *depth, origin, workspace], check=True)


def upload_artifact(given, github):
    kept = github / "artifacts" / given["name"]
    copy_as_artifact(given["path"], kept, given["include-hidden-files"] == "true")
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as outputs:
        outputs.write(f"artifact-id=id-of-{given['name']}\n")


def download_artifact(given, github):
    wanted = given["pattern"] or given["name"] or given["artifact-ids"].removeprefix("id-of-")
    for artifact in (github / "artifacts").glob(wanted):
        copy_as_artifact(artifact, Path(given["path"]))


def restore(given, github):
    """Always a miss."""


def save(given, github):
    with (github / "saved").open("a") as saved:
        saved.write(f"{given['path']}\n")


# Each action, what plays it, and the inputs that this reads.
ACTIONS = {
    "checkout": (checkout, ["path", "fetch-depth"]),
    "upload-artifact": (upload_artifact, ["name", "path", "include-hidden-files"]),
    "download-artifact": (download_artifact, ["name", "pattern", "artifact-ids", "path"]),
    "cache/restore": (restore, []),
    "cache/save": (save, ["path"]),
}

if __name__ == "__main__":
    play, _ = ACTIONS[sys.argv[1]]
    play(json.loads(os.environ["INPUTS"]), Path(os.environ["PLAYED"]))
