"""Follows made-up values through a configuration, so that errors far from them are still ours."""

import re
from collections.abc import Iterable, Iterator

from tfrepro.hcl.outline import Entry, entries
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.model.repro import Repro

_REFERENCE = re.compile(r"(?<![\w.-])[A-Za-z_][\w-]*\.[A-Za-z_][\w-]*")


def _carriers(owner: Entry, parent: Entry, argument: Entry) -> list[str]:
    """The names by which an argument's value can be read elsewhere."""
    if argument.name == "for_each":
        iterator = parent.labels[0] if parent.name == "dynamic" and parent.labels else "each"
        return [f"{iterator}.key", f"{iterator}.value", owner.address]
    if owner.name == "locals":
        return [f"local.{argument.name}"]
    if owner.name == "module":
        return [f"var.{argument.name}", owner.address]
    # Other resources give back values of a shape that their schema fixes.
    keeps_its_input = owner.labels[:1] in (("terraform_data",), ("null_resource",))
    return [owner.address] if keeps_its_input or argument.name == "count" else []


def _flows(text: str) -> Iterator[tuple[set[str], list[str]]]:
    """For each argument, the names that it reads and those that it can be read by."""
    lines = text.split("\n")
    around: list[Entry] = []
    for entry in entries(text):
        around = [outer for outer in around if outer.end > entry.first]
        if around and entry.value is not None and around[-1].value is None:
            read = _REFERENCE.findall("\n".join(lines[entry.first : entry.end]))
            yield set(read), _carriers(around[0], around[-1], entry)
        around.append(entry)


def derived_from(repro: Repro, invented: Iterable[str]) -> set[str]:
    """The names whose values depend on made-up ones. Modules are not told apart."""
    tainted = {name for name in invented if _REFERENCE.fullmatch(name)}
    configs = (text for path, text in repro.every_file() if path.endswith(CONFIG_SUFFIXES))
    flows = [flow for text in configs for flow in _flows(text)] if tainted else []
    while fresh := {name for read, by in flows if read & tainted for name in by} - tainted:
        tainted |= fresh
    return tainted
