"""Supplies the variables and locals that a fragment uses and does not declare or set."""

import posixpath
import re
from collections.abc import Iterator

from tfrepro.hcl.lexing import changed, lex
from tfrepro.hcl.outline import entries, top_level
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse, quoted, text_of
from tfrepro.judge.phrases import contains
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Shell
from tfrepro.repair.complaint import Complaint, Place
from tfrepro.repair.guesses import Guess, as_hcl, telltales
from tfrepro.repair.layers import all_files, disclosed, module_texts, rewritten
from tfrepro.repair.reported import reported_error, reports
from tfrepro.repair.uses import fitting, of_type, references, uses_of

_UNDECLARED = (
    r"Reference to undeclared (?:input variable|local value)|unknown variable referenced"
    r"|no local value of this name"
)
_UNSET = (
    r'input variable "([\w-]+)" (?:is not set|has not been assigned)'
    r"|Required variable not set: ([\w-]+)"
    # OpenTofu asks at `init` for a variable that a backend, a source or encryption uses.
    r"|Failed to request input from user for variable var\.([\w-]+)"
)


def declared(text: str) -> set[str]:
    names = {f"local.{name}" for block in parse(text).blocks("locals") for name in block.attributes}
    return names | {entry.address for entry in top_level(text)}


def with_declaration(repro: Repro, path: str, block: str, address: str) -> Repro:
    """At the file's end, so that line numbers stay, in each of its forms that lacks it."""

    def rewrite(name: str, text: str) -> str:
        lacks = name == path and address not in declared(text)
        return f"{text.rstrip()}\n\n{block}" if lacks else text

    return rewritten(repro, rewrite)


def with_local(repro: Repro, path: str, address: str, value: str, comment: str = "") -> Repro:
    block = f"{comment}locals {{\n  {address.removeprefix('local.')} = {value}\n}}\n"
    return with_declaration(repro, path, block, address)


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


def with_variable(repro: Repro, path: str, name: str, default: str = "") -> Repro:
    body = default and f"\n  default = {default}\n"
    return with_declaration(repro, path, f"variable {quoted(name)} {{{body}}}\n", f"var.{name}")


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
        if scope == "var" and _is_given(repro, folder, name):
            given.append(address)
        else:
            made_up[address] = _guess(repro, folder, address)
        value = "" if address in given else as_hcl(made_up[address])
        if scope == "local":
            value = _unused_result(module_texts(repro, folder), address) or value
            mended = with_local(mended, path, address, value)
        else:
            mended = with_variable(mended, path, name, value)
    text = f"Declared {', '.join([*made_up, *given])}"
    text += ", with made-up values" if made_up else ", with no type"
    return disclosed(repro, mended, "declare-values", text, [*made_up, *telltales(made_up)])


def set_variables(complaint: Complaint, repro: Repro) -> Repro:
    """A default is the one way to give a value that no command or release treats specially."""
    names = {found[1] or found[2] or found[3] for found, _ in complaint.about(_UNSET)}
    made_up: dict[str, Guess] = {}

    def rewrite(path: str, text: str) -> str:
        edits = []
        for block in parse(text).blocks("variable"):
            name, attributes = "".join(block.labels), block.attributes
            if name in names and "default" not in attributes:
                guess = _guess(repro, complaint.root, f"var.{name}")
                if "type" in attributes:
                    guess = of_type(text_of(attributes["type"].value), name, guess)
                made_up[f"var.{name}"] = guess
                place = Place(path, text, block.node.start_point.row)
                edits += place.inserting(f"default = {as_hcl(guess)}")
        return changed(text, edits)

    mended = rewritten(repro, rewrite, complaint.root)
    text = f"Made up a value for {', '.join(made_up)}"
    return disclosed(repro, mended, "set-variables", text, [*made_up, *telltales(made_up)])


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
            mended = with_variable(mended, path, name)
    text = f"Declared the variables that are passed in: {', '.join(name for _, name in wanted)}"
    return disclosed(repro, mended, "declare-arguments", text)
