"""Where a repro keeps state, or reads the state of others, and with which settings."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from tfrepro.hcl.requirements import json_objects
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Attribute, Block, parse, text_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell

_LOCAL = ("local", "inmem")
_SIGN = re.compile(r"backend|terraform_remote_state")
_FLAG = re.compile(r"""-backend-config[= ]+((?:"[^"\n]*"|'[^'\n]*'|[^\s"';&|])+)""")
_REFERENCE = re.compile(r"\$\{ *((?:var|local)\.[\w-]+) *\}")
_MAX_DEPTH = 3
_MAX_VALUE = 500
_MAX_STORES = 50

Settings = dict[str, str]


@dataclass(frozen=True)
class Store:
    """A backend, as one step would configure it."""

    kind: str
    # Those that can be told without running anything. A nested one is `endpoints.s3`.
    settings: Settings
    # The step's variables, which most settings fall back on.
    env: Mapping[str, str]
    # The first step that may use it.
    step: int
    # Whether it is a `terraform_remote_state`, which only reads.
    is_read: bool = False

    def get(self, *names: str) -> str:
        """The first of these settings or variables that has a value."""
        values = (self.settings.get(name) or self.env.get(name) for name in names)
        return next(filter(None, values), "")


def backend_blocks(path: str, text: str) -> list[Block]:
    """The `backend` and `cloud` blocks of a file that keep the state somewhere else."""
    if not path.endswith(CONFIG_SUFFIXES) or not re.search("backend|cloud", text):
        return []
    return [
        block
        for settings in parse(text).blocks("terraform")
        for block in settings.blocks("backend", "cloud")
        if "".join(block.labels) not in _LOCAL
    ]


class _Values:
    """The variables and locals of a root module, as far as they are plain text."""

    def __init__(self, files: Mapping[str, str], folder: str) -> None:
        own = {path: text for path, text in files.items() if posixpath.dirname(path) == folder}
        named: dict[str, Attribute] = {}
        for root in (parse(text) for path, text in own.items() if path.endswith(CONFIG_SUFFIXES)):
            for block in root.blocks("variable"):
                if default := block.attributes.get("default"):
                    named[block.address] = default
            for block in root.blocks("locals"):
                named |= {f"local.{name}": value for name, value in block.attributes.items()}
        for root in (parse(text) for path, text in own.items() if path.endswith(".tfvars")):
            named |= {f"var.{name}": value for name, value in root.attributes.items()}
        self._sources = {name: text_of(attribute.value) for name, attribute in named.items()}
        self._known: dict[tuple[str, int], str | None] = {}

    def _of(self, source: str, depth: int = 0) -> str | None:
        if depth > _MAX_DEPTH or len(source) > _MAX_VALUE:
            return None
        if source in self._sources:
            if (source, depth) not in self._known:
                self._known[source, depth] = self._of(self._sources[source], depth + 1)
            return self._known[source, depth]
        if not re.fullmatch(r'"[^"\\]*"', source):
            return source if re.fullmatch(r"true|false|\d+", source) else None
        text = _REFERENCE.sub(lambda found: self._of(found[1], depth) or found[0], source[1:-1])
        return None if "${" in text or len(text) > _MAX_VALUE else text

    def settings(self, attributes: Mapping[str, Attribute]) -> Settings:
        flat = dict(attributes)
        for name, attribute in attributes.items():
            flat |= {f"{name}.{key}": member for key, member in attribute.members.items()}
        values = {name: self._of(text_of(one.value)) for name, one in flat.items()}
        return {name: value for name, value in values.items() if value is not None}

    def of_block(self, block: Block) -> Settings:
        nested = {f"{b.type}.{k}": v for b in block.blocks() for k, v in b.attributes.items()}
        return self.settings(block.attributes | nested)


def _declared(path: str, files: Mapping[str, str]) -> Iterator[tuple[str, Settings, bool]]:
    """Each store's kind and settings, and whether it is only read."""
    text = files[path]
    if path.endswith((".tf.json", ".tofu.json")):
        for kind in (kind for one in json_objects(text, "terraform", "backend") for kind in one):
            for given in json_objects(text, "terraform", "backend", kind):
                yield kind, {k: v for k, v in given.items() if isinstance(v, str)}, False
    data = parse(text).blocks("data") if path.endswith(CONFIG_SUFFIXES) else []
    reads = [block for block in data if block.labels[:1] == ("terraform_remote_state",)]
    if not (blocks := backend_blocks(path, text)) and not reads:
        return
    values = _Values(files, posixpath.dirname(path))
    for block in blocks:
        yield "".join(block.labels) or "cloud", values.of_block(block), False
    for block in reads[:_MAX_STORES]:
        config = block.attributes.get("config")
        settings = values.settings(config.members if config else {})
        # Before 0.12 it was written as a block.
        for nested in block.blocks("config"):
            settings |= values.of_block(nested)
        yield values.settings(block.attributes).get("backend", ""), settings, True


def _given(step: Command | Shell | Outside, files: Mapping[str, str]) -> Settings:
    """What `-backend-config` adds, in pairs and in files."""
    typed = " ".join([step.script if isinstance(step, Shell) else "", *step.env.values()])
    values = [re.sub("[\"']", "", value) for value in _FLAG.findall(typed[:20_000])]
    for before, word in pairwise(("", *(() if isinstance(step, Shell) else step.args))):
        flag, _, value = word.partition("=")
        if before.endswith("-backend-config"):
            values.append(word)
        elif flag.endswith("-backend-config"):
            values.append(value)
    given: Settings = {}
    for value in filter(None, values):
        name, is_pair, text = value.partition("=")
        file = files.get(posixpath.normpath(posixpath.join(step.directory, value)), "")
        given |= {name: text.strip('"')} if is_pair else _Values({}, "").of_block(parse(file))
    return given


def stores(repro: Repro) -> list[Store]:
    """Every store other than a local one, in each form that the steps give it."""
    scripts = (step.script for step in repro.steps if isinstance(step, Shell))
    if not any(map(_SIGN.search, (*(text for _, text in repro.every_file()), *scripts))):
        return []
    found: dict[object, Store] = {}
    given: Settings = {}
    declared: list[tuple[str, Settings, bool]] = []
    earlier: dict[str, str] = {}
    for number, step in enumerate(repro.steps, 1):
        if not isinstance(step, Command | Shell | Outside):
            continue
        files = repro.files_at(number) | (step.files if isinstance(step, Outside) else {})
        # Later commands go on with what `init` was given.
        given = _given(step, files) or given
        if isinstance(step, Shell) and (at := step.script.find("terraform {")) >= 0:
            files["script.tf"] = step.script[at:]
        if files != earlier:
            paths = (path for path, text in files.items() if _SIGN.search(text))
            declared, earlier = [one for path in paths for one in _declared(path, files)], files
        for kind, settings, is_read in declared:
            whole = settings if is_read else settings | given
            key = (kind, is_read, *whole.items(), *step.env.items())
            if kind not in _LOCAL and len(found) < _MAX_STORES:
                found.setdefault(key, Store(kind, whole, step.env, number, is_read))
    return list(found.values())
