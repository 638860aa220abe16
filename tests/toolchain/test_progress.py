import re

import pytest

from tfrepro.report.live import watching


def download_twenty():
    with watching() as watcher:
        for number in range(20):
            for done in (500_000, 1_000_000):
                watcher.downloading(f"package{number} 1.0", done, 1_000_000)


@pytest.mark.parametrize("term", [None, "dumb"])
def test_a_log_gets_one_line_for_twenty_downloads(capsys, monkeypatch, term):
    monkeypatch.setenv("TTY_COMPATIBLE", "1" if term else "0")
    monkeypatch.setenv("TERM", term or "xterm")
    download_twenty()
    assert capsys.readouterr().err == "fetching programs that are not in the cache yet\n"


def test_a_terminal_gets_one_display_that_adds_them_up(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    download_twenty()
    shown = capsys.readouterr().err
    assert re.findall(r"fetching[^\n]*", shown)[-1] == (
        "fetching programs: 20 MB so far, file 20 (package19 1.0)"
    )
    assert shown.count("\n") == shown.count("\x1b[1A"), "every line is taken back"
