"""Writes the manual's tables of commands, flags, settings and keys from the code.

A page asks for a table with the lines `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is
a key of `TABLES`. `make docs` fills in what lies between them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import typer
import yaml

from tfrepro.cli.main import app
from tfrepro.emulators.store.profile import Profile, Rule
from tfrepro.model.manifest.schema import manifest_schema
from tfrepro.settings import Settings

PROJECT = Path(__file__).parents[1]
PAGES = sorted(PROJECT.glob("docs/*.md"))

_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
# A flag that this many commands share is listed once, without their names.
_SHARED_BY = 3
_FIRST_OF_THE_BOT = "role"

Schema = Mapping[str, Any]


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (heads, *rows)]
    head, *body = [f"| {line} |\n" for line in lines]
    return "".join([head, "|---" * len(heads) + "|\n", *body])


def _code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        yield prefix + name, command
        yield from _commands(command, f"{prefix}{name} ")


def commands() -> str:
    rows = []
    for name, command in _commands(typer.main.get_command(app)):
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        words = [one.metavar if one.required else f"[{one.metavar}]" for one in arguments]
        rows.append(
            [f"`{' '.join([name, *words])}`", " ".join(command.help.split("\n\n")[0].split())]
        )
    return _table(["Command", "Does"], rows)


def _flags() -> dict[tuple[str, str], list[str]]:
    """The commands that take each flag, by its spelling and its help."""
    takers = defaultdict(list)
    for name, command in _commands(typer.main.get_command(app)):
        for flag in command.params:
            if flag.param_type_name == "option" and not flag.hidden:
                value = flag.metavar or "|".join(
                    getattr(flag.type_descriptor, "choices", None) or ()
                )
                *others, last = [*flag.opts, *flag.secondary_opts]
                takers[_code([*others, f"{last} {value}".strip()]), flag.help].append(name)
    return takers


def _shared() -> set[tuple[str, str]]:
    """A flag that has several meanings is shared only in the first that enough commands give it."""
    meanings: dict[str, str] = {}
    for (flag, meaning), names in _flags().items():
        if len(names) >= _SHARED_BY:
            meanings.setdefault(flag, meaning)
    return set(meanings.items())


def shared_flags() -> str:
    return _table(["Flag", "Does"], sorted(_shared()))


def own_flags() -> str:
    shared = _shared()
    rows = [[_code(names), *flag] for flag, names in _flags().items() if flag not in shared]
    return _table(["Command", "Flag", "Does"], rows)


def _settings(of_the_bot: bool) -> str:
    names = [name for name, field in Settings.model_fields.items() if field.description]
    first = names.index(_FIRST_OF_THE_BOT)
    rows = []
    for name in names[first:] if of_the_bot else names[:first]:
        field = Settings.model_fields[name]
        is_unset = field.default_factory or field.default in (None, {})
        default = "" if is_unset else f" = {json.dumps(field.default, default=str)}"
        rows.append([f"`{name}{default}`", field.description])
    return _table(["Setting and default", "Means"], rows)


def action_inputs() -> str:
    inputs = yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]
    return _table(["Input", "Holds"], [[f"`{n}`", one["description"]] for n, one in inputs.items()])


def _meaning(key: Schema) -> str:
    text = " ".join(key["description"].split())
    forms = [key, key.get("items", {}), *key.get("anyOf", ())]
    values = [value for form in forms for value in form.get("enum", ())]
    if any(f"`{value}`" not in text for value in values):
        text = f"{text.removesuffix('.')} ({_code(values)})."
    return text


def _keys(table: Schema) -> str:
    rows = [[f"`{name}`", _meaning(key)] for name, key in table["properties"].items()]
    return _table(["Key", "Holds"], rows)


def _kinds(union: Schema, schema: Schema) -> str:
    """The keys of several kinds of table. One that means the same in several is listed once."""
    names = [form["$ref"].rpartition("/")[2] for form in union["anyOf"] if "$ref" in form]
    kinds = defaultdict(list)
    for name in names:
        keys = dict(schema["$defs"][name]["properties"])
        kind = keys.pop("kind")["const"]
        for key, about in keys.items():
            kinds[key, _meaning(about)].append(kind)
    rows = [
        ["any" if len(among) == len(names) else _code(among), f"`{key}`", meaning]
        for (key, meaning), among in kinds.items()
    ]
    return _table(["`kind`", "Key", "Holds"], rows)


_REPRO = manifest_schema()
TABLES: dict[str, Callable[[], str]] = {
    "commands": commands,
    "shared flags": shared_flags,
    "own flags": own_flags,
    "settings": lambda: _settings(of_the_bot=False),
    "bot settings": lambda: _settings(of_the_bot=True),
    "action inputs": action_inputs,
    "repro keys": lambda: _keys(_REPRO),
    "version keys": lambda: _keys(_REPRO["$defs"]["Versions"]),
    "module keys": lambda: _keys(_REPRO["$defs"]["OwnModule"]),
    "step keys": lambda: _kinds(_REPRO["properties"]["steps"]["items"], _REPRO),
    "check keys": lambda: _kinds(_REPRO["properties"]["also"]["items"], _REPRO),
    "reply keys": lambda: _keys(_REPRO["$defs"]["Reply"]),
    "profile keys": lambda: _keys(Profile.model_json_schema()),
    "rule keys": lambda: _keys(Rule.model_json_schema()),
}


def with_tables(page: str) -> str:
    return _BLOCK.sub(lambda block: block[1] + TABLES[block[2]]() + block[3], page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
