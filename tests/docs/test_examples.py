"""Runs the transcripts of the README and the first page, in order, as a reader would."""

import re
import shutil

import pytest

from tests.support.building import tfrepro
from tests.support.manual import PROJECT, arguments_of, blocks


def without_counts(text):
    """A race's hits differ from one series to the next. Versions have dots, and stay."""
    return re.sub(r" *(?<![\w.])\d+(?![\w.])", " N", text)


@pytest.mark.parametrize(
    ("page", "settings", "written"),
    [
        ("README.md", {"TFREPRO_RUNS": "60"}, []),
        ("docs/start.md", {}, ["triage/index.html", "logs/1-hit/run.log"]),
    ],
)
def test_each_command_prints_the_lines_that_are_shown(page, settings, written, tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    _, *transcripts = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)
    assert transcripts
    for transcript in transcripts:
        command, *shown = transcript.splitlines()
        done = tfrepro(*arguments_of(command), cwd=tmp_path, env=settings)
        assert done.returncode == 0, done.stderr
        printed = without_counts(done.stdout + done.stderr).splitlines()
        for line in shown:
            assert line == "..." or without_counts(line) in printed, command
    assert [name for name in written if not (tmp_path / name).is_file()] == []
