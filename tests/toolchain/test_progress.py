import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Page
from tfrepro import progress
from tfrepro.progress import Stopped, chains, described, doing
from tfrepro.report import live

HOSTILE = "[bold]a\x1b[2J\n::error::b ##[group] :smile:"


def eventually(look):
    deadline = time.monotonic() + 30
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def under_way(text):
    return eventually(lambda: next((d for d in map(described, chains()) if text in d), None))


@pytest.fixture
def shown(capsys, monkeypatch):
    """Waits until a text is on standard error, and gives all that came before it too."""
    monkeypatch.setattr(live, "QUIET_SECONDS", 0)
    monkeypatch.setattr(live, "LOOK_SECONDS", 0.01)
    pieces = []

    def so_far(text=""):
        def look():
            out, err = capsys.readouterr()
            assert not out
            pieces.append(err)
            return text in "".join(pieces)

        eventually(look)
        return "".join(pieces)

    return so_far


def test_a_short_command_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(live, "QUIET_SECONDS", 60)
    with live.showing_progress(), doing("reading"):
        time.sleep(2 * live.LOOK_SECONDS)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("term", [None, "dumb"])
def test_a_log_gets_a_line_now_and_then_in_which_text_stays_text(shown, monkeypatch, term):
    monkeypatch.setenv("TTY_COMPATIBLE", "1" if term else "0")
    monkeypatch.setenv("TERM", term or "xterm")
    with doing("trying v1"), doing(HOSTILE), live.showing_progress():
        shown("\n")
        time.sleep(0.1)
    line = "trying v1 > [bold]a[2J ::error::b ## [group] :smile:"
    assert re.fullmatch(rf"\[\d+ s\] {re.escape(line)}\n", shown())


def test_a_terminal_is_clear_as_soon_as_the_last_wait_has_ended(shown, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with live.showing_progress():
        with doing("trying v1"), doing(HOSTILE) as wait:
            wait.received(1_000_000, 4_000_000)
            shown("  [bold]a[2J ::error::b ## [group] :smile: (1.0 of 4.0 MB")
        written = shown()
    assert "\x1b[2J" not in written
    assert written.count("\n") == written.count("\x1b[1A"), "every line is taken back"


def test_a_download_tells_the_time_left():
    wait = progress.Wait("downloading", began=time.monotonic() - 50)
    wait.received(25_000_000, 100_000_000)
    assert str(wait) == "downloading (25.0 of 100.0 MB, 2 min 30 s left)"
    wait.received(25_000_000, None)
    assert str(wait) == "downloading (25.0 MB)"


def test_work_that_is_no_longer_wanted_stops_at_its_next_wait():
    stopping = threading.Event()
    with progress.until(stopping), doing("downloading") as wait:
        stopping.set()
        assert chains() == []
        with pytest.raises(Stopped):
            wait.received(1, 2)
        with pytest.raises(Stopped), doing("running"):
            pass
    assert chains() == []


def test_one_tfrepro_shows_its_download_and_another_that_it_waits_for_it(world, start):
    archive = world.hashicorp.publish("1.9.8", random.Random(0).randbytes(2_000_000))
    pages, gate = world.hashicorp.site.pages, threading.Event()
    pages[archive] = Page(pages[archive], gate=gate)
    with ThreadPoolExecutor() as pool:
        try:
            first = pool.submit(start().cli, "terraform", "1.9.8")
            assert "> downloading terraform 1.9.8 (" in under_way(" of 2.0 MB")
            second = pool.submit(start().cli, "terraform", "1.9.8")
            under_way("waiting for the cache's lock, as terraform 1.9.8 is being")
        finally:
            gate.set()
    assert first.result() == second.result()
