"""Runs bash, and carries its input and output as lines of a word and base64.

Arguments: the FIFO to make for lines from the host, and `terminal` or `pipes`.
From the host: `input`, which ends the input when it is empty, and `size`.
To the host: `alive` each second, `stdout`, `stderr`, and at last `status`.
"""

import base64
import fcntl
import os
import select
import signal
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress

# A line shorter than PIPE_BUF is written whole, and other scripts share the pipe.
_CHUNK = 2048
# Jobs in the background may go on printing for ever.
_DRAIN_SECONDS = 1


def _say(word: str, data: bytes = b"") -> None:
    os.write(1, b"%s %s\n" % (word.encode(), base64.b64encode(data)))


def _listen(fifo: int, shell_input: int) -> None:
    for line in os.fdopen(fifo, "rb"):
        word, _, encoded = line.partition(b" ")
        data = base64.b64decode(encoded)
        with suppress(OSError):
            if word == b"size":
                rows, columns = map(int, data.split())
                termios.tcsetwinsize(shell_input, (rows, columns))
            elif not data:
                os.close(shell_input)
            while word == b"input" and data:
                data = data[os.write(shell_input, data) :]


def _on_terminal() -> tuple[subprocess.Popen[bytes], int, dict[int, str]]:
    ours, theirs = os.openpty()
    shell = subprocess.Popen(
        ["/bin/bash", "--norc", "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    return shell, os.dup(ours), {ours: "stdout"}


def _on_pipes() -> tuple[subprocess.Popen[bytes], int, dict[int, str]]:
    (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = (os.pipe() for _ in range(3))
    shell = subprocess.Popen(
        ["/bin/bash", "-s"], stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    return shell, to_stdin, {from_stdout: "stdout", from_stderr: "stderr"}


def _pass_on(outputs: dict[int, str], seconds: float) -> bool:
    """Whether there was any output. It never ends, since we hold the other ends too."""
    ready = select.select(list(outputs), [], [], seconds)[0]
    for descriptor in ready:
        _say(outputs[descriptor], os.read(descriptor, _CHUNK))
    return bool(ready)


def main(path: str, kind: str) -> None:
    # The driver starts scripts in the background, where these are ignored, as children inherit.
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    os.mkfifo(path)
    # As a writer too, so that it does not end after each line.
    fifo = os.open(path, os.O_RDWR)
    shell, shell_input, outputs = _on_terminal() if kind == "terminal" else _on_pipes()
    threading.Thread(target=_listen, args=(fifo, shell_input), daemon=True).start()
    due = 0.0
    while shell.poll() is None:
        if time.monotonic() > due:
            _say("alive")
            due = time.monotonic() + 1
        _pass_on(outputs, 0.1)
    due = time.monotonic() + _DRAIN_SECONDS
    # A pipe holds 64 KB, all of which the shell may have written, however slow the host is.
    owed = 2 * (1 << 16) // _CHUNK
    while _pass_on(outputs, 0.05) and (owed > 0 or time.monotonic() < due):
        owed -= 1
    status = shell.returncode
    _say("status", b"%d" % (status if status >= 0 else 128 - status))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
