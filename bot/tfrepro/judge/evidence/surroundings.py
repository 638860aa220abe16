"""What a run reached for outside the repro, which the reporter had and the sandbox has not."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from tfrepro.hcl.statements import Statement, references_in, statements
from tfrepro.hcl.syntax import text_of, walk
from tfrepro.judge import causes
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.shell import script_of
from tfrepro.judge.phrases import words
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.services import commands_for
from tfrepro.model.steps import Command, Outside, Shell

# The sandbox has these, and they do there what they do anywhere.
PORTABLE = frozenset(
    """
    : . [ base64 basename bash break cat cd chmod continue cp cut date dirname echo env eval
    exec exit export expr false grep head jq kill ln ls md5sum mkdir mktemp mv nohup printf pwd
    read return rm rmdir sed seq set sh sha256sum shift sleep sort source tail tar tee terraform
    test timeout tofu touch tr trap true uniq unset wait wc yes
    """.split()  # noqa: SIM905
)
_RUN_ANOTHER = ("env", "exec", "nohup", "timeout", "eval", "command")
_ALWAYS_SET = frozenset({"PWD", "RANDOM", "PPID", "SECONDS"})
_SHARED_PATHS = re.compile(r"/dev/(?:null|std|u?random|zero)|/tmp\b|/(?:usr/)?bin/(?:bash|sh|env)$")
_HOST_PATH = re.compile(r"(?:/[\w.]|~/|~$|[A-Z]:\\|\.\./)\S*")
_READS_A_FILE = re.compile(r"file\w*|templatefile|pathexpand")
_PATH_ARGUMENT = re.compile(r"filename|source(?:_dir|_file)?|output_path|working_dir")
_WRITTEN = ("filename", "output_path")
_COMPUTING = ("function_call", "conditional", "operation", "for_expr", "splat", "index")
_SETS_VARIABLES = re.compile(r"[\w.-]+\.tfvars(?:\.json)?|TF_VAR_\w+|-var\b|\w*override\.tf")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# What Terraform says where it would have asked, had we not turned its prompts off.
_UNASKED = re.compile(
    r"No value for required variable|Unassigned variable"
    r"|(?i:interactive (?:input|mode)|input is disabled|asking for)"
)


def _string(source: str) -> str:
    """The text of a string or heredoc, with each interpolation left as a plain word."""
    inner = re.sub(r'\A(?:"|<<-?\w+\n)|(?:"|\n\s*\w+)\s*\Z', "", source)
    inner = re.sub(r"(?<!\$)\$\{path\.\w+\}", ".", inner)
    inner = re.sub(r"(?<!\$)\$\{[^}]*\}", "VALUE", inner).replace("$${", "${")
    return inner.replace('\\"', '"').replace("\\n", "\n")


class _Folder:
    """What the repro brings with it."""

    def __init__(self, repro: Repro) -> None:
        self.files = dict(repro.every_file())
        running = [s for s in repro.steps if isinstance(s, Command | Shell | Outside)]
        self.steps = "\n".join(f"{step} {' '.join(step.env)}" for step in running)
        self.text = "\n".join((*(text for _, text in repro.every_file()), self.steps))

    def content(self, path: str) -> str | None:
        tail = "/" + posixpath.normpath(path).lstrip("./")
        return next((text for name, text in self.files.items() if f"/{name}".endswith(tail)), None)

    def has(self, path: str) -> bool:
        """Whether it is there, or is named a second time, by whatever makes it."""
        name = posixpath.basename(path.rstrip("/"))
        there = any(name in file.split("/") for file in self.files)
        return there or name in ("", ".") or "VALUE" in path or self.text.count(name) > 1

    def is_outside(self, path: str) -> bool:
        beside = path.startswith("../") and self.content(path) is not None
        return bool(_HOST_PATH.fullmatch(path)) and not beside and not _SHARED_PATHS.match(path)


def _lacking(kind: str, name: str) -> Cause:
    return Cause(
        f"the {kind} `{name}`, which is not here as it is on the reporter's machine",
        f"a version that does without the {kind} `{name}`, or includes it",
    )


def _reached_by_program(command: tuple[str, ...], folder: _Folder, depth: int) -> Iterator[Cause]:
    program, arguments = command[0], [word for word in command[1:] if not word.startswith("-")]
    name = re.sub(r"^/(?:usr/)?bin/", "", program)
    if name in _RUN_ANOTHER:
        rest = tuple(word for word in arguments if not re.match(r"\d|\w+=", word))
        yield from _reached_by_program(rest, folder, depth) if rest else ()
    elif name in ("sh", "bash") and "-c" in command and arguments:
        yield from _reached_by(arguments[0], folder, depth + 1)
    elif "/" in name or (name in ("sh", "bash", "source", ".") and arguments):
        path = name if "/" in name else arguments[0]
        if (content := folder.content(path)) is not None:
            yield from _reached_by(content, folder, depth + 1)
        elif not folder.has(path):
            yield _lacking("script", path)
    elif name not in PORTABLE and name not in commands_for(folder.text):
        yield _lacking("program", name)
    elif name in ("cat", "ls", "cd", "test", "cp", "mv", "head", "tail"):
        absent = (word for word in arguments[:1] if "$" not in word and not folder.has(word))
        yield from (_lacking("file", word) for word in absent if not _SHARED_PATHS.match(word))


def _reached_by(text: str, folder: _Folder, depth: int = 0) -> Iterator[Cause]:
    if depth > 3:
        return
    script = script_of(text)
    for command in script.commands:
        if command[0] not in script.functions:
            yield from _reached_by_program(command, folder, depth)
    yield from (_lacking("path", word) for word in script.words if folder.is_outside(word))
    tested = re.findall(r"\[ +(?:! +)?-[defrswx] +\"?([\w./-]+)", text)
    yield from (_lacking("file", path) for path in tested if not folder.has(path))
    for name in sorted(script.variables - _ALWAYS_SET):
        if not re.search(rf"(?<![$\w{{]){name}\b", folder.text):
            yield _lacking("variable", name)


def _commands(among: Iterable[Statement]) -> Iterator[str]:
    for statement in among:
        if statement.value is None:
            continue
        if statement.name == "command" and "provisioner.local-exec" in statement.trail:
            source = text_of(statement.value)
            yield _string(source) if source.startswith(('"', "<<")) else "unknown-command"
        elif statement.name in ("program", "interpreter"):
            items = re.findall(r'"(?:[^"\\]|\\.)*"', text_of(statement.value))
            yield shlex.join(map(_string, items))


def _paths(statement: Statement, hit: Hit, folder: _Folder) -> Iterator[Cause]:
    read = [call.named_children[-1] for n, call in statement.calls if _READS_A_FILE.fullmatch(n)]
    sources = [
        text_of(arguments.named_children[0]) for arguments in read if arguments.named_children
    ]
    is_path = bool(_PATH_ARGUMENT.fullmatch(statement.name)) and statement.top.name != "module"
    if is_path and statement.value:
        sources.append(text_of(statement.value))
    for source in sources:
        behind = (s for r in references_in(source) for s in hit.configuration.read_by(r))
        values = [text_of(s.value) for s in hit.configuration.behind(behind) if s.value]
        for path in (_string(text) for text in (source, *values) if text.startswith('"')):
            is_written = statement.top.name == "resource" and statement.name in _WRITTEN
            if folder.is_outside(path) or not (is_written or folder.has(path)):
                yield _lacking("path", path)


def _globs(statement: Statement, folder: _Folder) -> Iterator[Cause]:
    """A pattern that matches nothing gives no error."""
    for call in (text_of(node) for name, node in statement.calls if name == "fileset"):
        named = set(words(" ".join(map(_string, re.findall(r'"[^"]*"', call)))))
        if not any(named & set(words(path)) for path in folder.files):
            yield Cause(
                f"`{call[:80]}`, which finds no files here", "the files that it should find"
            )


def _unset_inputs(hit: Hit, parsed_report: ParsedReport, folder: _Folder) -> Iterator[Cause]:
    """A default shows where the reporter's own value would have."""
    sources = hit.sources or hit.changing
    defaults = [s for s in sources if s.name == "default" and s.top.name == "variable"]
    given = {s.handle for s in sources if s.value and s.top.name != "variable"}
    unset = [s for s in defaults if s.handle not in given and s.handle[4:] not in folder.steps]
    if not unset:
        return
    # A file that a flag names may be an empty one of ours.
    filled = [path for path, text in folder.files.items() if statements([(path, text)])]
    here = re.sub(r"\S+\.tfvars\S*", "", folder.steps) + "\n".join(filled)
    named = [name for name in _SETS_VARIABLES.findall(parsed_report.text) if name not in here]
    computed = any(
        node.type in _COMPUTING
        for s in sources
        if s.value and (s.name != "type" or "optional" in s.text)
        for node in walk(s.value)
    )
    if named or (hit.is_value and not computed):
        name = f"`{unset[0].handle}`"
        where = f"`{named[0]}`" if named else "a file or a flag"
        yield Cause(f"the default of {name}, as nothing here sets it", f"{where} that sets {name}")


def _todays_date(hit: Hit) -> Iterator[Cause]:
    """A written date lies elsewhere against our clock than it did against the reporter's."""
    sources = hit.sources or hit.changing
    reads_clock = any(name.endswith("timestamp") for s in sources for name, _ in s.calls)
    if reads_clock and any(_DATE.search(text_of(node)) for s in sources for node in s.literals):
        yield Cause("today's date", "a version with a fixed time in place of the clock")


def surroundings(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    folder = _Folder(hit.repro)
    configuration, pinned = hit.configuration, hit.sources or hit.changing
    if hit.error is None and not hit.match.change and not pinned:
        pinned = configuration.statements
    # What a provisioner leaves behind reaches whatever depends on its resource.
    upstream = {s.top for s in pinned}
    waits = [s for s in configuration.statements if s.top in upstream and s.name == "depends_on"]
    upstream |= {s.top for s in configuration.behind(waits)}
    commands = list(_commands(s for s in configuration.statements if s.top in upstream))
    if hit.error and not causes.is_relayed(hit.error) and not waits:
        commands = list(_commands(pinned))
    steps = hit.repro.steps[: hit.record.number]
    for command in (*commands, *(step.script for step in steps if isinstance(step, Shell))):
        yield from _reached_by(command, folder)
    if hit.sources or hit.changing:
        for statement in pinned:
            yield from (*_paths(statement, hit, folder), *_globs(statement, folder))
    if any("provisioner.remote-exec" in s.trail or "provisioner.file" in s.trail for s in pinned):
        yield _lacking("host", "of the provisioner's connection")
    yield from (*_unset_inputs(hit, parsed_report, folder), *_todays_date(hit))
    step = hit.step
    if hit.error and _UNASKED.search(hit.error.message) and isinstance(step, Command):
        is_unattended = re.search(r"-input\b|-json\b|TF_INPUT", f"{step} {step.env}")
        if not (is_unattended or step.stdin or step.name == "test"):
            yield Cause("a run with no terminal to ask at", "what was typed at each prompt")
