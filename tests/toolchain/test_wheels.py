import os

import pytest

from tests.support.site import tarred, zipped
from tfrepro.errors import Unavailable


def wheel(name, tag):
    info = f"{name}-1.0.dist-info"
    return zipped(
        {
            f"{name}.py": tag,
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
            f"{info}/RECORD": "",
        }
    )


def test_only_wheels_for_the_sandbox_are_taken(start, tmp_path, monkeypatch):
    index = tmp_path / "index"
    index.mkdir()
    fitting = "cp312-cp312-manylinux_2_17_x86_64"
    for tag in (fitting, "cp312-cp312-manylinux_2_34_x86_64", "cp311-cp311-manylinux_2_28_x86_64"):
        (index / f"toy-1.0-{tag}.whl").write_bytes(wheel("toy", tag))
    (index / "source-1.0.tar.gz").write_bytes(tarred({"source-1.0/setup.py": "raise SystemExit"}))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))

    assert (start().wheels(["toy==1.0"], "3.12") / "toy.py").read_text() == fitting
    with pytest.raises(Unavailable, match="source"):
        start().wheels(["source==1.0"], "3.12")
