"""The root module's variables, from every source, as one file of values."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tfrepro.capture.command import Flag
from tfrepro.capture.sources import config_files, read_json, read_text
from tfrepro.capture.values import as_hcl
from tfrepro.hcl.requirements import json_objects
from tfrepro.hcl.syntax import parse, quoted, text_of

VALUES = "terraform.tfvars"
_PREFIX = "TF_VAR_"
# The text of a flag or of the environment is a string for these types, and HCL for any other.
_TAKEN_AS_TYPED = ("", "string", "number", "bool")


def files_of_values(root: Path, flags: Iterable[Flag]) -> list[Path]:
    """Those that are read unasked, and then those that flags name."""
    automatic = sorted([*root.glob("*.auto.tfvars"), *root.glob("*.auto.tfvars.json")])
    named = [root / value for name, value in flags if name == "var-file" and value]
    found = (root / VALUES, root / f"{VALUES}.json", *automatic, *named)
    return [path for path in found if path.is_file()]


def _types(root: Path) -> dict[str, str]:
    types: dict[str, str] = {}
    for path in config_files(root):
        text = read_text(path)
        if path.name.endswith(".json"):
            for name in {name for found in json_objects(text, "variable") for name in found}:
                bodies = json_objects(text, "variable", name)
                types[name] = "".join(str(body.get("type", "")) for body in bodies)
            continue
        for block in parse(text).blocks("variable"):
            name, kind = "".join(block.labels), block.attributes.get("type")
            types[name] = text_of(kind.value).strip('"') if kind else types.get(name, "")
    return types


def _in_file(path: Path) -> dict[str, str]:
    if path.name.endswith(".json"):
        return {name: as_hcl(value) for name, value in read_json(path).items()}
    return {name: text_of(one.value) for name, one in parse(read_text(path)).attributes.items()}


def merged_values(root: Path, flags: list[Flag], environment: Mapping[str, str]) -> str:
    """Later sources win, in Terraform's order."""
    types = _types(root)

    def typed(name: str, text: str) -> dict[str, str]:
        return {name: quoted(text) if types.get(name) in _TAKEN_AS_TYPED else text.strip()}

    values: dict[str, str] = {}
    for name, text in environment.items():
        if name.startswith(_PREFIX):
            values |= typed(name.removeprefix(_PREFIX), text)
    for path in files_of_values(root, ()):
        values |= _in_file(path)
    for flag, value in flags:
        if flag == "var-file" and value:
            values |= _in_file(root / value)
        elif flag == "var" and value:
            name, _, text = value.partition("=")
            values |= typed(name.strip(), text)
    return "".join(f"{name} = {text}\n" for name, text in values.items() if name in types)
