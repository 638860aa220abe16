"""Steps that are told in a list or in sentences. Whatever is not read of them is a doubt."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from tfrepro.model.steps import Command, Edit, Switch
from tfrepro.model.versions import is_exact
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.limits import MAX_TOLD_EDITS, refuse_above
from tfrepro.readers.rules.steps import edits, fragments
from tfrepro.readers.rules.steps.change import Change, Told
from tfrepro.readers.rules.steps.clauses import (
    LOOPS,
    Clause,
    clauses_of,
    command_lines,
    unread_words,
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
    unquoted,
    words,
)
from tfrepro.readers.rules.versions.mentions import NUMBER, Mention

_AGAIN = words(
    r"again|twice|second|third|another|once more|one more|re-?(?:run|appl|plan)\w*|subsequent"
    r"|repeat\w*"
)
# A clause that tells what is seen, and not what is done.
_OBSERVES = re.compile(
    r"(?i)\W*(?:observe|notice|note|see|watch|look|check|inspect|verify|confirm|compare|expect"
    r"|you|it|this|that|there|the|no|nothing|error|which|so)\b"
)
_REMARKS = words(r"should|will|would|shows?|wants?|says?|fails|is|was")
_STAGE = words(
    r"(?:(?:first|earlier|original|initial|old)|(second|third|new|updated|changed|modified|later"
    r"|other|next|final|edited|after))\W{0,2} (?:\S+ )?(?:config\w*|code|files?|snippet|\S+\.tf\W?)"
)
_OTHER_VERSION = re.compile(
    r"\b(?!required_|provider_|terraform_)\w+_version\b"
    r"|(?i:\b(?:chart|image|engine|module) (?:version|tag|to))"
)
_UPGRADES = re.compile(
    r"(?i)\b(?:upgrad|bump|updat|switch|mov)\w* (?:\S+ ){0,3}?"
    r"(?:provider|terraform|opentofu|tofu|cli)\b(?! (?:config|block|code|file))|^\W*upgrade\W*$"
)
_WITH_A_VALUE = re.compile(r"(?i)\b(?:with|after)\b(.*(?:=| set to ).*)")
# The words that go with a version which is switched to.
_OF_A_SWITCH = words(
    rf"v?{NUMBER}|\w*grade|switch|pin|bump|install|set|change|back|line|version|provider",
    r"terraform|opentofu|tofu|from",
)


def _remarking(script: Script, clause: Clause, rest: str) -> Script:
    """`rest` is what a rule has left of the clause that it read."""
    if clause.narrative or not unread_words(rest):
        return script
    text = f"tfrepro understood only part of this step: {excerpt(clause.text)}"
    return script.doubting("unread-remark", text, clause.where)


def _versions_in(script: Script, text: str, passage: Passage) -> list[Mention]:
    """The versions of programs in a clause, and not the values of arguments that look like them."""
    if not re.search(r"\d\.[\dx]|v\d", text) or _OTHER_VERSION.search(text):
        return []
    if (path := file_named(text, script.files)) and not path.endswith(".tf"):
        return []
    named = script.stated.named_in(text, passage)
    if re.search(r"(?i)version|provider|terraform v?\d|tofu|grade|\bv\d", text):
        return named
    values = re.findall(r'(?<!version) +=\s{0,9}"([\d.]+)"', re.sub(" +", " ", script.layout.text))
    return [one for one in named if is_exact(one.version) and one.version not in values]


def switch(script: Script, clause: Clause) -> Script | None:
    if clause.narrative or _OBSERVES.match(clause.text):
        return None
    named = _versions_in(script, clause.text, clause.passage)
    if not named and not _UPGRADES.search(unquoted(clause.text)):
        return None
    if len(named) > 1 and named[0].subject == named[-1].subject and not script.having(Switch):
        script = script.adding(switch_to(named[0].subject, named[0].version), clause.where, at=0)
    wanted = {one.subject: one.version for one in named}
    for step in [switch_to(*pair) for pair in wanted.items()] or [Switch()]:
        script = script.adding(step, clause.where)
    rest = _OF_A_SWITCH.sub(" ", clause.text).lower().split()
    return _remarking(script, clause, " ".join(w for w in rest if w not in script.stated.providers))


def stage(script: Script, clause: Clause) -> Script | None:
    """The files become those that the clause names, by their label or by their place in turn."""
    if clause.narrative or len(script.layout.stages) < 2:
        return None
    for number, one in enumerate(script.layout.stages):
        if one.label and one.label.is_in(clause.text):
            opening = replace(script.starting_with(one.files), stage=number, reached=number)
            moved = script.at_stage(number) if script.started else opening
            return _remarking(moved, clause, edits.CHANGES.sub("", one.label.cut(clause.text)))
    if not (named := _STAGE.search(clause.text)):
        return None
    if named[1] and not (script.stages_left and script.started):
        return None
    rest = edits.CHANGES.sub("", clause.text.replace(named[0], " "))
    return _remarking(script.at_next_stage() if named[1] else script, clause, rest)


def _implies_history(script: Script, clause: Clause) -> bool:
    """Whether an edit that comes first is a change to something applied, or only the setup."""
    if re.search(r"(?i)\b(?:already|existing|previously)\b", clause.passage.text[:500]):
        return True
    later = script.report.said("steps").partition(clause.text)[2][:2000]
    second = re.search(r"(?is)\bappl.*", later)
    if second and edits.verb_in(second[0]):
        return False
    return bool(edits.CHANGES.search(clause.text)) and "uncomment" not in clause.text.lower()


def _taking(script: Script, change: Change, clause: Clause) -> Script:
    """Makes an edit, or takes it as how the files stood from the start."""
    made_up = ", and made up a value for it" if change.invented else ""
    text = f"tfrepro read this as an edit of the files{made_up}: {excerpt(clause.text)}"
    noted = script.noting(guess("told-edit", text, clause.where, invented=change.our_values))
    if not script.started and not _implies_history(script, clause):
        return noted.starting_with(change.after)
    before = None if script.having(Edit) else change.before
    return noted.starting_with(before).editing(change.after, clause.where)


def _change(script: Script, text: str) -> Change | None:
    return edits.change_told(Told(text, script.files, script.report.title, script.layout.root))


def _tells_an_edit(text: str) -> bool:
    own = unquoted(text)
    verb = edits.verb_in(own)
    return bool(verb and len(own[: verb.start()].split()) <= 4 and not _OBSERVES.match(text))


def refuse_many_edits(passages: Iterable[Passage]) -> None:
    texts = (clause.text for passage in passages for clause in clauses_of(passage, False))
    told = sum(bool(_tells_an_edit(text) or _WITH_A_VALUE.search(text)) for text in texts)
    refuse_above(MAX_TOLD_EDITS, told, "edits told in words")


def edit(script: Script, clause: Clause) -> Script | None:
    text = clause.text
    if clause.narrative or not _tells_an_edit(text):
        return None
    if script.layout.rebuilt or edits.ELSEWHERE.search(text):
        return None
    due = script.started or _implies_history(script, clause)
    if script.stages_left:
        return script.at_next_stage() if due else None
    following = script.report.after(clause.passage) if clause.introduces else None
    if script.started and following and fragments.change_pasted(script, following):
        return script
    change = _change(script, text)
    if change is None and script.started:
        change = _change(script, f"{text} {clause.rest}")
    return _taking(script, change, clause) if change and (due or not change.invented) else None


def _preparation(script: Script, clause: Clause) -> Script | None:
    """What a command's own clause says is done before it: "apply with `size = 2`"."""
    found = _WITH_A_VALUE.search(clause.text)
    if not found or clause.narrative or re.search(r"\s-\w|`-", found[1]):
        return None
    if variable := re.search(r"\b(TF_\w+=\S+?)`?(?:\s|$)", found[1]):
        exported = run_line(script, f"export {variable[1]}", clause.where)
        return _remarking(exported, clause, clause.text.replace(variable[1], " "))
    change = _change(script, found[1])
    return _taking(script, change, replace(clause, text=found[1].strip())) if change else None


def console(script: Script, clause: Clause) -> Script | None:
    if not script.moves or script.moves[-1].name != "console":
        return None
    spans = [span.removeprefix("> ") for span in code_spans(clause.text)]
    bare = re.sub(r"(?i)^(?:>|enter|type|evaluate|run|input):? +", "", clause.text)
    # `log()` only names a function.
    called = [text for text in spans or [bare] * (not clause.narrative) if text[-2:] != "()"]
    found = list(filter(looks.like_expression, called))
    if not found or (_OBSERVES.match(clause.text) and not clause.opens):
        return None
    rest = clause.text
    for expression in found:
        script, rest = (
            type_in_console(script, expression, clause.where),
            rest.replace(expression, ""),
        )
    return _remarking(script, clause, rest)


def _is_an_echo(before: Script, after: Script, clause: Clause) -> bool:
    """Whether a bare command only speaks of the step just made: "... and the apply fails"."""
    if not before.moves or len(after.moves) != len(before.moves) + 1:
        return False
    step = after.moves[-1].step
    same = isinstance(step, Command) and step.args == (before.moves[-1].name,)
    remark = not clause.opens or _OBSERVES.match(clause.text) or _REMARKS.search(clause.text)
    return bool(same and remark and not _AGAIN.search(clause.text))


def commands(script: Script, clause: Clause) -> Script | None:
    lines, rest = command_lines(script, clause.text)
    if not lines:
        return None
    around = replace(clause, text=rest.strip(" `'\""))
    prepared = stage(script, around) or switch(script, around) or _preparation(script, around)
    script = prepared or script
    for line in lines * (2 if re.search(r"(?i)\btwice\b", rest) else 1):
        ran = run_line(script, line, clause.where)
        script = script if _is_an_echo(script, ran, clause) else ran
    typed = console(script, replace(around, opens=True)) if "`" in rest else None
    return typed or (script if prepared else _remarking(script, clause, rest))


def repeat(script: Script, clause: Clause) -> Script | None:
    last = script.last_run
    opening = r"(?i)\W*(?:repeat|re-?run|(?:run|do|try) (?:it|that|this|the same)\b|again)"
    if not last or not re.match(opening, clause.text):
        return None
    if LOOPS.search(clause.passage.text[:1000]):
        return _remarking(script, clause, clause.text)
    # "Repeat steps 2 and 3" is more than the last command.
    return None if unread_words(clause.text) else script.adding(last.step, clause.where)


def unread(script: Script, clause: Clause) -> Script:
    rest = looks.FILE_NAME.sub(lambda name: name[0] * (name[0] not in script.files), clause.text)
    if clause.narrative or not unread_words(rest):
        return script
    following = script.report.after(clause.passage) if clause.passage.text.endswith(":") else None
    if following and following.kind != "prose" and clause.introduces:
        # The paste that it is the caption of says the rest.
        return script
    preamble = following and not script.moves and not LIST_ITEM.match(clause.passage.text)
    if preamble or _OBSERVES.match(clause.text):
        return _remarking(script, clause, rest)
    return script.skipping(clause.text, clause.where)


RULES: tuple[Callable[[Script, Clause], Script | None], ...] = (
    console,
    commands,
    stage,
    switch,
    repeat,
    edit,
    unread,
)


def read_prose(script: Script, passage: Passage, *, narrative: bool = False) -> Script:
    if not narrative and LOOPS.search(passage.text):
        script = replace(script, loops=True)
    for clause in clauses_of(passage, narrative):
        script = next(filter(None, (rule(script, clause) for rule in RULES)))
        if script.moves and script.moves[-1].runs and says_failure(unquoted(clause.text)):
            script = script.failing()
    return script
