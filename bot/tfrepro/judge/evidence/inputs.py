"""What Terraform takes from the reporter's side with no call that fails, so no trace shows it."""

import posixpath
import re
from collections.abc import Iterator

from tfrepro.hcl.statements import statements
from tfrepro.hcl.syntax import text_of, walk
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.phrases import words
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.text import one_line

_COMPUTING = ("function_call", "conditional", "operation", "for_expr", "splat", "index")
_SETS_VARIABLES = re.compile(r"[\w.-]*\.tfvars(?:\.json)?|TF_VAR_\w+|-var\b|values file")
_CODE_ELSEWHERE = re.compile(r"(?<![\w./-])(?:[\w./-]+\.(?:tf|tofu)\b(?!\.\w)|[\w-]+/(?![\w/]))")
_SPEAKS_OF_MORE_CODE = re.compile(
    r"(?i)\b(?:declared|defined|exists|(?:\w*other|separate|own) files?)\b|\w\.tf\b"
)
# An instruction such as "Save this as a.tf" names the paste itself. A link names no file of theirs.
_NO_OTHER_CODE = re.compile(r"(?im)(?:^[\d.)* -]*|\. )(?:save|put|copy|paste)\b.*|://\S+")
# What Terraform says of code that is not there.
_LACKS_CODE = re.compile(
    r"undeclared|not expected here|not have an attribute|not present|not in configuration"
    r"|not exist in the configuration|No outputs found|Output .* not found"
)
_UNDECLARED = re.compile(r'Reference to undeclared.*?(?:"[\w-]+" )?"([\w-]+)"')
_TAKE_A_PATH_APART = re.compile(
    r"basename|dirname|split|regex\w*|replace|substr|trim\w+|length|\w+swith|strcontains"
)
# "Our wrapper sets it", or "I give it on the command line".
_SETS = r"\b(?:sets?|pass\w*|give[sn]?|suppl\w+|provides?|inject\w*|variables?)\b"
_ELSEWHERE = r"\b(?:command.line|workspace|wrapper|pipeline|terragrunt|environment|shell|CI)\b"
_IS_SET_ELSEWHERE = re.compile(
    rf"(?i){_SETS}[^.\n]{{0,60}}{_ELSEWHERE}|{_ELSEWHERE}[^.\n]{{0,30}}{_SETS}"
)
_SUPPOSES = re.compile(r"(?i)\b(?:if|when(?:ever)?|unless|works?)\b")
# What Terraform says where it would have asked, had we not turned its prompts off.
_UNSET = re.compile(r"No value for required variable|Unassigned variable|Failed to request input")
_UNASKED = re.compile(r"(?i)interactive (?:input|mode)|input is disabled|asking for")


def _is_said_to_be_set(name: str, said: str, repro: Repro) -> bool:
    """As in "I export the variable", or in `env=prod` where the repro has no such value."""
    it = rf"(?:the variable|`?{re.escape(name)}\b)"
    if re.search(rf"(?i)\b(?:export\w* {it}|{it} (?:is|was) (?:exported|passed|supplied))", said):
        return True
    values = re.findall(rf"(?i)(?:\bsets? {it}\W* to |\b{re.escape(name)}=)\W*([\w-]+)", said)
    code = " ".join((*(text for _, text in repro.every_file()), *map(str, repro.steps)))
    # In "env is prod", the value has to be one that the code or the expected outcome knows.
    facts = (one for one in re.split(r"[.\n]", said) if not _SUPPOSES.search(one))
    stated = re.findall(rf"(?i){it}`? is (?:set to )?\W?([\w-]+)", ".".join(facts))
    values += [value for value in stated if f'"{value}"'.lower() in f"{code} {said}".lower()]
    return any(not re.search(rf'=\s*"?{re.escape(value)}\b', code) for value in values)


def _unset_variables(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    """A default, or an error, shows where the reporter's own value would have."""
    sources, repro = hit.upstream or [], hit.repro
    running = (step for step in repro.steps if isinstance(step, Command | Shell | Outside))
    steps = "\n".join(f"{step} {' '.join(step.env)}" for step in running)
    # A file that a flag names may be an empty one of ours.
    filled = [path for path, text in repro.every_file() if statements([(path, text)])]
    here = re.sub(r"\S+\.tfvars\S*", "", steps) + "\n".join(filled)
    said = "\n".join((parsed_report.prose, *parsed_report.code, *parsed_report.expected))
    is_unset = bool(hit.error and _UNSET.search(hit.error.summary))
    named = [name for name in _SETS_VARIABLES.findall(said) if name not in here]
    assigned = set(re.findall(r"[\w-]+", steps.replace("TF_VAR_", " ")))
    given = {s.handle for s in sources if s.value and s.top.name != "variable"}
    declared = [
        s for s in sources if s.top.name == "variable" and (is_unset or s.name == "default")
    ]
    unset = [s for s in declared if s.handle not in given and s.handle[4:] not in assigned]
    is_computed = any(
        node.type in _COMPUTING
        for s in sources
        if s.value and (s.name != "type" or "optional" in s.text)
        for node in walk(s.value)
    )
    typed = (hit.step.stdin or "") if isinstance(hit.step, Command) else ""
    is_computed |= bool(re.search(r"[(=<>?+*]", typed))
    is_told = any(_is_said_to_be_set(s.handle[4:], said, repro) for s in unset)
    is_told |= bool(_IS_SET_ELSEWHERE.search(parsed_report.prose)) and not _SETS_VARIABLES.search(
        here
    )
    if unset and (named or is_told or (hit.is_value and not is_computed)):
        name = f"`{unset[0].handle}`"
        what = f"no value for {name}" if is_unset else f"the default of {name}"
        where = f"`{named[0]}`" if named else "a file or a flag"
        yield Cause("input", f"{what}, as nothing here sets it", f"{where} that sets {name}")


def _unpasted_code(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    said = _NO_OTHER_CODE.sub("", "\n".join((parsed_report.prose, *parsed_report.expected)))
    # A pasted error names the file of the code that it quotes, whatever we have called that.
    here = " ".join((*(path for path, _ in hit.repro.every_file()), hit.repro.symptom.quote))
    symptom = hit.repro.symptom
    is_silence = isinstance(symptom, OutputSymptom) and symptom.is_mere_success
    shows_a_lack = is_silence or _LACKS_CODE.search(one_line(hit.match.sample))
    for name in _CODE_ELSEWHERE.findall(said):
        is_lacking = posixpath.basename(name.rstrip("/")) not in here
        # Only a command that finds nothing to do can be missing a folder without saying so.
        matters = is_silence if name.endswith("/") else shows_a_lack
        if is_lacking and (matters or name.endswith("override.tf")):
            yield Cause("input", f"the lack of `{name}`", f"what is in `{name}`")
    if not (hit.error and (found := _UNDECLARED.search(hit.error.message))):
        return
    # An output or a variable may have the same name as the resource that is lacking.
    namesakes = (s for s in statements(hit.repro.every_file()) if s.handle.endswith(f".{found[1]}"))
    is_here = any(statement.handle in hit.error.snippet for statement in namesakes)
    if not is_here and _SPEAKS_OF_MORE_CODE.search(said):
        what = f"a configuration that does not declare `{found[1]}`"
        yield Cause("input", what, f"the file that declares `{found[1]}`")


def _place_of_the_folder(hit: Hit) -> Iterator[Cause]:
    """What else the reporter's folder holds, and what it is called."""
    sources = hit.upstream or []
    calls = [(name, text_of(node)) for source in sources for name, node in source.calls]
    data = [path for path, _ in hit.repro.every_file() if not path.endswith(".tf")]
    for call in (text for name, text in calls if name == "fileset"):
        pattern = re.sub(r"\$\{[^}]*\}", "", " ".join(re.findall(r'"[^"]*"', call)))
        if not any(set(words(pattern)) & set(words(path)) for path in data):
            what = f"`{call[:80]}`, which does not find the reporter's files here"
            yield Cause("path", what, "the files that it should find")
    is_absolute = any(
        re.search(r"path\.cwd|abspath\(|pathexpand\(", s.key[1].replace(" ", "")) for s in sources
    )
    if is_absolute and any(_TAKE_A_PATH_APART.fullmatch(name) for name, _ in calls):
        yield Cause("path", "the name of the folder that we ran it in", "that folder's path")


def _prompt(hit: Hit) -> Iterator[Cause]:
    step, message = hit.step, hit.error.message if hit.error else ""
    if isinstance(step, Command) and (_UNSET.search(message) or _UNASKED.search(message)):
        is_unattended = re.search(r"-input\b|-json\b|TF_INPUT", f"{step} {step.env}")
        if not (is_unattended or step.stdin or step.name == "test"):
            what = "a run with no terminal to ask at"
            yield Cause("terminal", what, "what was typed at each prompt")


def _lost_indentation(hit: Hit) -> Iterator[Cause]:
    """Mail and ticket systems strip it, and `fmt` then rightly objects to what is left."""
    if isinstance(hit.step, Command) and hit.step.name == "fmt" and not hit.error:
        for path, text in hit.repro.files.items():
            if "{\n" in text and not re.search(r"(?m)^[ \t]+\S", text):
                what = f"a paste of `{path}` that has no indentation at all"
                yield Cause("input", what, f"`{path}` as an attachment")


def lacking_inputs(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    yield from _unset_variables(hit, parsed_report)
    yield from _unpasted_code(hit, parsed_report)
    yield from _place_of_the_folder(hit)
    yield from _prompt(hit)
    yield from _lost_indentation(hit)
