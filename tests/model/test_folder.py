import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.building import repro_of
from tfrepro.errors import BadInput
from tfrepro.model.files import MAX_FILES, is_safe_path
from tfrepro.model.folder import read_folder, write_folder
from tfrepro.model.repro import Note, Span
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Pins

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")) | st.sampled_from(
    ['a\n[steps]\n"""\n', "a\r\nb\r\n", "\\"]
)


@given(TEXT)
def test_a_folder_reads_back_whole(tmp_path_factory, text):
    repro = repro_of(
        {"main.tf": text, "a/b/c.tf": "", "terraform.tfstate": "{}", ".hidden/x.tf": text},
        Switch(providers={"a/b": "1.0.0"}),
        Command(args=("plan", text), env={"A": text}, stdin=text),
        Edit(files={"main.tf": text}, remove=["a/b/c.tf"]),
        Switch(),
        Outside(),
        Shell(script=text),
        title=text,
        symptom=ErrorSymptom(summary="Boom", detail=text, step=2),
        good=Pins(version="1.5"),
        variants=[{"main.tf": text}],
        notes=[Note(kind="read", rule="r", text=text, where=Span(first=1, last=2))],
    )
    folder = tmp_path_factory.mktemp("saved") / "repro"
    write_folder(repro, folder)
    assert read_folder(folder) == repro


def test_a_plain_folder_gets_the_ladder_and_leaves_out_links_and_plugins(tmp_path):
    (tmp_path / "main.tf").write_bytes(b"\xef\xbb\xbf# x")
    (tmp_path / ".terraform").mkdir()
    (tmp_path / ".terraform/plugin").write_text("x")
    (tmp_path / "link.tf").symlink_to(__file__)
    repro = read_folder(tmp_path)
    assert repro.files == {"main.tf": "# x"}
    assert [step.name for step in repro.steps] == ["init", "validate", "plan", "apply", "plan"]
    assert "link.tf" in repro.notes[0].text


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("format = ", "Invalid value"),
        ("format = 2", "has format 2"),
        ("title = 'x'", "no `format`"),
        ("format = 1\ntitel = 'x'", "titel: there is no such key"),
        ("format = 1\n[versions]\nversion = 'new'", "versions.version: 'new' is not a version"),
        ("format = 1\n[[steps]]\nkind = 'terraform'", "steps.1.terraform.args: Field required"),
        ("format = 1\n[[steps]]\nkind = 'edit'\nremove = ['../x']", "not a plain relative path"),
        ("format = 1\n[symptom]\nkind = 'crash'\nstep = 4", "symptom.step is 4, of 0 steps"),
        ("format = 1\n[symptom]\nkind = 'output'", "says nothing to look for"),
    ],
)
def test_a_mistake_is_named(tmp_path, manifest, message):
    (tmp_path / "repro.toml").write_text(manifest)
    with pytest.raises(BadInput, match=message):
        read_folder(tmp_path)


def test_too_many_files_are_refused(tmp_path):
    for number in range(MAX_FILES + 1):
        (tmp_path / f"{number}.tf").touch()
    with pytest.raises(BadInput, match="past the limit"):
        read_folder(tmp_path)


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "main.tf").write_text("mine")
    with pytest.raises(BadInput, match="not empty"):
        write_folder(repro_of("theirs", "plan"), tmp_path)
    assert (tmp_path / "main.tf").read_text() == "mine"


@pytest.mark.parametrize(
    "path", ["../a", "/a", "a//b", "a\\b", "C:a", "a\nb", ".git/config", "Repro.toml", ""]
)
def test_unsafe_paths(path):
    assert not is_safe_path(path)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('[symptom]\nkind = "diff"\nstep = 1\n[[steps]]\nkind = "edit"', "runs nothing"),
        ('[[steps]]\nkind = "terraform"\nargs = ["terraform", "plan"]', "each on its own"),
        ('[[steps]]\nkind = "terraform"\nargs = ["plan -lock=false"]', "each on its own"),
    ],
)
def test_a_slip_that_would_pass_for_a_verdict_is_refused(tmp_path, manifest, message):
    (tmp_path / "repro.toml").write_text(f"format = 1\n{manifest}\n")
    with pytest.raises(BadInput, match=message):
        read_folder(tmp_path)
