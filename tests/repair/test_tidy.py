import cProfile

import pytest

from tests.support.building import repro_of
from tests.support.extraction import read, report
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.repair.tidy import tidy

CALL = 'module "kid" {\n  source = "./kid"\n  size = 1\n}\nlocals {\n  a = 1 / 0\n}\n'


@pytest.mark.parametrize(
    ("pasted", "tidied"),
    [
        ("locals {\n  a = “b”\n}\n", 'locals {\n  a = "b"\n}\n'),
        ("locals {\n  ...\n  a = max(b...)\n}\n", "locals {\n  a = max(b...)\n}\n"),
        ("locals {\n  a = [1,\n", "locals {\n  a = [1,\n  ]\n}\n"),
        ('locals {\n  a = 1\n  b = "cut sh', "locals {\n  a = 1\n}\n"),
        ('terraform {\n  backend "s3" {}\n}\n', "terraform {\n  \n}\n"),
    ],
)
def test_what_pasting_did_is_undone_and_disclosed(pasted, tidied):
    repro = tidy(repro_of(pasted, "init"))
    assert repro.files == {"main.tf": tidied}
    assert repro.notes[0].diff


@pytest.mark.parametrize(
    "unit",
    ['resource "random_pet" "a#" {\n  length = 1\n  ...\n}\n', "locals {\n  a# = 1\n  <snip>\n}\n"],
)
def test_ten_times_the_elisions_are_ten_times_the_work(unit):
    def calls(elisions):
        """Calls are counted, since times depend on what else the machine does."""
        text = report(config="".join(unit.replace("#", str(n)) for n in range(elisions)))
        with cProfile.Profile() as profile:
            repro = read(text)
        [note] = (note for note in repro.notes if note.rule == "drop-elisions")
        # The diff of a very long file only names it.
        assert note.diff.count("\n-  ") == elisions or "too long to compare" in note.diff
        assert repro.files["main.tf"].count("\n  ") == elisions
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(2000) < 12 * calls(200)


def test_a_change_to_the_steps_is_in_the_diff_too():
    config = 'terraform {\n  backend "s3" {}\n}\n'
    [note] = tidy(repro_of(config, "init -backend-config key=a -upgrade")).notes
    assert "-terraform init -backend-config key=a -upgrade\n+terraform init -upgrade\n" in note.diff


def test_a_reported_syntax_error_is_left_in():
    symptom = ErrorSymptom(summary="Unclosed configuration block")
    repro = repro_of("locals {\n", "init", symptom=symptom)
    assert tidy(repro) == repro


def test_a_module_that_is_not_shown_is_asked_for():
    assert tidy(repro_of(CALL, "init")).missing == ('the files of module "kid" (./kid)',)


def test_an_empty_module_stands_in_where_the_error_points_elsewhere():
    symptom = ErrorSymptom(summary="Operation failed", quote="   6:   a = 1 / 0")
    repro = tidy(repro_of(CALL, "init", symptom=symptom))
    assert 'variable "size" {}' in repro.files["kid/main.tf"]
    assert (repro.missing, repro.notes[0].asks) == ((), 'the files of module "kid" (./kid)')
