"""The reporter had a state, a workspace and an account with things in it. A run has none."""

import re
from collections.abc import Iterator

from tfrepro.hcl.backends import Store, stores
from tfrepro.hcl.statements import PURE, Statement
from tfrepro.hcl.syntax import text_of
from tfrepro.judge.causes import tells_of_absence
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.phrases import contains
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.output.plans import changes

_MAKE_STATE = ("apply", "import", "refresh", "state", "test")
_FILLS_A_BACKEND = re.compile(r"\b(?:apply|import|state push|workspace new)\b")
_REMOTE_STATE = "data.terraform_remote_state."
# The settings that say which state of a backend is meant.
_PLACE = ("bucket", "key", "path", "address", "secret_suffix", "schema_name")
_READ_STATE = ("output", "show", "state", "taint", "untaint", "destroy")
# Data sources that only work something out.
_COMPUTES = re.compile(r"_document$|_arn$|template|^external$|^cloudinit_")


def _rests_on_empty_state(hit: Hit) -> bool:
    before = hit.repro.steps[: hit.record.number - 1]
    if any(path.endswith(".tfstate") for path, _ in hit.repro.every_file()) or any(
        isinstance(s, Shell) or (isinstance(s, Command) and s.name in _MAKE_STATE) for s in before
    ):
        return False
    kinds = {statement.top.name for statement in hit.configuration.statements}
    if isinstance(hit.step, Command) and hit.step.name in _READ_STATE:
        return not kinds.isdisjoint({"resource", "output"})
    if hit.record.limit == "time":
        # A hang's last lines may show the plan, which is not its symptom.
        return False
    creates = any(change.action == "create" for change in changes(hit.match.sample))
    return (creates or " to add" in hit.match.sample) and not hit.error and "import" not in kinds


def _is_made_here(hit: Hit, inside: list[Statement]) -> bool:
    """Whether what some arguments look for comes from a resource or a step of the repro."""
    behind = hit.configuration.behind(inside)
    return any(s.top.name == "resource" and s not in inside for s in behind) or any(
        isinstance(step, Outside | Shell) for step in hit.repro.steps[: hit.record.number - 1]
    )


def _searches(hit: Hit, block: Statement) -> bool:
    """Whether a data source looks through the account, and so may quietly find nothing."""
    kind = block.trail[0].split(".")[1:2]
    if block.parent or block.name != "data" or not kind:
        return False
    inside = hit.configuration.within(block)
    narrows = any(s.parent and s.name != "provider" for s in inside) or kind[0].endswith("s")
    is_local = kind[0].startswith(PURE) or _COMPUTES.search(kind[0])
    return narrows and not is_local and not _is_made_here(hit, inside)


def _was_refused(hit: Hit) -> bool:
    """Whether an emulator's log has a name that the symptom rests on only in "not found" calls."""
    asked = [(f"{one.host}{one.path} {one.sent}", one) for one in hit.observation.exchanges]
    found = " ".join(request for request, one in asked if one.status < 400)
    lacked = " ".join(
        request
        for request, one in asked
        if one.status == 404 or (one.status >= 400 and tells_of_absence(one.answer))
    )
    inside = hit.configuration.within(hit.block) if hit.block else [*hit.sources, *hit.changing]
    names = [text_of(node) for one in hit.configuration.behind(inside) for node in one.literals]
    is_lacked = any(len(n) > 3 and contains(lacked, n) and n not in found for n in names)
    return is_lacked and not _is_made_here(hit, inside)


def _rests_on_empty_account(hit: Hit) -> bool:
    """Real servers keep no log for us, so their errors' words and the lookups count too."""
    if _was_refused(hit):
        return True
    if hit.error and tells_of_absence(hit.error.message):
        if any(_REMOTE_STATE in source.handle for source in hit.sources):
            return False
        inside = hit.configuration.within(hit.block) if hit.block else hit.sources
        names_it = any(map(hit.quotes, hit.configuration.behind(inside)))
        imports = "import" in f"{hit.step} {hit.error.summary.lower()}"
        looks_up = hit.block is not None and hit.block.name == "data"
        # Vault's answer for a mount that nobody has made names the whole path.
        lacks_mount = "no handler for route" in hit.error.message
        return (names_it or imports or looks_up or lacks_mount) and not _is_made_here(hit, inside)
    return any(_searches(hit, source) for source in hit.sources if source is not hit.block)


def _is_written(read: Store, every: list[Store]) -> bool:
    """Whether the repro keeps a state of its own where it reads one."""
    place = [read.kind, *map(read.get, _PLACE)]
    return any([one.kind, *map(one.get, _PLACE)] == place for one in every if not one.is_read)


def _rests_on_empty_backend(hit: Hit) -> bool:
    """Whether a state or a workspace is looked for, and no step has made it."""
    before = hit.repro.steps[: hit.record.number - 1]
    if any(isinstance(step, Outside | Shell) for step in before):
        return False
    is_filled = any(_FILLS_A_BACKEND.search(str(step)) for step in before) or any(
        path.endswith(".tfstate") for path, _ in hit.repro.every_file()
    )
    # A backend's errors point at no line, and some have no heading.
    said, every = hit.error.message if hit.error else hit.match.sample, stores(hit.repro)
    is_absent = tells_of_absence(said) or "no such file" in said
    if not any(_REMOTE_STATE in source.handle for source in (*hit.sources, *hit.changing)):
        return is_absent and bool(every) and not (hit.sources or is_filled)
    if hit.error and "terraform_remote_state" in hit.error.context and not is_absent:
        # It is about the block, and came before anything was read.
        return False
    return not (is_filled and all(_is_written(one, every) for one in every if one.is_read))


def earlier_work(hit: Hit, *, emulated: bool) -> Iterator[Cause]:
    if _rests_on_empty_state(hit):
        yield Cause(
            "earlier-work",
            "an empty state, in which anything is new",
            "the steps that made the state",
        )
    if _rests_on_empty_backend(hit):
        yield Cause(
            "earlier-work", "an empty backend", "the steps that made the state which is looked for"
        )
    running = [step for step in hit.repro.steps if isinstance(step, Command | Shell)]
    commands = " ".join(f"{step} {step.env}" for step in running)
    is_read = any("terraform.workspace" in s.references for s in hit.upstream or ())
    is_missed = hit.record.failed and re.search(r"workspace (?:select|delete)", str(hit.step))
    is_made = re.search(r"workspace new|-or-create|TF_WORKSPACE", commands)
    if (is_read or is_missed) and not is_made:
        yield Cause(
            "earlier-work",
            "the default workspace",
            "the commands that make and select the workspace",
        )
    if emulated and _rests_on_empty_account(hit):
        yield Cause(
            "earlier-work",
            "an object that the emulator, being empty, does not have",
            "the configuration that creates the object which is looked for",
        )
