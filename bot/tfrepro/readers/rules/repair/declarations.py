"""Supplies the variables and locals that a fragment uses and does not declare or set."""

import posixpath
import re
from collections.abc import Iterator

from tfrepro.hcl.lexing import lex
from tfrepro.hcl.outline import entries, top_level
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Attribute, parse, quoted, splice, text_of
from tfrepro.judge.phrases import contains
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Shell
from tfrepro.readers.rules.repair.complaint import Complaint, module_texts
from tfrepro.readers.rules.repair.guesses import Guess, as_hcl, as_kind, by_name, telltales
from tfrepro.readers.rules.repair.layers import all_files, disclosed, rewritten
from tfrepro.readers.rules.repair.reported import reported_error, reports
from tfrepro.readers.rules.repair.uses import fitting, of_type, references, uses_of

_UNDECLARED = (
    r"Reference to undeclared (?:input variable|local value)|unknown variable referenced"
    r"|no local value of this name"
)
_UNSET = (
    r'input variable "([\w-]+)" (?:is not set|has not been assigned)'
    r"|Required variable not set: ([\w-]+)"
)
_NEEDS_KIND = (
    r"\b(list|set|map|object|tuple|number|bool|string)(?: of [\w ]{1,40})? (?:is )?required"
    r"|must be an? (?:whole )?(number|list|map)"
)


def declared(text: str) -> set[str]:
    root = parse(text)
    names = {f"local.{name}" for block in root.blocks("locals") for name in block.attributes}
    return names | {entry.address for entry in top_level(text)}


def with_declaration(repro: Repro, path: str, block: str, address: str) -> Repro:
    """At the file's end, so that line numbers stay, in each of its forms that lacks it."""
    return rewritten(
        repro,
        lambda name, text: (
            f"{text.rstrip()}\n\n{block}"
            if name == path and address not in declared(text)
            else text
        ),
    )


def _is_given(repro: Repro, folder: str, name: str) -> bool:
    """Whether the report sets a variable somewhere: in a step, a file of values or a call."""
    setting = re.compile(rf'(?:TF_VAR_|[-\s=\'"]|^){re.escape(name)}"?\s*[=:]', re.M)
    texts = [text for path, text in all_files(repro) if re.search(r"\.tfvars|test\.hcl", path)]
    for step in repro.steps:
        if isinstance(step, Command | Shell):
            texts += [str(step), *(f"{variable}=" for variable in step.env)]
    for path, text in all_files(repro):
        for call in parse(text).blocks("module") if path.endswith(CONFIG_SUFFIXES) else ():
            source = posixpath.join(folder_of(path), call.string("source") or "")
            texts += [text_of(call.node)] * (posixpath.normpath(source) == folder)
    return any(map(setting.search, texts))


def _unused_result(texts: list[str], address: str) -> str | None:
    """What an output shows is likely made from the one resource that nothing else uses."""
    blocks = [block for text in texts for block in parse(text).blocks()]
    users = {block.type for block in blocks if any(references(text_of(block.node), address))}
    resources = {".".join(block.labels) for block in blocks if block.type == "resource"}
    unused = [name for name in resources if not uses_of(name, texts)]
    if users != {"output"} or len(unused) != 1 or re.search(r"count|for_each", "".join(texts)):
        return None
    has_result = re.match(r"random_(?:password|string|integer|shuffle|uuid)\.", unused[0])
    return f"{unused[0]}.{'result' if has_result else 'id'}"


def _guess(repro: Repro, folder: str, address: str) -> Guess:
    return fitting(address.partition(".")[2], uses_of(address, module_texts(repro, folder)))


def variable_block(name: str, default: str | None) -> str:
    body = f"\n  default = {default}\n" if default else ""
    return f"variable {quoted(name)} {{{body}}}\n"


def _dangling(complaint: Complaint) -> Iterator[tuple[str, str]]:
    """Terraform stops at the first few, so all are looked for at once."""
    blamed = reported_error(complaint.repro) * reports(complaint.repro, "declared")
    known: dict[str, set[str]] = {}
    for path, text in complaint.configs.items():
        known.setdefault(folder_of(path), set()).update(declared(text))
    for path, text in complaint.configs.items():
        for found in re.finditer(r"(?<![\w.-])(?:var|local)\.([A-Za-z_][\w-]*)", lex(text).code):
            if found[0] not in known[folder_of(path)] and not contains(blamed, found[1]):
                known[folder_of(path)].add(found[0])
                yield path, found[0]


def declare_values(complaint: Complaint, repro: Repro) -> Repro:
    if not any(complaint.about(_UNDECLARED)):
        return repro
    mended, made_up, given = repro, {}, []
    for path, address in _dangling(complaint):
        folder, (scope, name) = folder_of(path), address.split(".")
        guess = _guess(repro, folder, address)
        if scope == "local":
            value = _unused_result(module_texts(repro, folder), address) or as_hcl(guess)
            block = f"locals {{\n  {name} = {value}\n}}\n"
        elif _is_given(repro, folder, name):
            block = variable_block(name, None)
            given.append(address)
        else:
            block = variable_block(name, as_hcl(guess))
        if address not in given:
            made_up[address] = guess
        mended = with_declaration(mended, path, block, address)
    text = f"Declared {', '.join([*made_up, *given])}"
    text += ", with made-up values" if made_up else ", with no type"
    invented = [*made_up, *telltales(made_up)]
    return disclosed(repro, mended, "declare-values", text, doubt=True, invented=invented)


def set_variables(complaint: Complaint, repro: Repro) -> Repro:
    """A default is the one way to give a value that no command or release treats specially."""
    names = {found[1] or found[2] for found, _ in complaint.about(_UNSET)}
    made_up: dict[str, Guess] = {}

    def rewrite(path: str, text: str) -> str:
        if folder_of(path) != complaint.root or not path.endswith(CONFIG_SUFFIXES):
            return text
        edits = []
        for block in parse(text).blocks("variable"):
            name, attributes = "".join(block.labels), block.attributes
            if name in names and "default" not in attributes:
                guess = _guess(repro, complaint.root, f"var.{name}")
                if "type" in attributes:
                    guess = of_type(text_of(attributes["type"].value), name, guess)
                made_up[f"var.{name}"] = guess
                head, _, body = text_of(block.node).removesuffix("}").partition("{")
                kept = f"\n  {body.strip()}" if body.strip() else ""
                edits.append((block.node, f"{head}{{{kept}\n  default = {as_hcl(guess)}\n}}"))
        return splice(text, edits)

    mended = rewritten(repro, rewrite)
    text = f"Made up a value for {', '.join(made_up)}"
    invented = [*made_up, *telltales(made_up)]
    return disclosed(repro, mended, "set-variables", text, doubt=True, invented=invented)


def _values(text: str) -> Iterator[tuple[str, Attribute]]:
    for block in parse(text).blocks("locals", "variable"):
        for name, attribute in block.attributes.items():
            if block.type == "locals":
                yield f"local.{name}", attribute
            elif name == "default" and "type" not in block.attributes:
                yield f"var.{''.join(block.labels)}", attribute


def retype_values(complaint: Complaint, repro: Repro) -> Repro:
    """Only a provider's schema knows what kind of value some arguments take."""
    ours = {name for note in repro.notes for name in note.invented}
    kinds = {
        address: found[1] or found[2]
        for found, error in complaint.about(_NEEDS_KIND)
        for address in re.findall(r"(?:var|local)\.[\w-]+", error.snippet)[:1]
        if address in ours
    }

    def rewrite(path: str, text: str) -> str:
        values = _values(text) if kinds and path.endswith(CONFIG_SUFFIXES) else ()
        edits = [
            (attribute.value, as_hcl(as_kind(kinds[address], by_name(address.partition(".")[2]))))
            for address, attribute in values
            if address in kinds
        ]
        return splice(text, edits)

    text = f"Changed the type of the made-up {', '.join(kinds)}"
    return disclosed(repro, rewritten(repro, rewrite), "retype-values", text, doubt=True)


def declare_arguments(complaint: Complaint, repro: Repro) -> Repro:
    """A module's variables are often left out, since the call shows their names."""
    wanted = [
        (complaint.root, found[1])
        for found, _ in complaint.about(r'A variable named "([\w-]+)" was assigned on the command')
    ]
    for found, place in complaint.places(r'An argument named "([\w-]+)" is not expected here'):
        around = [e for e in entries(place.text) if e.first <= place.line < e.end]
        for call in parse(place.text).blocks("module"):
            source = call.string("source") or ""
            if around and around[0].labels == call.labels and source.startswith("."):
                folder = posixpath.normpath(posixpath.join(folder_of(place.path), source))
                wanted.append((folder, found[1]))
    mended = repro
    for folder, name in dict.fromkeys(wanted):
        if path := next((p for p in complaint.configs if folder_of(p) == folder), None):
            block, address = variable_block(name, None), f"var.{name}"
            mended = with_declaration(mended, path, block, address)
    text = f"Declared the variables that are passed in: {', '.join(name for _, name in wanted)}"
    return disclosed(repro, mended, "declare-arguments", text, doubt=True)
