"""Steps that are told in a list or in sentences, read clause by clause."""

import re
from collections.abc import Callable

from tfrepro.model.steps import Command, Edit, Switch
from tfrepro.model.versions import is_exact
from tfrepro.readers.rules.limits import MAX_TOLD_EDITS, refuse_above
from tfrepro.readers.rules.steps import edits, fragments, outside
from tfrepro.readers.rules.steps.change import Change, Told
from tfrepro.readers.rules.steps.clauses import (
    BARE_CALL,
    Clause,
    clauses_of,
    command_lines,
    spelt_out,
)
from tfrepro.readers.rules.steps.commands import run_line, type_in_console
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.steps.targets import file_named
from tfrepro.readers.rules.steps.upgrades import switch_to
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    LIST_ITEM,
    code_spans,
    excerpt,
    says_failure,
    sentences,
    unquoted,
    words,
)
from tfrepro.readers.rules.versions.mentions import Mention

_AGAIN = words(
    r"again|twice|second|third|another|once more|one more|re-?run\w*|re-?appl\w+|re-?plan\w*"
    r"|subsequent|repeat\w*"
)
_UNTIL = words(
    r"until|over and over|(?:a few|several|many|multiple|a (?:handful|couple|number|bunch) of"
    r"|\d\d+) times",
    r"repeatedly|in a loop|keep \w+ing|if (?:it|that|this) (?:pass|succe|work|does)\w*",
)
_OBSERVES = re.compile(
    r"(?i)\W*(?:observe|notice|note|see|watch|look|check|inspect|verify|confirm|compare|expect"
    r"|wait|you|it|this|that|there|the|no|nothing|error|which|so)\b"
)
_REMARKS = words(r"should|will|would|shows?|wants?|says?|fails|is|was")
_ASIDE = re.compile(
    r"(?i)\W*(?:work-?around|to (?:fix|work around|recover)|as a work|optional|alternatively"
    r"|for comparison)"
)
_LATER_FILES = words(
    r"(?:second|third|new|updated|changed|modified|later|other|next|final|edited|after)\W{0,2} "
    r"(?:\S+ )?(?:config\w*|code|version of|files?|snippet|example|\S+\.tf\W?)"
    r"|(?:step|stage|rev\w*) ?[2-9] config\w*"
)
_SWITCHES = words(
    r"upgrad\w+|downgrad\w+|switch\w*|pin\w*|bump\w*|us(?:e|ing)|install\w*|mov\w+|updat\w+"
    r"|chang\w+|set|with|on|under|go|start\w*"
)
_OTHER_VERSION = re.compile(
    r"\b(?!required_|provider_|terraform_)\w+_version\b"
    r"|(?i:\b(?:chart|image|engine|module) (?:version|tag))"
)
_UPGRADES = re.compile(
    r"(?i)\b(?:upgrad|bump|updat|switch|mov)\w* (?:\S+ ){0,3}?"
    r"(?:provider|terraform|opentofu|tofu|cli)\b(?! (?:config|block|code|file))|^\W*upgrade\W*$"
)
_CREATES = re.compile(
    r"(?i)\W*(?:first,? )?(?:create|deploy|provision|install|stand up|bring up)\b"
    r"(?!.*\b(?:file|config|folder|directory|(?:terraform|opentofu|provider) v?\d|\S+\.tf))"
)
# Elsewhere in a clause these tell what Terraform did.
_DID = re.compile(
    r"(?i)\W*(?:(?:then|i|we|now|next) +)*(?:deleted|removed|dropped|replaced|took)\b"
)
_WORKSPACE = re.compile(
    r"(?i)\b(?:make|made|creat\w+|new|switch\w*|select\w*|use)\b(?: \w+){0,3}?"
    r"(?: (?:the |a )?[`'\"]([\w-]+)[`'\"])? workspace\b(?: (?:called|named))?(?: [`'\"]?([\w-]+))?"
)
_ANSWERS = re.compile(
    r"(?i)(?:answer|enter|typ|giv|this time with|now with)\w* [`\"'](?!yes)"
    r"([\w.][\w./ -]{0,80})[`\"']"
)
_HAS_CREATED = re.compile(
    r"(?i)(?:I|we) (?:first )?(?:created|deployed|provisioned) (?:the|it|them)\b"
)
_HUMAN = words(
    r"ctrl\W?c|interrupt\w*|sig(?:int|term|kill)|kill|cancel|another (?:terminal|shell)"
    r"|concurrently|in parallel|wait (?:\w+ ){0,3}(?:minutes?|hours?|days?)|answer|when prompted"
    r"|disconnect|restart|reboot"
)


def _take(script: Script, change: Change, clause: Clause) -> None:
    """Makes an edit, or takes it as how the files stood from the start."""
    text, where = clause.text, clause.where
    follows_edit = any(isinstance(move.step, Edit) for move in script.moves)
    if not script.started and not _implies_history(script, clause):
        script.start_with(change.after)
        return
    if change.before and not follows_edit:
        script.start_with(change.before)
    script.edit(change.after, where)
    invented = tuple(value.strip('"') for value in change.invented if value)
    said = "an edit with a value of ours" if change.invented else "an edit"
    script.reading.guess("told-edit", f"{said}: {excerpt(text)}", where, invented=invented)


def _implies_history(script: Script, clause: Clause) -> bool:
    """Whether an edit that comes first is a change to something applied, or only the setup."""
    if re.search(r"(?i)\b(?:already|existing|previously)\b", clause.passage.text[:500]):
        return True
    later = script.reading.said("steps").partition(clause.text)[2][:2000]
    second = re.search(r"(?is)\bappl.*", later)
    if second and (edits.CHANGES.search(second[0]) or edits.SETS.search(second[0])):
        return False
    return bool(edits.CHANGES.search(clause.text)) and "uncomment" not in clause.text.lower()


def _told(script: Script, text: str) -> Told:
    script.told_edits += 1
    refuse_above(MAX_TOLD_EDITS, script.told_edits, "or more edits told in words")
    return Told(text, script.files, script.reading.title, script.layout.root)


def _versions_in(script: Script, clause: Clause) -> list[Mention]:
    """The versions of programs in a clause, and not the values of arguments that look like them."""
    text = clause.text
    if not re.search(r"\d\.[\dx]|v\d", text):
        return []
    path = file_named(text, script.files)
    if _OTHER_VERSION.search(text) or (path and not path.endswith(".tf")):
        return []
    named = script.stated.named_in(text, clause.passage)
    if re.search(r"(?i)version|provider|terraform v?\d|tofu|grade|\bv\d", text):
        return named
    values = re.findall(r'(?<!version) +=\s{0,9}"([\d.]+)"', re.sub(" +", " ", script.layout.text))
    return [one for one in named if is_exact(one.version) and one.version not in values]


def switch(script: Script, clause: Clause) -> bool:
    if clause.narrative or not _SWITCHES.search(clause.text):
        return False
    if not (named := _versions_in(script, clause)):
        if upgraded := bool(_UPGRADES.search(unquoted(clause.text))):
            script.add(Switch(), clause.where)
        return upgraded
    first = not any(isinstance(move.step, Switch) for move in script.moves)
    if first and len(named) > 1 and named[0].subject == named[-1].subject:
        script.add(switch_to(named[0].subject, named[0].version), clause.where, at=0)
    for subject, version in {one.subject: one.version for one in named}.items():
        script.add(switch_to(subject, version), clause.where)
    return True


def commands(script: Script, clause: Clause) -> bool:
    if not (lines := command_lines(script, clause)):
        return False
    around = re.sub(r"`[^`]*(?:terraform|tofu) [^`]*`", " ", clause.text)
    if script.started and "-upgrade" in lines[0] and re.search(r"\d\.\d", around):
        around = f"upgrade {around}"
    if script.stages_left and script.started and _LATER_FILES.search(around):
        script.next_stage()
    elif not switch(script, Clause(around, clause.passage, False, "", clause.narrative)):
        _prepare(script, clause, around)
    twice = re.search(r"(?i)\b(?:twice|two times|2 times|x ?2)\b", around)
    for line in lines * (2 if twice else 1):
        count, previous = len(script.moves), script.moves[-1:]
        run_line(script, line, clause.where)
        # "... and the apply fails" speaks of the step just made.
        same = (
            previous
            and len(script.moves) == count + 1
            and previous[0].name == script.moves[-1].name != ""
        )
        bare = (
            isinstance(step := script.moves[-1].step, Command) and len(step.args) == 1
            if same
            else False
        )
        if (
            bare
            and not _AGAIN.search(around)
            and (not clause.opens or _OBSERVES.match(clause.text) or _REMARKS.search(around))
        ):
            script.moves.pop()
    return True


def _prepare(script: Script, clause: Clause, around: str) -> None:
    """What a command's own clause says is done before it: "apply with `size = 2`"."""
    found = re.search(r"(?i)\b(?:with|after)\b(.*(?:=|ing\b| set to ).*)", around)
    if found and not clause.narrative and not re.search(r"\s-\w|`-", found[1]):
        if variable := re.search(r"\b(TF_\w+=\S+?)`?(?:\s|$)", found[1]):
            run_line(script, f"export {variable[1]}", clause.where)
        elif ("=" in found[1] or edits.CHANGES.search(found[1]) or " set to " in found[1]) and (
            change := edits.change_told(_told(script, found[1]))
        ):
            _take(script, change, Clause(found[1], clause.passage, False, "", False))


def console(script: Script, clause: Clause) -> bool:
    if not script.moves or script.moves[-1].name != "console":
        return False
    spans = [span.removeprefix("> ") for span in code_spans(clause.text)]
    bare = re.sub(r"(?i)^(?:>|enter|type|evaluate|run|input):? +", "", clause.text)
    found = [
        text for text in spans or [bare] * (not clause.narrative) if looks.like_expression(text)
    ]
    if not found or (_OBSERVES.match(clause.text) and not clause.opens):
        return False
    for expression in found:
        type_in_console(script, expression, clause.where)
    return True


def by_hand(script: Script, clause: Clause) -> bool:
    text = clause.text
    acts = (
        edits.CHANGES.search(text)
        or edits.SETS.search(text)
        or _CREATES.match(text)
        or re.search(r"(?i)\bcreate|terminate", text)
    )
    local_file = re.search(
        r"(?i)\b(?:delete|remove)\b.*\b(?:generated|created|written|output) file", text
    )
    if clause.narrative or not acts or not (outside.BY_HAND.search(text) or local_file):
        return False
    if re.search(r"\.tf\b|(?i:\bconfig)", text) and not re.search(r"(?i)console|kubectl", text):
        return False
    if not outside.by_hand(script, text, clause.where):
        _unread(script, clause)
    return True


def repeat(script: Script, clause: Clause) -> bool:
    last = script.last_run
    if not last or not re.match(
        r"(?i)\W*(?:repeat|re-?run|(?:run|do|try) (?:it|that|this|the same)\b|again)", clause.text
    ):
        return False
    if not _UNTIL.search(clause.passage.text[:1000]):
        script.add(last.step, clause.where)
    return True


def edit(script: Script, clause: Clause) -> bool:
    text = clause.text
    own = unquoted(text)
    verb = edits.CHANGES.search(own) or edits.SETS.search(own) or _DID.match(own)
    swaps = script.started and script.stages_left and _LATER_FILES.search(text)
    if (
        not (verb or swaps)
        or clause.narrative
        or _OBSERVES.match(text)
        or (verb and len(own[: verb.start()].split()) > 4)
    ):
        return False
    if any(note.rule == "rebuilt-from-plan" for note in script.reading.notes):
        # The plan shows the files as they end up, and nothing of how they were.
        return True
    if script.stages_left:
        if script.started or _implies_history(script, clause):
            script.next_stage()
        return True
    announces = script.started and clause.passage.text.endswith(text + clause.rest)
    if announces and fragments.is_pasted_next(script, clause.passage):
        return True
    if script.stage and script.moves and isinstance(script.moves[-1].step, Edit):
        return True
    change = edits.change_told(_told(script, text))
    if change is None and script.started:
        change = edits.change_in_comments(script.files, script.layout.root) or edits.change_told(
            _told(script, f"{text} {clause.rest}")
        )
    if change and (script.started or not change.invented or _implies_history(script, clause)):
        _take(script, change, clause)
    elif script.started or _implies_history(script, clause):
        _unread(script, clause)
    return True


def creation(script: Script, clause: Clause) -> bool:
    """ "Create the bucket" is an apply, if a change follows before any other."""
    if clause.narrative or script.started:
        return False
    if _HAS_CREATED.match(clause.text):
        script.add(script.command("apply"), clause.where)
        return True
    if not _CREATES.match(clause.text):
        return False
    later = script.reading.said("steps").partition(clause.text)[2][:2000]
    later = re.sub(r"`touch [^`]*`", "", later)
    change = edits.CHANGES.search(later) or _UPGRADES.search(later)
    if not change or re.search(r"(?i)\bapply", later[: change.start()]):
        return False
    switch(script, clause)
    script.add(script.command("apply"), clause.where)
    return True


def human_act(script: Script, clause: Clause) -> bool:
    unknown_command = clause.opens and re.fullmatch(
        r"(?:[Rr]un )?`[a-z./][\w./-]* [^`=]*`\.?", clause.text
    )
    if acts := bool(_HUMAN.search(clause.text) or unknown_command) and not clause.narrative:
        _unread(script, clause)
    return acts


def spelt_out_elsewhere(script: Script, clause: Clause) -> bool:
    """ "Import it" needs operands, which another part of the report may give."""
    verb = re.match(r"(?i)\W*(?:then |now |run )?(import|taint|untaint|test|fmt)\b", clause.text)
    if clause.narrative or not verb:
        return False
    name = verb[1].lower()
    for passage in script.reading.own:
        for line in [passage.text] if passage.kind == "shell" else code_spans(passage.text):
            if looks.like_cli_call(line) and f" {name} " in f"{line} ":
                run_line(script, line, clause.where)
                return True
    if name == "import" and re.search(r"(?m)^import\s*\{", script.layout.text):
        return True
    _unread(script, clause)
    return True


def workspace(script: Script, clause: Clause) -> bool:
    found = _WORKSPACE.search(clause.text)
    if not found or clause.narrative or _OBSERVES.match(clause.text):
        return False
    name = found[1] or found[2] or "other"
    made = name == "default" or any(f"new {name}" in str(m.step) for m in script.named("workspace"))
    script.add(script.command("workspace", "select" if made else "new", name), clause.where)
    return True


def answer(script: Script, clause: Clause) -> bool:
    """What is typed at the prompt for the one variable that has no value."""
    typed, last = _ANSWERS.match(clause.text), script.last_run
    if not typed or not last or not isinstance(last.step, Command):
        return False
    unset = re.findall(r'variable "([\w-]+)" \{(?:(?!default)[^{}]){0,500}\}', script.layout.text)
    if len(unset) != 1:
        return False
    last.step = last.step.replace(args=(*last.step.args, f"-var={unset[0]}={typed[1]}"))
    return True


def unknown_act(script: Script, clause: Clause) -> bool:
    """A step that no rule understood may be the one that matters."""
    # One doubt is enough, and a pasted log would raise thousands.
    doubted = any(note.rule == "unread-step" for note in script.reading.notes[-5:])
    told = not clause.narrative and not doubted and len(clause.text.split()) > 1
    passive = _OBSERVES.match(clause.text) or says_failure(clause.text)
    if told and script.started and not passive and not _UNTIL.search(clause.text):
        script.reading.guess("unread-step", f"not done: {excerpt(clause.text)}", clause.where)
    return False


def _unread(script: Script, clause: Clause) -> None:
    script.reading.guess("unread-step", f"not done: {excerpt(clause.text)}", clause.where)
    script.incomplete = True


RULES: tuple[Callable[[Script, Clause], bool], ...] = (
    console,
    commands,
    workspace,
    answer,
    by_hand,
    spelt_out_elsewhere,
    creation,
    switch,
    repeat,
    edit,
    human_act,
    unknown_act,
)


def read_prose(script: Script, passage: Passage, *, narrative: bool = False) -> None:
    for line in passage.text.split("\n"):
        item = LIST_ITEM.sub("", line, count=1) if LIST_ITEM.match(line) else line
        opens = True
        for sentence in sentences(item):
            if _ASIDE.match(sentence):
                continue
            script.loops = script.loops or bool(_UNTIL.search(sentence) and not narrative)
            sentence = spelt_out(sentence)
            for text in filter(str.strip, clauses_of(sentence)):
                clause = Clause(
                    text.strip(), passage, opens, sentence.partition(text)[2], narrative
                )
                if any(rule(script, clause) for rule in RULES) and BARE_CALL.search(text):
                    typed = text.partition("console")[2].lstrip("`")
                    console(script, Clause(typed, passage, True, "", narrative))
                if script.moves and script.moves[-1].runs and says_failure(unquoted(text)):
                    script.moves[-1].fails = True
                opens = False
