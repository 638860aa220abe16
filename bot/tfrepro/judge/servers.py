"""Whether a failure may come from a server that is ours, empty or not there at all."""

import re

from tfrepro.judge.causes import is_api_reply, lacks_server, tells_of_absence
from tfrepro.judge.facts import Circumstances, Facts
from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.model.steps import Command
from tfrepro.output.text import one_line


def _lacked_server(run_outcome: RunOutcome) -> bool:
    error = run_outcome.match.error if run_outcome.match else None
    # An error at one argument is about the configuration. Any other may be the provider's call.
    return bool(error and (lacks_server(error) or not re.match(r"\s*[\w-]+\s*=", error.snippet)))


def may_be_the_servers(run_outcome: RunOutcome, circumstances: Circumstances) -> bool:
    is_emulated = any(caveat.code == "emulated" for caveat in circumstances.caveats)
    return (
        (circumstances.backend_is_empty and tells_of_absence(one_line(run_outcome.sample)))
        or (circumstances.unserved and _lacked_server(run_outcome))
        or (is_emulated and is_api_reply(run_outcome.sample))
    )


def failed_to_connect(facts: Facts) -> bool:
    """Whether a run failed where our backend is set up, or where our server's client runs."""
    failed = (group.run_outcome.step for group in facts.groups if group.run_outcome.failure)
    steps = (facts.repro.steps[number - 1] for number in failed)
    return facts.runs.circumstances.backend_is_empty and any(
        not isinstance(step, Command) or step.name == "init" for step in steps
    )
