"""`format-1/` holds a folder that 65742ae wrote, and the JSON of what it read back."""

import json
from pathlib import Path

import pytest

from tfrepro.model.folder import read_folder, write_folder
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.repro import Repro
from tfrepro.searches.news import digest

FOLDER = Path(__file__).parent / "format-1/every-step"
STORED = FOLDER.with_suffix(".json").read_text()


def holds(new, old):
    """Whether all of the old document is in the new one."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_folder_and_its_json_open_whole_with_the_same_digest():
    repro = read_folder(FOLDER)
    assert repro == Repro.model_validate_json(STORED)
    assert holds(repro.model_dump(mode="json"), json.loads(STORED) | {"format": 2})
    assert repro.involves == ("lock-file", "plugins", "cluster-nodes")
    assert digest(repro) == "a52e2a2b9b0a5d90"


def test_it_is_written_as_format_2_with_nothing_lost(tmp_path):
    repro = read_folder(FOLDER)
    write_folder(repro, tmp_path)
    assert read_folder(tmp_path) == repro
    assert digest(read_folder(tmp_path)) == digest(repro)


@pytest.mark.parametrize(
    ("words", "involves"),
    [
        ("Boom", ()),
        ("Unsupported Terraform Core version", ("version-constraints",)),
        ("invalid credentials", ("cluster-login",)),
    ],
)
def test_words_decide_in_format_1_alone(words, involves):
    symptom = f"[symptom]\nkind = 'error'\nsummary = '{words}'"
    assert read_repro(f"format = 1\n{symptom}", {}).involves == involves
    assert read_repro(f"format = 2\n{symptom}", {}).involves == ()


def test_a_further_check_changes_the_digest():
    repro = read_folder(FOLDER)
    kinds = ("error", "warning")
    others = [repro.replace(also=[{"kind": kind, "summary": "a"}]) for kind in kinds]
    assert len(set(map(digest, [repro, *others]))) == 3
