"""Mends a fragment whose objects are not in our empty account, once a provider has said so."""

import re

from tfrepro.hcl.outline import replaced, top_level
from tfrepro.hcl.statements import PURE, handle_of
from tfrepro.judge.causes import tells_of_absence
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.output.diagnostics import Diagnostic
from tfrepro.repair.complaint import Complaint
from tfrepro.repair.declarations import declared, with_declaration
from tfrepro.repair.layers import disclosed, rewritten
from tfrepro.repair.stubs import STANDS_IN, is_served, with_object

# What these read is no object of an account.
_LOCAL_LOOKUPS = (*PURE, "external", "http", "template_", "cloudinit_")
_UNANSWERED = re.compile(r"\b(?:404|501)\b|not (?:yet )?(?:been )?implemented", re.I)
# One local that stands in for an attribute of a resource, as `stubs.py` writes it.
_STAND_IN = re.compile(
    rf"# {STANDS_IN} (?P<address>(?P<kind>\w+)\.(?P<name>[\w-]+))\.(?P<attribute>\w+)\.\n"
    r"locals \{\n  (?P<local>\w+) = (?P<value>.*)\n\}"
)


def _is_absent(error: Diagnostic) -> bool:
    return tells_of_absence(error.message) or _UNANSWERED.search(error.message) is not None


def _block_of(error: Diagnostic) -> str:
    """Before 0.15, an error names only the block that it lies in."""
    in_block = ".".join(error.context.replace('"', "").split()).removeprefix("resource.")
    return handle_of(error.address) or in_block


def _without_block(repro: Repro, folder: str, address: str) -> Repro:
    def rewrite(_: str, text: str) -> str:
        entry = next((entry for entry in top_level(text) if entry.address == address), None)
        return replaced(text, entry, []) if entry else text

    return rewritten(repro, rewrite, folder)


def stub_lookups(complaint: Complaint, repro: Repro) -> Repro:
    """A data source that finds nothing is treated as one that the report does not show."""
    about = f"{repro.title} {repro.symptom.quote} {getattr(repro.symptom, 'address', '')}"
    failed = (_block_of(error) for error in complaint.errors if _is_absent(error))
    mended, ours, addresses = repro, list[str](), []
    for address in dict.fromkeys(one for one in failed if one.startswith("data.")):
        kind = address.split(".")[1]
        paths = [path for path, text in complaint.configs.items() if address in declared(text)]
        if kind.startswith(_LOCAL_LOOKUPS) or re.search(rf"\b{re.escape(kind)}\b", about):
            continue
        for path in paths:
            mended = _without_block(mended, folder_of(path), address)
            mended, made_up = with_object(mended, path, address)
            ours += made_up
            addresses.append(address)
    text = f"Made up the results of these data sources: {', '.join(addresses)}"
    return disclosed(repro, mended, "stub-lookups", text, ours)


def _is_refused(stand_in: re.Match[str], complaint: Complaint) -> bool:
    """Whether an error repeats the made-up value, or misses an object in a block that uses it."""
    strings = [text for text in stand_in["value"].split('"')[1::2] if "madeup" in text]
    local = f"local.{stand_in['local']}"
    return any(
        any(text in error.message for text in strings)
        or local in error.snippet
        or (_is_absent(error) and local in complaint.block_text(_block_of(error)))
        for error in complaint.errors
    )


def _with_resource(repro: Repro, path: str, address: str) -> Repro:
    def real(stand_in: re.Match[str]) -> str:
        if stand_in["address"] != address:
            return stand_in[0]
        value = f"{address}.{stand_in['attribute']}"
        value = f"flatten([{value}])" if stand_in["value"].startswith("[") else value
        return f"locals {{\n  {stand_in['local']} = {value}\n}}"

    kind, name = address.split(".")
    repro = rewritten(repro, lambda _, text: _STAND_IN.sub(real, text), folder_of(path))
    return with_declaration(repro, path, f'resource "{kind}" "{name}" {{\n}}\n', address)


def make_objects(complaint: Complaint, repro: Repro) -> Repro:
    """The last resort, since a real object takes rounds of its own to complete."""
    if repro != complaint.repro:
        return repro
    wanted = {
        stand_in["address"]: path
        for path, text in complaint.configs.items()
        for stand_in in _STAND_IN.finditer(text)
        if is_served(repro, stand_in["kind"].partition("_")[0]) and _is_refused(stand_in, complaint)
    }
    mended = repro
    for address, path in wanted.items():
        mended = _with_resource(mended, path, address)
    text = f"Added a real {', '.join(wanted)}, since a made-up value was refused"
    return disclosed(repro, mended, "make-objects", text)
