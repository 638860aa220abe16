"""What the store has to know of one provider. docs/providers.md explains the keys."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.manifest.mistakes import explained
from tfrepro.model.replies import MAX_EDIT_CHARACTERS
from tfrepro.model.value import Value
from tfrepro.model.versions import ProviderName
from tfrepro.settings import OWN_PROFILES


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or name == "PATH":
        raise ValueError("this is no variable that a profile can set")
    return name


def _pattern(text: str) -> str:
    if text.count("*") > 12 or "***" in text:
        raise ValueError("a pattern takes up to 12 stars, as `*` or `**`")
    return text


_Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]
_Pattern = Annotated[str, AfterValidator(_pattern)]
_Patterns = Annotated[tuple[_Pattern, ...], BeforeValidator(_listed)]
_Jq = Annotated[str, Field(max_length=MAX_EDIT_CHARACTERS)]
_Variables = dict[
    Annotated[str, AfterValidator(_variable)], Annotated[str, Field(pattern="^[^\0]*$")]
]


class Rule(Value):
    at: _Patterns
    unless: _Patterns = ()
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] | None = None
    sent: str = ""
    answers: JsonValue = None
    login: bool = False
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    fills: dict[str, JsonValue] | None = None
    may_be_absent: bool | None = None
    id: Literal["number", "text", "uuid"] | None = None
    id_field: str | None = None
    known_by: _Texts | None = None
    same_as: str | None = None
    acts_as: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    merges: bool | None = None
    wrap: str | None = None
    wrap_list: str | None = None
    beside: dict[str, JsonValue] | None = None
    keeps: _Jq | None = None
    edit: _Jq | None = None
    does: str = ""


class Profile(Value):
    providers: Annotated[tuple[ProviderName, ...], BeforeValidator(_listed)]
    style: Literal["rest", "google", "azure"] = "rest"
    hosts: _Patterns = ()
    prefixes: _Patterns = ()
    takes_back: _Texts = ()
    env: _Variables = {}
    defaults: _Variables = {}
    error: JsonValue = None
    rule: tuple[Rule, ...] = ()


@cache
def _parsed(name: str, text: str) -> Profile:
    try:
        return Profile.model_validate(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        why = explained(error, Profile, Rule) if isinstance(error, ValidationError) else error
        raise BadInput(f"{OWN_PROFILES / name}.toml: {why}") from error


@cache
def _shipped() -> dict[str, Profile]:
    files = (resources.files(__package__) / "profiles").iterdir()
    texts = {file.name.removesuffix(".toml"): file.read_text(encoding="utf-8") for file in files}
    return {name: _parsed(name, texts[name]) for name in sorted(texts)}


def profiles(own_texts: Mapping[str, str]) -> dict[str, Profile]:
    """By name. The repository's own take the place of those shipped for the same provider."""
    own = {name: _parsed(name, text) for name, text in own_texts.items()}
    served = [name for profile in own.values() for name in set(profile.providers)]
    if twice := [name for name in served if served.count(name) > 1]:
        raise BadInput(f"{OWN_PROFILES} has two profiles for {twice[0]}")
    kept = {name: p for name, p in _shipped().items() if set(p.providers).isdisjoint(served)}
    return kept | own
