"""What provoking came to, in words and as a command."""

import shlex

from tfrepro.judge.provoking import best_attempt
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.conditions import Conditions
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.steps import Command
from tfrepro.templating import render

_MAX_COMMAND = 200
_HOLD = Conditions(hold=True)


def by_hand(repro: Repro, conditions: Conditions) -> str:
    """The symptom's command under these conditions. Empty if a command cannot say it."""
    step = repro.steps[symptom_step(repro) - 1]
    takes_us = conditions.load or conditions.stall or conditions.hold or conditions.copies
    if not isinstance(step, Command) or takes_us:
        return ""
    variables = conditions.variables | ({"TF_LOG_PATH": "trace.log"} if conditions.log else {})
    args = list(step.args)
    if conditions.parallelism:
        if step.name not in ("apply", "destroy", "import", "plan", "refresh"):
            return ""
        args.insert(args.index(step.name) + 1, f"-parallelism={conditions.parallelism}")
    settings = (f"{name}={shlex.quote(value)}" for name, value in (step.env | variables).items())
    command = " ".join([*settings, shlex.join(["terraform", *args])])
    return command if len(command) <= _MAX_COMMAND else ""


def provoking_account(result: Result) -> str:
    if not result.attempts:
        return ""
    best = best_attempt(result.attempts)
    return render(
        "provoking.j2",
        result=result,
        plain=result.attempts[0],
        others=[attempt for attempt in result.attempts[1:] if attempt.runs],
        best=best,
        lacking=next((one.lack for one in result.attempts if one.conditions == _HOLD), ""),
        by_hand=by_hand(result.repro, best.conditions) if best else "",
    )
