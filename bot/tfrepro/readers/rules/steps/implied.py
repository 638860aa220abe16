"""The steps that go without saying, and the history that a report only hints at."""

import re
from dataclasses import replace

from tfrepro.hcl.outline import top_level
from tfrepro.hcl.statements import statements
from tfrepro.model.repro import Span
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.report import Sentence
from tfrepro.readers.rules.steps import edits, fragments
from tfrepro.readers.rules.steps.change import Change, Told
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import excerpt, quotations, unquoted, words

LADDER = ("validate", "plan", "apply", "plan")
_IN_A_MODULE = re.compile(r"(?<![\w.])module\.([\w-]+)(?:\[[^\]]*\])?\.(\w+\.[\w-]+)")
_OF_INIT = words(r"init|initiali[sz]\w+|install\w*|download\w*|backends?|lock ?file")
_NEEDS_STATE = ("destroy", "output", "refresh", "taint", "untaint", "state", "show")
_NEEDS_NO_INIT = ("fmt", "init", "")
_CONDITION = re.compile(
    r"(?i)\b(?:when(?:ever)?|after|if|once|as soon as|until|on|upon|then)\b|^\W*\w+ing\b"
)
# For example "when I remove" and "after renaming".
_OWN_EDIT = re.compile(
    rf"(?:\b(?:when|after|once|if) (?:I|we|you) |\bafter (?=\w+ing\b)){edits.CHANGES.pattern}", re.I
)
_CONSEQUENCE = re.compile(
    r", (?:and|but|then|the|it|terraform)\b| (?:causes|forces|results|leads|triggers|makes|fails)\b"
)
_COMMENT = re.compile(r"(?<!\S)(?:#|//)(.{1,300})")
_NO_EDIT = re.compile(
    r"(?i)\b(?:no|not|nothing|without|never|\w+n['’]t|any)\b(?: \w+){0,3} "
    r"(?:chang|edit|modif|touch|updat)"
    r"|work-?around|\bfix|goes away|\bhelps?\b|\bworks\b|\bavoid|\bsolve"
    r"|(?:wants?|tries|going|plans?|offers?) to|\bshows?\b|\bshould\b"
)
_NO_STATE = re.compile(
    r"(?i)\b(?:empty|fresh|no|without an?y?) state\b"
    r"|(?:nothing|never|not)(?: \w+){0,2} applied"
    r"|(?:before|without)(?: \w+){0,2} `?(?:terraform )?apply"
)
_PRIOR_STATE = re.compile(
    r": (?:Refreshing state|Modifying|Destroying)\.\.\.|will be updated in-place|must be replaced"
    r"|Error: (?:updating|modifying)|prior value"
)
_ONLY_AT_APPLY = re.compile(
    r"(?i)inconsistent (?:final plan|result after apply)|Error applying plan|provisioner error"
    r"|Error:? (?:creating|updating|deleting|modifying|waiting for)"
)
_INSTALLS = re.compile(
    r'(?m)^\s{0,8}(?:(?:module|provider|backend) +"[^"\n]{0,80}"'
    r'|(?:resource|data) +"[a-z0-9]{1,40}|(?:source|version) {0,40}=.*)'
)


def leave_outer_modules(script: Script) -> Script:
    """Reporters paste what is inside a module, and commands that address it from outside."""
    handles = {statement.handle for statement in statements(script.files.items())}

    def inner(found: re.Match[str]) -> str:
        is_inside = f"module.{found[1]}" not in handles and found[2] in handles
        return found[2] if is_inside else found[0]

    for move in script.having(Command):
        step = move.step
        assert isinstance(step, Command)
        args = tuple(_IN_A_MODULE.sub(inner, arg) for arg in step.args)
        # To move an object into a module is another matter.
        if args != step.args and move.name != "state":
            text = "the commands name a module that is not shown, so tfrepro left that name out"
            script = script.swapping(move, replace(move, step=step.replace(args=args)))
            script = script.noting(guess("outer-module", text, move.where))
    return script


def fill_bare_import(script: Script) -> Script:
    """An `import` with no operands is of the one resource, by the id that a sentence quotes."""
    blocks = (entry for text in script.initial.values() for entry in top_level(text))
    resources = [entry.address for entry in blocks if entry.name == "resource"]
    said = script.report.said("steps", "actual", "expected", "intro").split("\n")
    quoted = {text for one in said for text in quotations(one.partition("import")[2])[:1]}
    ids = [text for text in quoted if " " not in text and text not in script.layout.text]
    for move in script.named("import"):
        if str(move.step) == "terraform import" and len(resources) == len(ids) == 1:
            filled = replace(move, step=script.command("import", *resources, *ids))
            note = guess("import-operands", f"taken as what is imported: {ids[0]}", move.where)
            script = script.swapping(move, filled).noting(note)
    return script


def _is_about_init(script: Script) -> bool:
    """Any list of steps opens with `init`. It is all of them only if the account is about it."""
    account = (one.text for one in script.report.own if one.section not in ("steps", "config"))
    return any(map(_OF_INIT.search, account))


def climb_ladder(script: Script, *, hangs: bool) -> Script:
    if script.started or (script.named("init") and not script.last_turn and _is_about_init(script)):
        return script
    names: tuple[str, ...] = ("plan", "apply") if script.moves or script.stages_left else LADDER
    if any(path.endswith(".hcl") and "test" in path for path in script.files):
        names = ("test",)
    elif any(path.endswith(".tfquery.hcl") for path in script.files):
        names = ("query",)
    elif hangs:
        names = ("apply",)
    if "apply" in names and "destroy" in script.report.title.lower().split():
        names += ("destroy",)
    for name in names:
        script = script.adding(script.command(name))
    text = f"tfrepro found no step that would show it, and so chose {', '.join(names)}"
    return replace(script, unstated=True).noting(guess("ladder", text, subject="usual-steps"))


def _last_round(script: Script) -> int:
    """Where an edit belongs that the steps leave out: after the first apply, if more follows."""
    applies = script.named("apply")
    if (
        applies
        and applies[0] is not script.last_run
        and script.moves[script.number(applies[0])].name in ("plan", "apply", "init")
    ):
        return script.number(applies[0])
    return 0


def place_stages(script: Script) -> Script:
    while script.stages_left:
        if script.having(Edit):
            last = script.last_run
            script = script.at_next_stage().adding(last.step if last else script.command("apply"))
        else:
            script = script.at_next_stage(at=_last_round(script))
        script = script.noting(guess("stage-order", "the steps do not say when the files change"))
    return script


def _hints(script: Script) -> list[Sentence]:
    said = script.report.sentences("steps", "actual", "title", "intro", "config", "context")
    return [
        sentence
        for sentence in said
        if edits.CHANGES.search(own := unquoted(sentence.text))
        and _CONDITION.search(own)
        and not _NO_EDIT.search(own)
    ][:12]


def _hinted_change(script: Script, hints: list[Sentence]) -> tuple[Change, Span] | None:
    for sentence in (
        one for one in hints if not edits.ELSEWHERE.search(one.text.partition(",")[0])
    ):
        clause = _CONSEQUENCE.split(sentence.text)[0]
        found = edits.change_told(Told(clause, script.files, root=script.layout.root))
        name = re.escape(found.name).replace("_", "[_ ]") if found else ""
        if found and name and re.search(rf"(?i)\b{name}\b", clause):
            return found, sentence.where
    return None


def _is_an_order(comment: str) -> bool:
    verb = edits.CHANGES.search(comment)
    return verb is not None and not verb[0].endswith(("ed", "ing"))


def add_hinted_edit(script: Script) -> Script:
    """For a report that says "it happens when `name` changes", and has no such step."""
    stateless = script.named("console", "test", "validate", "fmt")
    # What "changes" after an import is the symptom, and no edit.
    is_imported = script.named("import") and not script.named("apply")
    if script.last_turn or is_imported or (stateless and not script.named("plan", "apply")):
        return script
    guessed, at = replace(script, guessed=True), _last_round(script)
    for passage in script.report.passages(("text", "output"), "config", "intro", "steps")[:20]:
        if edited := fragments.take_pasted(guessed, passage, at):
            return edited
    hints = _hints(script)
    if hinted := _hinted_change(script, hints):
        change, where = hinted
        text = f"tfrepro applies once, and then changes {change.name or 'the configuration'}"
        edited = guessed.starting_with(change.before).editing(change.after, where, at)
        return edited.noting(guess("hinted-edit", text, where, invented=change.our_values))
    # A comment may tell of an edit, or be the line that one brings in.
    comments = _COMMENT.findall(script.layout.text)[:200]
    told = [text for text in comments if _is_an_order(text) or looks.like_assignment(text)]
    for text, place in [*((one.text, one.where) for one in hints), *((t, None) for t in told)][:1]:
        said = f"if “{excerpt(text)}” tells of an edit, tfrepro did not make it"
        script = script.noting(guess("hinted-edit", said, place))
    # Without the reporter's edit, a run may rightly print the value that they call wrong.
    return replace(script, gap=0) if any(_OWN_EDIT.search(one.text) for one in hints) else script


def add_last_apply(script: Script) -> Script:
    turned = script.moves and script.moves[-1].turns
    return script.adding(script.command("apply")) if turned else script


def add_first_apply(script: Script) -> Script:
    """Changes and readings of the state need something to have been applied."""
    said = script.report.said("title", "intro", "actual", "steps")
    if script.has_state or (_NO_STATE.search(said) and not script.last_turn):
        return script
    for index, move in enumerate(script.moves):
        scripted = move.name in ("plan", "test", "validate") and not isinstance(move.step, Command)
        if move.name in ("apply", "import") or scripted:
            break
        first = all(one.name in ("", "init") for one in script.moves[:index])
        changes = isinstance(move.step, Edit) and first and script.named("plan", "apply", "destroy")
        reads = move.name in _NEEDS_STATE and not (move.name == "show" and script.named("plan"))
        if reads or changes:
            note = guess("first-apply", "an apply comes first", move.where, doubt=False)
            return script.adding(script.command("apply"), at=index).noting(note)
    return script


def add_prior_state(script: Script) -> Script:
    """The pasted output shows objects that exist, and the steps start from none."""
    pasted = script.report.passages(("output",), "actual", "output", "intro", "steps")
    shown = next((passage for passage in pasted if _PRIOR_STATE.search(passage.text)), None)
    last = script.last_run
    if script.has_state or not shown or not last or last.name not in ("plan", "apply"):
        return script
    if any(move.name in ("apply", "import") for move in script.before(last)):
        return script
    start = script.named("plan", "apply")[0]
    first = script.adding(
        script.command("apply", *start.variable_flags), at=script.number(start) - 1
    )
    text = "the output shows earlier state, so an apply comes first"
    return replace(first, guessed=True).noting(guess("prior-state", text, shown.where))


def add_failing_apply(script: Script, error: str) -> Script:
    """Some errors come only from an apply, though the steps stop at the plan before it."""
    last = script.last_run
    if not last or last.name != "plan" or not _ONLY_AT_APPLY.search(error):
        return script
    if 'in data "' in error or any(move.name == "apply" for move in script.after(script.last_turn)):
        return script
    passing = script.swapping(last, replace(last, fails=False))
    note = guess("apply-added", "tfrepro added an apply, since only that gives this error")
    return passing.adding(script.command("apply", *last.variable_flags)).noting(note)


def _installs(files: dict[str, str]) -> set[str]:
    return {found for text in files.values() for found in _INSTALLS.findall(text)}


def add_inits(script: Script) -> Script:
    """Before the first command in each folder, and after whatever changes what is installed."""
    ready: set[str] = set()
    files, upgrade = script.initial, False
    for move in script.moves:
        step = move.step
        if isinstance(step, Edit):
            ready = ready if _installs(step.files) <= _installs(files) else set()
            files = files | step.files
        elif isinstance(step, Switch):
            upgrade, ready = upgrade or bool(ready), set()
        elif move.name == "init":
            ready.add(step.directory)
        elif isinstance(step, Shell) and re.match(r"rm .*\.terraform", step.script):
            ready = set()
        elif step.directory not in ready and (
            isinstance(step, Outside) or move.name not in _NEEDS_NO_INIT
        ):
            args = ("init", "-upgrade") if upgrade else ("init",)
            init = Command(args=args, env=step.env, directory=step.directory)
            script = script.adding(init, at=script.number(move) - 1)
            ready.add(step.directory)
    return script
