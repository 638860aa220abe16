"""Turns lines for the shell into steps. A real shell is the last resort."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from tfrepro.model.files import folder_of, is_safe_path
from tfrepro.model.repro import Span
from tfrepro.model.services import REAL_SERVERS, SERVICES
from tfrepro.model.steps import Command, Shell, Switch
from tfrepro.model.versions import is_version
from tfrepro.readers.rules.findings import Unavailable, guess
from tfrepro.readers.rules.steps import terragrunt
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks, shell
from tfrepro.readers.rules.text.shell import Statement, word

_ASSIGNED = re.compile(r"(?:\$env:)?([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.S)
# These change what is logged, or point at the reporter's own machine and accounts.
THEIR_ENVIRONMENT = re.compile(
    r"TF_LOG\w*|TF_PLUGIN_CACHE_DIR|TF_CLI_CONFIG_FILE|TF_REATTACH\w*|PATH|HOME|KUBE\w+|\w*_PROXY"
    r"|AWS_(?!REGION|DEFAULT_REGION)\w+"
)
# These change nothing that a run could meet.
_IDLE = re.compile(
    r"(?:set [-+]|set$|tree\b|pwd|clear|mkdir|git (?:clone|init|status|diff|log)|done\b|do$|exit\b"
    r"|break$|true$|which |uname|echo (?![^|>]*[|>])"
    r"|(?:aws|kubectl|helm) (?:\S+ )?(?:get|describe|list|ls|logs|status|version|head)\b"
    # The sandbox has done these already.
    r"|vault (?:server -dev(?![\w-]*-tls)|login (?!.*-method)|status|version)|consul agent -dev)"
)
_ONLY_ASKS = re.compile(r"(?:vault|consul) (?:\S+ )?(?:read|get|list|members)\b|pg_isready")
# These would set a server up, or log in to it, in a way of the reporter's own.
_THEIR_SETUP = re.compile(r"\w+ (?:server|agent|operator|login|configure|sso|config use-context)\b")
_LOOP = re.compile(r"(?:for \w+ in\b.*|for \(\(.*|(?:while|until) +(?:! +)?(.*))", re.S)
_TOOLS = re.compile(
    r"(?:ls|cat|echo|printf|rm|mv|cp|sed|grep|jq|ln|chmod|touch|sleep|stat|test|head|tail|sort|wc"
    r"|sha\d+sum|md5sum|base64|diff|cmp|mkfifo|rmdir)\b|[A-Za-z_]\w*="
)
_NEEDS_SHELL = re.compile(r"(?<!\\)(?:\$[\w({]|`)")
_HARMLESS_TAIL = re.compile(
    r"(?: +2>&1| *\| *(?:tee|less|more|cat)\b[^|]*| *\|\| *(?:true|break|exit\b.*|echo .*)"
    r"| +[12&]?> */dev/null| +2> *\S+)+$"
)
# For example `terraform plan/apply` and `terraform plan or apply`.
_EITHER = re.compile(
    rf"({looks.CLI} +)((?:{looks.SUBCOMMANDS})(?:(?: ?[/|,] ?| or )(?:{looks.SUBCOMMANDS}))+)"
    r"( -.*)?"
)

Rule = Callable[[Script, Statement, Span], Script | None]


def _literal(tokens: list[str]) -> bool:
    return not any(_NEEDS_SHELL.search(re.sub(r"'[^']*'", "", token)) for token in tokens)


def _environment(tokens: list[str]) -> tuple[dict[str, str], list[str]]:
    """The assignments that open a command, and the rest of it."""
    env: dict[str, str] = {}
    for index, token in enumerate(tokens):
        if not (assigned := _ASSIGNED.fullmatch(token)):
            return env, tokens[index:]
        if not THEIR_ENVIRONMENT.fullmatch(assigned[1].upper()):
            env[assigned[1]] = word(assigned[2])
    return env, []


def export(script: Script, statement: Statement, where: Span) -> Script | None:
    tokens = Statement(re.sub(r"^(\$env:\w+) *= *", r"\1=", statement.text)).tokens
    if tokens[0] == "unset":
        return replace(script, env={k: v for k, v in script.env.items() if k not in tokens})
    env, rest = _environment(tokens[1:] if tokens[0] in ("export", "set") else tokens)
    if rest or not _literal([token.removeprefix("$env:") for token in tokens]):
        return None
    return replace(script, env=script.env | env)


def change_directory(script: Script, statement: Statement, where: Span) -> Script | None:
    program, *names = statement.tokens
    if program not in ("cd", "pushd", "popd"):
        return None
    name = word(names[0]) if names else "."
    folders = set(map(folder_of, script.files))
    # Most such lines lead to the folder that the report's files are meant to be in.
    wanted = (script.path(name), posixpath.normpath(name), script.layout.root)
    return replace(script, directory=next(f for f in wanted if f in folders | {script.layout.root}))


def loop(script: Script, statement: Statement, where: Span) -> Script | None:
    if not (found := _LOOP.fullmatch(statement.text)):
        return None
    looping = replace(script, loops=True)
    return (found[1] and terraform(looping, Statement(found[1]), where)) or looping


def write_file(script: Script, statement: Statement, where: Span) -> Script | None:
    if not (write := shell.written(statement)):
        return None
    if not write.appends and not any(move.name for move in script.moves):
        # It is among the files already.
        return script
    if not is_safe_path(path := script.path(write.path)):
        return None
    old = script.files.get(path, "") if write.appends else ""
    return script.writing(script.files | {path: old + write.text}, where)


def move_file(script: Script, statement: Statement, where: Span) -> Script | None:
    program, *rest = statement.tokens
    paths = [script.path(word(token)) for token in rest if not token.startswith("-")]
    if program == "rm" and paths and not script.started and not set(paths) & script.files.keys():
        return script
    if not paths or paths[0] not in script.files or not all(map(is_safe_path, paths)):
        return None
    others = {path: text for path, text in script.files.items() if path not in paths}
    if program == "rm" and set(paths) <= script.files.keys():
        return script.writing(others, where)
    if program in ("mv", "cp") and len(paths) == 2 and "." in posixpath.basename(paths[1])[1:]:
        kept = others if program == "mv" else script.files
        return script.writing(kept | {paths[1]: script.files[paths[0]]}, where)
    return None


def _piped_input(tokens: list[str], heredoc: str | None) -> tuple[str | None, list[str]]:
    if "<<<" in tokens[:-1]:
        at = tokens.index("<<<")
        return f"{word(tokens[at + 1])}\n", tokens[:at]
    if heredoc is not None and tokens[0] == "cat" and "|" in tokens:
        return heredoc, tokens[tokens.index("|") + 1 :]
    if heredoc is not None and "|" not in tokens:
        return heredoc, tokens[: next((i for i, t in enumerate(tokens) if t[:2] == "<<"), None)]
    if "|" in tokens and (text := shell.echoed(tokens[: tokens.index("|")])) is not None:
        return text, tokens[tokens.index("|") + 1 :]
    return None, tokens


def terraform(script: Script, statement: Statement, where: Span) -> Script | None:
    text = _HARMLESS_TAIL.sub("", statement.text[:4000])
    text = terragrunt.without_own_words(text)
    text = re.sub(r"\$\{?(\w+)\}?", lambda found: script.env.get(found[1], found[0]), text)
    stdin, tokens = _piped_input(Statement(text).tokens, statement.heredoc)
    env, tokens = _environment(tokens)
    if not tokens or not looks.like_cli_call(" ".join(tokens)):
        return None
    program, *args = tokens
    if args[0].strip("-") in ("v", "version"):
        return script
    if (numbered := re.search(r"\d+\.\d[\d.]*(?<!\.)", program)) and is_version(numbered[0]):
        script = script.adding(Switch(version=numbered[0]), where)
    if "terragrunt" in program:
        script = script.noting(guess("wrapper", "Terraform is run in Terragrunt's place", where))
        env = (
            terragrunt.inputs(script.files.get(script.path("terragrunt.hcl"), ""))
            | script.env
            | env
        )
    if args[0] == "login":
        script = script.noting(Unavailable("a login to a hosted service"))
    env = script.env | env
    if any(map(shell.is_operator, args)) or not _literal(args):
        line = statement.script if stdin is not None else f"terraform{text.partition(program)[2]}"
        step = Shell(script=line, env=env, directory=script.directory, may_fail="|" in args)
        return script.adding(step, where)
    arguments = tuple(re.sub(r"^--(?=\w)", "-", word(token)) for token in args)
    if arguments[0].startswith("-chdir="):
        cd = Statement(f"cd {arguments[0].partition('=')[2]}")
        script = (
            change_directory(replace(script, directory=script.layout.root), cd, where) or script
        )
        arguments = arguments[1:]
    command = Command(args=arguments, env=env, stdin=stdin, directory=script.directory)
    return script.adding(command, where)


def plain_tool(script: Script, statement: Statement, where: Span) -> Script | None:
    # The first line of a longer construct is no command.
    if not _TOOLS.match(statement.text) or statement.text.endswith(("{", "(", "||", "|")):
        return None
    reads = statement.tokens[0] in ("cat", "grep", "stat", "test", "jq", "ls", "diff", "cmp")
    shows = reads and {">", ">>", "terraform", "tofu"}.isdisjoint(statement.tokens)
    # The `sed` of macOS takes the suffix of its backup as a word of its own.
    line = re.sub(r"^sed -i (?:''|\"\"|\.\w+) ", "sed -i ", statement.script)
    step = Shell(script=line, env=script.env, directory=script.directory, may_fail=shows)
    return script.adding(step, where) if script.started or not shows else script


def client(script: Script, statement: Statement, where: Span) -> Script | None:
    """A program that reaches a server of the sandbox."""
    env, words = _environment(statement.tokens)
    config, line = "\n".join(script.files.values()), " ".join(words)
    # What is done to a cloud by hand is left to `edits`, unless the state is kept there.
    is_reached = any(
        service.is_used_in(config) if name in REAL_SERVERS else service.keeps_state_of(config)
        for name, service in SERVICES.items()
        if words and words[0] in service.commands
    )
    if not is_reached or _THEIR_SETUP.match(line):
        return None
    text = re.sub(r"""^(?:\w+=(?:'[^']*'|"[^"]*"|\S*) +)+""", "", statement.script)
    asks = _ONLY_ASKS.match(line) is not None
    step = Shell(script=text, env=script.env | env, directory=script.directory, may_fail=asks)
    return script.adding(step, where)


def idle(script: Script, statement: Statement, where: Span) -> Script | None:
    return script if _IDLE.match(statement.text) else None


def unread(script: Script, statement: Statement, where: Span) -> Script:
    return script.skipping(statement.text, where)


RULES: tuple[Rule, ...] = (
    terraform,
    write_file,
    idle,
    export,
    change_directory,
    loop,
    move_file,
    client,
    plain_tool,
    unread,
)


def _one_by_one(line: str) -> str:
    if not (either := _EITHER.fullmatch(line.strip())):
        return line
    names = re.findall(looks.SUBCOMMANDS, either[2])
    return "\n".join(f"{either[1]}{name}{either[3] or ''}" for name in names)


def run_line(script: Script, line: str, where: Span) -> Script:
    for statement in shell.statements(_one_by_one(line)):
        script = next(filter(None, (rule(script, statement, where) for rule in RULES)))
    return script


def type_in_console(script: Script, expression: str, where: Span) -> Script:
    """Each expression gets a console of its own, since a piped one prints only its last result."""
    typed = " ".join(line.strip() for line in expression.split("\n")) + "\n"
    last = script.moves[-1] if script.moves else None
    if not (last and last.name == "console" and isinstance(last.step, Command)):
        return script.adding(script.command("console").replace(stdin=typed), where)
    step = last.step.replace(stdin=typed)
    if last.step.stdin in (None, typed):
        return script.swapping(last, replace(last, step=step))
    return script.adding(step, where)
