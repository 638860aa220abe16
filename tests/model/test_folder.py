import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.model.samples import with_every_key
from tests.support.building import repro_of, tfrepro
from tfrepro.errors import BadInput
from tfrepro.model.files import MAX_FILES, is_safe_path
from tfrepro.model.folder import read_folder, write_folder

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")) | st.sampled_from(
    ['a\n[steps]\n"""\n', "a\r\nb\r\n", "\\"]
)


@given(TEXT)
def test_a_folder_reads_back_whole(tmp_path_factory, text):
    repro = with_every_key(text)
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


def test_what_a_killed_run_leaves_is_no_part_of_a_folder(tmp_path):
    (tmp_path / ".tfrepro-1").mkdir()
    (tmp_path / ".tfrepro-1/history.json").write_text("{}")
    (tmp_path / ".tfrepro-2").write_text("{}")
    repro = repro_of("# x", "plan")
    write_folder(repro, tmp_path)
    assert read_folder(tmp_path) == repro


def test_a_mistake_names_the_file(tmp_path):
    (tmp_path / "repro.toml").write_text("format = 2\ntitel = 'x'")
    with pytest.raises(BadInput, match=f"{tmp_path}/repro.toml: titel"):
        read_folder(tmp_path)


def test_an_edit_cannot_come_through_a_link(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/main.tf").touch()
    (tmp_path / "repro").mkdir()
    (tmp_path / "repro/after").symlink_to(tmp_path / "elsewhere")
    for name in ("after", "../elsewhere"):
        (tmp_path / "repro/repro.toml").write_text(f"format = 2\nsteps = [{{ files = '{name}' }}]")
        with pytest.raises(BadInput, match="there is no folder"):
            read_folder(tmp_path / "repro")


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


def test_extract_shows_all_that_a_folder_asks_for(tmp_path):
    write_folder(with_every_key("x"), tmp_path)
    shown = tfrepro("extract", tmp_path).stdout
    for line in (
        "a.zip (binary)",
        "must fail",
        "gets SIGTERM 0.5 s after it prints 'x'",
        "during step 7 after 1 s",
        "Also seen\n  query\n    step: 2\n    of: plan\n    jq: . x",
        "Expected\n  warning\n    summary: Hm",
    ):
        assert f"{line}\n" in shown
