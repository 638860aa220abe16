"""`capture`, from the user's command to a folder. Whoever calls it answers the questions."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfrepro.capture.capturing import Captured, capture
from tfrepro.capture.command import parse_command
from tfrepro.capture.confirming import NotCaptured
from tfrepro.capture.disguise.search import Original
from tfrepro.capture.gathering import gather
from tfrepro.capture.pasting import REPORT
from tfrepro.capture.scratch import janitor
from tfrepro.capture.symptom import Pick, symptom_of
from tfrepro.errors import BadInput
from tfrepro.lab.lab import Lab
from tfrepro.model.folder import check_vacant, write_folder
from tfrepro.progress import doing
from tfrepro.settings import Settings

# Each of these could send a part of the project, or of the report, to somebody else.
_KEPT_AT_HOME = {"model": None, "fetch": False, "module": "none"}


@dataclass(frozen=True, kw_only=True)
class Wishes:
    expect: str | None = None
    change: str | None = None
    keep: Collection[str] = ()
    budget: float | None = None
    # Gives the input of `console`.
    typed: Callable[[], str] = str
    # With no terminal, there is nobody to ask these.
    pick: Pick | None = None
    agrees: Callable[[Sequence[Original]], bool] | None = None


def _check_consent(originals: Sequence[Original], wishes: Wishes) -> None:
    if not originals or (wishes.agrees and wishes.agrees(originals)):
        return
    if wishes.agrees:
        raise NotCaptured("the symptom needs those originals.")
    listed = "".join(f"  {one.text}  (in {', '.join(one.places)})\n" for one in originals)
    raise NotCaptured(
        f"the symptom goes if these are replaced:\n{listed}"
        "If they may be published, name each with --keep."
    )


def capture_into(
    folder: Path, words: Sequence[str], wishes: Wishes, settings: Settings
) -> Captured:
    if wishes.expect is not None and wishes.change:
        raise BadInput("give only one of --expect and --change")
    check_vacant(folder)
    invocation = parse_command(words, os.environ, Path.cwd())
    typed = wishes.typed() if invocation.name == "console" else ""
    lab = Lab(settings.model_copy(update=_KEPT_AT_HOME))
    resources = lab.runner.resources
    # The sandboxes' folder holds the project too, as `init` left it.
    with janitor(resources.mount.path, "*"), lab:
        with doing("looking for a sandbox"):
            _ = resources.backend
        gathered = gather(invocation, typed, os.environ)
        symptom = symptom_of(gathered, wishes.expect, wishes.change, wishes.pick)
        with doing("capturing"):
            captured = capture(lab, gathered, symptom, wishes.budget, wishes.keep)
    _check_consent(captured.originals, wishes)
    repro = captured.repro
    write_folder(repro.replace(files=repro.files | {REPORT: captured.report}), folder)
    return captured
