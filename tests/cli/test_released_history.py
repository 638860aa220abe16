"""A folder that the release swept twice."""

import json
import shutil
from pathlib import Path

from tfrepro.model.folder import read_folder
from tfrepro.searches.news import digest
from tfrepro.searches.reruns import Rerun
from tfrepro.searches.sweep import read_history, record

SWEPT = Path(__file__).with_name("format-1") / "swept"


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def test_the_history_opens_whole_and_is_written_back_whole(tmp_path):
    folder = shutil.copytree(SWEPT, tmp_path / "swept")
    written = json.loads((SWEPT / "history.json").read_text())
    assert len(read_history(folder).checks) == 2
    assert record(folder, Rerun()).change is None
    rewritten = json.loads((folder / "history.json").read_text())
    assert dict(leaves(written)).items() <= dict(leaves(rewritten)).items()
    assert read_history(folder) == read_history(SWEPT)


def test_the_baseline_still_counts_even_after_a_killed_sweep(tmp_path):
    folder = shutil.copytree(SWEPT, tmp_path / "swept")
    (folder / ".tfrepro-k1ll3d").mkdir()
    (folder / ".tfrepro-k1ll3d/history.json").write_text('{"form')
    assert digest(read_folder(folder)) == read_history(folder).baseline.digest
