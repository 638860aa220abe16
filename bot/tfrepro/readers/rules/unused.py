"""What a report holds that the run does not. With any of it, clean runs deny nothing.

Each rule only raises a doubt. None changes what is run, or what counts as a hit.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Shell, Switch
from tfrepro.model.symptoms import Symptom
from tfrepro.model.versions import Pins, Versions
from tfrepro.output.diagnostics import diagnostics
from tfrepro.readers.rules.findings import Finding, doubt
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import code_spans, excerpt, sentences, words

_MAX_OF_A_KIND = 3
_MAX_LINES = 500
_REMEDY = r"work(?:ed|ing|s)?[- ]?arounds?|mitigat\w+|(?:temporary|temp|quick|our|my) fix|hack"
_REMEDY_IN_CODE = words(
    _REMEDY,
    r"uncomment\w*|fixes|avoids?|without this",
    r"(?:remove|delete|change|comment)\b.{0,60} to (?:reproduce|trigger|see)",
)
_REMEDY_IN_PROSE = words(_REMEDY)
_IS_APPLIED = words(
    r"above|in place|already|left in|included?s?|contains?|applied|currently|now"
    r"|(?:this|the|my|our) (?:config\w*|code|example|snippet)"
)
_NEEDS_AN_EDIT = words(r"un-?comment\w*|commented[- ]out")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*)(.*)")
_WORKSPACE = re.compile(
    r'(?i)(?<!default )\bworkspaces?\b(?!:? "?default)|\benv:/|terraform\.tfstate\.d'
)
_RUNS_A_PROGRAM = re.compile(r'local-exec|data\s+"external"')
_PROGRAM_FAILED = re.compile(r"(?i)provisioner error|Error running command|External Program")
# For example `/bin/sh: 1: Bad substitution`, which is how dash complains.
_OTHER_SHELL = re.compile(
    r"(?i)\bsh: \d+: |\b(?:dash|ash|busybox|alpine|zsh|fish|ksh|powershell|pwsh|cmd\.exe)\b"
)
_KEEPS_ITS_BYTES = re.compile(r"<<-?\w+|\b(?:template)?file\w*\(")
_TAKES_LINES_APART = re.compile(r"\b(?:split|regex\w*|replace|chomp|\w*sha\d+|\w*md5)\(")
_OTHER_BYTES = words(
    r"wsl2?|windows|notepad|crlf|autocrlf|line.endings?|carriage.returns?|bom|utf-?16|encodings?"
)
_AT_A_TERMINAL = words(
    r"prompt\w*|interactive\w*|tty|stdin|enter a value|asking for|typ(?:e|ed|ing) .?yes"
)
# "1.8.5" or "v0.12.31", and no part of an address or a link.
_RELEASE = re.compile(r"(?<![\w./])v?([01]\.\d{1,2}\.\d{1,2})(?!\.?[\d/])")
_CALL = re.compile(rf"{looks.CLI} +(?:-chdir=\S+ +)?({looks.SUBCOMMANDS})(?![\w-])([^|;&#\n]*)")
_FLAG = re.compile(r"(?<!\S)--?([a-z][\w-]+)")
# No run differs by these, since nobody is asked anything and providers are installed anyway.
_IDLE_WORDS = {"version", "init", "get", "auto-approve", "no-color", "input", "upgrade"}
# An apply validates, refreshes and plans on its way.
_IMPLIED = {"apply": ("validate", "plan"), "plan": ("validate",)}


def _account(script: Script) -> list[Passage]:
    """The reporter's passages, less those on what should happen or what helps."""
    aside = ("expected", "workaround", "boilerplate")
    return [one for one in script.report.own if one.section not in aside and not one.url]


def _steps_text(script: Script) -> str:
    steps = [move.step for move in script.moves if isinstance(move.step, Command | Shell)]
    return "\n".join(
        f"{step} {' '.join(f'{k}={v}' for k, v in step.env.items())}" for step in steps
    )


def _bare(text: str) -> str:
    return "".join(text.split())


def _code(script: Script) -> str:
    """All that the run's files and scripts hold at any time, without its spacing."""
    written = (t for move in script.moves for t in getattr(move.step, "files", {}).values())
    rivals = (text for variant in script.layout.variants for text in variant.values())
    return _bare("\n".join((script.layout.text, *written, *rivals, _steps_text(script))))


def _commands(script: Script) -> Iterator[Note]:
    steps = _steps_text(script)
    used = {*re.findall(r"[\w-]+", steps), *_FLAG.findall(steps.replace("=", " ")), *_IDLE_WORDS}
    used |= {name for command in _IMPLIED.keys() & used for name in _IMPLIED[command]}
    for passage in _account(script):
        typed = [passage.text] if passage.kind == "shell" else []
        for text in code_spans(passage.text) if passage.kind == "prose" else typed:
            call = _CALL.search(text)
            flags = call[2] if call else text if _FLAG.match(text) else ""
            if not used.issuperset([*([call[1]] if call else []), *_FLAG.findall(flags)]):
                said = f"the report names a command or a flag that no step has: {excerpt(text)}"
                yield doubt("unused-command", said, passage.where)


def _workspace(script: Script) -> Iterator[Note]:
    if not re.search(r"workspace |TF_WORKSPACE", _steps_text(script)):
        for passage in (one for one in _account(script) if _WORKSPACE.search(one.text)):
            text = "the report speaks of a workspace, and the run is in the default one"
            yield doubt("unused-workspace", text, passage.where)


def _shell(script: Script, symptom: Symptom) -> Iterator[Note]:
    """The sandbox's `/bin/sh` is bash, where Debian, Ubuntu and Alpine have a smaller shell."""
    if _RUNS_A_PROGRAM.search(script.layout.text):
        named = next((one for one in _account(script) if _OTHER_SHELL.search(one.text)), None)
        if named or _PROGRAM_FAILED.search(symptom.quote):
            text = "a command ran in the reporter's shell and with their programs, and here in bash"
            yield doubt("other-shell", text, named.where if named else None)


def _bytes_lost_in_pasting(script: Script) -> Iterator[Note]:
    """A heredoc or a file has line endings and an encoding, which no paste shows."""
    code = script.layout.text
    if _KEEPS_ITS_BYTES.search(code):
        named = next((one for one in _account(script) if _OTHER_BYTES.search(one.text)), None)
        if named or _TAKES_LINES_APART.search(code):
            text = "the reporter's files may have other line endings or another encoding than ours"
            yield doubt("pasted-bytes", text, named.where if named else None)


def _terminal(script: Script, symptom: Symptom) -> Iterator[Note]:
    """Our runs answer no prompt, and have no terminal. Logs always speak of prompts."""
    prose = (one.text for one in _account(script) if one.kind == "prose")
    if any(map(_AT_A_TERMINAL.search, (*prose, *(d.text for d in diagnostics(symptom.quote))))):
        text = "the report speaks of a prompt or a terminal, and the run has neither"
        yield doubt("no-terminal", text, None)


def _other_command(script: Script, symptom: Symptom) -> Iterator[Note]:
    """Only a second command can hold a lock, so steps that run one by one cannot show this."""
    overlaps = any(getattr(move.step, "during", None) for move in script.moves)
    if "state lock" in symptom.quote.lower() and not overlaps:
        yield doubt("no-overlap", "the error is about a lock, and nothing else held one here", None)


def _workaround(script: Script) -> Iterator[Note]:
    text = "the configuration that was run may already hold a workaround"
    for comment in _COMMENT.findall(script.layout.text):
        if _REMEDY_IN_CODE.search(comment):
            yield doubt("workaround-in-place", text, None)
    for passage in (one for one in script.report.own if one.kind == "prose"):
        for sentence in sentences(passage.text) if passage.section != "boilerplate" else ():
            is_remedy = passage.section == "workaround" or _REMEDY_IN_PROSE.search(sentence)
            if (is_remedy and _IS_APPLIED.search(sentence)) or _NEEDS_AN_EDIT.search(sentence):
                yield doubt("workaround-in-place", text, passage.where)


def _failing_source(script: Script) -> Iterator[Note]:
    """A pasted error quotes the line that it is about, and so shows whether we have that line."""
    code = _code(script)
    for passage in (one for one in _account(script) if one.kind in ("output", "text")):
        for found in diagnostics(passage.text)[:20]:
            for line in found.snippet.splitlines()[:1] if found.severity == "error" else ():
                if _bare(line) not in code:
                    text = f"the pasted error is about a line that no file holds: {excerpt(line)}"
                    yield doubt("other-source", text, passage.where)


def _pastes(script: Script, findings: Sequence[Finding]) -> Iterator[Note]:
    code = _code(script)
    explained = {f.where for f in findings if isinstance(f, Note) and f.rule == "workaround"}
    for passage in (one for one in _account(script) if one.kind == "hcl"):
        lines = (line for line in passage.text.splitlines()[:_MAX_LINES] if "=" in line)
        settings = [x for x in lines if not (looks.like_comment(x) or re.search(r"\.\.\.|…", x))]
        lacking = [line for line in settings if _bare(line) not in code]
        if lacking and passage.where not in explained:
            text = f"the report pastes a line that no file in the run has: {excerpt(lacking[0])}"
            yield doubt("unused-paste", text, passage.where)


def unused_versions(script: Script, others: Sequence[Pins | None]) -> list[Note]:
    """A release that the reporter names, and that is neither run nor called good."""
    steps = [move.step for move in script.moves if isinstance(move.step, Switch)]
    known: list[Pins | Versions] = [script.stated.versions, *filter(None, others), *steps]
    used = {version for one in known for version in (one.version, *one.providers.values())}
    used |= set(script.stated.versions.services.values())
    code = _code(script)
    return _first_few(
        doubt("unused-version", f"the report names {version}, which was not run", passage.where)
        for passage in _account(script)
        if passage.kind == "prose"
        for version in _RELEASE.findall(passage.text)
        if version not in used and version not in code
    )


def _first_few(*found: Iterable[Note]) -> list[Note]:
    notes = (note for kind in found for note in islice(kind, _MAX_OF_A_KIND))
    return list({note.text: note for note in notes}.values())


def unused_in_steps(script: Script, symptom: Symptom) -> list[Note]:
    return _first_few(
        _commands(script),
        _workspace(script),
        _shell(script, symptom),
        _terminal(script, symptom),
        _other_command(script, symptom),
    )


def unused_in_files(script: Script, findings: Sequence[Finding]) -> list[Note]:
    """`findings` are those about the files. They name the pastes that are said to work."""
    return _first_few(
        _workaround(script),
        _failing_source(script),
        _pastes(script, findings),
        _bytes_lost_in_pasting(script),
    )
