"""What the store has to know of one provider. docs/providers.md shows how to write one."""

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
from tfrepro.model.value import Value, about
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
    at: Annotated[
        _Patterns, about("The paths that it covers. `*` stays within a segment, and `**` does not.")
    ]
    unless: Annotated[_Patterns, about("Paths that it leaves out.")] = ()
    method: Annotated[
        Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] | None,
        about("The only method that it covers."),
    ] = None
    sent: Annotated[str, about("Text that the request's body has to hold.")] = ""
    answers: Annotated[
        JsonValue,
        about("What GET gets while nothing is stored. With another `method`, the fixed answer."),
    ] = None
    login: Annotated[
        bool, about("The provider asks this as it starts, so the answer casts no doubt on a hit.")
    ] = False
    status: Annotated[
        Annotated[int, Field(ge=200, le=599)] | None, about("The status of a success.")
    ] = None
    fills: Annotated[
        dict[str, JsonValue] | None,
        about("Fields that an object gets if it was sent without them."),
    ] = None
    may_be_absent: Annotated[
        bool | None, about("A 404 is the true answer while nothing is stored.")
    ] = None
    id: Annotated[Literal["number", "text", "uuid"] | None, about("The form of a new id.")] = None
    id_field: Annotated[str | None, about("The field that holds the id.")] = None
    known_by: Annotated[_Texts | None, about("Other fields that name the object.")] = None
    same_as: Annotated[str | None, about("The path to treat the request as.")] = None
    acts_as: Annotated[
        Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None, about("The method to treat it as.")
    ] = None
    merges: Annotated[
        bool | None, about("An update keeps the fields that it omits. By default, all but PUT do.")
    ] = None
    wrap: Annotated[str | None, about("The envelope's name for an object.")] = None
    wrap_list: Annotated[str | None, about("The envelope's name for a list.")] = None
    beside: Annotated[dict[str, JsonValue] | None, about("Further fields of the envelope.")] = None
    keeps: Annotated[
        _Jq | None, about("jq that turns `{body, query}` into the object to store.")
    ] = None
    edit: Annotated[
        _Jq | None,
        about("jq that changes the answer. Like `keeps`, it gets the request's body as `$sent`."),
    ] = None
    does: Annotated[str, about("A habit that the `google` or `azure` style knows by name.")] = ""


class Profile(Value):
    providers: Annotated[
        tuple[ProviderName, ...], BeforeValidator(_listed), about("The providers that it is for.")
    ]
    style: Annotated[Literal["rest", "google", "azure"], about("The API's conventions.")] = "rest"
    hosts: Annotated[
        _Patterns, about("Its host names, which tell several stores in one repro apart.")
    ] = ()
    prefixes: Annotated[_Patterns, about("Starts of a path to ignore, such as `/v1.*`.")] = ()
    takes_back: Annotated[
        _Texts, about("Arguments to unset in the reporter's `provider` blocks.")
    ] = ()
    env: Annotated[_Variables, about("Variables that win over a step's own.")] = {}
    defaults: Annotated[
        _Variables,
        about("Variables that a step may override. The store serves any loopback port they name."),
    ] = {}
    error: Annotated[
        JsonValue, about("The body of a 404, with `{sent[message]}` for its text.")
    ] = None
    rule: Annotated[
        tuple[Rule, ...],
        about("The first rule that covers a request and has a key decides it. All `fills` apply."),
    ] = ()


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
