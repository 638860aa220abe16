"""Which of a repro's words are public as they stand, and which may be a provider's fixed values."""

import re
from collections.abc import Iterator

from tfrepro.capture.disguise.derived import strings_in
from tfrepro.capture.disguise.public import Public, listed
from tfrepro.hcl.requirements import requirements
from tfrepro.judge.phrases import contains
from tfrepro.model.repro import Repro
from tfrepro.output.diagnostics import errors

_LONGEST_VALUE = 64
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_OF_THE_STATE = re.compile(r'"terraform_version": ?"(\d+\.\d+\.\d+)"')
_SETTING = re.compile(r'(?<!\w)(\w++)"?\s*[=:]\s*("[^"\n]*"|\[[^\[\]{}]*\])')
_CHOICES = re.compile(r"\b(?:one of|must be|valid values?|expected)\b", re.I)
_TAG = re.compile(r"</?([A-Za-z][\w.-]*)")
_KEY = re.compile(r'"([A-Za-z][\w.-]*)"\s*:')
_IN_A_REPLY = re.compile(r"[\w.-]+")


def _replies(repro: Repro) -> str:
    return "\n".join(f"{r.on} {r.action} {r.sent} {r.body or ''} {r.edit}" for r in repro.replies)


def public_names(repro: Repro, public: Public) -> set[str]:
    names = {*listed("words"), *public.names, *public.providers}
    names.update(provider.partition("/")[2] for provider in public.providers)
    names.update(_VERSION.findall(" ".join(requirements(repro.every_file()).values())))
    names.update(found for _, text in repro.every_file() for found in _OF_THE_STATE.findall(text))
    # Only an API names its calls and its tags. A key in JSON may be the user's, so one that is a
    # plain word stays only if the bug needs it.
    replies = _replies(repro)
    compound = {key for key in _KEY.findall(replies) if re.search(r"[a-z][A-Z_]", key)}
    # Go may compile a comparison with a key into numbers, and keep only the name of its field.
    fields = {key[0].upper() + key[1:]: key for key in compound}
    actions = (reply.action for reply in repro.replies)
    held = public.in_programs({*_TAG.findall(replies), *compound, *fields, *actions})
    return names | held | {key for field, key in fields.items() if field in held}


def _given_to_providers(repro: Repro, public: Public) -> Iterator[str]:
    for _, text in repro.every_file():
        for name, values in _SETTING.findall(text):
            yield from strings_in(values) if name in public.names else ()
    yield from _IN_A_REPLY.findall(_replies(repro))


def _choices_in(output: str) -> str:
    """Messages such as `expected mode to be one of ["FAST" "SLOW"]`."""
    return "\n".join(error.message for error in errors(output) if _CHOICES.search(error.message))


def enumerated_values(repro: Repro, public: Public, output: str) -> set[str]:
    """The values of a provider's arguments that it lists itself, as it refuses their stand-ins."""
    lists = " ".join(re.findall(r"one of:? \[([^\]]*)\]", _choices_in(output)))
    return set(re.findall(r"[\w./:-]+", lists)).intersection(_given_to_providers(repro, public))


def likely_values(repro: Repro, public: Public, output: str) -> set[str]:
    """Those that a provider's program holds, or that a run printed without having been given them.

    A private word may be there by chance, so one of these stays only if the bug needs it.
    """
    given = {value for value in _given_to_providers(repro, public) if _is_short(value)}
    strings = {one for _, text in repro.every_file() for one in strings_in(text) if _is_short(one)}
    choices = _choices_in(output)
    printed = {value for value in given | strings if value in choices and contains(choices, value)}
    return printed | public.in_programs(given - printed)


def _is_short(value: str) -> bool:
    return len(value) <= _LONGEST_VALUE and re.fullmatch(r"\w[\w ./:-]*", value) is not None
