"""Settings files as the release wrote them, as people save them, and with mistakes."""

import os
import tomllib
from pathlib import Path

import pytest

from tfrepro.errors import BadInput
from tfrepro.settings import SETTINGS_FILE, Settings, load_settings

RELEASED = Path(__file__).with_name("format-1")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SETTINGS_FILE.parent.mkdir()
    for name in [name for name in os.environ if name.startswith("TFREPRO_")]:
        monkeypatch.delenv(name)


def refusal(**flags):
    with pytest.raises(BadInput) as raised:
        load_settings(**flags)
    return str(raised.value)


def test_the_file_that_the_release_wrote_gives_the_defaults_that_it_shows():
    defaults, text = Settings(), (RELEASED / "init.toml").read_text()
    shown = [line.removeprefix("# ") for line in text.splitlines() if " = " in line]
    assert len(shown) == 5
    for content in (text, "\n".join(shown)):
        SETTINGS_FILE.write_text(content)
        assert load_settings() == defaults


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_every_setting_of_the_release_opens_whole(encoding, newline):
    text = (RELEASED / "every-setting.toml").read_text()
    SETTINGS_FILE.write_text(text, encoding=encoding, newline=newline)
    written = tomllib.loads(text)
    assert load_settings().model_dump(mode="json", include=set(written)) == written


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rusn = 3", ": there is no setting rusn (did you mean runs?)"),
        ("on-open = true", ": there is no setting on-open (did you mean on_open?)"),
        ("zzz = 3", ": there is no setting zzz"),
        ("[tfrepro]\nruns = 3", ": settings go at the top of the file, not under [tfrepro]"),
        ('runs = "many"', ": runs has to be a whole number, not 'many'"),
        ("jobs = 1000", ": jobs has to be at most 256, not 1000"),
        ("budget = 0", ": budget has to be more than 0, not 0"),
        ("tuning = 3", ": tuning has to be true or false, not 3"),
        ("format = 2", ": format has to be 1, not 2"),
        (
            'sources = ["conda"]',
            ": sources has to be 'official' or 'conda-forge', not 'conda' "
            "(did you mean conda-forge?)",
        ),
        ("role = write", " is not valid TOML: Invalid value (at line 1, column 8)"),
    ],
)
def test_a_mistake_in_the_file_is_named(line, message):
    SETTINGS_FILE.write_text(line)
    assert refusal() == f".github/tfrepro.toml{message}"


def test_a_file_in_another_encoding_is_named():
    SETTINGS_FILE.write_text("runs = 3", encoding="utf-16")
    assert refusal() == ".github/tfrepro.toml is not UTF-8, which TOML has to be"


def test_the_blame_goes_to_the_value_that_counts(monkeypatch):
    SETTINGS_FILE.write_text("runs = 3")
    monkeypatch.setenv("TFREPRO_RUNS", "x")
    assert refusal() == "TFREPRO_RUNS has to be a whole number, not 'x'"
    assert refusal(runs=0) == "--runs has to be at least 1, not 0"
