import os
import pty
import select
import subprocess
import termios
import time
from contextlib import contextmanager

import pytest

from tests.support.building import TFREPRO, repro_of, tfrepro
from tfrepro.model.folder import write_folder
from tfrepro.output.escapes import Screen

CONFIG = """
resource "null_resource" "a" {}
output "answer" { value = 6 * 7 }
"""


@pytest.fixture
def folder(tmp_path):
    repro = repro_of(CONFIG, "init", "apply", "plan", providers={"hashicorp/null": "3.2.3"})
    write_folder(repro, tmp_path / "repro")
    return tmp_path / "repro"


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.shown = b""
        self._read = 0

    def type(self, keys, then):
        os.write(self.descriptor, keys)
        deadline = time.monotonic() + 120
        while (at := self.shown.find(then, self._read)) < 0:
            assert select.select([self.descriptor], [], [], deadline - time.monotonic())[0], (
                self.shown
            )
            self.shown += os.read(self.descriptor, 4096)
        self._read = at + len(then)


@contextmanager
def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (31, 117))
    before = termios.tcgetattr(ours)
    with subprocess.Popen(
        [TFREPRO, "shell", *arguments], preexec_fn=lambda: os.login_tty(theirs)
    ) as process:
        try:
            terminal = Terminal(ours)
            terminal.type(b"", b" work $ ")
            yield terminal, process
            assert termios.tcgetattr(ours) == before
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)


def test_a_script_finds_the_programs_ready_and_gives_its_status(folder):
    script = """terraform version
terraform apply
echo "$(id -un) sees ${MY_SECRET-nothing} and $(ls /sys/class/net 2>/dev/null | grep -v lo)."
seq 50000
echo ::warning::x >&2
printf 'last'; exit 7
"""
    done = tfrepro("shell", folder, "--terraform=1.10.0", input=script, env={"MY_SECRET": "s"})
    assert done.returncode == 7, done.stderr
    for text in ("Terraform v1.10.0", "answer = 42", "nobody sees nothing and ."):
        assert text in done.stdout
    assert done.stdout.endswith("".join(f"{n}\n" for n in range(1, 50001)) + "last")
    assert "\x1b" not in done.stdout
    assert done.stderr.endswith(": :warning::x\n")
    assert sorted(path.name for path in folder.iterdir()) == ["main.tf", "repro.toml"]


def test_steps_run_first_and_long_input_arrives_in_order(folder):
    lines = "".join(f"{n}\n" for n in range(1, 30001))
    script = f"terraform output\nsort -nc <<END && echo sorted\n{lines}END\n"
    done = tfrepro("shell", folder, "--after=2", input=script)
    assert (done.returncode, done.stdout) == (0, "answer = 42\nsorted\n")


def test_on_a_terminal_prompts_and_keys_work(folder, sandbox_name):
    with on_terminal(folder, "--sandbox", sandbox_name) as (terminal, process):
        terminal.type(b"stty size\r", b"31 117")
        terminal.type(b"terraform apply\r", b"Enter a value")
        terminal.type(b"yes\r", b"answer = 42")
        terminal.type(b"sh -c 'echo $((5 * 5))s; exec sleep 500'\r", b"25s")
        terminal.type(b"\x03", b" work $ ")
        terminal.type(b"echo status $?\r", b"status 130")
        terminal.type(rb"printf '\e]52;c;eA==\a\e[6n\e[32m%s\n' green" + b"\r", b"\x1b[32mgreen")
        assert b"\x1b]" not in terminal.shown
        assert b"\x1b[6n" not in terminal.shown
        # Each set of terminals is a file system of its own.
        ours = os.stat("/dev/pts").st_dev  # noqa: PTH116
        terminal.type(b'[ $(stat -Lc %%d "$(tty)") != %d ]; echo own $?\r' % ours, b"own 0")
        terminal.type(b"exit 5\r", b"\x1b[?25h")
        assert process.wait(60) == 5


def test_one_key_leaves_a_shell_that_does_not_listen(folder):
    with on_terminal(folder, "--after=0") as (terminal, process):
        terminal.type(b"trap '' INT; echo $((5 * 5))s; sleep 500\r", b"25s")
        terminal.type(b"\x1d", b"\x1b[?25h")
        assert process.wait(60) == 129


def test_bad_arguments_are_named(folder):
    for arguments, message in ((["-"], "is for the shell"), ([folder, "--after=9"], "has 3 steps")):
        done = tfrepro("shell", *arguments, input="")
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("size", [1, 2, 5, 1000])
@pytest.mark.parametrize(
    ("is_terminal", "shown"), [(True, "é\x1b[1mb\x1b[K\r\n::c6n"), (False, "éb\n: :c6n")]
)
def test_output_is_made_harmless_wherever_it_is_cut(size, is_terminal, shown):
    raw = "é\x1b]0;title\x1b\\\x1b[1mb\x1b[21t\x1bP$q\x1b\\\x05\x1b[K\r\n::c\x9b6n\x1b".encode()
    screen = Screen(is_terminal=is_terminal)
    pieces = [raw[at : at + size] for at in range(0, len(raw), size)]
    assert "".join(map(screen.feed, [*pieces, b""])) == shown
