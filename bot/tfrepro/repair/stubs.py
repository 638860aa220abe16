"""Stands in for the resources, modules, providers and files that a fragment refers to."""

import posixpath
import re

from tfrepro.hcl.lexing import Change, changed, lex
from tfrepro.hcl.requirements import requirements
from tfrepro.hcl.syntax import parse, quoted
from tfrepro.model.files import folder_of, is_safe_path
from tfrepro.model.repro import Repro
from tfrepro.repair.complaint import Complaint
from tfrepro.repair.declarations import declared, with_declaration, with_local
from tfrepro.repair.guesses import Guess, as_hcl, azure_id, by_name, made_up_word, telltales
from tfrepro.repair.layers import (
    all_files,
    disclosed,
    in_module,
    module_texts,
    rewritten,
)
from tfrepro.repair.uses import path_of, references, use_at, uses_of
from tfrepro.templating import render

STANDS_IN = "Stands in for"

_UNDECLARED = (
    r'A (?:managed|(data)) resource "([\w-]+)" "([\w-]+)" has not been declared'
    r'|No (module) call named "([\w-]+)" is declared'
    r"|unknown resource '([\w.-]+)' referenced"
)
_NO_FILE = (
    r'[Nn]o file exists at "?([^\s";]+)|open "?([^\s":]+)"?: no such file or directory'
    r"|could not archive missing (?:file: (\S+)|directory: (\S+))"
)
_ID = re.compile(r"[\da-f-]{8,}")
_NO_PROVIDER = (
    r'provider configuration at provider(?:\["([\w./-]+)"\]|\.([\w-]+))\.([\w-]+) is required'
    r'|missing provider provider\["([\w./-]+)"\]\.([\w-]+)'
)
_NO_FEATURES = r'"features"(?: blocks are required|: required)'
_NO_SETTINGS = r'/([\w-]+)" requires explicit configuration'
_NEED_NO_SERVER = [f"hashicorp/{name}" for name in ("terraform", "null", "random", "time", "tls")]
_CONTENTS = {".json": "{}\n", ".yaml": "made_up: true\n", ".yml": "made_up: true\n"}


def is_served(repro: Repro, provider: str) -> bool:
    """`provider` is a bare name, in any namespace."""
    names = (*requirements(all_files(repro)), *_NEED_NO_SERVER)
    return any(name.endswith(f"/{provider}") for name in names)


def _is_indexed(repro: Repro, path: str, address: str) -> bool:
    uses = uses_of(address, module_texts(repro, folder_of(path)))
    return any(use.path[:1] == (None,) for use in uses)


def with_stub(repro: Repro, path: str, address: str) -> Repro:
    """Adds a real object, and the stubs that it needs. Nothing where there is no recipe."""
    kind, _, name = address.rpartition(".")
    word, indexed = made_up_word(name), _is_indexed(repro, path, address)
    block = render("repairs/stub.tf.j2", kind=kind, name=name, word=word, indexed=indexed)
    if not block or not is_served(repro, kind.removeprefix("data.").partition("_")[0]):
        return repro
    for needed in re.findall(r"\$\{(\w+\.stand_in1)\.", block):
        repro = with_stub(repro, path, needed)
    siblings = (file for file in all_files(repro) if in_module(file[0], folder_of(path)))
    home = next((other for other, text in siblings if address in declared(text)), path)
    return with_declaration(repro, home, block, address)


def _as_locals(text: str, address: str, values: dict[str, Guess], read: dict[str, str]) -> str:
    """Each attribute that is read from a missing object becomes a local of its own.

    For each local, `values` gets its value and `read` the attribute.
    """
    edits: list[Change] = []
    for reference in () if address in declared(text) else references(text, address):
        code, (start, end) = reference.string, reference.span()
        if re.search(r"depends_on\s*=\s*\[[^\]]*$", code[max(0, start - 2000) : start]):
            comma = re.match(r"\s*,", code[end:])
            edits.append((start, end + (comma.end() if comma else 0), ""))
            continue
        attributes = [part for part in path_of(text, reference) if part]
        name = re.sub(r"\W", "_", "_".join([address, *attributes]))
        if (local := f"local.{name}") not in values:
            kind, hint = address.split(".")[-2], use_at(text, reference).hint
            guess = by_name(name, [*filter(None, [hint]), "_".join([kind, *attributes[-1:]])])
            if attributes == ["id"]:
                guess = azure_id(kind, address.split(".")[-1]) or guess
            splat = "*" in reference[1] and not isinstance(guess, list)
            values[local] = [guess] if splat else guess
            read[local] = ".".join([address, *attributes])
        edits.append((start, end, local))
    return changed(text, edits)


def with_object(repro: Repro, path: str, address: str) -> tuple[Repro, list[str]]:
    """With a real object or else with locals, and what of them is made up."""
    if (stubbed := with_stub(repro, path, address)) != repro:
        # Of a real object, only the name and the number of instances are ours.
        word = made_up_word(address.split(".")[-1])
        return stubbed, [address if _is_indexed(repro, path, address) else word]
    values: dict[str, Guess] = {}
    read: dict[str, str] = {}
    repro = rewritten(
        repro, lambda _, text: _as_locals(text, address, values, read), folder_of(path)
    )
    for local, guess in values.items():
        repro = with_local(repro, path, local, as_hcl(guess), f"# {STANDS_IN} {read[local]}.\n")
    return repro, [*values, *telltales(values)]


def stub_objects(complaint: Complaint, repro: Repro) -> Repro:
    named = (".".join(filter(None, found.groups())) for found, _ in complaint.about(_UNDECLARED))
    mended, invented, addresses, configs = repro, [], dict.fromkeys(named), complaint.configs
    for address in addresses:
        served = {folder_of(path) for path, text in configs.items() if address in declared(text)}
        for path, text in configs.items():
            if folder_of(path) not in served and any(references(text, address)):
                served.add(folder_of(path))
                mended, ours = with_object(mended, path, address)
                invented += ours
    text = f"Made up what the configuration refers to and lacks: {', '.join(addresses)}"
    return disclosed(repro, mended, "stub-objects", text, invented)


def stub_files(complaint: Complaint, repro: Repro) -> Repro:
    files = {}
    made_up = [path for note in repro.notes_about("stub-files") for path in note.invented]
    for found, _ in complaint.about(_NO_FILE):
        # Terraform 0.12 ends its sentence straight after the path.
        named = next(filter(None, found.groups())).removesuffix(".")
        path = complaint.inside(f"{named}/made-up.txt" if found[4] else named)
        taken = (f"{name}/" for name, _ in all_files(repro))
        clashes = any(n.startswith(f"{path}/") or path.startswith(n) for n in taken)
        # Plans, states and archives are not text that anything would pass for.
        opaque = re.search(r"plan|state|\.(?:zip|gz|tgz|jar|tf|tfvars)$|^~", path)
        # A name that holds a new id in every run is never the one that is looked for.
        moves = any(_ID.sub("", path) == _ID.sub("", earlier) for earlier in made_up)
        if is_safe_path(path) and not (clashes or opaque or moves):
            files[path] = _CONTENTS.get(posixpath.splitext(path)[1], "made-up content\n")
    mended = repro.replace(files=repro.files | files)
    text = f"Made up the content of {', '.join(files)}"
    return disclosed(repro, mended, "stub-files", text, files, subject="stub-files")


def stub_providers(complaint: Complaint, repro: Repro) -> Repro:
    root = {p: text for p, text in complaint.configs.items() if in_module(p, complaint.root)}
    wanted: list[tuple[str, str | None]] = []
    for found, _ in complaint.about(_NO_PROVIDER):
        source, alias = filter(None, found.groups())
        name = source.rpartition("/")[2]
        # An alias that only the state remembers was taken out on purpose.
        if any(f"{name}.{alias}" in lex(text).code for text in root.values()):
            wanted.append((name, alias))
    wanted += [("azurerm", None)] * any(complaint.about(_NO_FEATURES))
    wanted += [(found[1], None) for found, _ in complaint.about(_NO_SETTINGS)]
    blocks = (block for text in root.values() for block in parse(text).blocks("provider"))
    present = {("".join(block.labels), block.string("alias")) for block in blocks}
    mended = repro
    for name, label in dict.fromkeys(wanted):
        if root and (name, label) not in present:
            block = render("repairs/provider.tf.j2", name=name, alias=label and quoted(label))
            mended = with_declaration(mended, min(root), block, "")
    text = "Added the provider blocks that the configuration relies on"
    return disclosed(repro, mended, "stub-providers", text)
