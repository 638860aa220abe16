"""A repro whose root module calls the original one several times, each in a folder of its own.

The root keeps what only a root may have: the backend, the providers' settings and the variables.
Whatever is taken out of a file leaves blank lines, so that an error has the original's line.
"""

import json
import re
from collections.abc import Iterable, Mapping

from pydantic import ValidationError
from tree_sitter import Node

from tfrepro.hcl.statements import Configuration
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, splice, text_of
from tfrepro.model.files import MAX_FILES, MAX_TOTAL_CHARACTERS
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Step, Switch
from tfrepro.model.symptoms import HangSymptom, NoCheck, OutputSymptom, QuerySymptom, Symptom

# With a number, it names a copy's folder and its module, and starts the names of its outputs.
PREFIX = "tfrepro_copy_"
# Nothing calls this one. Whatever looks into it would look into the other copies too.
DECOY = f"{PREFIX}0"

_CALLS = "tfrepro_copies.tf.json"
_COMMANDS = ("apply", "destroy", "init", "output", "plan", "refresh", "show", "validate")
_NAMES_A_PLACE = re.compile(r"(?<![\w-])--?(?:target|exclude|replace|chdir|state|json)\b")
_OF_THE_ROOT = ("terraform", "provider", "variable")
_OF_ANY_MODULE = ("required_providers", "provider_meta")


class NotCopied(Exception):
    """Why a repro is not run under copies, as the end of a sentence."""


def _is_own_config(path: str) -> bool:
    return "/" not in path and path.endswith(CONFIG_SUFFIXES)


def _check_symptom(check: Symptom) -> None:
    if isinstance(check, NoCheck | HangSymptom | QuerySymptom):
        raise NotCopied(f"a check of the kind `{check.kind}` cannot be put to one copy")
    if isinstance(check, OutputSymptom) and check.absent:
        raise NotCopied("one copy's failure could keep another from printing a text")


def _check_step(number: int, step: Step) -> None:
    if isinstance(step, Edit | Switch):
        return
    if not isinstance(step, Command) or step.name not in _COMMANDS:
        raise NotCopied(f"step {number} is none of the commands {', '.join(_COMMANDS)}")
    if step.signal or step.during:
        raise NotCopied(f"step {number} depends on a moment in a run")
    names_an_output = step.name == "output" and not step.args[-1].startswith(("-", "output"))
    if step.directory != "." or names_an_output or _NAMES_A_PLACE.search(f"{step} {step.env}"):
        raise NotCopied(f"step {number} names an address or a folder, or prints JSON")


def _check_file(path: str, text: str) -> None:
    if PREFIX in path or PREFIX in text:
        raise NotCopied(f"the files already use the name {PREFIX}")
    if "/" not in path and path.endswith((".tfstate", ".tf.json", ".tofu.json")):
        raise NotCopied("the root module starts from a state, or is written in JSON")
    if _is_own_config(path) and parse(text).blocks("import"):
        raise NotCopied("an `import` block names an object that all copies would share")


def _blanked(text: str, nodes: Iterable[Node]) -> str:
    return splice(text, [(node, "\n" * text_of(node).count("\n")) for node in nodes])


def _locals_of_the_root(files: Mapping[str, str]) -> set[str]:
    """The names of those that the root's own blocks are made from."""
    configuration = Configuration(files.items())
    behind = configuration.behind(s for s in configuration.statements if s.top.name in _OF_THE_ROOT)
    if any(statement.top.name not in (*_OF_THE_ROOT, "locals") for statement in behind):
        raise NotCopied("a provider or a variable depends on a resource or a module")
    return {statement.name for statement in behind if statement.top.name == "locals"}


def _for_the_root(text: str, needed_locals: set[str]) -> str:
    gone = []
    for block in parse(text).blocks():
        if block.type == "locals":
            gone += [one.node for one in block.attributes.values() if one.name not in needed_locals]
        elif block.type not in _OF_THE_ROOT:
            gone.append(block.node)
    return _blanked(text, gone)


def _names_providers(blocks: list[Block]) -> bool:
    """If not, the copies inherit their providers, which no release warns of."""
    return any(
        (block.type, name) in (("provider", "alias"), ("module", "providers"))
        for block in blocks
        for name in block.attributes
    )


def _for_a_copy(text: str, names_providers: bool) -> str:
    """A provider block with at most an alias takes its settings from the caller."""
    root = parse(text)
    gone = [
        inner.node
        for settings in root.blocks("terraform")
        for inner in settings.blocks()
        if inner.type not in _OF_ANY_MODULE
    ]
    for provider in root.blocks("provider"):
        if names_providers:
            gone += [one.node for one in provider.attributes.values() if one.name != "alias"]
            gone += [inner.node for inner in provider.blocks()]
        else:
            gone.append(provider.node)
    return _blanked(text, gone)


def _calls(blocks: list[Block], names: list[str]) -> str:
    """In JSON, which every release reads alike."""

    def named(kind: str) -> list[Block]:
        return [block for block in blocks if block.type == kind and block.labels]

    inputs: dict[str, object] = {
        block.labels[0]: f"${{{block.address}}}" for block in named("variable")
    }
    providers = {".".join(filter(None, (*b.labels, b.string("alias")))) for b in named("provider")}
    if _names_providers(blocks):
        inputs["providers"] = {provider: provider for provider in sorted(providers)}
    sensitive = {
        block.labels[0]
        for block in named("output")
        if (mark := block.attributes.get("sensitive")) and "true" in text_of(mark.value)
    }
    outputs = {
        f"{name}_{output}": {
            "value": f"${{module.{name}.{output}}}",
            "sensitive": output in sensitive,
        }
        for name in names
        for output in (block.labels[0] for block in named("output"))
    }
    modules = {name: {**inputs, "source": f"./{name}"} for name in names}
    return json.dumps({"module": modules} | ({"output": outputs} if outputs else {}), indent=1)


def _in_each(names: list[str], files: Mapping[str, str]) -> dict[str, str]:
    return {f"{name}/{path}": content for name in names for path, content in files.items()}


def _copied_files(files: dict[str, str], names: list[str]) -> dict[str, str]:
    """Other files stay in the root as well, where a path without `path.module` finds them."""
    own = {path: text for path, text in files.items() if _is_own_config(path)}
    blocks = [block for text in own.values() for block in parse(text).blocks()]
    needed_locals, names_providers = _locals_of_the_root(own), _names_providers(blocks)
    module = {path: _for_a_copy(text, names_providers) for path, text in own.items()}
    return {
        **files,
        **{path: _for_the_root(text, needed_locals) for path, text in own.items()},
        **_in_each(names, files | module),
        f"{DECOY}/empty": "",
        _CALLS: _calls(blocks, names),
    }


def _copied_edit(
    edit: Edit, before: dict[str, str], after: dict[str, str], names: list[str]
) -> Edit:
    def everywhere(paths: Iterable[str]) -> list[str]:
        return [f"{folder}{path}" for folder in ("", *(f"{n}/" for n in names)) for path in paths]

    written = set(everywhere(edit.files))
    return Edit(
        files={p: text for p, text in after.items() if p in written or before.get(p) != text},
        remove=tuple(everywhere(edit.remove)),
        binaries=edit.binaries | _in_each(names, edit.binaries),
    )


def copied(repro: Repro, count: int) -> Repro:
    """Its steps have the original's numbers. Raises `NotCopied`."""
    for check in repro.checks:
        _check_symptom(check)
    for number, step in enumerate(repro.steps, 1):
        _check_step(number, step)
    for path, text in repro.every_file():
        _check_file(path, text)
    contents = [text for _, text in (*repro.every_file(), *repro.binaries.items())]
    too_large = NotCopied(f"{count} copies would be past the limits on a repro's files")
    if len(contents) * count > MAX_FILES or sum(map(len, contents)) * count > MAX_TOTAL_CHARACTERS:
        raise too_large

    names = [f"{PREFIX}{number}" for number in range(1, count + 1)]
    first = files = _copied_files(repro.files, names)
    steps = list(repro.steps)
    try:
        for index, step in enumerate(steps):
            if isinstance(step, Edit):
                before, files = files, _copied_files(repro.files_at(index + 1), names)
                steps[index] = _copied_edit(step, before, files, names)
        binaries = repro.binaries | _in_each(names, repro.binaries)
        return repro.replace(files=first, binaries=binaries, steps=steps, variants=())
    except ValidationError as error:
        raise too_large from error
