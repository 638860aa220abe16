"""Keeps a backend that has a part in the report, and swaps any other for a local file."""

import re
from itertools import pairwise

from tfrepro.hcl.backends import backend_blocks, stores
from tfrepro.hcl.syntax import splice, text_of
from tfrepro.model.repro import Repro
from tfrepro.model.services import BACKENDS, SERVICES
from tfrepro.model.steps import Command, Edit, Shell, Step
from tfrepro.repair.complaint import Complaint
from tfrepro.repair.layers import all_files, disclosed, rewritten
from tfrepro.repair.reported import blamed_lines, reports

_ABOUT_BACKENDS = (
    r"backend|(?:remote|migrat\w+) state|state (?:lock|migrat|stor)|lock(?:ing)? (?:the )?state"
    r"|workspaces?\b|terraform (?:cloud|enterprise)|\b(?:hcp|tfc|tfe)\b|cloud (?:block|config)"
)
# Commands and flags that each backend carries out in its own way.
_WORKS_THE_BACKEND = re.compile(
    r"(?:terraform|tofu) (?:workspace|force-unlock|state pu(?:ll|sh))\b|TF_WORKSPACE"
    r"| --?(?:migrate-state|force-copy|reconfigure|lock)\b"
)
_CLIENTS = [name for service in SERVICES.values() if service.backend for name in service.commands]


def _without_settings(step: Step) -> Step:
    if not isinstance(step, Command) or step.name != "init":
        return step
    flag, pairs = re.compile("--?backend-config"), pairwise(("", *step.args))
    return step.replace(args=[b for a, b in pairs if not (flag.match(b) or flag.fullmatch(a))])


def _is_in_the_error(repro: Repro) -> bool:
    blocks = [block for file in all_files(repro) for block in backend_blocks(*file)]
    is_blamed = any(line in text_of(b.node) for line in blamed_lines(repro) for b in blocks)
    return is_blamed or reports(repro, _ABOUT_BACKENDS)


def _is_worked_by(repro: Repro, number: int, step: Step) -> bool:
    if isinstance(step, Edit):
        before, after = (
            [text_of(b.node) for file in repro.files_at(at).items() for b in backend_blocks(*file)]
            for at in (number - 1, number)
        )
        return before != after
    if not isinstance(step, Command | Shell):
        return False
    is_client = isinstance(step, Shell) and step.script.partition(" ")[0] in _CLIENTS
    # Of what `init` does, the backend is what fails without naming itself.
    fails_in_init = (
        isinstance(step, Command)
        and (step.name, repro.symptom.step) == ("init", number)
        and not re.search("provider|module", repro.symptom.quote, re.I)
    )
    is_typed = _WORKS_THE_BACKEND.search(f"{step} {step.env}")
    return bool(is_client or fails_in_init or is_typed or step.signal or step.during)


def _may_have_a_part(repro: Repro) -> bool:
    found = stores(repro)
    kinds = {store.kind for store in found if not store.is_read}
    return (
        bool(re.search(_ABOUT_BACKENDS, f"{repro.title} {repro.symptom.quote}", re.I))
        or any(store.is_read and store.kind in kinds for store in found)
        or any(_is_worked_by(repro, *numbered) for numbered in enumerate(repro.steps, 1))
    )


def _swapped(repro: Repro, text: str, *, doubt: bool) -> Repro:
    local = rewritten(
        repro, lambda path, old: splice(old, [(b.node, "") for b in backend_blocks(path, old)])
    )
    local = local.replace(
        steps=[_without_settings(step) for step in local.steps],
        involves=[topic for topic in local.involves if topic != "backend"],
    )
    return disclosed(repro, local, "remove-backend", text, doubt=doubt)


def remove_backends(repro: Repro) -> Repro:
    """One that stays is noted in `involves`."""
    kinds = {b.labels[:1] for file in all_files(repro) for b in backend_blocks(*file)}
    if not kinds:
        return repro
    has_a_part = _may_have_a_part(repro)
    is_served = kinds <= {(kind,) for kind in BACKENDS}
    if _is_in_the_error(repro) or (has_a_part and is_served):
        return repro.replace(involves=tuple(dict.fromkeys((*repro.involves, "backend"))))
    text = "Removed the remote backend, so the state is a local file"
    return _swapped(repro, text, doubt=has_a_part)


def give_up_backends(complaint: Complaint, repro: Repro) -> Repro:
    """A backend that cannot be set up as shown may yet have no part in a later step's symptom."""
    number = complaint.record.number
    first = next(n for n, step in enumerate(repro.steps, 1) if isinstance(step, Command | Shell))
    step = repro.steps[number - 1]
    is_opening = isinstance(step, Command) and step.name == "init" and number == first
    is_early = number < (repro.symptom.step or repro.last_running_step)
    # `init` takes up providers only once it has the backend.
    is_the_backends = re.search(
        r"(?s)Initializing the backend(?!.*(?:Initializing provider|Successfully configured))",
        complaint.record.output[:100_000],
    )
    is_kept = "backend" in repro.involves and not _is_in_the_error(repro)
    if repro != complaint.repro or not (is_kept and is_opening and is_early and is_the_backends):
        return repro
    text = "Removed the remote backend, which could not be set up as it is shown"
    return _swapped(repro, text, doubt=True)
