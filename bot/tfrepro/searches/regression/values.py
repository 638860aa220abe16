"""A reporter's values as HCL that can compute nothing, and read nothing."""

import json
import re

from tfrepro.hcl.syntax import parse, quoted, text_of, walk

NAME = r"[A-Za-z_][\w-]*"

# Terraform prints values with these round them.
_CONVERSIONS = {"tolist", "toset", "tomap", "tostring", "tonumber", "tobool"}
_COMPUTED = {"template_interpolation", "template_directive", "for_expr"}


def constant(text: str) -> str | None:
    """The text, if it is one literal value and nothing more."""
    root = parse(f"value = {text.strip()}\n")
    found = root.attributes.get("value")
    if root.node.has_error or not found or text_of(found.value).strip() != text.strip():
        return None
    for node in walk(found.value):
        if node.type == "function_call":
            is_plain = text_of(node).partition("(")[0] in _CONVERSIONS
        elif node.type == "variable_expr":
            # A bare key of an object.
            pair = node.parent and node.parent.parent
            is_plain = bool(pair and pair.child_by_field_name("key") == node.parent)
        else:
            is_plain = node.type not in _COMPUTED
        if not is_plain:
            return None
    return text.strip()


def of_json(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list):
        return f"[{', '.join(map(of_json, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{quoted(k)} = {of_json(v)}' for k, v in value.items())} }}"
    return json.dumps(value)


def is_address(text: str) -> bool:
    """Whether it names a resource or a module, and is safe to write without quotes."""
    part = rf'{NAME}(?:\[(?:\d+|"[^"\\$%\x00-\x1f]*")\])?'
    return re.fullmatch(rf"{part}(?:\.{part})+", text, re.ASCII) is not None
