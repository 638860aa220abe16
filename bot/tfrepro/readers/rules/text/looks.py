"""What a single line looks like."""

import re

from tfrepro.output.text import LOG_PREFIX
from tfrepro.readers.rules.text.prose import unquoted, words

SUBCOMMANDS = (
    "init|validate|plan|apply|destroy|console|fmt|graph|import|output|providers|refresh|show|state"
    "|taint|untaint|test|workspace|get|version|force-unlock|login|metadata|modules|query|0\\.1[23]upgrade"
)
CLI = r"(?:\S{0,80}/)?(?:terraform|tofu|opentofu|tf|terragrunt)(?:[-_]?v?\d[\d._]{0,12})?(?:\.exe)?"
# For example `run --all -- ` or `run-all `, between `terragrunt` and the command for Terraform.
TERRAGRUNT_RUN = r"run(?:-all)? +(?:--[\w-]{1,40} +){0,6}(?:-- +)?"
_SUFFIXES = (
    r"tf|tofu|tfvars|hcl|json|ya?ml|tpl|tftpl|tmpl|txt|sh|py|csv|tfstate|tfbackend|cfg|conf|ini"
    r"|toml"
)
FILE_NAME = re.compile(
    rf"(?<![\w./\\<>:-])((?:[\w.<>-]{{0,60}}[/\\]){{0,8}}[\w.<>*-]{{0,80}}\.(?:{_SUFFIXES}))"
    r"(?![\w/(-]|\.\w)"
)

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=\S)(.{1,200}?)(?<=\S)\1(?![\w*])")

_LABEL = r'(?:\s*["“”][^"“”]{1,200}["“”]|\s+[\w-]{1,200})'
CONFIG_BLOCKS = {
    **dict.fromkeys(("resource", "data", "ephemeral", "action"), 2),
    **dict.fromkeys(("variable", "output", "module", "provider", "check"), 1),
    **dict.fromkeys(("terraform", "locals", "moved", "removed", "import", "language"), 0),
}
QUERY_BLOCKS = {"list": 2}
TEST_BLOCKS = {
    **dict.fromkeys(("run", "mock_provider"), 1),
    **dict.fromkeys(("variables", "override_resource", "override_data", "override_module"), 0),
}
_BLOCKS = CONFIG_BLOCKS | QUERY_BLOCKS | TEST_BLOCKS
_BLOCK = re.compile(
    r"\s*`{0,3}(?:"
    + "|".join(f"{name}{_LABEL * count}" for name, count in _BLOCKS.items())
    + r")\s*\{"
)
_ASSIGNMENT = re.compile(r'\s*"?[A-Za-z_][\w-]{0,100}"?\s*=(?![=>])\s*\S')
_ELISION = re.compile(r"\s*[\[(<]?(?:\.{2,}|…|snip)")
_PROMPT = re.compile(
    r"\s{0,8}(?:(?:\(\S{1,40}\) )?"
    r"(?:\[[^\]]{1,80}\]|[\w.@:~/-]{1,120}(?: [\w.~/()-]{1,80}){0,2} ?)?"
    r"[$%❯➜→λ»▶]|[\w.-]{1,40}@\S{1,120}#|(?:PS )?[A-Z]:\\[^>]{0,200}>|PS ?[^>]{0,200}>"
    r"|~\S{0,120} ?>) {0,3}"
    r"(?=[\w./])"
)
_ENVIRONMENT = r"(?:[A-Za-z_]\w{0,80}=(?:'[^']{0,300}'|\"[^\"]{0,300}\"|\S{0,300}) +){0,8}"
_CLI_CALL = re.compile(
    rf"(?:sudo |time )?{_ENVIRONMENT}{CLI} +(?:{TERRAGRUNT_RUN})?(?:-chdir=\S+ +)?"
    rf"(?:{SUBCOMMANDS}|--?v(?:ersion)?)(?![\w-])"
)
_SHELL_CALL = re.compile(
    r"#!/|(?:export|cat|cd|mkdir|echo|printf|rm|mv|cp|touch|sed|tee|chmod|ln|git|ls|tree|unset"
    r"|sleep"
    r"|tfenv|tfswitch|kubectl|helm|aws|jq|grep|diff|curl|psql|createdb|createuser) +(?![= ])"
    r"|(?:vault|consul) +(?:secrets|auth|kv|write|read|delete|policy|server|login|agent|acl) "
    r"|set -[a-z]|ls$|tree$"
    r"|(?:for \w+ in|while|until) .{0,200}(?:; ?do\b|$)|\$env:|TF_\w+=|\./\w"
)
# A prompt of any other shape is known by the call that follows it.
_DECORATED = re.compile(
    r"\s{0,8}(?:[>#+]|[^\w\s`'\"*(│|-][^\n]{0,80}?|\w{1,40}@[^\n`]{1,160}?[>$#%])"
    rf" +(?={CLI} )"
)
_VERSION_OUTPUT = re.compile(r"\s*(?:(?:Terraform|OpenTofu) v\d[\w.-]*\s*$|\+ provider[ .])")
_OUTPUT = re.compile(
    r"\s{0,40}(?:[╷│╵]|(?:\| )?(?:Error|Warning): |panic: |goroutine \d|!{10}|Stack trace from"
    r"|# \S+(?: \(.{1,30}\))? (?:will|must|has|is tainted)|# \S+\.\S+:$|(?:Changes to )?Outputs:$"
    r"|(?:~|-/\+|\+/-|<=) +[\w\"]|[-+] +(?:resource \"|[\w\"]+ += |\w+ \{$)|Plan: \d|No changes\."
    r"|\S+(?: \(.{1,40}\))?: (?:Still |Creati|Destr|Modif|Read|Refreshing|Provisioning|Import)"
    r"|(?:Terraform|OpenTofu) (?:will perform|used the selected|detected the|has been succ"
    r"|crashed! T)"
    r"|(?:Apply|Destroy) complete!|Initializing (?:the|provider|modules)|(?:Success|Failure)! "
    r"|An execution plan has|\S+\.\.\. (?:in progress|pass|fail)"
    r"|(?:\* \S+ )?\d+ errors?(?:\(s\))? occurred"
    r"|Error (?:applying plan|running plan|refreshing state):|on \S+ line \d+)"
)
_EXPRESSION = re.compile(
    r"\s*(?:[a-z][\w:]{0,80}\(|[a-z]\w{0,80}\.[a-z_][\w.\[\]\"*-]{0,200}(?:\s*$| [^a-zA-Z])"
    r"|[\[{(](?!!)(?:for |[^a-zA-Z]|\w{1,80} ?[=.(,])|\"[^\"]{0,200}(?:\$\{|%\{|\" [=!?])"
    r"|(?:-?\d[\d.e]{0,40}|true|false|null) [-+*/%=<>?&|!])"
)
_VOICE = words(r"I|I['’](?:m|ve|d)|we|my|our|me|us|thanks|anyone|seems?|note that|as you can see")


def unemphasised(text: str) -> str:
    """Without Markdown's marks for bold and italics, which could be part of a file's name."""
    return _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text)).replace("\\_", "_")


def file_names(text: str) -> list[str]:
    return FILE_NAME.findall(unemphasised(text))


def like_block(line: str) -> bool:
    return "{" in line and bool(_BLOCK.match(line))


def like_assignment(line: str) -> bool:
    return bool(_ASSIGNMENT.match(line))


def like_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*"))


def like_elision(line: str) -> bool:
    return bool(_ELISION.match(line))


def like_output(line: str) -> bool:
    return bool(_OUTPUT.match(line) or LOG_PREFIX.match(line))


def like_version_output(line: str) -> bool:
    return bool(_VERSION_OUTPUT.match(line))


def like_cli_call(line: str) -> bool:
    return bool(_CLI_CALL.match(line.strip()))


def like_command(line: str) -> bool:
    return like_cli_call(line) or bool(_SHELL_CALL.match(line.strip()))


def after_prompt(line: str) -> str | None:
    """The command on a line that starts with a shell's prompt."""
    if re.match(r" {0,3}(?:##|\*\*|__)", line):
        # A heading such as `### terraform version`.
        return None
    for pattern in (_PROMPT, _DECORATED):
        if (found := pattern.match(line)) and like_command(command := line[found.end() :]):
            return command.strip()
    return line.strip()[2:] if line.lstrip().startswith("$ ") else None


def console_input(line: str) -> str | None:
    text = line.strip()
    return text[1:].strip() if text.startswith("> ") and like_expression(text[2:]) else None


def like_expression(text: str) -> bool:
    """A call, a reference or a literal, where it could as well be a sentence."""
    return bool(_EXPRESSION.match(text))


def like_sentence(line: str) -> bool:
    text = unquoted(line[:300]).strip()
    return text[:1].isalpha() and len(text.split()) > 3 and not re.search(r"[={}\[\]]", text)


def in_own_voice(line: str) -> bool:
    """Whether a person wrote the line, and not a program."""
    return bool(_VOICE.search(unquoted(line[:300]))) or line.rstrip().endswith("?")
