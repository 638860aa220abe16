"""Whether a bug lies in a provider, so that the CLI's version matters little."""

import re
from collections.abc import Collection

from tfrepro.model.repro import Repro
from tfrepro.model.steps import Switch
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom, ErrorSymptom, WarningSymptom

# It does nothing, so no bug hides in it.
NULL_PROVIDER = "hashicorp/null"

_CLI_TOPICS = {"lock-file", "version-constraints", "plugins", "backend"}
# The start of a resource's type, which is its provider's name.
_TYPE_PREFIX = re.compile(r"(?:module\.[\w-]+(?:\[.*?\])?\.)*(?:data\.|ephemeral\.)?([a-z0-9-]+)_")


def lies_in_a_provider(repro: Repro, used: Collection[str], known: Collection[str]) -> bool:
    """`known` are those of the `used` providers whose version the report gives.

    A value, an exit status or a hang never says whose it is, and the CLI's wording may produce it.
    On a provider's tracker, the reporter has said so.
    """
    suspects = set(used) - {NULL_PROVIDER}
    if not suspects or _compares_clis(repro):
        return False
    if repro.provider:
        return True
    if not _CLI_TOPICS.isdisjoint(repro.involves):
        return False
    is_stated = not suspects.isdisjoint(known)
    match symptom := repro.symptom:
        case CrashSymptom():
            return symptom.origin == "provider" if symptom.origin else is_stated
        case ErrorSymptom() | WarningSymptom() | DiffSymptom() if symptom.address:
            prefix = _TYPE_PREFIX.match(symptom.address)
            names = {name.partition("/")[2].removesuffix("-beta") for name in suspects}
            return prefix is not None and prefix[1] in names
        case ErrorSymptom() | WarningSymptom() | DiffSymptom():
            return is_stated
    return False


def _compares_clis(repro: Repro) -> bool:
    others = [step for step in repro.steps if isinstance(step, Switch)]
    return any(pins and (pins.tool or pins.version) for pins in (repro.good, *others))
