"""Where in a program's own source it crashed."""

from dataclasses import dataclass

from tfrepro.judge.facts import Setup
from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.model.go_source import Frame, frame_in
from tfrepro.model.result import Program
from tfrepro.output.crashes import Call, Crash

# How many frames are shown of the libraries above the program's own frame, and of its callers.
_ABOVE = 3
_BELOW = 2
_MESSAGE_CHARACTERS = 500


@dataclass(frozen=True)
class CrashSite:
    frame: Frame
    # The panic and the frames round that one, without their arguments.
    trace: str


def _frame(call: Call, programs: tuple[Program, ...]) -> Frame | None:
    for program in programs:
        version = "" if program.origin == "local build" else program.version
        if frame := frame_in(program.name, version, call.function, call.path, call.line):
            return frame
    return None


def _trace(crash: Crash, own: int, programs: tuple[Program, ...]) -> str:
    def shown(call: Call) -> str:
        frame = _frame(call, programs)
        file = frame.file if frame else call.path.rpartition("/")[2]
        return f"{call.function}(...)\n\t{file}:{call.line}"

    above = [shown(call) for call in crash.calls[:own]]
    if own > _ABOVE + 1:
        above[_ABOVE - 1 : -1] = [f"... {own - _ABOVE} more frames of libraries"]
    below = map(shown, crash.calls[own : own + _BELOW + 1])
    return "\n".join([f"panic: {crash.message[:_MESSAGE_CHARACTERS]}", *above, *below])


def crash_site(seen: RunOutcome, setup: Setup) -> CrashSite | None:
    """None unless the run crashed, with a frame of a program that it ran."""
    crash = seen.match.crash if seen.match else None
    if not crash:
        return None
    # To an old provider, Terraform's own packages are a library.
    programs = setup.at_symptom[1:] if crash.origin == "provider" else setup.at_symptom[:1]
    for index, call in enumerate(crash.calls):
        if frame := _frame(call, programs):
            return CrashSite(frame, _trace(crash, index, programs))
    return None
