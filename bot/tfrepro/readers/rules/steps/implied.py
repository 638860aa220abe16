"""The steps that go without saying, and the history that a report only hints at."""

import re

from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.readers.rules.reading import Sentence
from tfrepro.readers.rules.steps import edits, fragments
from tfrepro.readers.rules.steps.change import Told
from tfrepro.readers.rules.steps.commands import type_in_console
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import code_spans, excerpt, unquoted

LADDER = ("validate", "plan", "apply", "plan")
_NEEDS_STATE = ("destroy", "output", "refresh", "taint", "untaint", "state", "show")
_NEEDS_NO_INIT = ("fmt", "init", "")
_CONDITION = re.compile(
    r"(?i)\b(?:when(?:ever)?|after|if|once|as soon as|until|on|upon|then)\b|^\W*\w+ing\b"
)
_NO_EDIT = re.compile(
    r"(?i)\b(?:no|not|nothing|without|never|\w+n['’]t|any)\b(?: \w+){0,3} "
    r"(?:chang|edit|modif|touch|updat)"
    r"|work-?around|\bfix|goes away|\bhelps?\b|\bworks\b|\bavoid|\bsolve"
    r"|(?:wants?|tries|going|plans?|offers?) to|\bshows?\b|\bshould\b"
)
_NO_STATE = re.compile(
    r"(?i)\b(?:empty|fresh|no|without an?y?) state\b|` in an empty (?:folder|dir)"
    r"|(?:nothing|never|not)(?: \w+){0,2} applied"
    r"|(?:before|without)(?: \w+){0,2} `?(?:terraform )?apply"
)
_PRIOR_STATE = re.compile(
    r": (?:Refreshing state|Modifying|Destroying)\.\.\.|will be updated in-place|must be replaced"
    r"|Error: (?:updating|modifying)"
)
_INSTALLS = re.compile(
    r'(?m)^\s{0,8}(?:(?:module|provider|backend) +"[^"\n]{0,80}"'
    r'|(?:resource|data) +"[a-z0-9]{1,40}|(?:source|version) {0,40}=.*)'
)


def feed_console(script: Script) -> None:
    """A console that the steps open is given the expressions shown elsewhere."""
    reading = script.reading
    shown = reading.passages(("console",), "actual", "output", "intro", "config", "steps")
    lone = [
        p
        for p in reading.passages(("text",), "config", "steps", "intro")
        if looks.like_expression(p.text) and p.tag != "json"
    ]
    idle = [
        move
        for move in script.named("console")
        if isinstance(move.step, Command) and move.step.stdin is None
    ]
    configured = any(path.endswith((".tf", ".tofu", ".json")) for path in script.files)
    if not idle and (
        (script.started and (configured or script.named("console")))
        or not (shown or (lone and not configured))
    ):
        return
    found = [(p.text, p.where) for p in shown or lone]
    for sentence in reading.sentences("actual", "intro", "title", "expected") if not found else ():
        found += [
            (span, sentence.where)
            for span in code_spans(sentence.text)
            if looks.like_expression(span) and not span.endswith("()")
        ][:1]
    if not found:
        reading.missing.append("the expression that was typed into the console")
    del script.moves[script.number(idle[0]) if idle else 0 :]
    for expression, where in found[: 10 if shown else 1]:
        type_in_console(script, expression, where)


def climb_ladder(script: Script, *, hangs: bool) -> None:
    if script.started or (script.named("init") and not any(move.turns for move in script.moves)):
        return
    tested = any(path.endswith(".hcl") and "test" in path for path in script.files)
    names = (
        ("test",)
        if tested
        else ("apply",)
        if hangs
        else ("plan", "apply")
        if script.moves or script.stages_left
        else LADDER
    )
    for name in names:
        script.add(script.command(name))
    script.reading.guess("ladder", f"no commands are given, so these are tried: {', '.join(names)}")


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


def place_stages(script: Script) -> None:
    while script.stages_left:
        if any(isinstance(move.step, Edit) for move in script.moves):
            last = script.last_run
            script.next_stage()
            script.add(last.step if last else script.command("apply"))
        else:
            script.next_stage(at=_last_round(script))
        script.reading.guess("stage-order", "the steps do not say when the files change")


def _hints(script: Script) -> list[Sentence]:
    said = script.reading.sentences("steps", "actual", "title", "intro", "config", "context")
    return [
        sentence
        for sentence in said
        if edits.CHANGES.search(words := unquoted(sentence.text))
        and _CONDITION.search(words)
        and not _NO_EDIT.search(words)
    ][:12]


def add_hinted_edit(script: Script) -> None:
    """ "It happens when `name` changes", and the steps have no such edit."""
    if any(move.turns for move in script.moves) or (
        script.named("console", "test", "validate", "fmt") and not script.named("plan", "apply")
    ):
        return
    for passage in script.reading.passages(("text", "output"), "config", "intro", "steps")[:20]:
        if fragments.take_pasted(script, passage, _last_round(script)):
            script.guessed = True
            return
    hints = _hints(script)
    change, where = edits.change_in_comments(script.files, script.layout.root), None
    for sentence in hints:
        clause = re.split(
            r", (?:and|but|then|the|it|terraform)\b"
            r"| (?:causes|forces|results|leads|triggers|makes|fails)\b",
            sentence.text,
        )[0]
        found = (
            None
            if change
            else edits.change_told(Told(clause, script.files, root=script.layout.root))
        )
        if (
            found
            and found.name
            and re.search(rf"(?i)\b{re.escape(found.name).replace('_', '[_ ]')}\b", clause)
        ):
            change, where = found, sentence.where
    if change:
        script.start_with(change.before or script.files)
        script.edit(change.after, where, at=_last_round(script))
        script.guessed = True
        invented = tuple(value.strip('"') for value in change.invented if value)
        text = f"{change.name or 'the configuration'} is changed after a first apply"
        script.reading.guess("hinted-edit", text, where, invented=invented)
    elif hints:
        script.reading.guess(
            "hinted-edit",
            f"the steps have no edit, though: {excerpt(hints[0].text)}",
            hints[0].where,
        )


def add_first_apply(script: Script) -> None:
    """Changes and readings of the state need something to have been applied."""
    said = script.reading.said("title", "intro", "actual", "steps")
    if _NO_STATE.search(said) and not any(move.turns for move in script.moves):
        return
    for index, move in enumerate(script.moves):
        if move.name in ("apply", "import") or (
            move.name in ("plan", "test", "validate") and not isinstance(move.step, Command)
        ):
            return
        drifts = isinstance(move.step, Outside) and move.step.args[0] == "destroy"
        changes = isinstance(move.step, Edit) and not any(
            one.name for one in script.moves[:index] if one.name != "init"
        )
        reads = move.name in _NEEDS_STATE and not (move.name == "show" and script.named("plan"))
        if reads or drifts or (changes and script.named("plan", "apply", "destroy")):
            script.add(script.command("apply"), at=index)
            script.reading.guess("first-apply", "an apply comes first", move.where, doubt=False)
            return


def add_prior_state(script: Script) -> None:
    """The pasted output shows objects that exist, and the steps start from none."""
    pasted = script.reading.passages(("output",), "actual", "output", "intro", "steps")
    shown = next((passage for passage in pasted if _PRIOR_STATE.search(passage.text)), None)
    last = script.last_run
    if (
        shown
        and last
        and last.name in ("plan", "apply")
        and not any(move.name in ("apply", "import") for move in script.before(last))
    ):
        start = next(move for move in script.moves if move.name in ("plan", "apply"))
        script.add(
            script.command("apply").replace(args=("apply", *variable_flags(start))),
            at=script.number(start) - 1,
        )
        script.guessed = True
        script.reading.guess(
            "prior-state", "the output shows earlier state, so an apply comes first", shown.where
        )


def variable_flags(move: Move) -> list[str]:
    """The `-var` and `-var-file` flags of a command, which any other that plans needs too."""
    args = move.step.args if isinstance(move.step, Command) else ()
    return [
        arg
        for before, arg in zip(("", *args), args, strict=False)
        if arg.startswith("-var") or before in ("-var", "-var-file")
    ]


def add_inits(script: Script) -> None:
    """Before the first command in each folder, and after whatever changes what is installed."""
    ready: set[str] = set()
    files, upgrade = dict(script.initial), False
    for move in list(script.moves):
        step = move.step
        if isinstance(step, Edit):
            old = {found for text in files.values() for found in _INSTALLS.findall(text)}
            files |= step.files
            if any(
                found not in old
                for text in step.files.values()
                for found in _INSTALLS.findall(text)
            ):
                ready = set()
        elif isinstance(step, Switch):
            upgrade, ready = upgrade or bool(ready), set()
        elif move.name == "init":
            ready.add(step.directory)
        elif (
            isinstance(step, Shell) and ".terraform" in step.script and step.script.startswith("rm")
        ):
            ready = set()
        elif step.directory not in ready and (
            isinstance(step, Outside) or move.name not in _NEEDS_NO_INIT
        ):
            args = ("init", "-upgrade") if upgrade else ("init",)
            script.add(
                Command(args=args, env=step.env, directory=step.directory),
                at=script.number(move) - 1,
            )
            ready.add(step.directory)
