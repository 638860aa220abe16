"""What a Terragrunt command comes to for Terraform: a command line and some variables."""

import re

from tfrepro.hcl.syntax import parse, text_of, walk
from tfrepro.readers.rules.text import looks

_OWN_FLAG = (
    r"--(?:terragrunt-)?(?:log-level|log-format|tf-?path)[= ]\S+"
    r"|--(?:all|non-interactive|tf-forward-stdout|terragrunt-[\w-]{1,60}(?:=\S+)?)(?!\S)"
)
# For example `run --all -- ` and ` --non-interactive`.
_OWN_WORDS = re.compile(rf"(?<=terragrunt ){looks.TERRAGRUNT_RUN}| (?:{_OWN_FLAG})")
_COMPUTED = ("variable_expr", "function_call", "template_expr")


def without_own_words(line: str) -> str:
    return _OWN_WORDS.sub("", line) if "terragrunt " in line else line


def inputs(config: str) -> dict[str, str]:
    """The literal `inputs` of a `terragrunt.hcl`. Terragrunt passes them in the environment too."""
    given = parse(config).attributes.get("inputs")
    return {
        f"TF_VAR_{name}": text_of(member.value) if member.string is None else member.string
        for name, member in (given.members if given else {}).items()
        if name.isascii()
        and name.isidentifier()
        and not any(node.type in _COMPUTED for node in walk(member.value))
        # A string with escapes would be passed on with its quotes.
        and (member.string is not None or not text_of(member.value).startswith('"'))
    }
