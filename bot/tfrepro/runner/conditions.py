"""How a step is made to run under conditions."""

import re
from contextlib import suppress

from tfrepro.errors import Failure
from tfrepro.model.conditions import Conditions
from tfrepro.model.steps import Shell
from tfrepro.runner.interpreter import Running, call, environment_of
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.shared_mount import with_functions
from tfrepro.sandbox.backend import SCRATCH

TRACE = f"{SCRATCH}/trace.log"

_TRACE_SECONDS = 30
_TRACE_BYTES = 500_000
_WALK_A_GRAPH = ("apply", "destroy", "import", "plan", "refresh")
_PARALLELISM = re.compile(r"(?<![\w-])(--?parallelism[=\s\0]+)\d+")


def _with_parallelism(step: Running, width: int) -> Running:
    def rewritten(text: str) -> str:
        return _PARALLELISM.sub(rf"\g<1>{width}", text)

    env = {name: rewritten(value) for name, value in environment_of(step).items()}
    for name in (f"TF_CLI_ARGS_{command}" for command in _WALK_A_GRAPH):
        env[name] = f"{env.get(name, '')} -parallelism={width}".lstrip()
    if isinstance(step, Shell):
        return step.replace(env=env, script=rewritten(step.script))
    args = rewritten("\0".join(step.args)).split("\0") if step.args else ()
    return step.replace(env=env, args=args)


def under(step: Running, conditions: Conditions) -> Running:
    """They replace the step's own settings, but for a log of its own, which a check may read."""
    if conditions.parallelism:
        step = _with_parallelism(step, conditions.parallelism)
    variables = conditions.variables | ({"TF_LOG_PATH": TRACE} if conditions.log else {})
    if "TF_LOG" in f"{step} {step.env}":
        variables = {name: value for name, value in variables.items() if "TF_LOG" not in name}
    return step.replace(env=step.env | variables) if variables else step


def disturbances(conditions: Conditions) -> str:
    """Lines to go before a step's script."""
    calls = [call("beside_step", "compete")] * conditions.load
    calls += [call("stalling", conditions.stall)] * bool(conditions.stall)
    return "".join(f"{line}\n" for line in calls)


def trace_of(pool: SandboxPool, worker: int) -> str:
    """Of the run that the worker has just made. Empty if it cannot be had: the run still counts."""
    script = with_functions(call("print_trace", TRACE))
    with suppress(Failure), pool.sandbox(worker) as sandbox:
        done = sandbox.execute(script, _TRACE_SECONDS, _TRACE_BYTES)
        sandbox.sweep()
        return done.output
    return ""
