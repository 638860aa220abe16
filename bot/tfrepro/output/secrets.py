"""Finds what looks like a secret in a text, by its own shape or by what stands beside it."""

import re
from collections.abc import Iterator

MASK = "***"

# What a key or token starts with, which says only whose it is.
VENDOR_PREFIX = r"""
    AKIA|ASIA|ABIA|ACCA | gh[pousr]_ | github_pat_ | glpat- | hv[sbr]\. | xox[abeprs]-
    | hooks\.slack\.com/services/ | AIza | ya29\. | [rs]k_live_ | sk- | npm_ | dop_v1_ | eyJ"""

# Credentials with a shape of their own, which are rarely anything else.
_CREDENTIAL = re.compile(
    r"""
      -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
        (?s:(?:(?!-----(?:BEGIN|END)).){0,20000}+-----END[ A-Z0-9]{0,40}-----
          | (?:(?:[\s│|]|\\[rn])*+[\w+/=]{20,}+)*+ )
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

# The end of a name such as `master_password`, `DB_PASS` or `clientSecret`.
_NAME = r"""(?:password|passwd|passphrase|secret|token|credentials?|secret_string|_pass|_pwd
    |(?:secret|access|private|api|account|client|shared)[_-]?key(?:[_-]data)?)(?:_wo)?"""
_IS = r"""["']?[ \t]{0,80}[=:][ \t]{0,80}"""
# The inside of a string. One that is a whole interpolation is a reference.
_STRING = r"""(?P<secret>(?!\$\{[^}\n]{0,200}\}")(?:[^"\\\n]|\\.)++)"""
_BESIDE_A_NAME = (
    # password = "x", "password": "x", password: 'x', and JSON inside a string.
    rf'{_NAME}{_IS}"{_STRING}',
    rf"{_NAME}{_IS}'(?P<secret>[^'\n]++)",
    rf'{_NAME}\\"[ ]?:[ ]?\\"(?P<secret>[^"\\\n]++)',
    # password = sensitive("x"), and a heredoc of one line.
    rf'{_NAME}{_IS}(?:(?:sensitive|base64encode|trimspace|tostring)\(){{1,3}}"{_STRING}',
    rf"{_NAME}{_IS}<<-?(?P<end>\w{{1,20}})\r?\n[ \t]*+(?P<secret>\S++)\s*+(?P=end)",
    # password = "old" -> "x"
    rf'{_NAME}{_IS}(?:"(?:[^"\\\n]|\\.){{0,500}}+"|null)[ ][-=]>[ ]"{_STRING}',
    # PASSWORD=x, in an environment, a flag, a query or a connection string.
    rf"""(?:{_NAME}|\bsig|signature)=(?![$\\"'])(?P<secret>(?:(?!;[\w ]{{1,30}}=)[^\s"'&`])++)""",
    # -var 'password=two words'
    rf"'\w{{0,80}}?{_NAME}=(?P<secret>[^'\n;&=\"$]{{1,200}}+)'",
    # The password is `x`.
    rf"{_NAME}[ ](?:is|was)[ ][`'\"](?=[^\s\d]{{0,80}}\d)(?P<secret>[^\s`'\"]++)",
    # YAML and credentials files. A digit tells a value from the next word of a sentence.
    rf"""{_NAME}(?::|[ ]=)[ ]{{1,8}}(?=[a-z+/_-]{{0,200}}\d)
         (?P<secret>[\w+/=-]{{12,}}+)(?![.(\[])""",
    rf"""{_NAME}:[ ]{{1,8}}(?=[^\s\d]{{0,200}}\d)(?P<secret>\w[^\s"'`]{{5,200}}+)[ \t\r]*+$""",
    rf"{_NAME}[ ]=[ ](?=[^\s\d]{{0,200}}\d)(?P<secret>\w[\w!@#%^&*+-]{{5,200}}+)[ \t\r]*+$",
    # variable "password" { default = "x" }
    rf'variable[ ]+"[\w-]{{0,80}}{_NAME}"\s{{0,8}}\{{[^{{}}]{{0,300}}?default[ ]*=[ ]*"{_STRING}',
    # { name = "DB_PASSWORD", value = "x" }
    rf'{_NAME}",?\s{{1,80}}"?value{_IS}"{_STRING}',
    # postgres://user:x@host
    r"""://[^\s:/@"']{1,200}:(?P<secret>[^\s/"']{1,500})@""",
    r"""\b(?:bearer|authorization:[ ](?:basic|token))[ ](?!(?-i:[a-z]+)\b[^\w+/=-])
        (?P<secret>[\w.~+/=-]{12,}+)""",
)

# One word of a shell, bare or in quotes, which may be escaped inside a string of HCL.
_OPENING_QUOTE = r"""(?P<quote>\\?["'])?"""
_WORD = r"""(?P<secret>(?![$-])(?(quote)(?:(?!(?P=quote)).){1,500}+|[^\s"'`;|&\\]++))"""
# Earlier arguments of the same command, which may go on over several lines.
_GAP = r"(?:[ \t]|\\\r?\n)++"
_ARGUMENTS = rf"(?:{_GAP}[^\s|;&]++){{0,40}}?{_GAP}"
# Flags that take a password only after these programs. MySQL's takes none after a space.
_SHORT_FLAGS = {
    r"(?:mysql|mariadb)[a-z-]{0,12}": "-p",
    r"(?:docker|podman|az|oc|registry|oras|skopeo)[ ]login": "-p[ =]?",
    r"mongo(?:sh|dump|restore|export|import)?": "-p[ ]?",
    r"redis-cli": "-a[ ]",
    r"sqlcmd|bcp|ipmitool": "-P[ ]?",
    r"ldap(?:search|add|modify|delete)": "-w[ ]?",
}
_IN_A_COMMAND = (
    *(
        rf"\b(?:{programs}){_ARGUMENTS}(?-i:{flag}){_OPENING_QUOTE}{_WORD}"
        for programs, flag in _SHORT_FLAGS.items()
    ),
    rf"\bsshpass[ ]+-p[ ]*{_OPENING_QUOTE}{_WORD}",
    # curl -u user:x
    rf"""\bcurl{_ARGUMENTS}(?:-[a-z]{{0,6}}u[ ]?|--(?:proxy-)?user[ =]){_OPENING_QUOTE}
         [^\s:"']{{0,200}}:{_WORD}""",
    # --admin-password x. A digit or a sign tells it from the next word of a sentence.
    rf"""(?<![\w-])--?[\w-]{{0,40}}?(?:{_NAME}|(?<=-)pass)[ ]+{_OPENING_QUOTE}
         (?(quote)|(?![a-z]+[.,:)]?(?:\s|$))){_WORD}""",
    # A plain word counts too, after a command's other arguments and at the end of its line.
    rf"(?<=[ ])--[\w-]{{0,40}}?{_NAME}[ ]+(?P<secret>[a-z]++)(?=[ ]+[-\\]|[ \r]*$)",
    # openssl -passin pass:x
    rf"-pass(?:in|out|word)?[ ]+{_OPENING_QUOTE}pass:{_WORD}",
    # aws configure set aws_secret_access_key x
    rf"\bconfigure[ ]set[ ]\w{{0,40}}?{_NAME}[ ]+{_OPENING_QUOTE}{_WORD}",
    # echo x | docker login --password-stdin
    rf"""\becho[ ]+(?:-n[ ])?{_OPENING_QUOTE}{_WORD}[\\"' ]{{0,9}}
         \|[^\n|]{{0,300}}--password-stdin""",
    rf"\bConvertTo-SecureString[ ]+(?:-\w+[ ]+){{0,3}}{_OPENING_QUOTE}{_WORD}",
    # CREATE USER a IDENTIFIED BY 'x'
    r"""\b(?:identified[ ]by|(?-i:PASSWORD)|(?:with|login|encrypted)[ ]password)
        [ ]'(?P<secret>[^'\n]++)""",
)
_IN_CONTEXT = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.MULTILINE)
    for pattern in (*_BESIDE_A_NAME, *_IN_A_COMMAND)
]
# Each match of those has one of these on its first line, and its secret starts soon after that.
_CUE = re.compile(
    rf"""pass|secret|token|credential|key|_pwd|sig(?:nature)?=|bearer|authorization|identified
    | ://[^\s/@]{{1,700}}@ | curl | securestring | {"|".join(_SHORT_FLAGS)}""",
    re.VERBOSE,
)
_REACH = 600


def _regions(text: str) -> Iterator[tuple[int, int]]:
    """The runs of lines that are worth a closer look. A debug log may have megabytes of others."""
    # Unlike that of a string, this lower case keeps every character in its place.
    lowered = text.encode("ascii", "replace").lower().decode()
    start = end = 0
    for cue in _CUE.finditer(lowered):
        if cue.start() > end and (line := text.rfind("\n", end, cue.start())) > end:
            yield start, end
            start = line
        if cue.end() + _REACH > end:
            end = text.find("\n", cue.end() + _REACH) % (len(text) + 1)
    yield start, end


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Where each secret starts and ends, in order. One may lie in another, which comes first."""
    spans = {found.span() for found in _CREDENTIAL.finditer(text)}
    for start, end in _regions(text):
        for pattern in _IN_CONTEXT if end else ():
            spans.update(found.span("secret") for found in pattern.finditer(text, start, end))
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def masked(text: str) -> str:
    """For text that is only shown. What is also run needs stand-ins, which `hiding` gives it."""
    parts, done = [], 0
    for start, end in secret_spans(text):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def names_secret(name: str) -> bool:
    """Whether a variable or a file of this name holds a secret."""
    return re.search(rf"{_NAME}$", name, re.VERBOSE | re.IGNORECASE) is not None
