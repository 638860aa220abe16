"""What a report holds that the run does not. With any of it, clean runs deny nothing.

Each rule only raises a doubt. None changes what is run, or what counts as a hit.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from tfrepro.judge.phrases import words as words_in
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Shell, Switch
from tfrepro.model.versions import Pins, Versions
from tfrepro.output.diagnostics import diagnostics
from tfrepro.readers.rules.findings import Finding, doubt
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.headings import Section
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import URL, code_spans, excerpt, words
from tfrepro.readers.rules.versions.mentions import UPDATE_NOTICE

_MAX_OF_A_KIND = 3
_MAX_LINES = 500
_MAX_SENTENCES = 200
# A form has these parts for whatever else may matter, so all that they say has to be accounted for.
_ASIDES: tuple[Section, ...] = ("context", "workaround", "intro", "config", "versions", "output")
# All that a remark may say beside the report's own names. Any other word may be a circumstance.
_TELLS_NOTHING = words(
    r"v?\d+(?:\.[\dx]+)+|#\d+|n/?a|no(?:ne|thing|t)?|response|thanks?|hi|please|\w+_a\w\w64",
    r"an?|the|this|that|it|its|i|we|my|our|you|is|are|was|be|has|have|do|does|can|and|but|or|so",
    r"of|to|in|on|as|at|for|with|too|also|same|see|here|above|below|following|all|every|time|just",
    r"terraform|opentofu|tofu|provider|version|latest|config\w*|code|files?|example|minimal|simple",
    r"bug|issue|problem|error|fail\w*|crash\w*|panic\w*|happens?|occurs?|gives?|gets?|says?|shows?",
    r"repro\w*|runs?|work(?:s|ed)|fine|regression|since|related|similar|duplicate|debug|logs?",
    r"looks|like|trace|enough|sufficient|before|after|then|plan\w*|appl\w+|succe\w+",
)
# The title, Actual and Expected tell of the symptom in any words, so only these count there.
_SETTING = words(
    r"(?<!default )workspaces?|windows|mac ?os|macs?|darwin|arm64|wsl2?",
    r"only (?:\w+ )?(?:on|in|from)|dash|busybox|alpine|zsh|powershell",
    r"crlf|line.endings?|bom|utf-?16|encodings?",
    r"prompt\w*|interactive\w*|tty|stdin|un-?comment\w*|commented[- ]out|work[- ]?arounds?",
)
# These often name none, so they do not make the reading of the files and steps unsure.
_SURROUNDINGS = words(
    r"upgrad\w+|existing (?:state|stack|deployment)s?|fresh|production",
    r"(?:on|in|under|inside|behind|via) (?:our|my|(?!terraform|opentofu)(?-i:[A-Z]\w+))",
)
# What a paste gives away of the reporter's setup, and the word of a step that would give us that.
_GIVEN_AWAY = {
    "another platform than Linux": (r"\bon windows_\w+", ""),
    "a workspace": (r"(?i)\bworkspaces?\b(?!:? .?default)|env:/|tfstate\.d", "workspace"),
    "the reporter's own shell": (r"provisioner error|Error running|External Program|sh: \d", ""),
    "a prompt": (r"Enter a value|(?i:error asking for|interactive (?:input|mode))", ""),
    "a second command on its state": (r"ing the state lock|plan is stale", "during"),
}
_REMEDY_IN_CODE = words(
    r"work(?:ed|ing|s)?[- ]?arounds?|mitigat\w+|fix(?:es)?|hack|uncomment\w*|avoids?|without this",
    r"(?:remove|delete|change|comment)\b.{0,60} to (?:reproduce|trigger|see)",
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*)(.*)")
_KEEPS_ITS_BYTES = re.compile(r"<<-?\w+|\b(?:template)?file\w*\(")
_TAKES_LINES_APART = re.compile(r"\b(?:split|regex\w*|replace|chomp|\w*sha\d+|\w*md5)\(")
# "1.8.5" or "v0.12.31", and no part of an address or a link.
_RELEASE = re.compile(r"(?<![\w./])v?([01]\.\d{1,2}\.\d{1,2})(?!\.?[\d/])")
_CALL = re.compile(rf"{looks.CLI} +(?:-chdir=\S+ +)?({looks.SUBCOMMANDS})(?![\w-])([^|;&#\n]*)")
_READ_ELSEWHERE = re.compile(rf"{URL.pattern}|`{looks.CLI} [^`]*`")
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
                subject = "remark" if passage.section == "context" else None
                yield doubt("unused-command", said, passage.where).replace(subject=subject)


def _remarks(script: Script) -> Iterator[Note]:
    """No list can hold every circumstance, so this lists the words that cannot name one."""
    report, steps = script.report, _steps_text(script).lower()
    steps += " upgrading upgraded upgrades" * bool(script.having(Switch))
    pastes = (one.text for one in report.own if one.kind != "prose")
    known = set(words_in(" ".join((steps, *script.files, *pastes))))

    def lacks(named: re.Pattern[str], text: str) -> bool:
        return any(word.lower() not in steps for word in named.findall(text))

    def is_unread(text: str) -> bool:
        is_a_label = len(text.split()) < 3 or looks.like_version_output(text)
        rest = words_in(_TELLS_NOTHING.sub(" ", _READ_ELSEWHERE.sub(" ", text)))
        return not (is_a_label or known.issuperset(rest))

    for one in report.sentences("title", "actual", "expected", *_ASIDES)[:_MAX_SENTENCES]:
        said = f"tfrepro did not act on all of this remark: “{excerpt(one.text, 160)}”"
        note = doubt("unused-remark", said, one.where)
        if lacks(_SETTING, one.text):
            yield note
        elif lacks(_SURROUNDINGS, one.text) or (
            one.passage.section in _ASIDES and is_unread(one.text)
        ):
            yield note.replace(subject="remark")


def _given_away(script: Script) -> Iterator[Note]:
    overlaps = any(getattr(move.step, "during", None) for move in script.moves)
    steps = f"{_steps_text(script).lower()} {'during' * overlaps}"
    for passage in _account(script):
        for what, (sign, excuse) in _GIVEN_AWAY.items():
            if re.search(sign, passage.text) and not (excuse and excuse in steps):
                text = f"the report shows {what}, which the runs lacked"
                yield doubt("unused-setup", text, passage.where)


def _in_the_code(script: Script) -> Iterator[Note]:
    code = script.layout.text
    if any(map(_REMEDY_IN_CODE.search, _COMMENT.findall(code))):
        text = "the configuration that was run may already hold a workaround"
        yield doubt("workaround-in-place", text, None)
    # A heredoc or a file has line endings and an encoding, which no paste shows.
    if _KEEPS_ITS_BYTES.search(code) and _TAKES_LINES_APART.search(code):
        text = "the reporter's files may have other line endings or another encoding than ours"
        yield doubt("pasted-bytes", text, None)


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
        for version in _RELEASE.findall(UPDATE_NOTICE.sub("", passage.text))
        if version not in used and version not in code
    )


def _first_few(*found: Iterable[Note]) -> list[Note]:
    notes = (note for kind in found for note in islice(kind, _MAX_OF_A_KIND))
    return list({note.text: note for note in notes}.values())


def unused_in_steps(script: Script) -> list[Note]:
    # One remark is enough, and one that names a setting says the most.
    remarks = sorted(_remarks(script), key=lambda note: note.subject == "remark")
    return _first_few(_commands(script), _given_away(script), remarks[:1])


def unused_in_files(script: Script, findings: Sequence[Finding]) -> list[Note]:
    """`findings` are those about the files. They name the pastes that are said to work."""
    return _first_few(_in_the_code(script), _failing_source(script), _pastes(script, findings))
