"""Stands in for the resources, modules, providers and files that a fragment refers to."""

import posixpath
import re
from collections.abc import Iterator

from tfrepro.hcl.lexing import Change, changed, lex
from tfrepro.hcl.requirements import provider_name, requirements
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse, quoted
from tfrepro.model.files import folder_of, is_safe_path
from tfrepro.model.repro import Repro
from tfrepro.readers.rules.repair.complaint import Complaint, module_texts
from tfrepro.readers.rules.repair.declarations import declared, with_declaration
from tfrepro.readers.rules.repair.guesses import Guess, as_hcl, by_name, made_up_word, telltales
from tfrepro.readers.rules.repair.layers import all_files, disclosed, rewritten
from tfrepro.readers.rules.repair.uses import path_of, references, use_at, uses_of
from tfrepro.templating import render

_UNDECLARED = (
    r'A (managed|data) resource "([\w-]+)" "([\w-]+)" has not been declared'
    r'|No (module) call named "([\w-]+)" is declared'
    r"|unknown resource '([\w.-]+)' referenced"
)
_NO_FILE = (
    r'[Nn]o file exists at "?([^\s";]+)|open "?([^\s":]+)"?: no such file or directory'
    r"|could not archive missing (?:file: (\S+)|directory: (\S+))"
)
_NO_PROVIDER = (
    r'provider configuration at provider(?:\["([\w./-]+)"\]|\.([\w-]+))\.([\w-]+) is required'
    r'|missing provider provider\["([\w./-]+)"\]\.([\w-]+)'
)
_NO_FEATURES = r'"features"(?: blocks are required|: required)|azurerm" requires explicit'
_NEED_NO_SERVER = [f"hashicorp/{name}" for name in ("terraform", "null", "random", "time", "tls")]
_CONTENTS = {".json": "{}\n", ".yaml": "made_up: true\n", ".yml": "made_up: true\n"}


def _addresses(complaint: Complaint) -> Iterator[str]:
    for found, _ in complaint.about(_UNDECLARED):
        scope, *names = filter(None, found.groups())
        yield ".".join(names if scope == "managed" else [scope, *names])


def _real_block(repro: Repro, folder: str, address: str) -> str:
    """A real object, which the emulator will know of. Empty where there is no recipe."""
    kind, _, name = address.rpartition(".")
    provider = provider_name(kind.removeprefix("data.").partition("_")[0])
    if provider not in {*requirements(all_files(repro)), *_NEED_NO_SERVER}:
        return ""
    indexed = any(use.path[:1] == (None,) for use in uses_of(address, module_texts(repro, folder)))
    return render(
        "repairs/stub.tf.j2", kind=kind, name=name, word=made_up_word(name), indexed=indexed
    )


def _in_depends_on(code: str, start: int) -> bool:
    return re.search(r"depends_on\s*=\s*\[[^\]]*$", code[max(0, start - 2000) : start]) is not None


def _as_locals(text: str, address: str, values: dict[str, Guess]) -> str:
    """Each attribute that is read from a missing object becomes a local of its own."""
    edits: list[Change] = []
    for reference in references(text, address):
        if _in_depends_on(reference.string, reference.start()):
            comma = re.match(r"\s*,", reference.string[reference.end() :])
            edits.append((reference.start(), reference.end() + (comma.end() if comma else 0), ""))
            continue
        attributes = [part for part in path_of(text, reference) if part]
        name = re.sub(r"\W", "_", "_".join([address, *attributes]))
        if name not in values:
            kind, hint = address.split(".")[-2], use_at(text, reference).hint
            guess = by_name(name, [*filter(None, [hint]), "_".join([kind, *attributes[-1:]])])
            splat = "*" in reference[1] and not isinstance(guess, list)
            values[name] = [guess] if splat else guess
        edits.append((*reference.span(), f"local.{name}"))
    return changed(text, edits)


def stub_objects(complaint: Complaint, repro: Repro) -> Repro:
    mended, invented = repro, []
    addresses = list(dict.fromkeys(_addresses(complaint)))
    for address in addresses:
        served = {
            folder_of(path) for path, text in complaint.configs.items() if address in declared(text)
        }
        for path, text in complaint.configs.items():
            if folder_of(path) in served or not any(references(text, address)):
                continue
            served.add(folder_of(path))
            if block := _real_block(repro, folder_of(path), address):
                mended = with_declaration(mended, path, block, address)
                # Of a real object, only the name and the number of instances are ours.
                counted = "count = " in block
                invented.append(address if counted else made_up_word(address.split(".")[-1]))
            else:
                mended, values = _with_locals(mended, path, address)
                invented += [*values, *telltales(values)]
    text = f"Made up what the configuration refers to and lacks: {', '.join(addresses)}"
    return disclosed(repro, mended, "stub-objects", text, doubt=True, invented=invented)


def _with_locals(repro: Repro, home: str, address: str) -> tuple[Repro, dict[str, Guess]]:
    values: dict[str, Guess] = {}

    def rewrite(path: str, text: str) -> str:
        in_module = folder_of(path) == folder_of(home) and path.endswith(CONFIG_SUFFIXES)
        wanted = in_module and address not in declared(text)
        return _as_locals(text, address, values) if wanted else text

    repro = rewritten(repro, rewrite)
    for name, guess in values.items():
        block = f"locals {{\n  {name} = {as_hcl(guess)}\n}}\n"
        repro = with_declaration(repro, home, block, f"local.{name}")
    return repro, {f"local.{name}": guess for name, guess in values.items()}


def stub_files(complaint: Complaint, repro: Repro) -> Repro:
    files = {}
    for found, _ in complaint.about(_NO_FILE):
        named = next(filter(None, found.groups()))
        path = complaint.inside(f"{named}/made-up.txt" if found[4] else named)
        taken = (f"{name}/" for name, _ in all_files(repro))
        clashes = any(n.startswith(f"{path}/") or path.startswith(n) for n in taken)
        # Plans, states and archives are not text that anything would pass for.
        opaque = re.search(r"plan|state|\.(?:zip|gz|tgz|jar|tf|tfvars)$|^~", path)
        if is_safe_path(path) and not clashes and not opaque:
            files[path] = _CONTENTS.get(posixpath.splitext(path)[1], "made-up content\n")
    mended = repro.replace(files=repro.files | files)
    text = f"Made up the content of {', '.join(files)}"
    return disclosed(repro, mended, "stub-files", text, doubt=True, invented=files)


def stub_providers(complaint: Complaint, repro: Repro) -> Repro:
    root = {
        path: text for path, text in complaint.configs.items() if folder_of(path) == complaint.root
    }
    wanted: list[tuple[str, str | None]] = []
    for found, _ in complaint.about(_NO_PROVIDER):
        source, alias = filter(None, found.groups())
        name = source.rpartition("/")[2]
        # An alias that only the state remembers was taken out on purpose.
        if any(f"{name}.{alias}" in lex(text).code for text in root.values()):
            wanted.append((name, alias))
    wanted += [("azurerm", None)] * any(complaint.about(_NO_FEATURES))
    present = {
        ("".join(block.labels), block.string("alias"))
        for text in root.values()
        for block in parse(text).blocks("provider")
    }
    mended = repro
    for name, label in dict.fromkeys(wanted):
        if root and (name, label) not in present:
            block = render("repairs/provider.tf.j2", name=name, alias=label and quoted(label))
            mended = with_declaration(mended, min(root), block, "")
    text = "Added the provider blocks that the configuration relies on"
    return disclosed(repro, mended, "stub-providers", text, doubt=True)
