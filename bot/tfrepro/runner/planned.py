"""Takes the actions of a step's plan from the plan's JSON, which no wording can mislead.

The reporter's step runs as it was written. If it saved no plan, a second plan is made after it, and
counts only if it prints the same headings. Runs that print the same headings share one answer, so
a series pays for one more plan and not for one in each run.
"""

from pydantic import TypeAdapter, ValidationError

from tfrepro.model.observation import Planned, StepRecord
from tfrepro.output.plans import heading_lines
from tfrepro.runner.interpreter import Script, call
from tfrepro.runner.shared_mount import with_functions
from tfrepro.runner.shell import functions
from tfrepro.sandbox.sandbox import Sandbox

# Plans whose addresses hold a random key never repeat. Past this many, their headings are read.
_MAX_PLANS = 8
_PLANNED: TypeAdapter[Planned] = TypeAdapter(Planned)


class PlanReader:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._known: dict[tuple[str, ...], Planned | None] = {}

    def with_plan(self, sandbox: Sandbox, record: StepRecord, script: Script) -> StepRecord:
        """The record with its planned actions, if the step and the release can give them."""
        if not script.plan_json or record.failed or not (printed := heading_lines(record.output)):
            return record
        if printed not in self._known and len(self._known) < _MAX_PLANS:
            self._known[printed] = self._read(sandbox, script, printed)
        return record.replace(planned=self._known.get(printed))

    def _read(self, sandbox: Sandbox, script: Script, printed: tuple[str, ...]) -> Planned | None:
        asked = call("print_planned", script.plan_json, functions("planned.jq"))
        done = sandbox.execute(with_functions(asked), self._seconds)
        if done.limit:
            sandbox.sweep()
        second_plan, _, answer = done.output.rstrip().rpartition("\n")
        if done.exit_status != 0 or (second_plan and heading_lines(second_plan) != printed):
            return None
        try:
            return _PLANNED.validate_json(answer)
        except ValidationError:
            return None
