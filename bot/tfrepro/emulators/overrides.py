"""Override files, which change a provider's settings and leave the reporter's files as they are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from tfrepro.hcl.requirements import provider_name, provider_sources
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, quoted, text_of
from tfrepro.model.observation import StepRecord
from tfrepro.model.result import Program
from tfrepro.model.versions import numbers
from tfrepro.output.diagnostics import errors
from tfrepro.templating import render

# Override files are merged in the order of their names, and ours has to win.
_PREFIX = "zz_tfrepro_"
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*")

# HCL expressions by argument, and nested blocks by type.
Body = Mapping[str, "str | Body"]


@dataclass(frozen=True)
class ProviderBlock:
    folder: str
    provider: str
    block: Block


def provider_blocks(
    files: Iterable[tuple[str, str]], providers: Collection[str]
) -> Iterator[ProviderBlock]:
    """The reporter's blocks for these providers, in every module and under any local name."""
    files = list(files)
    sources = provider_sources(files)
    for path, text in files:
        folder = posixpath.dirname(path)
        for block in parse(text).blocks("provider") if path.endswith(CONFIG_SUFFIXES) else ():
            local = next(iter(block.labels), "")
            provider = provider_name(sources[folder].get(local, local))
            if provider in providers:
                yield ProviderBlock(folder, provider, block)


def unset(block: Block, names: Iterable[str], cli: Program) -> dict[str, str]:
    """Takes back those of the arguments that the block sets.

    Naming no others keeps the override valid on every version that accepts the reporter's block.
    """
    has_null = numbers(cli.version) >= (0, 12)
    return {
        name: "null" if has_null else "[]" if text_of(attribute.value).startswith("[") else '""'
        for name in names
        if (attribute := block.attributes.get(name)) and _IDENTIFIER.fullmatch(name)
    }


def comes_from(block: Block, name: str, prefix: str) -> bool:
    """Whether an argument refers to a resource whose type starts so, which the repro makes."""
    attribute = block.attributes.get(name)
    source = text_of(attribute.value) if attribute else ""
    return re.search(rf"(?<![\w.\"-])(?:data\.)?{prefix}\w+\.", source) is not None


def override_files(
    stem: str, blocks: Iterable[ProviderBlock], changes: Callable[[ProviderBlock], Body]
) -> dict[str, str]:
    """One file for each module that needs one. A block in any other would forbid it `count`."""
    modules: dict[str, list[tuple[str, Body]]] = defaultdict(list)
    for found in blocks:
        alias = found.block.string("alias")
        # An alias that is no plain string cannot be named again.
        if (body := changes(found)) and (alias or "alias" not in found.block.attributes):
            named = {"alias": quoted(alias)} if alias else {}
            modules[found.folder].append((quoted(found.block.labels[0]), {**named, **body}))
    return {
        posixpath.join(folder, f"{_PREFIX}{stem}_override.tf"): render(
            "emulators/override.tf.j2", providers=providers
        )
        for folder, providers in modules.items()
    }


def refused_overrides(records: Iterable[StepRecord]) -> tuple[str, ...]:
    """Errors in our files alone. One that the reporter's own block has too is theirs."""
    found = [e for r in records if r.failed and _PREFIX in r.output for e in errors(r.output)]
    theirs = {error.message for error in found if _PREFIX not in error.file}
    refused = (error.summary for error in found if error.message not in theirs)
    return tuple(f"its provider settings: {summary}" for summary in dict.fromkeys(refused))
