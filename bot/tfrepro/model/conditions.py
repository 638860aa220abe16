"""Ways to run a repro that a real machine can produce, and that move the rate of a race."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, StrictBool, ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.go_names import FunctionName, short_name
from tfrepro.model.value import Value

_SYNTAX = (
    "parallelism=1..256, GOMAXPROCS=1..256, GOGC=1..10000, copies=2..100, hold, hold=FUNCTION, "
    "log, load, untuned and stall=terraform|providers|emulators, with commas between"
)
# Terraform's own number of operations at once.
_USUAL_WIDTH = 10


class Conditions(Value):
    """With nothing set, a run is plain."""

    # The configuration is run this many times over, in one graph.
    copies: Annotated[int, Field(ge=2, le=100)] | None = None
    # A thread waits for a moment as it enters this function. True stands for all that take a lock.
    hold: StrictBool | FunctionName = False
    parallelism: Annotated[int, Field(ge=1, le=256)] | None = None
    gomaxprocs: Annotated[int, Field(ge=1, le=256)] | None = None
    gogc: Annotated[int, Field(ge=1, le=10_000)] | None = None
    # A trace log is written. Each of its lines is a place where one thread may overtake another.
    log: bool = False
    # A busy process competes with each step.
    load: bool = False
    # The variables that make runs faster are left out, since they move some races.
    untuned: bool = False
    # These are stopped again and again, for a fraction of a second. An emulator then replies late.
    stall: Literal["terraform", "providers", "emulators"] | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """The reverse of `str`."""
        fields: dict[str, str | bool] = {}
        for word in text.replace(",", " ").split():
            name, sign, value = word.partition("=")
            name = name.lower().lstrip("-")
            fields[name] = not sign or (short_name(value) if name == "hold" else value.lower())
        bare = {name for name, value in fields.items() if value is True}
        try:
            if fields and bare <= {"hold", "log", "load", "untuned"}:
                return cls.model_validate(fields)
        except ValidationError:
            pass
        raise BadInput(f"conditions are {_SYNTAX}; not {text!r:.80}")

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    def __str__(self) -> str:
        named = ((name.upper() if name.startswith("go") else name, value) for name, value in self)
        return ",".join(name if v is True else f"{name}={v}" for name, v in named if v)

    @property
    def function(self) -> str | None:
        """The one at which threads are held."""
        return self.hold if isinstance(self.hold, str) else None

    @property
    def variables(self) -> dict[str, str]:
        values = {"GOMAXPROCS": self.gomaxprocs, "GOGC": self.gogc, "TF_LOG": self.log and "trace"}
        return {name: str(value) for name, value in values.items() if value}

    @property
    def may_delay(self) -> bool:
        """Whether a step can take much longer than it would in a plain run."""
        narrow = any(n and n < _USUAL_WIDTH for n in (self.parallelism, self.gomaxprocs))
        slowed = self.copies or self.hold or self.gogc or self.log or self.load or self.stall
        return bool(narrow or slowed)


PLAIN = Conditions()


class Attempt(Value):
    """The runs under one set of conditions that told something."""

    conditions: Conditions = PLAIN
    runs: NonNegativeInt = 0
    hits: NonNegativeInt = 0
    # That the steps took, in all.
    seconds: NonNegativeFloat = 0
    # Why these conditions could not be brought about, or no longer.
    lack: str = ""
