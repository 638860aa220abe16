"""The repro folder in the artifact of logs."""

import tarfile

import pytest

from tests.support.artifacts import refused_by_artifacts
from tests.support.made_results import REPRO
from tfrepro.github.logs import Logs
from tfrepro.model.steps import Edit


@pytest.mark.parametrize("name", ["what?.tf", 'a "b"/c.tf', "<main>|*.tf"])
def test_a_name_that_artifacts_refuse_is_kept_in_an_archive(tmp_path, name):
    Logs(tmp_path).save(REPRO.replace(files={name: "# text"}))
    assert refused_by_artifacts(tmp_path) == []
    with tarfile.open(tmp_path / "repro.tar.gz") as archive:
        assert archive.extractfile(f"repro/{name}").read() == b"# text"


@pytest.mark.parametrize(
    "part",
    [
        {"steps": (*REPRO.steps, Edit(files={"what?.tf": "# text"}))},
        {"variants": ({"what?.tf": "# text"},)},
        {"binaries": {"what?.zip": "AAAA"}},
    ],
)
def test_such_a_name_counts_in_any_part_of_the_folder(tmp_path, part):
    Logs(tmp_path).save(REPRO.replace(**part))
    assert refused_by_artifacts(tmp_path) == []
