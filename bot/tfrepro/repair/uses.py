"""Finds a value that fits the ways in which a configuration uses it, and its declared type."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tfrepro.hcl.lexing import lex
from tfrepro.hcl.parts import parts
from tfrepro.hcl.syntax import text_of
from tfrepro.repair.guesses import Guess, as_kind, by_name

TRAVERSAL = r"(?:\.[\w*-]+|\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])*+"
_PART = re.compile(r'\.([A-Za-z_][\w-]*)|\["([^"$]*)"\]|\.[\d*]+|\[(?:[^\[\]]|\[[^\[\]]*\])*\]')
_MAX_DEPTH = 6
_MAX_USES = 50
_SURROUNDINGS = 200
_LOOP_BODY = 3000

_ARGUMENT = re.compile(r'([\w-]+)"?\s*=\s*(\[\s*)?(?:"\$\{)?$')
# What the code just before and just after a reference says of its kind.
_KINDS = (
    ("list", r"\b(?:toset|element|concat|flatten|distinct|compact|sort|slice|contains)\(\s*$", ""),
    ("list", r"\bjoin\([^(),]*,\s*$|\bfor\s+\w+\s+in\s+$", ""),
    ("map", r"\b(?:lookup|keys|values|tomap)\(\s*$|\bmerge\([^()]*$", ""),
    ("map", r"\bfor_each\s*=\s*$|\bfor\s+\w+\s*,\s*\w+\s+in\s+$", r"(?!\s*[?=!&|<>])"),
    ("number", r"[-+*/%<>]=?\s+$|\brange\(\s*$", ""),
    ("number", "", r"\s+[-+*/%<>]=?\s|\s*[=!]=\s*\d"),
    ("string", r"[=!]=\s*$", ""),
    ("bool", r"(?:!|&&|\|\|)\s*$", r"(?!\s*[=!]=)"),
    ("bool", "", r"\s*(?:\?|&&|\|\|)"),
    ("list", r"\blength\(\s*$", ""),
    ("string", r"\x01\$\{$", r"\}"),
    ("string", r"\$\{$", r"\}\x01"),
)
_FUNCTION_HINTS = {"cidr": "cidr", "jsondecode": "json", "file": "path", "templatefile": "path"}


@dataclass(frozen=True)
class Use:
    # Attribute names and keys. None stands for an element of a list.
    path: tuple[str | None, ...]
    kind: str | None
    hint: str | None


def references(text: str, address: str) -> Iterator[re.Match[str]]:
    """Each reference to `address`, with the attributes and indexes that follow it as group 1."""
    pattern = rf"(?<![\w.-]){re.escape(address)}(?![\w-])({TRAVERSAL})"
    return re.finditer(pattern, lex(text).code)


def path_of(text: str, reference: re.Match[str]) -> tuple[str | None, ...]:
    steps = _PART.finditer(text[slice(*reference.span(1))])
    return tuple(step[1] or step[2] for step in steps)[:_MAX_DEPTH]


def use_at(text: str, reference: re.Match[str]) -> Use:
    code, (start, end) = reference.string, reference.span()
    before, after = code[max(0, start - _SURROUNDINGS) : start], code[end : end + _SURROUNDINGS]
    kind = next((k for k, a, b in _KINDS if re.search(a, before) and re.match(b, after)), None)
    hint = None
    if called := re.search(r"\b(cidr|jsondecode|templatefile|file)\w*\(\s*$", before):
        hint = _FUNCTION_HINTS[called[1]]
    elif (argument := _ARGUMENT.search(text[start - len(before) : start])) and re.match(
        r'(?:\}")?[ \t]*[\n,}\]]', after
    ):
        hint, kind = argument[1], kind or ("string" if argument[2] else None)
    return Use(path_of(text, reference), kind, hint)


def _element_uses(text: str, reference: re.Match[str], use: Use) -> Iterator[Use]:
    """How the loop over a collection uses its elements."""
    before = reference.string[max(0, reference.start() - _SURROUNDINGS) : reference.start()]
    if named := re.search(r"\bfor\s+(?:\w+\s*,\s*)?(\w+)\s+in\s+$", before):
        element = named[1]
    elif re.search(r"\bfor_each\s*=\s*$", before):
        header = text[reference.start() - len(before) : reference.start()]
        dynamic = re.search(r'dynamic\s+"([\w-]+)"\s*\{[^{}]*$', header)
        element = f"{dynamic[1] if dynamic else 'each'}.value"
    else:
        return
    for inner in references(text, element):
        if 0 < inner.start() - reference.end() < _LOOP_BODY:
            found = use_at(text, inner)
            key = "first" if use.kind == "map" else None
            yield replace(found, path=(*use.path, key, *found.path))


def uses_of(address: str, texts: Iterable[str]) -> list[Use]:
    found: list[Use] = []
    for text in texts:
        for reference in references(text, address):
            if len(found) < _MAX_USES:
                use = use_at(text, reference)
                found += [use, *_element_uses(text, reference, use)]
    return found


def _element(name: str, uses: Sequence[Use]) -> Guess:
    """A name such as `tags` describes the collection, and not what it holds."""
    nested = any(use.path or use.kind in ("list", "map") for use in uses)
    return fitting(name, uses) if nested else as_kind("string", fitting(name, uses))


def fitting(name: str, uses: Sequence[Use]) -> Guess:
    deeper: dict[str | None, list[Use]] = {}
    for use in uses:
        if use.path:
            deeper.setdefault(use.path[0], []).append(replace(use, path=use.path[1:]))
    if keys := [key for key in deeper if key is not None]:
        return {
            key: _element(name, deeper[key]) if key == "first" else fitting(key, deeper[key])
            for key in keys
        }
    if deeper:
        # Indexes are mostly 0 or 1, and a third is seldom needed.
        return [_element(name, deeper[None])] * 2
    guess = by_name(name, [use.hint for use in uses if use.hint])
    kind = next((use.kind for use in uses if use.kind), None)
    return as_kind(kind, guess) if kind else guess


def of_type(constraint: str, name: str, guess: Guess, depth: int = 0) -> Guess:
    """`guess`, bent to a type constraint."""
    kind, _, inner = lex(constraint.strip('"')).code.strip().removesuffix(")").partition("(")
    if kind in ("", "any") or depth > _MAX_DEPTH:
        return guess
    guess, deeper = as_kind(kind, guess), partial(of_type, depth=depth + 1)
    items = {way[1]: node for way, node in parts(f"_ = ({inner})").items() if len(way) == 2}
    if kind == "tuple":
        return [deeper(text_of(item), name, by_name(name)) for item in items.values()]
    if isinstance(guess, list):
        return [deeper(inner, name, element) for element in guess]
    if not isinstance(guess, dict):
        return guess
    if kind == "map":
        return {key: deeper(inner, name, value) for key, value in guess.items()}
    return {
        key: deeper(member, key, guess.get(key, by_name(key)))
        for (key, _), item in items.items()
        if not (member := text_of(item.named_children[-1])).startswith("optional")
    }
