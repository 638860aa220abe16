"""JSON values as HCL expressions."""

import json
from typing import Any

from tfrepro.hcl.syntax import quoted

_PRIMITIVES = ("string", "number", "bool")


def _member_type(kind: Any, key: str | int) -> Any:
    match kind:
        case ["object", members, *_]:
            return members.get(key)
        case ["tuple", members]:
            return members[key]
        case [_, element]:
            return element
    return None


def braced(members: dict[str, str]) -> str:
    """An object of these expressions, with a line for each."""
    lines = (
        f"{key if key.isascii() and key.isidentifier() and key != 'for' else quoted(key)} = {text}"
        for key, text in members.items()
    )
    return "{\n" + "".join(f"{line}\n" for line in lines) + "}" if members else "{}"


def as_hcl(value: Any, kind: Any = None) -> str:
    """`kind` is a type as schemas write it, without which a set or a map would be lost."""
    if kind == "dynamic" and isinstance(value, dict) and value.keys() == {"value", "type"}:
        return as_hcl(value["value"], value["type"])
    if isinstance(value, dict):
        text = braced({key: as_hcl(item, _member_type(kind, key)) for key, item in value.items()})
    elif isinstance(value, list):
        items = (as_hcl(item, _member_type(kind, at)) for at, item in enumerate(value))
        text = f"[{', '.join(items)}]"
    else:
        return quoted(value) if isinstance(value, str) else json.dumps(value)
    # The nulls in objects have no type, so a collection of those may not convert.
    is_flat = isinstance(kind, list) and kind[1] in _PRIMITIVES
    return f"to{kind[0]}({text})" if is_flat else text


def type_of_block(block: dict[str, Any]) -> Any:
    """From a block of `providers schema -json`."""
    members = {name: one.get("type") for name, one in block.get("attributes", {}).items()}
    for name, nested in block.get("block_types", {}).items():
        inner, mode = type_of_block(nested["block"]), nested["nesting_mode"]
        members[name] = [mode, inner] if mode in ("list", "set", "map") else inner
    return ["object", members]
