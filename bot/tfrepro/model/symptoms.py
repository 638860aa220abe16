"""What a report says goes wrong, or should happen, as something that a run can be checked for."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from tfrepro.model.files import Text
from tfrepro.model.value import Value, about

MAX_CHECKS = 20
MAX_QUERY_CHARACTERS = 4000
# For each jq program of a stranger's: a query, or the edit of a reply.
JQ_CPU_SECONDS = 5
JQ_MEMORY_MB = 512

Action = Literal[
    "create",
    "update",
    "replace",
    "destroy",
    "forget",
    "import",
    "move",
    "invoke",
    "defer",
    "read",
    "drift",
]
Document = Literal["plan", "state", "outputs", "stdout", "text"]

_KIND = about("What sort of check this is.")


class _Symptom(Value):
    step: Annotated[
        PositiveInt | None,
        about(
            "The step to look at, counted from 1. With none, an error, warning, crash, hang or "
            "output may come at any step, and a diff, a query or a mere success is looked for at "
            "the last that runs anything."
        ),
    ] = None
    quote: Annotated[
        str,
        about(
            "The reporter's own words that this check stands for. Under `--report` they have to "
            "be found in the report."
        ),
    ] = ""


class ErrorSymptom(_Symptom):
    """One error. With no summary, `detail` is a fragment from anywhere in an error."""

    kind: Annotated[Literal["error"], _KIND] = "error"
    summary: Annotated[str, about("The headline, without `Error:`.")] = ""
    detail: Annotated[str, about("Words from under the headline.")] = ""
    address: Annotated[str, about("The resource that the error is about.")] = ""
    expected: Annotated[
        str, about("The error that the reporter wanted instead. One that matches it is no hit.")
    ] = ""


class WarningSymptom(_Symptom):
    """One warning. With no summary, `detail` is a fragment from anywhere in a warning."""

    kind: Annotated[Literal["warning"], _KIND] = "warning"
    summary: Annotated[str, about("The headline, without `Warning:`.")] = ""
    detail: Annotated[str, about("Words from under the headline.")] = ""
    address: Annotated[str, about("The resource that the warning is about.")] = ""


class CrashSymptom(_Symptom):
    """A panic, caught or not. With no message and no frames, any panic is a hit."""

    kind: Annotated[Literal["crash"], _KIND] = "crash"
    message: Annotated[str, about("What follows `panic:`.")] = ""
    frames: Annotated[
        tuple[str, ...],
        about("Function names, innermost first, without Go's runtime and the panic handlers."),
    ] = ()
    origin: Annotated[Literal["core", "provider"] | None, about("The program that panics.")] = None


class DiffSymptom(_Symptom):
    """The plan that a step prints holds a change. Whatever is given narrows which one."""

    kind: Annotated[Literal["diff"], _KIND] = "diff"
    address: Annotated[
        str, about("A full address, or its start: a resource without its key, or only its type.")
    ] = ""
    action: Annotated[Action | None, about("What the plan would do to it.")] = None
    attributes: Annotated[tuple[str, ...], about("The attributes that change.")] = ()


class OutputSymptom(_Symptom):
    """A wrong value, a missing line or a wrong exit status. All that is given must hold.

    Texts match as whole words, whatever the spacing. A `*` stands for any part of a word. Where
    `present` is empty and no exit status is given, the step must also succeed.
    """

    kind: Annotated[Literal["output"], _KIND] = "output"
    present: Annotated[tuple[str, ...], about("Texts that the step prints.")] = ()
    absent: Annotated[tuple[str, ...], about("Texts that the step does not print.")] = ()
    exit_status: Annotated[int | None, about("The status that the step ends with.")] = None
    whole_lines: Annotated[
        bool, about('Each of `present` fills its lines, so that "9" is not found in "9 days".')
    ] = False
    in_order: Annotated[bool, about("`present` has to come in its order.")] = False
    identical: Annotated[
        tuple[str, ...], about("Root outputs whose values, or elements, all come out the same.")
    ] = ()

    @property
    def is_mere_success(self) -> bool:
        """Whether any healthy run would show it."""
        return not (self.present or self.identical or self.exit_status)


class QuerySymptom(_Symptom):
    """A jq query on a JSON document, taken after the step. It holds if its last value is `true`."""

    kind: Annotated[Literal["query"], _KIND] = "query"
    of: Annotated[
        Document,
        about(
            "`plan`: `show -json` of the step's own plan. `state`: `show -json` of the state. "
            "`outputs`: an object of the root outputs' plain values. `stdout`: what the step "
            "prints on standard output. `text`: the same as one exact string, under `.stdout`."
        ),
    ]
    jq: Annotated[
        Text,
        Field(min_length=1, max_length=MAX_QUERY_CHARACTERS),
        about('The query, such as `.name == "blue"`.'),
    ]


class HangSymptom(_Symptom):
    """The step is still going after `seconds`, having printed `marker`."""

    kind: Annotated[Literal["hang"], _KIND] = "hang"
    seconds: Annotated[PositiveFloat, about("How long a step runs before it has hung.")] = 20
    marker: Annotated[str, about("Text that the step has printed by then.")] = ""


class NoCheck(_Symptom):
    """No symptom was named, or `quote` describes one that cannot be turned into a check.

    Runs are compared with each other. Their disagreement counts as the symptom where nothing
    was described, or where the report says that the trouble comes and goes.
    """

    kind: Annotated[Literal["none"], _KIND] = "none"


_Checkable = (
    ErrorSymptom
    | WarningSymptom
    | CrashSymptom
    | DiffSymptom
    | OutputSymptom
    | QuerySymptom
    | HangSymptom
)
Check = Annotated[_Checkable, Field(discriminator="kind")]
Symptom = Annotated[_Checkable | NoCheck, Field(discriminator="kind")]
