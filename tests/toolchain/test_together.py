import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from tfrepro.errors import Failure, Unavailable
from tfrepro.progress import Stopped, Wait
from tfrepro.toolchain.children import run_child
from tfrepro.toolchain.together import in_background, side_by_side
from tfrepro.toolchain.wheels import _follow


def test_work_overlaps_and_keeps_its_order():
    everybody = threading.Barrier(3, timeout=30)

    def meet(name):
        everybody.wait()
        return name

    assert side_by_side(partial(meet, name) for name in "abc") == ["a", "b", "c"]


def test_the_error_is_that_of_the_first_in_order_and_not_in_time():
    def fail(error, seconds):
        time.sleep(seconds)
        raise error

    with pytest.raises(Unavailable):
        side_by_side([partial(fail, Unavailable("a"), 0.05), partial(fail, Failure("b"), 0)])


def test_a_child_that_is_no_longer_wanted_is_ended():
    script = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"
    heard = []
    with in_background(
        lambda: run_child([sys.executable, "-c", script], 60, hear=heard.append)
    ) as [running]:
        while not (any(heard) or running.done()):
            time.sleep(0.01)
    assert isinstance(running.exception(10), Stopped)
    assert not Path("/proc", heard[-1].strip()).exists()


def test_pips_lines_tell_the_file_and_its_bytes():
    wait = Wait("asking pip")
    printed = "Downloading moto-5.2.7-py3-none-any.whl (8.0 MB)\nProgress 2000000 of 8000000\n"
    _follow(wait, printed + "Progress 4000000 of 80")
    assert str(wait) == "downloading moto (2.0 of 8.0 MB)"
    _follow(wait, printed + "Installing collected packages: moto\n")
    assert str(wait) == "unpacking Python packages"
