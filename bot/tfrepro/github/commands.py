"""Reads the options of a `/repro` command."""

import difflib
import math
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar, get_args

from tfrepro.errors import BadInput
from tfrepro.model.findings import MAX_CELLS
from tfrepro.model.request import MAX_COMMENT_BUDGET, Request, step_named
from tfrepro.model.value import Value
from tfrepro.model.versions import LATEST, TOOLS, Pins, Tool

T = TypeVar("T")
Action = Literal["run", "help", "bisect", "shrink", "matrix", "explain", "verify", "reset"]

ACTIONS: tuple[Action, ...] = get_args(Action)
MAX_LINE = 1000
# Each option, with a value to show it with.
OPTIONS = {
    "runs": "40",
    "budget": "300",
    "terraform": "1.9.8",
    "tofu": "1.9.1",
    "provider": "hashicorp/aws=5.86.0",
    "expect": "some text",
    "step": "plan",
    "axis": "terraform",
    "commit": "0123456789abcdef0123456789abcdef01234567",
}

# Phones and editors curl the quotes round a value. Those inside it are the user's own.
_CURLED = re.compile(r"=[“„‘]([^\"]*?)[”“’](?=\s|$)")


class Command(Value):
    action: Action = "run"
    request: Request = Request()
    axis: str | None = None
    # The head of a pull request that the maintainer has read.
    commit: str | None = None
    # The two sides of a matrix.
    clis: tuple[Pins, ...] = ()
    providers: tuple[Pins, ...] = ()


class Mistake(BadInput):
    """A command that cannot be run, and the nearest one that can."""

    def __init__(self, problem: str, nearest: str) -> None:
        super().__init__(problem)
        self.nearest = nearest


def _nearest(word: str, names: Iterable[T]) -> T | None:
    by_text = {str(name): name for name in names}
    close = difflib.get_close_matches(word, by_text, n=1)
    return by_text[close[0]] if close else None


def _written(name: str, value: str) -> str:
    if re.fullmatch(r"[\w./=,-]+", value):
        return f"{name}={value}"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{name}="{escaped}"'


def _count(text: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not 1 <= int(text) <= most:
        raise ValueError(f"takes a whole number from 1 to {most}")
    return int(text)


def _pins(make: Callable[[str], Pins], versions: str, form: str) -> list[Pins]:
    try:
        return [make(version) for version in dict.fromkeys(versions.lower().split(","))]
    except ValueError:
        raise ValueError(f"takes {form}, where VERSION is like 1.9.8, 1.9 or {LATEST}") from None


def _axis(text: str) -> str:
    name = {"tofu": "opentofu"}.get(text.lower(), text.lower())
    if name not in (*TOOLS, "module"):
        _pins(lambda v: Pins(providers={name: v}), LATEST, "")
    return name


class _Reader:
    """Takes one word after another. A wrong one is noted, and its nearest valid form is taken."""

    def __init__(self, max_runs: int) -> None:
        self.limits = {"runs": max_runs, "budget": MAX_COMMENT_BUDGET}
        self.action: Action = "run"
        self.values: dict[str, object] = {}
        self.clis: list[Pins] = []
        self.providers: list[Pins] = []
        self.problems: list[str] = []
        self.mended: list[str] = []

    def read(self, words: list[str]) -> None:
        for position in range(len(words)):
            if not words:
                return
            typed, equals, value = words.pop(0).partition("=")
            name = typed.lower().strip("-:")
            name = {"opentofu": "tofu", "tf": "terraform", "providers": "provider"}.get(name, name)
            if position == 0 and not equals and name not in OPTIONS and self._action(name):
                continue
            if option := _nearest(name, OPTIONS):
                self._option(typed, name, option, value if equals else None, words)
            else:
                self.problems.append(f"`{typed[:60]}` is not an option")

    def _action(self, name: str) -> bool:
        action = _nearest(name, ACTIONS)
        if action is None or _nearest(name, [*ACTIONS, *OPTIONS]) != action:
            return False
        if action != name:
            self.problems.append(f"`{name[:60]}` is not a command")
        self.action = action
        self.mended.append(action)
        return True

    def _option(
        self, typed: str, name: str, option: str, value: str | None, rest: list[str]
    ) -> None:
        if option != name:
            self.problems.append(f"`{typed[:60]}` is not an option")
        if value is None:
            self.problems.append(f"`{option}` is written `{_written(option, OPTIONS[option])}`")
            rest[:1] = [word.lstrip("=") for word in rest[:1] if word != "="]
            value = rest.pop(0) if rest else OPTIONS[option]
        is_spent = option == "commit" or (option == "provider" and self.providers)
        example = [] if is_spent else [OPTIONS[option]]
        for candidate in dict.fromkeys([value, *self._likely(option, value), *example]):
            try:
                self._take(option, candidate)
            except ValueError as error:
                if candidate == value:
                    self.problems.append(f"`{option}` {error}")
            else:
                self.mended.append(_written(option, candidate))
                return

    def _likely(self, option: str, value: str) -> list[str]:
        """What a wrong value may have been meant to be."""
        if option in self.limits:
            too_many = re.fullmatch(r"0*[1-9][0-9]*", value)
            return [str(self.limits[option])] if too_many else re.findall("[0-9]+", value)[:1]
        if option == "provider":
            value = re.sub("[@:]", "=", value)
        if option in ("provider", "axis"):
            return [value, _nearest(value, TOOLS) or f"hashicorp/{value}"]
        return [value.split(",")[0], *re.findall(r"[0-9]+(?:\.[0-9]+){1,2}", value)[:1]]

    def _take(self, option: str, value: str) -> None:
        if option in self.values:
            raise ValueError("is given twice")
        if option in self.limits:
            self.values[option] = _count(value, self.limits[option])
        elif option == "expect":
            if not value.strip() or not value.isprintable():
                raise ValueError("takes a line of text to look for")
            self.values[option] = value
        elif option == "step":
            self.values[option] = step_named(value)
        elif option == "axis":
            if self.action != "bisect":
                raise ValueError("belongs to `/repro bisect`")
            try:
                self.values[option] = _axis(value)
            except ValueError:
                raise ValueError("takes terraform, opentofu or NAMESPACE/NAME") from None
        elif option == "commit":
            if self.action != "verify":
                raise ValueError("belongs to `/repro verify`")
            # Another commit can be made to share the start of a hash.
            if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", value.lower()):
                raise ValueError("takes a commit's full hash")
            self.values[option] = value.lower()
        else:
            self._take_versions(option, value)

    def _take_versions(self, option: str, value: str) -> None:
        clis, providers = self.clis, self.providers
        if option == "provider":
            name, _, versions = value.partition("=")
            form = "NAMESPACE/NAME=VERSION"
            providers = providers + _pins(lambda v: Pins(providers={name: v}), versions, form)
        else:
            tool: Tool = "opentofu" if option == "tofu" else "terraform"
            clis = clis + _pins(lambda v: Pins(tool=tool, version=v), value, "VERSION")
        names = Counter(name for pins in providers for name in pins.providers)
        if self.action != "matrix" and (len(clis) > 1 or len(providers) > len(names)):
            raise ValueError("takes one version here; `/repro matrix` compares several")
        if max(len(clis), 1) * math.prod(names.values()) > MAX_CELLS:
            raise ValueError(f"makes a matrix of more than {MAX_CELLS} cells")
        self.clis, self.providers = clis, providers

    def command(self) -> Command:
        own = {name: self.values.pop(name, None) for name in ("axis", "commit")}
        if self.action == "matrix":
            request = Request.model_validate(self.values)
            sides = {"clis": tuple(self.clis), "providers": tuple(self.providers)}
            return Command(action="matrix", request=request, **sides)
        providers = {name: v for pins in self.providers for name, v in pins.providers.items()}
        pins = (self.clis[0] if self.clis else Pins()).replace(providers=providers)
        request = Request.model_validate({**self.values, "pins": pins})
        return Command.model_validate({"action": self.action, "request": request, **own})


def parse_command(options: str, max_runs: int) -> Command:
    """Read what follows `/repro`, or raise a Mistake."""
    if len(options) > MAX_LINE:
        raise Mistake(f"the command is longer than {MAX_LINE} characters", "/repro")
    reader = _Reader(max_runs)
    options = _CURLED.sub(r'="\1"', options.replace("\N{NO-BREAK SPACE}", " "))
    for closing in ("", '"', "'", ' "'):
        try:
            words = shlex.split(options + closing)
        except ValueError:
            continue
        if closing:
            reader.problems.append("a quote is not closed")
        break
    else:
        raise Mistake("a backslash ends the command", "/repro")
    reader.read(words)
    if reader.action == "matrix" and not reader.clis and not reader.providers:
        reader.problems.append("`matrix` needs versions to compare")
        reader.mended.append("terraform=1.5.7,1.9.8")
    if "step" in reader.values and "expect" not in reader.values:
        reader.problems.append("`step` says where to look for the text of `expect`")
        reader.mended.append(_written("expect", OPTIONS["expect"]))
    if reader.problems:
        # Quoting a value can take it past the limit.
        mended = reader.mended if len(" ".join(reader.mended)) <= MAX_LINE else []
        raise Mistake("; ".join(reader.problems[:3]), " ".join(["/repro", *mended]))
    return reader.command()
