"""Keeps the state in the folder, since no remote backend can be reached from the sandbox."""

import re
from itertools import pairwise

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, splice, text_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Step
from tfrepro.readers.rules.repair.layers import all_files, disclosed, rewritten
from tfrepro.readers.rules.repair.reported import blamed_lines, reports

_ABOUT_BACKENDS = (
    r"backend|(?:remote|migrat\w+) state|state (?:lock|migrat|stor)|lock(?:ing)? (?:the )?state"
    r"|workspaces?\b|terraform (?:cloud|enterprise)|\b(?:hcp|tfc|tfe)\b|cloud (?:block|config)"
)


def _remote(path: str, text: str) -> list[Block]:
    if not path.endswith(CONFIG_SUFFIXES) or not re.search("backend|cloud", text):
        return []
    return [
        block
        for settings in parse(text).blocks("terraform")
        for block in settings.blocks("backend", "cloud")
        if block.labels not in (("local",), ("inmem",))
    ]


def _without_settings(step: Step) -> Step:
    if not isinstance(step, Command) or step.name != "init":
        return step
    flag, pairs = re.compile("--?backend-config"), pairwise(("", *step.args))
    return step.replace(args=[b for a, b in pairs if not (flag.match(b) or flag.fullmatch(a))])


def remove_backends(repro: Repro) -> Repro:
    blocks = [block for path, text in all_files(repro) for block in _remote(path, text)]
    is_blamed = any(line in text_of(b.node) for line in blamed_lines(repro) for b in blocks)
    if not blocks or is_blamed or reports(repro, _ABOUT_BACKENDS):
        return repro
    local = rewritten(
        repro, lambda path, text: splice(text, [(b.node, "") for b in _remote(path, text)])
    )
    local = local.replace(steps=[_without_settings(step) for step in local.steps])
    at_issue = re.search(_ABOUT_BACKENDS, f"{repro.title} {repro.symptom.quote}", re.I)
    text = "Removed the remote backend, so the state is a local file"
    return disclosed(repro, local, "remove-backend", text, doubt=bool(at_issue))
