"""Masks what looks like a secret before it is shown or sent."""

import re
from collections.abc import Callable

MASK = "***"

# Credentials with a shape of their own, which are rarely anything else.
_CREDENTIAL = re.compile(
    r"""
      -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
        (?s:(?:(?!-----(?:BEGIN|END)).){0,20000}+-----END[ A-Z0-9]{0,40}-----
          | (?:[\w+/=\s│|]|\\n)*+ )
    | (?<![A-Z0-9])(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Z0-9])
    | gh[pousr]_[A-Za-z0-9]{20,}+ | github_pat_\w{20,}+ | glpat-[\w-]{20,}+
    | [A-Za-z0-9]{14}\.atlasv1\.[\w=-]{20,}+ | \bhv[sbr]\.[\w-]{20,}+
    | xox[abeprs]-[\w-]{10,}+ | hooks\.slack\.com/services/[\w/]{20,}+
    | AIza[\w-]{35} | \bya29\.[\w-]{20,}+
    | \b[rs]k_live_\w{16,}+ | \bsk-[\w-]{32,}+ | \bnpm_[A-Za-z0-9]{36} | \bdop_v1_[0-9a-f]{64}
    | (?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*+
    """,
    re.VERBOSE | re.ASCII,
)

_NAME = r"""(?:password|passwd|passphrase|secret|token|credentials?|secret_string
    |(?:secret|access|private|api|account|client|shared)[_-]?key(?:[_-]data)?)(?:_wo)?"""
# Values that only their surroundings give away. The first group is kept.
_IN_CONTEXT = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        # HCL, JSON and shell. An interpolation is a reference, and no secret.
        rf"""({_NAME}["']?[ \t]{{0,80}}[=:][ \t]{{0,80}}")(?!\$\{{)(?:[^"\\\n]|\\.)++""",
        rf"""({_NAME}\\"[ ]?:[ ]?\\")[^"\\\n]++""",
        rf"""({_NAME}["']?[ \t]{{0,80}}[=:][ \t]{{0,80}}')[^'\n]++""",
        # An environment variable, a flag or a query.
        rf"""((?:{_NAME}|\bsig|signature)=)(?![$\\"'])[^\s"'&`]++""",
        # YAML and credentials files. A digit tells a value from the next word of a sentence.
        rf"""({_NAME}(?::|[ ]=)[ ]{{1,8}})(?=[A-Za-z+/_-]{{0,200}}\d)[\w+/=-]{{12,}}+(?![.(\[])""",
        rf"""(variable[ ]+"[\w-]{{0,80}}{_NAME}"\s{{0,8}}\{{[^{{}}]{{0,300}}?
             default[ ]*=[ ]*")[^"\n]++""",
        r"""(://[^\s:/@"']{1,200}:)[^\s/@"']{1,500}+(?=@)""",
        r"""(\b(?:bearer|authorization:[ ](?:basic|token))[ ])[\w.~+/=-]{12,}+""",
    )
]


def holds_credential(text: str) -> bool:
    """Whether the text holds a key or token that is recognisable as one wherever it stands."""
    return _CREDENTIAL.search(text) is not None


def masked(text: str, mask: Callable[[str], str] = lambda secret: MASK) -> str:
    text = _CREDENTIAL.sub(lambda found: mask(found[0]), text)
    for pattern in _IN_CONTEXT:
        text = pattern.sub(lambda found: found[1] + mask(found[0][len(found[1]) :]), text)
    return text


def secrets_in(text: str) -> set[str]:
    """The values that `masked` hides."""
    found = {match[0] for match in _CREDENTIAL.finditer(text)}
    text = _CREDENTIAL.sub(MASK, text)
    for pattern in _IN_CONTEXT:
        found |= {match[0][len(match[1]) :] for match in pattern.finditer(text)}
    return {secret for secret in found if MASK not in secret}


def names_secret(name: str) -> bool:
    """Whether a variable or a file of this name holds a secret."""
    return re.search(rf"{_NAME}$", name, re.VERBOSE | re.IGNORECASE) is not None
