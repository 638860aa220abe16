"""Plans that hold a change when there should be none, or a worse one than there should be."""

import re
from dataclasses import dataclass

from tfrepro.model.claims import Exhibit
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Switch
from tfrepro.model.symptoms import Action, Check, DiffSymptom, Symptom
from tfrepro.output.diagnostics import errors
from tfrepro.output.plans import Change, changed_attributes, changes, forcing_attributes
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.steps.outside import IMPORT_BLOCK
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.steps.targets import targets
from tfrepro.readers.rules.symptoms.pastes import wanted_output
from tfrepro.readers.rules.text.headings import Section
from tfrepro.readers.rules.text.prose import NOT, words

_RUN = r"(?:plan|appl(?:y|ie)|run|refresh|time)s?"
_CHANGE = words(
    r"diffs?|drifts?|chang\w+|updat\w+|replac\w+|re-?creat\w+|re-?issued?|regenerat\w+"
    r"|created again|modif\w+"
    r"|destroy(?:s|ed)",
    r"(?:wants?|offers?|tries|plans?|proposes?) to|add(?:ed|ition)?|in-place|forces?|dirty"
    r"|re-?(?:written|added|made)",
)
_EVERY_TIME = words(
    r"perpetual\w*|perma\w*|constant\w*|persistent|never[- ]ending|endless\w*|forever"
    r"|continu(?:ous|al)\w*|spurious|phantom",
    rf"(?:every|each|all|any)(?: \w+){{0,2}} `?(?:terraform |tofu )?{_RUN}"
    r"|always (?:show|want|plan|report|detect|ha[sv]|tri|recreat|replac|updat|chang|drift)\w*"
    r"|keeps? \w+ing",
    r"(?:second|next|subsequent|following|later|another) `?(?:terraform |tofu )?"
    r"(?:plan|appl(?:y|ie)|run)s?|(?:plan|apply)\w* again",
    r"(?:with )?nothing (?:was |has |is )?(?:edited|changed)"
    r"|without (?:any )?(?:chang|edit|touch)\w*|straight after\w*",
)
_NEVER_SETTLES = words(
    rf"{NOT}(?: \w+){{0,2}} (?:converges?|settles?|idempotent|(?:clean|empty) plan)"
    r"|non-idempotent"
)
_WANTS_NOTHING = words(
    r"no (?:\w+ )?(?:changes?|diffs?|differences?|drift|updates?|replacement|actions?)"
    r"|nothing (?:\w+ ){0,2}(?:do|change|apply|report)",
    r"(?:empty|clean|no-?op) (?:\w+ )?plan|plan\w* (?:\w+ ){0,3}(?:empty|clean)|up[- ]to[- ]date"
    r"|idempotent|untouched|unchanged|left alone",
    rf"{NOT}(?: \w+){{0,4}} (?:chang|diff|updat|modif|touch|drift)\w*|0 to change",
)
_EMPTY_PLAN = re.compile(r"(?m)^\s*No changes\.")
_REPLACES = words(
    r"replac(?:e[sd]?|ement|ing)|re-?creat\w+|re-?issued?|regenerat\w+|force[sd]? (?:a )?new"
    r"|forcenew|tainted",
    r"(?:destroy|delet)\w* and (?:\w+ )?(?:re-?)?(?:creat|made|make|add)\w*|new one",
)
_VANISHES = words(
    r"gone|vanish\w*|disappear\w*|(?:is|gets?|was) (?:deleted|removed|missing|lost)|no file"
    rf"|{NOT} (?:exist|there|written|created)"
)
_ONCE_MORE = words(
    r"(?:second|another|further|extra|third) `?(?:terraform |tofu )?apply"
    r"|apply\W? (?:again|twice|once more|one more time)|two applies"
)
_ABOUT_LOOKS = words(
    r"print\w*|display\w*|render\w*|format\w*|hid(?:den|es?)|mask\w*|sensitive|secret|leak\w*",
    r"wording|message|confusing|misleading|unreadable|colou?r\w*|warn\w*",
)
_MOST_TELLING_FIRST: tuple[Action, ...] = (
    *("replace", "update", "destroy", "forget", "drift", "read"),
    *("import", "move", "invoke", "defer", "create"),
)
# No plan holds one of these unless a block or a flag asks for it.
_ASKED_FOR: tuple[Action, ...] = ("import", "move", "forget", "invoke")
_REFUSES = words(r"errors?|fails?|failure|reject\w*|refus\w*")
_NEGATED = re.compile(rf"(?i)\b(?:{NOT}|no|without|instead of|rather than)\b[^.\n]*")
_ACCOUNT: tuple[Section, ...] = ("actual", "title", "intro")


@dataclass(frozen=True)
class Seen:
    """A symptom, and the step of `script` that shows it. The rule may have added that step."""

    symptom: Symptom
    script: Script
    move: Move | None = None
    note: Note | None = None
    # What that step should have printed instead.
    expected: tuple[Check, ...] = ()
    # What the lab looks for in the run, should this have no hit.
    exhibits: tuple[Exhibit, ...] = ()


def is_perpetual(report: Report) -> bool:
    """Whether the report is of a change that comes back with nothing edited."""
    said = report.sentences(*_ACCOUNT)
    return any(
        _NEVER_SETTLES.search(s.text) or (_EVERY_TIME.search(s.text) and _CHANGE.search(s.text))
        for s in said
    )


def _wants_nothing(report: Report) -> bool:
    is_pasted = any(_EMPTY_PLAN.search(passage.text) for passage in wanted_output(report))
    return is_pasted or bool(_WANTS_NOTHING.search(report.said("expected")))


def _pasted(report: Report) -> Change | None:
    shown = report.passages(("output", "text"), "actual", "output", "intro", "steps", "config")
    found = [change for passage in shown if not passage.name for change in changes(passage.text)]
    if found:
        return min(found, key=lambda change: _MOST_TELLING_FIRST.index(change.action))
    for passage in shown:
        lines = passage.text.split("\n")
        if not passage.name and (attributes := changed_attributes(lines)):
            action: Action = (
                "replace" if re.search("forces (?:replacement|new)", passage.text) else "update"
            )
            return Change(address="", action=action, attributes=attributes, text=passage.text)
    return None


def _from_paste(change: Change) -> DiffSymptom:
    forcing, lines = forcing_attributes(change.text), change.text.split("\n")
    # The judge reads the reason for a replacement from the quote, so that goes on to hold one.
    reason = next((at for at, line in enumerate(lines[:200], 1) if forcing_attributes(line)), 0)
    return DiffSymptom(
        address=change.address,
        action=change.action,
        attributes=(change.attributes if change.action == "update" else forcing)[:20],
        quote="\n".join(lines[: max(16, reason)]),
    )


def _from_words(script: Script, action: Action | None) -> DiffSymptom:
    report = script.report
    said = report.said("actual", "title")
    tokens = set(re.findall(r"[\w.-]+\w", said))
    found = list(targets(script.files))
    resources = [one.entry for one in found if one.entry.name == "resource" and one.entry.labels]
    named = [entry.address for entry in resources if entry.address in tokens]
    named = named or [entry.labels[0] for entry in resources if entry.labels[0] in tokens]
    arguments = {one.name for one in found if one.entry.depth and one.owner.name == "resource"}
    attributes = sorted(name for name in arguments & tokens if "_" in name or f"`{name}`" in said)
    plain = (
        action is None
        and len(attributes) == 1
        and attributes[0]
        not in ("depends_on", "ignore_changes", "for_each", "create_before_destroy")
    )
    return DiffSymptom(
        address=named[0] if len(set(named)) == 1 else "",
        action=action,
        attributes=tuple(attributes) if plain else (),
        quote=report.said("actual")[:500] or report.title,
    )


def _inputs(move: Move) -> tuple[list[str], dict[str, str]]:
    env = move.step.env if isinstance(move.step, Command) else {}
    return move.variable_flags, {k: v for k, v in env.items() if k.startswith("TF_VAR_")}


def _unsettles(move: Move) -> bool:
    """Whether a healthy plan holds changes after this step, or at it."""
    flags = "replace|destroy" if move.name == "plan" else "replace|destroy|target"
    by_flag = re.search(rf" -(?:{flags})|state (?:rm|mv)", str(move.step))
    return move.turns or move.name in ("destroy", "taint", "workspace") or bool(by_flag)


def _since_turn(script: Script, move: Move) -> list[Move]:
    """The steps before one that met the same files, variables and objects as it does."""
    found: list[Move] = []
    for earlier in reversed(script.before(move)):
        if _unsettles(earlier) or (_prints_plan(earlier) and _inputs(earlier) != _inputs(move)):
            # An apply settles what its own flags stirred up, unless it was only partial.
            return [*found, earlier] if "-replace" in str(earlier.step) else found
        found.append(earlier)
    return found


def _prints_plan(move: Move) -> bool:
    return move.name == "plan" or (
        move.name == "apply"
        and not re.search(r"apply(?: -\S+)* [\w.]+$", re.sub(r"-var\S* \S+", "", str(move.step)))
    )


def _is_settled(script: Script, move: Move) -> bool:
    since = _since_turn(script, move)
    is_first = move.name == "plan" and len(since) == len(script.before(move))
    applied = any(one.name in ("apply", "import") for one in since) or (
        is_first and script.has_state
    )
    return _prints_plan(move) and not _unsettles(move) and applied


def _shows_a_needless_plan(script: Script, pasted: Change) -> bool:
    """The report's own last step should plan nothing, and the complaint is not of its wording."""
    report, runs = script.report, script.named("plan", "apply")
    wished = report.passages(("output", "text"), "expected")
    due = any(one.address == pasted.address for p in wished for one in changes(p.text))
    about_looks = _ABOUT_LOOKS.search(report.said("title", "actual", "expected"))
    return (
        bool(runs) and _is_settled(script, runs[-1]) and not (due or script.unstated or about_looks)
    )


def _settled_plan(script: Script) -> tuple[Script, Move] | None:
    """A step that plans with nothing changed since an apply or import. It is added if need be."""
    runs = script.named("plan", "apply", "import")
    if not runs or (runs[-1].name == "plan" and _unsettles(runs[-1])):
        return None
    last, at = runs[-1], script.number(runs[-1])
    if _is_settled(script, last):
        return script, last
    text = "a change counts only in a plan that follows an apply"
    script = script.noting(guess("plan-after-apply", text, doubt=False))
    if last.name == "plan":
        return script.adding(script.command("apply", *last.variable_flags), at=at - 1), last
    if _unsettles(last) and "-replace" not in str(last.step):
        return None
    script = script.adding(script.command("plan", *last.variable_flags), at=at)
    return script, script.moves[at]


def _after_turn(script: Script) -> Move | None:
    """The first step to plan after the last edit or upgrade, if anything was applied before it."""
    turn = script.last_turn
    applied, plans = script.named("apply")[:1], list(filter(_prints_plan, script.moves))
    if turn is None and applied and applied[0] in plans:
        later = plans[plans.index(applied[0]) :]
        return next((move for move in later if _inputs(move) != _inputs(applied[0])), None)
    if turn is None or not any(move.name in ("apply", "import") for move in script.before(turn)):
        return None
    return next((move for move in script.after(turn) if _prints_plan(move)), None)


def _told_action(report: Report) -> Action | None:
    said = re.sub(
        rf"(?i)\b(?:{NOT}|instead of|rather than)\b[^.,\n]{{0,40}}",
        "",
        report.said("actual") or report.said("title", "intro"),
    )
    return "replace" if _REPLACES.search(said) else None


def _is_edited(script: Script) -> bool:
    """Whether more changes along the way than the versions."""
    turns = [move.step for move in script.moves if move.turns]
    return not turns or not all(isinstance(step, Switch) for step in turns)


def _is_unwanted(script: Script, action: Action | None, pasted: bool) -> bool:
    report = script.report
    expected = report.said("expected")
    if _wants_nothing(report):
        return True
    wanted = _REPLACES.search(_NEGATED.sub("", expected))
    if action in ("replace", "destroy"):
        complains = _REPLACES.search(report.said(*_ACCOUNT)) or re.search(
            r"(?i)in[- ]place|moved?\b|destroy", expected
        )
        about_how = re.search(r"(?i)during the destroy|provisioner|order|before|first", expected)
        return bool(complains and not wanted and not about_how)
    # An upgrade alone should change nothing.
    upgraded = not _is_edited(script)
    changed = pasted or _CHANGE.search(report.said("actual"))
    return bool((upgraded and changed) or (action == "update" and wanted))


def unwanted_after_change(script: Script) -> Seen | None:
    """After an edit some change is due, so only a kind that the reporter did not want counts."""
    report, move = script.report, _after_turn(script)
    if move is None or script.incomplete:
        return None
    edited = _is_edited(script)
    since = _since_turn(script, script.named("plan", "apply")[-1])
    if is_perpetual(report) and (edited or any(one.name == "apply" for one in since)):
        return None
    pasted = _pasted(report)
    action = pasted.action if pasted else _told_action(report)
    if not _is_unwanted(script, action, bool(pasted)):
        return None
    # The edit itself may be due to change something else, so the check has to name something.
    symptom = _from_paste(pasted) if pasted else _from_words(script, action)
    if edited and not (symptom.action or symptom.address or symptom.attributes):
        return None
    text = f"the plan after the change is checked for: {action or 'any change'}"
    return Seen(symptom, script, move, guess("unwanted-change", text, move.where, doubt=not pasted))


def unwanted_action(script: Script) -> Seen | None:
    """A plan imports, moves, forgets or invokes, where an error or another action was expected."""
    report, pasted = script.report, _pasted(script.report)
    if not pasted or pasted.action not in _ASKED_FOR or script.incomplete:
        return None
    wished = "\n".join(passage.text for passage in wanted_output(report))
    due = {change.action for change in changes(wished) if change.address == pasted.address}
    said = _NEGATED.sub("", report.said("expected"))
    plans = list(filter(_prints_plan, script.moves))
    if pasted.action in due or not (due or errors(wished) or _REFUSES.search(said)) or not plans:
        return None
    move = _after_turn(script) or plans[0]
    text = f"the pasted plan is looked for at this step: {pasted.action} {pasted.address}"
    return Seen(_from_paste(pasted), script, move, guess("pasted-diff", text, move.where))


def needs_another_apply(script: Script) -> Seen | None:
    """An apply that succeeds and leaves an object missing shows in the next plan, as a creation."""
    report = script.report
    said = report.said("actual", "title", "steps", "intro")
    told = _VANISHES.search(said) and _ONCE_MORE.search(said) and not _pasted(report)
    if not told or not script.named("apply") or not (settled := _settled_plan(script)):
        return None
    text = "an object that an apply left missing is planned again"
    note = guess("needs-another-apply", text, settled[1].where)
    return Seen(_from_words(script, "create"), *settled, note)


def survives_apply(script: Script) -> Seen | None:
    report = script.report
    pasted = _pasted(report)
    wants_nothing = _wants_nothing(report) and (pasted or _CHANGE.search(report.said(*_ACCOUNT)))
    imports = script.named("import") or IMPORT_BLOCK.search(script.layout.text)
    imported = imports and (
        pasted.action in ("update", "replace") if pasted else _told_action(report)
    )
    if imported and not script.named("import") and not is_perpetual(report):
        # With an import block, the very first plan is the one that should hold no change.
        first = script.named("plan", "apply")[:1]
        told = _from_paste(pasted) if pasted else _from_words(script, "replace")
        return Seen(told, script, first[0]) if first else None
    shown = pasted is not None and _shows_a_needless_plan(script, pasted)
    if not (is_perpetual(report) or wants_nothing or imported or shown) or not (
        settled := _settled_plan(script)
    ):
        return None
    script, move = settled
    creates = shown or "create" in report.said("actual", "title")
    if pasted and (pasted.action != "create" or creates):
        # Unless it is said to come back, the change may stem from a history that is not told.
        text = (
            f"the pasted plan is looked for at this step: {pasted.action} {pasted.address}".strip()
        )
        is_told = is_perpetual(report) or (imports and pasted.action not in _ASKED_FOR)
        note = guess("pasted-diff", text, move.where, doubt=not is_told)
        return Seen(_from_paste(pasted), script, move, note)
    note = guess("told-diff", "the change is described in words only", move.where)
    return Seen(_from_words(script, _told_action(report)), script, move, note)


def unwanted_plan(script: Script) -> Seen | None:
    rules = (unwanted_after_change, needs_another_apply, survives_apply, unwanted_action)
    return next(filter(None, (rule(script) for rule in rules)), None)
