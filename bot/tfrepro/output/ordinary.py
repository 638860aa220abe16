"""Tells ordinary values from secrets, where both stand beside a name such as `password`."""

import re
from collections.abc import Iterable

from tfrepro.output.stand_ins import core_of

# Anything shorter is also a number or a word elsewhere in the report.
MIN_LENGTH = 4

# What people write when they mean no secret, and words that Terraform's messages need.
_WORDS = r"""
    pass(?:word|phrase)?|secrets?|token|credentials?|test(?:ing)?|example|dummy|fake|mock|sample
    |admin|root|user|postgres(?:ql)?|mysql|vault|consul|terraform|opentofu|hashicorp|default
    |true|false|null|none|string|number|value|name|sensitive|unknown|empty|invalid|required
    |optional|missing|expired|enabled|disabled|error|init|plan|apply|output|state|latest|my|key"""
_REDACTION = r"<[\w .-]+>|\([\w ]+\)|\[[a-z ]+\]|[x*.…_-]+|(?:redacted|changeme|hidden|removed)\W*"
# var.password, random_password.db.result, file(...), $PASSWORD, $(pass show db), {{ password }}
_REFERENCE = r"""
    (?:var|local|data|module|each|self|ephemeral)\.[a-z_].*
    | (?-i:[a-z][a-z0-9]*_[a-z0-9_]+\.[a-z])[\w-]*(?:[.\[].*)?
    | (?-i:[a-z][a-z0-9]+)\((?:["\[{]?|(?:var|local|data|module)\..*)
    | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+) | \$\(.* | \{\{.*"""
# Where a secret is kept: a file, an ARN, a resource of Google's, or one of OpenSSL's sources.
_PLACE = r"""
    (?:~|\.\.?|\$\{path\.\w+\}|/(?:home|users|etc|tmp|var|run|root|opt|mnt|path))/.* | [a-z]:\\.*
    | [\w./-]+\.(?:json|pem|key|txt|ya?ml|p12|pfx|crt) | arn:aws.* | projects/.*
    | (?:file|env|fd|pass):.*"""
# The text between two strings, as in `"password: ", var.x, "`.
_BETWEEN_STRINGS = r"[,)]?\s.*"
# An error about the argument, as in `"password": "must be longer"`.
_MESSAGE = r"(?:.*[ ])?(?:must|should|cannot|expected|is[ ](?:not|required|invalid))(?:[ ].*)?"
# Comments that were stored before stand-ins kept their shapes hold these.
_NUMBERED = r"tfreproStandIn\d\d"
_PHRASE = rf"(?:(?:{_WORDS})[_ -]?){{1,3}}"
_ORDINARY = re.compile(
    "|".join((_PHRASE, _REDACTION, _REFERENCE, _PLACE, _BETWEEN_STRINGS, _MESSAGE, _NUMBERED)),
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(
    r"""^[ \t]*+([a-z][\w-]*+)[ \t]++(?=[={"])               # an attribute, or a block's type
      | "([a-z][\w-]*+)"(?=[ \t]*+(?:"[\w-]++"[ \t]*+)?\{)  # a label
      | (?<![\w-])([a-z][a-z0-9]*+)\(                        # a function""",
    re.VERBOSE | re.MULTILINE,
)


def is_ordinary(value: str) -> bool:
    return len(value) < MIN_LENGTH or len(core_of(value)) < 2 or bool(_ORDINARY.fullmatch(value))


def names_in(texts: Iterable[str]) -> set[str]:
    """A value that the configuration also uses as a name is in plain sight, and has to stay."""
    return {name for text in texts for pair in _NAME.findall(text) for name in pair}
