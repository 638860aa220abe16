"""Turns lines for the shell into steps. A real shell is the last resort."""

import posixpath
import re
from collections.abc import Callable

from tfrepro.model.files import folder_of, is_safe_path
from tfrepro.model.repro import Span
from tfrepro.model.steps import Command, Shell, Switch
from tfrepro.model.versions import is_version
from tfrepro.readers.rules.steps import outside
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks, shell
from tfrepro.readers.rules.text.prose import excerpt
from tfrepro.readers.rules.text.shell import Statement, word
from tfrepro.readers.rules.versions.mentions import NUMBER, tidy_number

_ASSIGNED = re.compile(r"(?:\$env:)?([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.S)
# These change what is logged, or point at the reporter's own machine and accounts.
_THEIR_ENVIRONMENT = re.compile(
    r"TF_LOG\w*|TF_PLUGIN_CACHE_DIR|TF_CLI_CONFIG_FILE|TF_REATTACH\w*|PATH|HOME|KUBE\w+|\w*_PROXY"
    r"|AWS_(?!REGION|DEFAULT_REGION)\w+"
)
_IDLE = re.compile(
    r"#|(?:set [-+]|set$|tree\b|pwd|clear|mkdir|git |done\b|do$|fi$|exit\b|break$|true$|which "
    r"|uname"
    r"|vi |vim |nano |code |echo (?![^|>]*[|>]))"
)
_LOOP = re.compile(r"(?:for (\w+) in\b.*|for \(\(.*|(?:while|until) +(?:! +)?(.*))", re.S)
_TOOLS = re.compile(
    r"(?:ls|cat|echo|printf|rm|mv|cp|sed|grep|jq|ln|chmod|touch|sleep|stat|test|head|tail|sort|wc"
    r"|sha\d+sum|md5sum|base64|mkfifo|rmdir)\b|[A-Za-z_]\w*="
)
_NEEDS_SHELL = re.compile(r"(?<!\\)(?:\$[\w({]|`)")
_HARMLESS_TAIL = re.compile(
    r"(?: +2>&1| *\| *(?:tee|less|more|cat)\b[^|]*| *\|\| *(?:true|break|exit\b.*|echo .*)"
    r"| +[12&]?> */dev/null| +2> *\S+)+$"
)

Rule = Callable[[Script, Statement, Span], bool]


def _literal(tokens: list[str]) -> bool:
    return not any(_NEEDS_SHELL.search(re.sub(r"'[^']*'", "", token)) for token in tokens)


def _environment(tokens: list[str]) -> tuple[dict[str, str], list[str]]:
    """The assignments that open a command, and the rest of it."""
    env: dict[str, str] = {}
    for index, token in enumerate(tokens):
        if not (assigned := _ASSIGNED.fullmatch(token)):
            return env, tokens[index:]
        if not _THEIR_ENVIRONMENT.fullmatch(assigned[1].upper()):
            env[assigned[1]] = word(assigned[2])
    return env, []


def export(script: Script, statement: Statement, where: Span) -> bool:
    tokens = Statement(re.sub(r"^(\$env:\w+) *= *", r"\1=", statement.text)).tokens
    if tokens[0] == "unset":
        script.env = {name: value for name, value in script.env.items() if name not in tokens}
        return True
    env, rest = _environment(tokens[1:] if tokens[0] in ("export", "set") else tokens)
    if rest or not _literal([token.removeprefix("$env:") for token in tokens]):
        return False
    script.env = script.env | env
    return True


def change_directory(script: Script, statement: Statement, where: Span) -> bool:
    program, *names = statement.tokens
    if program not in ("cd", "pushd", "popd"):
        return False
    name = word(names[0]) if names else "."
    folders = set(map(folder_of, script.files))
    # Most such lines lead to the folder that the report's files are meant to be in.
    wanted = (script.path(name), posixpath.normpath(name), script.layout.root)
    script.directory = next(folder for folder in wanted if folder in folders | {script.layout.root})
    return True


def loop(script: Script, statement: Statement, where: Span) -> bool:
    if not (found := _LOOP.fullmatch(statement.text)):
        return False
    script.loops = True
    if found[2] and looks.like_cli_call(found[2]):
        terraform(script, Statement(found[2]), where)
    return True


def write_file(script: Script, statement: Statement, where: Span) -> bool:
    if not (write := shell.written(statement)):
        return False
    if not write.appends and not any(move.name for move in script.moves):
        # It is among the files already.
        return True
    if not is_safe_path(path := script.path(write.path)):
        return False
    old = script.files.get(path, "") if write.appends else ""
    script.write(script.files | {path: old + write.text}, where)
    return True


def move_file(script: Script, statement: Statement, where: Span) -> bool:
    program, *rest = statement.tokens
    paths = [script.path(word(token)) for token in rest if not token.startswith("-")]
    if program == "rm" and paths and not script.started and not set(paths) & script.files.keys():
        return True
    if not paths or paths[0] not in script.files or not all(map(is_safe_path, paths)):
        return False
    others = {path: text for path, text in script.files.items() if path not in paths}
    if program == "rm" and set(paths) <= script.files.keys():
        script.write(others, where)
    elif program in ("mv", "cp") and len(paths) == 2 and "." in posixpath.basename(paths[1])[1:]:
        kept = others if program == "mv" else script.files
        script.write(kept | {paths[1]: script.files[paths[0]]}, where)
    else:
        return False
    return True


def substitute(script: Script, statement: Statement, where: Span) -> bool:
    """`sed -i` with plain text on both sides."""
    program, *rest = map(word, statement.tokens)
    plain = [
        m
        for text in rest
        if (m := re.fullmatch(r"s([/|#])([^\\*\[^$/|]+)\1([^\\&/|]*)\1(g?)", text))
    ]
    if program != "sed" or len(plain) != 1 or not any(text.startswith("-i") for text in rest):
        return False
    _, old, new, everywhere = plain[0].groups()
    if old not in script.files.get(path := script.path(rest[-1]), ""):
        return False
    lines = script.files[path].split("\n")
    text = "\n".join(line.replace(old, new, -1 if everywhere else 1) for line in lines)
    script.write(script.files | {path: text}, where)
    return True


def version_manager(script: Script, statement: Statement, where: Span) -> bool:
    if not re.match(r"tfenv|tofuenv|tenv|tfswitch|asdf|mise", statement.text):
        return False
    found = re.search(NUMBER, statement.text)
    if found and " install" not in statement.text:
        script.add(Switch(version=tidy_number(found[0])), where)
    return True


def _piped_input(tokens: list[str], heredoc: str | None) -> tuple[str | None, list[str]]:
    if "<<<" in tokens[:-1]:
        at = tokens.index("<<<")
        return f"{word(tokens[at + 1])}\n", tokens[:at]
    if heredoc is not None and "|" not in tokens:
        return heredoc, tokens[: next((i for i, t in enumerate(tokens) if t[:2] == "<<"), None)]
    if "|" in tokens and (text := shell.echoed(tokens[: tokens.index("|")])) is not None:
        return text, tokens[tokens.index("|") + 1 :]
    return None, tokens


def terraform(script: Script, statement: Statement, where: Span) -> bool:
    text = _HARMLESS_TAIL.sub("", statement.text[:4000])
    text = re.sub(r"\$\{?(\w+)\}?", lambda found: script.env.get(found[1], found[0]), text)
    stdin, tokens = _piped_input(Statement(text).tokens, statement.heredoc)
    env, tokens = _environment(tokens)
    if not tokens or not looks.like_cli_call(" ".join(tokens)):
        return False
    program, *args = tokens
    if args[0].strip("-") in ("v", "version"):
        return True
    if (numbered := re.search(r"\d+\.\d[\d.]*(?<!\.)", program)) and is_version(numbered[0]):
        script.add(Switch(version=numbered[0]), where)
    if "terragrunt" in program:
        script.reading.guess("wrapper", "Terraform is run in Terragrunt's place", where)
    if args[0] == "login":
        script.reading.unavailable.append("a login to a hosted service")
    env = script.env | env
    if any(map(shell.is_operator, args)) or not _literal(args):
        line = " ".join(["terraform", *args])
        if stdin is not None:
            line = statement.script
        script.add(
            Shell(script=line, env=env, directory=script.directory, may_fail="|" in args), where
        )
        return True
    arguments = tuple(re.sub(r"^--(?=\w)", "-", word(token)) for token in args)
    if arguments[0].startswith("-chdir="):
        script.directory = script.layout.root
        change_directory(script, Statement(f"cd {arguments[0].partition('=')[2]}"), where)
        arguments = arguments[1:]
    script.add(Command(args=arguments, env=env, stdin=stdin, directory=script.directory), where)
    return True


def plain_tool(script: Script, statement: Statement, where: Span) -> bool:
    # The first line of a longer construct is no command.
    if not _TOOLS.match(statement.text) or statement.text.endswith(("{", "(", "||", "|")):
        return False
    shows = (
        statement.tokens[0] in ("cat", "grep", "stat", "test", "jq", "ls")
        and ">" not in statement.tokens
    )
    # The `sed` of macOS takes the suffix of its backup as a word of its own.
    line = re.sub(r"^sed -i (?:''|\"\"|\.\w+) ", "sed -i ", statement.script)
    if script.started or not shows:
        step = Shell(script=line, env=script.env, directory=script.directory, may_fail=shows)
        script.add(step, where)
    return True


def idle(script: Script, statement: Statement, where: Span) -> bool:
    return bool(_IDLE.match(statement.text))


def cloud_tool(script: Script, statement: Statement, where: Span) -> bool:
    if not re.match(r"(?:aws|kubectl|helm) ", statement.text):
        return False
    looks_only = re.search(r" (?:get|describe|list|ls|logs|status|version|head)\b", statement.text)
    return bool(looks_only) or outside.by_hand(script, statement.text.replace("-", " "), where)


RULES: tuple[Rule, ...] = (
    terraform,
    write_file,
    idle,
    export,
    change_directory,
    loop,
    move_file,
    substitute,
    version_manager,
    cloud_tool,
    plain_tool,
)


def run_line(script: Script, line: str, where: Span) -> None:
    for statement in shell.statements(line):
        if statement.tokens and not any(rule(script, statement, where) for rule in RULES):
            script.reading.guess("unread-step", f"not run: {excerpt(statement.text)}", where)


def type_in_console(script: Script, expression: str, where: Span) -> None:
    """Each expression gets a console of its own, since a piped one prints only its last result."""
    typed = " ".join(line.strip() for line in expression.split("\n")) + "\n"
    last = script.moves[-1] if script.moves else None
    if not (last and last.name == "console" and isinstance(last.step, Command)):
        script.add(script.command("console").replace(stdin=typed), where)
    elif last.step.stdin is None:
        last.step = last.step.replace(stdin=typed)
    elif last.step.stdin != typed:
        script.add(last.step.replace(stdin=typed), where)
