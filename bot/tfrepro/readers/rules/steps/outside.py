"""An import needs its object to exist first, so it is made through a second state."""

import re
import shlex
from dataclasses import replace

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.services import SERVICES
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.steps.script import Script

IMPORT_BLOCK = re.compile(r"(?m)^import\s*\{")
_PREFIXES = "|".join(prefix for service in SERVICES.values() for prefix in service.prefixes)
_SERVED = rf"(?:module\.[\w-]+\.)*(?:{_PREFIXES})"
_MADE_UP_ID = re.compile(
    r"[a-z]{1,12}-[0-9a-fx]{5,}|arn:.*|[0-9a-f-]{30,}|.*(?:xxx|\.\.\.).*|(?:\w+[_-])?id"
    r"|[A-Z0-9_]{9,}"
)


def _reimport(address: str) -> str:
    quoted = shlex.quote(address)
    query = "'.. | objects | select(.address? == $at) | .values.id'"
    find = f"terraform show -json | jq -r --arg at {quoted} {query}"
    forget = f"terraform state rm {quoted} >&2"
    return f'terraform import {quoted} "$(id=$({find}) && {forget} && echo "$id")"'


def _without_imports(text: str) -> str:
    return "".join(f"{block}\n" for entry, block in top_level_texts(text) if entry.name != "import")


def create_for_import(script: Script) -> Script:
    config = "\n".join(script.initial.values())
    imports = [move for move in script.named("import") if re.search(_SERVED, str(move.step))]
    declared = IMPORT_BLOCK.search(config) and re.search(rf"\bto\s*=\s*{_SERVED}", config)
    first = next(iter(imports or (script.named("plan", "apply") if declared else [])), None)
    if first is None or any(move.name == "apply" for move in script.before(first)):
        return script
    step, at = first.step, script.number(first) - 1
    # The cloud made such an id up, so ours will have another.
    if (
        imports
        and isinstance(step, Command)
        and len(step.args) > 2
        and step.args[-1] not in config
        and _MADE_UP_ID.fullmatch(step.args[-1])
    ):
        again = Shell(script=_reimport(step.args[-2]), env=step.env, directory=step.directory)
        script = script.swapping(first, replace(first, step=again))
        script = script.adding(script.command("apply"), at=at)
        text = "to have an object to import, tfrepro creates one and removes it from the state"
    else:
        files = {
            path: _without_imports(text)
            for path, text in script.initial.items()
            if path.endswith(".tf") and IMPORT_BLOCK.search(text)
        }
        made = Outside(files=files, env=script.env, directory=script.layout.root)
        script = script.adding(made, first.where, at)
        text = "tfrepro creates from the same configuration what the reporter made by hand"
    return script.noting(guess("created-outside", text, first.where))
