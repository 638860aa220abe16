"""Makes a sandbox ready for a shell, as a run would for one more step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tfrepro.errors import BadInput
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Program
from tfrepro.model.steps import Command, Edit, Shell, Switch
from tfrepro.model.symptoms import NoCheck
from tfrepro.runner.interpreter import UNATTENDED
from tfrepro.runner.repeat import persistently
from tfrepro.runner.runner import Runner
from tfrepro.runner.step_runner import StepRunner
from tfrepro.runner.terminal.session import RelayProgram, Session
from tfrepro.runner.trial import script_writer

_ON_A_TERMINAL = {
    **dict.fromkeys(UNATTENDED, ""),
    "TERM": "xterm",
    "TERMINFO": "/usr/share/terminfo",
}
# A script's bash drops the prompt from its environment.
_PROMPT = r"export PS1='\[\e[1;33m\]sandbox\[\e[0m\] \W \$ '"


@dataclass(frozen=True)
class Opened:
    session: Session
    programs: tuple[Program, ...]
    # The steps that were run beforehand.
    before: Observation


def _opening_steps(repro: Repro) -> int:
    """Up to the first step that runs anything, and that too if it is an `init`."""
    for index, step in enumerate(repro.steps):
        if not isinstance(step, Edit | Switch):
            return index + (isinstance(step, Command) and step.name == "init")
    return len(repro.steps)


def _shell_step(repro: Repro, after: int, on_terminal: bool) -> Shell:
    """With the folder and the variables of the command that would come next, or else the last."""
    nearest = (*repro.steps[after:], *reversed(repro.steps[:after]))
    like = next(step for step in nearest if isinstance(step, Command | Shell))
    command = RelayProgram.command(on_terminal=on_terminal)
    return Shell(
        script=f"{_PROMPT}\n{command}" if on_terminal else command,
        env=(_ON_A_TERMINAL if on_terminal else {}) | like.env,
        directory=like.directory,
    )


@contextmanager
def opened_shell(
    runner: Runner, repro: Repro, request: Request, after: int | None, *, on_terminal: bool
) -> Iterator[Opened]:
    """A shell once the steps up to `after` have run. Raises `Unavailable`."""
    if after is not None and after > len(repro.steps):
        raise BadInput(f"--after is {after}, and the repro has {len(repro.steps)} steps")
    after = _opening_steps(repro) if after is None else after
    if not repro.last_running_step:
        repro = repro.replace(steps=(*repro.steps, Shell(script=":")))
    stages = runner.stage(repro, request).stages
    stages = (*stages[:after], stages[max(after - 1, 0)])

    steps = (*repro.steps[:after], _shell_step(repro, after, on_terminal))
    unchecked = repro.replace(symptom=NoCheck(), also=(), expected=())
    resources = runner.resources
    providers = [program.name for program in stages[-1].programs[1:]]
    # Later steps may need an emulator too. With the shell, they may be past the limit on steps.
    whole = unchecked.model_copy(update={"steps": (*steps, *repro.steps[after:])})
    pool = resources.pool_for(whole, providers, RelayProgram.fetch)
    cut = unchecked.model_copy(update={"steps": steps})
    writer = script_writer(resources, pool, cut)
    *scripts, shell = (writer.script(number, stage) for number, stage in enumerate(stages, 1))

    step_runner = StepRunner(cut, scripts, pool, resources.mount, resources.settings)
    before = persistently(lambda: step_runner.run(0, goes_on=True))
    programs = (*stages[-1].programs, *(emulator.program for emulator in pool.emulators))
    with pool.sandbox(0) as sandbox:
        yield Opened(Session(sandbox, shell.text), programs, before)
