"""Plans that hold a change when there should be none, or a worse one than there should be."""

import re
from dataclasses import dataclass

from tfrepro.judge.checks import described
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
from tfrepro.readers.rules.symptoms.failures import pastes_of_the_bad_run
from tfrepro.readers.rules.symptoms.pastes import told_quote, wanted_output
from tfrepro.readers.rules.text.headings import Section
from tfrepro.readers.rules.text.prose import NOT, says_failure, words

_CHANGE = words(
    r"diffs?|drifts?|(?:chang|updat|replac|re-?creat|re-?issu|regenerat|modif)\w+|destroy(?:s|ed)",
    r"(?:wants?|offers?|tries|plans?|proposes?) to|add(?:ed|ition)?|in-place|forces?|created again",
)
_EVERY_TIME = words(
    r"(?:perpetual|perma|constant|endless|continu(?:ous|al))\w*|persistent|forever|spurious|always",
    r"(?:every|each|all|any|second|next|subsequent|following|later|another)(?: \w+){0,2} `?"
    r"(?:terraform |tofu )?(?:plan|appl(?:y|ie)|run|refresh|time)s?",
    r"keeps? \w+ing|(?:plan|apply)\w* again|straight after\w*",
    r"(?:nothing(?: \w+)?|without(?: any)?) (?:chang|edit|touch)\w*",
)
_NEVER_SETTLES = words(rf"(?:{NOT}(?: \w+){{0,2}} |non-)(?:converges?|settles?|idempotent)")
_WANTS_NOTHING = words(
    rf"(?:(?:no|zero|nothing)(?: \w+)?|{NOT}(?: \w+){{0,4}}) "
    r"(?:chang|diff|updat|modif|touch|drift)\w*",
    r"(?:empty|clean|no-?op) (?:\w+ )?plan|plan\w* (?:\w+ ){0,3}(?:empty|clean)|up[- ]to[- ]date",
    r"nothing to (?:do|apply)|no replacement|idempotent|untouched|unchanged|left alone|0 to change",
)
_REPLACES = words(
    r"replac(?:e[sd]?|ement|ing)|re-?creat\w+|re-?issued?|regenerat\w+|force[sd]? ?(?:a )?new",
    r"(?:destroy|delet)\w* and (?:\w+ )?(?:re-?)?(?:creat|made|make|add)\w*|new one|tainted",
)
_VANISHES = words(rf"gone|vanish\w*|disappear\w*|deleted|missing|no file|{NOT} (?:exist|there)")
_ONCE_MORE = words(
    r"(?:second|another|further|extra) `?(?:\w+ )?apply|apply\W? (?:again|twice|once more|one more)"
)
_ABOUT_LOOKS = words(
    r"(?:print|display|render|format|mask|leak|colou?r|warn)\w*|hid(?:den|es?)|sensitive|secret",
    r"wording|message|confusing|misleading|unreadable",
)
_WANTS_IT_KEPT = words(r"in[- ]place|moved?|destroy\w*")
_ABOUT_ORDER = words(r"during the destroy|provisioners?|order|before|first")
_NEGATED = re.compile(rf"(?i)\b(?:{NOT}|no|without|instead of|rather than)\b[^.,\n]*")
# No plan holds one of these unless a block or a flag asks for it.
_ASKED_FOR: tuple[Action, ...] = ("import", "move", "forget", "invoke")
_MOST_TELLING_FIRST = (
    "replace",
    "update",
    "destroy",
    "drift",
    "read",
    *_ASKED_FOR,
    "defer",
    "create",
)
_STEER_A_PLAN = {"depends_on", "ignore_changes", "for_each", "create_before_destroy"}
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


def _pasted(report: Report) -> Change | None:
    """The most telling change of a pasted plan, which may have lost its headings."""
    pastes = [paste.text for paste in pastes_of_the_bad_run(report) if paste.section != "context"]
    if found := [change for text in pastes for change in changes(text)]:
        return min(found, key=lambda change: _MOST_TELLING_FIRST.index(change.action))
    for text in pastes:
        if attributes := changed_attributes(text.split("\n")):
            action: Action = "replace" if forcing_attributes(text) else "update"
            return Change(address="", action=action, attributes=attributes, text=text)
    return None


def _from_paste(change: Change) -> DiffSymptom:
    forcing, lines = forcing_attributes(change.text), change.text.split("\n")
    # The judge reads the reason for a replacement from the quote, so that goes on to hold one.
    reason = next((at for at, line in enumerate(lines[:200], 1) if forcing_attributes(line)), 0)
    return DiffSymptom(
        address=change.address,
        action=change.action,
        attributes=(change.attributes if change.action in ("update", "drift") else forcing)[:20],
        quote="\n".join(lines[: max(16, reason)]),
    )


def _from_words(script: Script) -> DiffSymptom:
    """It is narrowed to a replacement, a resource and an argument, where the words name one."""
    report, said = script.report, script.report.said("actual", "title")
    account = _NEGATED.sub("", report.said("actual") or report.said("title", "intro"))
    action: Action | None = "replace" if _REPLACES.search(account) else None
    tokens = set(re.findall(r"[\w.-]+\w", said)) - _STEER_A_PLAN
    found = [one for one in targets(script.files) if one.owner.name == "resource"]
    resources = [one.entry for one in found if not one.entry.depth and one.entry.labels]
    named = {one.address for one in resources} & tokens or {r.labels[0] for r in resources} & tokens
    arguments = {one.name for one in found if one.entry.depth} & tokens
    attributes = [name for name in arguments if "_" in name or f"`{name}`" in said]
    return DiffSymptom(
        address=min(named) if len(named) == 1 else "",
        action=action,
        attributes=attributes if action is None and len(attributes) == 1 else (),
        quote=told_quote(report),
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


def _settled_plan(script: Script) -> tuple[Script, Move] | None:
    """A step that plans with nothing changed since an apply or import. It is added if need be."""
    runs = script.named("plan", "apply", "import")
    if not runs or (runs[-1].name == "plan" and _unsettles(runs[-1])):
        return None
    last, at = runs[-1], script.number(runs[-1])
    if _is_settled(script, last):
        return script, last
    text = "tfrepro looks for the change only in a plan that follows an apply"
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


class _Plans:
    """Each rule finds a step at which the reported change would be wrong."""

    def __init__(self, script: Script) -> None:
        self._script, self._report = script, script.report
        self._pasted = _pasted(script.report)
        self._check = _from_paste(self._pasted) if self._pasted else _from_words(script)
        self._expected = script.report.said("expected")
        self._wished = "\n".join(paste.text for paste in wanted_output(script.report))
        self._due = {
            one.action for one in changes(self._wished) if one.address == self._check.address
        }
        self._wants_nothing = "No changes." in self._wished or _WANTS_NOTHING.search(self._expected)

    def _seen(self, script: Script, move: Move, check: DiffSymptom, *, doubt: bool) -> Seen:
        text = f"this step is checked for {described(check)}"
        note = guess("pasted-diff" if self._pasted else "told-diff", text, move.where, doubt=doubt)
        return Seen(check, script, move, note)

    def _is_unwanted(self, *, is_edited: bool) -> bool:
        action, wants_a_new_one = (
            self._check.action,
            _REPLACES.search(_NEGATED.sub("", self._expected)),
        )
        if action in ("replace", "destroy"):
            said = self._report.said(*_ACCOUNT)
            complains = _REPLACES.search(said) or _WANTS_IT_KEPT.search(self._expected)
            return bool(complains and not (wants_a_new_one or _ABOUT_ORDER.search(self._expected)))
        # An upgrade alone should change nothing.
        is_changed = self._pasted or _CHANGE.search(self._report.said("actual"))
        return bool((is_changed and not is_edited) or (action == "update" and wants_a_new_one))

    def after_a_change(self) -> Seen | None:
        """After an edit some change is due, so only a kind that was not wanted counts."""
        script, check, move = self._script, self._check, _after_turn(self._script)
        if move is None or script.incomplete:
            return None
        turns = {type(one.step) for one in script.moves if one.turns}
        is_edited = turns != {Switch}
        is_settled = _is_settled(script, script.named("plan", "apply")[-1])
        comes_back = is_perpetual(self._report) and (is_edited or is_settled)
        is_vague = is_edited and not (check.action or check.address or check.attributes)
        is_unwanted = self._wants_nothing or self._is_unwanted(is_edited=is_edited)
        if comes_back or is_vague or not is_unwanted:
            return None
        return self._seen(script, move, check, doubt=not self._pasted)

    def with_nothing_changed(self) -> Seen | None:
        """A plan that follows an apply or an import should be empty."""
        script, report, pasted = self._script, self._report, self._pasted
        said, runs = report.said(*_ACCOUNT, "steps"), script.named("plan", "apply")
        has_block = IMPORT_BLOCK.search(script.layout.text) and not script.named("import")
        imports = has_block or script.named("import")
        is_imported = imports and self._check.action in ("update", "replace")
        comes_back = is_perpetual(report)
        if is_imported and has_block and runs and not comes_back:
            return self._seen(script, runs[0], self._check, doubt=False)
        # The report's own last step should plan nothing, and the complaint is not of its wording.
        is_needless = pasted and runs and _is_settled(script, runs[-1]) and not script.unstated
        is_needless = is_needless and not (self._due or _ABOUT_LOOKS.search(said + self._expected))
        # An apply that leaves an object missing shows in the next plan, as a creation.
        is_lost = not pasted and _VANISHES.search(said) and _ONCE_MORE.search(said)
        is_told = self._wants_nothing and (pasted or _CHANGE.search(report.said(*_ACCOUNT)))
        settled = _settled_plan(script)
        if not (settled and (comes_back or is_imported or is_needless or is_lost or is_told)):
            return None
        check = self._check
        if check.action == "create" and not (is_needless or "create" in said):
            return self._seen(*settled, _from_words(script), doubt=True)
        check = check.replace(action="create", attributes=()) if is_lost else check
        # Unless it is said to come back, the change may stem from a history that is not told.
        return self._seen(*settled, check, doubt=not (pasted and (comes_back or is_imported)))

    def asked_for(self) -> Seen | None:
        """A plan imports, moves, forgets or invokes, where an error or another action was due."""
        script, action = self._script, self._check.action
        plans = list(filter(_prints_plan, script.moves))
        is_refused = self._due or errors(self._wished) or says_failure(self._expected)
        is_unasked = action in _ASKED_FOR and action not in self._due and is_refused
        if script.incomplete or not (is_unasked and plans):
            return None
        return self._seen(script, _after_turn(script) or plans[0], self._check, doubt=True)


def unwanted_plan(script: Script) -> Seen | None:
    shown = [one.text for one in pastes_of_the_bad_run(script.report) if one.section == "actual"]
    if shown and all("No changes." in text for text in shown) and not _pasted(script.report):
        # The complaint is then that a change is missing.
        return None
    plans = _Plans(script)
    return plans.after_a_change() or plans.with_nothing_changed() or plans.asked_for()
