"""Becomes a command, with a tracer beside it that holds threads as they enter chosen functions.

Arguments: the file of sites, the log, the functions as a mask of their numbers, the longest hold
in seconds, the number of eager holds, and the command. The command keeps this process, so signals
and the exit status are its own. Every step pays for the imports, which is why there are so few.

After its eager holds, a function is left alone for longer and longer. One that is called in a loop
then costs a fraction of the time, and can still hold a thread late in a run.

The log gets a line `entered NUMBER` when a thread first waits at a function, and `refused` if the
kernel allows no tracing.
"""

# ruff: noqa: PTH116, PTH123

import ctypes
import os
import signal
import sys
import time
from _random import Random
from contextlib import suppress
from io import FileIO

_PEEK_USER, _POKE_USER, _CONTINUE, _STEP, _SEIZE, _LISTEN = 3, 6, 7, 9, 0x4206, 0x4208
# Threads and children are traced too, and none outlives the tracer with breakpoints in its code.
_FOLLOW_FORK, _FOLLOW_VFORK, _FOLLOW_CLONE, _SEE_EXEC, _KILL_AT_EXIT = 2, 4, 8, 16, 1 << 20
_OPTIONS = _FOLLOW_FORK | _FOLLOW_VFORK | _FOLLOW_CLONE | _SEE_EXEC | _KILL_AT_EXIT
_EXEC_EVENT, _STOP_EVENT = 4, 128
_ALL_THREADS = 0x40000000
_SET_TRACER = 0x59616D61
_INSTRUCTION_POINTER, _STACK_POINTER = 16 * 8, 19 * 8
_AT_ENTRY = 9
_BREAKPOINT = b"\xcc"

# Go preempts a thread that has been held, which then starts the function again. A call from the
# same place on the same stack is therefore taken for the same call, for this long after its hold.
_SAME_CALL_SECONDS = 0.03

_libc = ctypes.CDLL(None)
_ptrace = _libc.ptrace
_ptrace.argtypes, _ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long

# By device and inode, each program's functions: their numbers, and distances from its entry point.
Sites = dict[tuple[int, int], list[tuple[int, int]]]


def identity(path: str) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_dev, found.st_ino


def read_sites(path: str, mask: int) -> Sites:
    sites: Sites = {}
    with open(path, "rb") as file:
        for line in file:
            program, *words = line.split()
            pairs = zip(map(int, words[::2]), words[1::2], strict=True)
            sites[identity(program.decode())] = [(n, int(at)) for n, at in pairs if mask >> n & 1]
    return sites


def entry_point(process: int) -> int:
    with open(f"/proc/{process}/auxv", "rb") as file:
        words = memoryview(file.read()).cast("Q")
    return words[2 * words[::2].tolist().index(_AT_ENTRY) + 1]


def process_of(thread: int) -> int:
    with open(f"/proc/{thread}/status", "rb") as file:
        return int(file.read().partition(b"\nTgid:")[2].split()[0])


class Breakpoint:
    def __init__(self, memory: FileIO, address: int, function: int) -> None:
        self._memory = memory
        self.address = address
        self.function = function
        # For so long, at least one thread has waited here.
        self.seconds_held = 0.0
        self._free_at = 0.0
        # By stack pointer, when the last hold ended.
        self.released: dict[int, float] = {}
        self._original = os.pread(memory.fileno(), 1, address)
        self.set()

    def count_hold(self, start: float, end: float) -> None:
        """Holds that overlap count only for the time that they add."""
        self.seconds_held += max(end - max(start, self._free_at), 0)
        self._free_at = max(self._free_at, end)

    def set(self) -> None:
        os.pwrite(self._memory.fileno(), _BREAKPOINT, self.address)

    def lift(self) -> None:
        os.pwrite(self._memory.fileno(), self._original, self.address)


class Tracer:
    def __init__(self, sites: Sites, longest: float, eager: int, log: int) -> None:
        self._sites = sites
        self._longest = longest
        self._eager = eager
        self._log = log
        self._random = Random().random
        self._entered: set[int] = set()
        # By process, and by thread once that has trapped.
        self._breakpoints: dict[int, dict[int, Breakpoint]] = {}
        # The threads that are taking the one instruction that a breakpoint stood on.
        self._stepping: dict[int, Breakpoint] = {}
        # When to let a thread go, or with no thread, when to set the breakpoint again.
        self._due: list[tuple[float, int, Breakpoint]] = []

    def _plant(self, process: int) -> None:
        self._breakpoints[process] = planted = {}
        self._stepping.pop(process, None)
        if sites := self._sites.get(identity(f"/proc/{process}/exe")):
            entry = entry_point(process)
            memory = FileIO(f"/proc/{process}/mem", "r+")
            for function, distance in sites:
                planted[entry + distance] = Breakpoint(memory, entry + distance, function)

    def _hold(self, thread: int) -> bool:
        """False if the trap is not ours."""
        if thread not in self._breakpoints:
            self._breakpoints[thread] = self._breakpoints.get(process_of(thread), {})
        address = _ptrace(_PEEK_USER, thread, _INSTRUCTION_POINTER, 0) - len(_BREAKPOINT)
        if not (point := self._breakpoints[thread].get(address)):
            return False
        _ptrace(_POKE_USER, thread, _INSTRUCTION_POINTER, address)
        if point.function not in self._entered:
            self._entered.add(point.function)
            with suppress(OSError):
                os.write(self._log, b"entered %d\n" % point.function)
        stack, until = _ptrace(_PEEK_USER, thread, _STACK_POINTER, 0), time.monotonic()
        if until - point.released.get(stack, 0) > _SAME_CALL_SECONDS:
            start, until = until, until + self._random() * self._longest
            point.count_hold(start, until)
            point.released[stack] = until
        self._due.append((until, thread, point))
        return True

    def _stopped(self, thread: int, event: int, stop_signal: int) -> None:
        if event == _STOP_EVENT and stop_signal != signal.SIGTRAP:
            # It stays stopped until it gets SIGCONT, as it would untraced.
            _ptrace(_LISTEN, thread, 0, 0)
            return
        is_trap = not event and stop_signal == signal.SIGTRAP
        # It may have been killed meanwhile, or have a program that may not be read.
        with suppress(OSError, ValueError, IndexError):
            if event == _EXEC_EVENT:
                self._plant(thread)
            elif not event and thread in self._stepping:
                # If another signal came before the step, the thread will meet the breakpoint again.
                stop_signal *= not is_trap
                self._set_again(self._stepping.pop(thread))
            elif is_trap and self._hold(thread):
                return
        request = _STEP if thread in self._stepping else _CONTINUE
        _ptrace(request, thread, 0, 0 if event else stop_signal)

    def _set_again(self, point: Breakpoint) -> None:
        # A thread that is to step would take the breakpoint's trap for the end of its step.
        if point not in self._stepping.values():
            point.set()

    def _let_go(self, thread: int, point: Breakpoint) -> None:
        point.lift()
        holds = point.seconds_held / (self._longest / 2)
        if holds < self._eager:
            self._stepping[thread] = point
            _ptrace(_STEP, thread, 0, 0)
            return
        _ptrace(_CONTINUE, thread, 0, 0)
        rest = (1 + holds - self._eager) * self._longest
        self._due = [due for due in self._due if due[1] or due[2] is not point]
        self._due.append((time.monotonic() + rest, 0, point))

    def _carry_out(self, thread: int, point: Breakpoint) -> None:
        return self._let_go(thread, point) if thread else self._set_again(point)

    def run(self) -> None:
        """Raises ChildProcessError once nothing is left to trace."""
        while True:
            thread, status = os.waitpid(-1, os.WNOHANG | _ALL_THREADS)
            if thread and os.WIFSTOPPED(status):
                self._stopped(thread, status >> 16, os.WSTOPSIG(status))
            elif thread:
                self._breakpoints.pop(thread, None)
                self._stepping.pop(thread, None)
            first = min(self._due, key=lambda due: due[0], default=None)
            left = first[0] - time.monotonic() if first else 1
            if first and left <= 0:
                self._due.remove(first)
                with suppress(OSError):
                    self._carry_out(*first[1:])
            elif not thread:
                signal.sigtimedwait([signal.SIGCHLD], left)


def main(sites: str, log_path: str, mask: str, longest: str, eager: str, *command: str) -> None:
    step = os.getpid()
    # Yama lets a process be traced only by its ancestors, or by those whom it names and theirs.
    _libc.prctl(_SET_TRACER, ctypes.c_ulong(step), 0, 0, 0)
    if parent := os.fork():
        os.waitpid(parent, 0)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvp(command[0], command)
    seized, say_seized = os.pipe()
    if os.fork():
        os.close(say_seized)
        os.read(seized, 1)
        os._exit(0)
    os.setsid()
    os.closerange(0, 3)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    log = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    tracer = Tracer(read_sites(sites, int(mask, 16)), float(longest), int(eager), log)
    if _ptrace(_SEIZE, step, 0, _OPTIONS):
        os.write(log, b"refused\n")
        os._exit(0)
    os.close(say_seized)
    try:
        tracer.run()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
