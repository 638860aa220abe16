"""Version numbers, Terraform's constraints on them, and the set of versions a step runs on."""

import operator
import re
from collections.abc import Collection, Iterable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator

from tfrepro.model.value import Value, about

Tool = Literal["terraform", "opentofu"]
TOOLS: tuple[Tool, ...] = ("terraform", "opentofu")
LATEST = "latest"

_VERSION = re.compile(r"v?(\d{1,9}(?:\.\d{1,9}){0,2})(?:-([0-9A-Za-z][0-9A-Za-z.-]{0,39}))?", re.A)
_PROVIDER = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}/[a-z0-9][a-z0-9_-]{0,63}")
_CLAUSE = re.compile(r"(~>|>=|<=|!=|>|<|=)?\s*(\S+)")
_COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def is_version(text: str) -> bool:
    return _VERSION.fullmatch(text) is not None


def numbers(version: str) -> tuple[int, ...]:
    """The numbers as written: `1.7` has two, and `1.8.0-rc2` has three."""
    return tuple(int(part) for part in version.removeprefix("v").partition("-")[0].split("."))


def is_prerelease(version: str) -> bool:
    return "-" in version


def is_exact(version: str) -> bool:
    return is_version(version) and len(numbers(version)) == 3


def order(version: str) -> tuple[tuple[int, ...], bool, str]:
    """A sort key that puts `1.8.0-rc2` before `1.8.0-rc10`, and both before `1.8.0`."""
    label = re.sub(r"\d+", lambda digits: digits[0].zfill(12), version.partition("-")[2])
    return (*numbers(version), 0, 0)[:3], not label, label


def allows(constraint: str, version: str) -> bool:
    """Whether a constraint such as `>= 1.2, < 2` admits a version. Unreadable clauses admit all."""
    for text in constraint.split(","):
        clause = _CLAUSE.fullmatch(text.strip())
        if clause is None or not is_version(clause[2]):
            continue
        sign, bound = clause[1] or "=", clause[2]
        if sign == "~>":
            fixed = numbers(bound)[:-1] or numbers(bound)
            if numbers(version)[: len(fixed)] != fixed:
                return False
            sign = ">="
        if not _COMPARE[sign](order(version), order(bound)):
            return False
    return True


def _wanted_version(text: str) -> str:
    if text != LATEST and not is_version(text):
        raise ValueError(f"{text[:40]!r} is not a version such as 1.9.8, 1.9 or {LATEST}")
    return text.removeprefix("v")


def _provider_name(text: str) -> str:
    if not _PROVIDER.fullmatch(text.lower()):
        raise ValueError(f"{text[:40]!r} is not a provider name such as hashicorp/aws")
    return text.lower()


# Exact (`1.9.8`, `1.8.0-rc2`), partial (`0.12`, for its newest patch) or `latest`.
WantedVersion = Annotated[str, AfterValidator(_wanted_version)]
ProviderName = Annotated[str, AfterValidator(_provider_name)]

_TOOL = about("Which CLI.")
_CLI_VERSION = about("The CLI's version: `1.9.8`, `1.9` for its newest patch, or `latest`.")
_PROVIDERS = about('The version of each provider: `{ "hashicorp/null" = "3.2.3" }`.')


class Pins(Value):
    """Some versions, to be laid over others. What is not named stays as it is."""

    tool: Annotated[Tool | None, _TOOL] = None
    version: Annotated[WantedVersion | None, _CLI_VERSION] = None
    providers: Annotated[dict[ProviderName, WantedVersion], _PROVIDERS] = {}

    def __bool__(self) -> bool:
        return bool(self.tool or self.version or self.providers)

    @classmethod
    def newest(cls, providers: Iterable[str], tool: Tool | None = None) -> Self:
        """Asks for the newest release of the CLI and of each of these providers."""
        return cls(tool=tool, version=LATEST, providers=dict.fromkeys(providers, LATEST))

    def only_for(self, providers: Collection[str]) -> Self:
        """Drops the pins of all other providers, since the runner refuses an unused one."""
        return self.replace(providers={n: v for n, v in self.providers.items() if n in providers})


class Versions(Value):
    """The versions that a report states. Whatever it leaves out is chosen when it is run."""

    tool: Annotated[Tool, _TOOL] = "terraform"
    version: Annotated[WantedVersion | None, _CLI_VERSION] = None
    providers: Annotated[dict[ProviderName, WantedVersion], _PROVIDERS] = {}
    services: Annotated[
        dict[str, WantedVersion],
        about(
            "Versions of the servers `kubernetes`, `postgresql`, `vault` and `consul`: "
            '`{ kubernetes = "1.22.4" }`.'
        ),
    ] = {}
    stand_ins: Annotated[
        dict[Tool | ProviderName, WantedVersion],
        about(
            "Which neighbour runs where no source has a stated release of the CLI or a provider: "
            '`{ "hashicorp/aws" = "4.61.0" }`. Only the nearest on either side can be chosen. '
            "Where no release is stated, any that meets the constraints can."
        ),
    ] = {}

    def stand_in_for(self, provider: str) -> str | None:
        """Before 0.13 a provider has no namespace, and a draft may still give today's."""
        name = provider.partition("/")[2]
        alike = (v for other, v in self.stand_ins.items() if other.partition("/")[2] == name)
        return self.stand_ins.get(provider) or next(alike, None)

    def pinned(self, pins: Pins) -> "Versions":
        return self.replace(
            tool=pins.tool or self.tool,
            version=pins.version or self.version,
            providers=self.providers | pins.providers,
        )
