"""What people do behind Terraform's back: create, change or delete an object by hand."""

import re
import shlex

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.repro import Span
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.readers.rules.steps.change import Told
from tfrepro.readers.rules.steps.edits import change_told
from tfrepro.readers.rules.steps.script import Script, edit_between
from tfrepro.readers.rules.steps.targets import Pointer, Target, targets
from tfrepro.readers.rules.text.prose import excerpt, words

BY_HAND = words(
    r"manual(?:ly)?|by hand|out[- ]of[- ]band|outside(?: of)? (?:terraform|tofu|opentofu|tf)"
    r"|externally",
    r"(?:in|into|via|from|through|using|with|on|to|open) (?:the )?(?:aws |web |management )*"
    r"(?:console|ui|portal|dashboard|cli)",
    r"kubectl|(?:from|on) (?:the )?(?:disk|filesystem)|behind \w+['’]s back",
)
_DELETES = words(r"delet\w+|remov\w+|terminat\w+|destroy\w*|uninstall|rm|rb|deregister")
_CREATES = words(r"creat\w+|make|made|provision\w*|install|mb|apply|have|existing")
_SERVED = ("aws_", "kubernetes_", "helm_")
_MADE_UP_ID = re.compile(
    r"[a-z]{1,12}-[0-9a-fx]{5,}|arn:.*|[0-9a-f-]{30,}|.*(?:xxx|\.\.\.).*|(?:\w+[_-])?id"
    r"|[A-Z0-9_]{9,}"
)


def _resource(script: Script, text: str) -> Target | None:
    pointer = Pointer(text, script.reading.title)
    found = [
        one
        for one in targets(script.files)
        if one.entry.name == "resource" and len(one.entry.labels) == 2
    ]
    return max(found, key=pointer.score, default=None)


def by_hand(script: Script, text: str, where: Span) -> bool:
    if not (resource := _resource(script, text)):
        return False
    address, local = resource.entry.address, resource.entry.labels[0].startswith("local_")
    if not script.started and _CREATES.search(text):
        # `create_for_import` sees to it, once it is known what is imported.
        return any("import" in p.text for p in script.reading.own) or _create(script, where)
    if local:
        return _touch_file(script, resource, text, where)
    if not address.startswith(_SERVED):
        return False
    change = change_told(Told(BY_HAND.sub("", text), script.files))
    whole = not change or not any(
        one.name == change.name and one.entry.depth for one in targets(script.files)
    )
    if _DELETES.search(text) and whole:
        step = Outside(args=("destroy", f"-target={address}"), directory=script.directory)
    elif change:
        step = Outside(
            files=edit_between(script.files, change.after).files, directory=script.directory
        )
    else:
        return False
    script.add(step.replace(env=script.env), where)
    invented = change.invented if change else ()
    script.reading.guess(
        "by-hand", f"done through a second state: {excerpt(text)}", where, invented=invented
    )
    return True


def _create(script: Script, where: Span | None, at: int | None = None) -> bool:
    files = {
        path: "\n".join(block for entry, block in top_level_texts(text) if entry.name != "import")
        + "\n"
        for path, text in script.initial.items()
        if path.endswith(".tf") and re.search(r"(?m)^import\s*\{", text)
    }
    script.add(Outside(files=files, env=script.env, directory=script.layout.root), where, at)
    script.reading.guess(
        "created-outside", "what was made by hand is made from the same configuration", where
    )
    return True


def _touch_file(script: Script, resource: Target, text: str, where: Span) -> bool:
    names = (
        one.value
        for one in targets(script.files)
        if one.owner == resource.entry and one.name == "filename"
    )
    name = next(names, "").strip('"').replace("${path.module}/", "")
    if not name or "$" in name or name.startswith(("var.", "local.")):
        return False
    mode = re.search(r"\b0?[0-7]{3}\b", text)
    action = "rm" if _DELETES.search(text) else f"chmod {mode[0]}" if mode else "echo changed >>"
    script.add(Shell(script=f"{action} {shlex.quote(name)}", directory=script.directory), where)
    return True


def create_for_import(script: Script) -> None:
    """An import needs its object to exist first."""
    config = "\n".join(script.initial.values())
    imports = [move for move in script.named("import") if isinstance(move.step, Command)]
    served = any(kind in str(move.step) for move in imports for kind in _SERVED)
    declared = re.search(
        r"\bto\s*=\s*(?:module\.[\w-]+\.)*(?:aws|kubernetes|helm)_", config
    ) and re.search(r"(?m)^import\s*\{", config)
    if not (served or declared) or any(isinstance(move.step, Outside) for move in script.moves):
        return
    first = (
        imports[0]
        if imports
        else next((move for move in script.moves if move.name in ("plan", "apply")), None)
    )
    if first is None or any(move.name == "apply" for move in script.before(first)):
        return
    step = first.step
    if (
        isinstance(step, Command)
        and step.name == "import"
        and len(step.args) > 2
        and _is_foreign(step.args[-1], config)
    ):
        script.add(script.command("apply"), at=script.number(first) - 1)
        first.step = Shell(script=_reimport(step.args[-2]), env=step.env, directory=step.directory)
        script.reading.guess(
            "created-outside",
            "the object is made, forgotten, and imported by its own id",
            first.where,
        )
    else:
        _create(script, first.where, script.number(first) - 1)


def _is_foreign(identifier: str, config: str) -> bool:
    """Whether the cloud made the id up, so that ours will have another."""
    return identifier not in config and bool(_MADE_UP_ID.fullmatch(identifier))


def _reimport(address: str) -> str:
    quoted = shlex.quote(address)
    find = (
        f"terraform show -json | jq -r --arg at {quoted} '.. | objects | select(.address? == "
        "$at) | .values.id'"
    )
    return (
        f'terraform import {quoted} "$(id=$({find}) && terraform state rm {quoted} >&2 && echo '
        '"$id")"'
    )
