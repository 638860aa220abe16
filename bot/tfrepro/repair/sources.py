"""Gives a provider its source, where the excerpt leaves `required_providers` out."""

import posixpath
from collections.abc import Callable, Mapping
from typing import TypeVar

from tfrepro.hcl.requirements import provider_sources, requirements
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Switch
from tfrepro.model.versions import Pins, Versions
from tfrepro.repair.layers import disclosed
from tfrepro.repair.reported import reported_error
from tfrepro.templating import render
from tfrepro.toolchain.eras import knows_no_sources
from tfrepro.toolchain.namespaces import home_of, is_published

_FILE = "tfrepro_sources_override.tf"

_Named = TypeVar("_Named", bound=Pins | Versions)


def _bare_names(repro: Repro) -> dict[str, set[str]]:
    """The providers that no module gives a source, each with the folders that use it."""
    files = list(repro.every_file())
    # A source that only some modules give may be the very trouble.
    declared = {local for found in provider_sources(files).values() for local in found}
    folders: dict[str, set[str]] = {}
    for path, text in files:
        for name in requirements([(path, text)]):
            local = name.removeprefix("hashicorp/")
            if local != name and local not in declared and name not in reported_error(repro):
                folders.setdefault(local, set()).add(posixpath.dirname(path))
    return folders


def _renamed(repro: Repro, moved: Mapping[str, str]) -> Repro:
    def rename(versions: _Named) -> _Named:
        providers = {moved.get(name, name): v for name, v in versions.providers.items()}
        return versions.model_copy(update={"providers": providers})  # type: ignore[return-value]

    return repro.replace(
        versions=rename(repro.versions),
        good=repro.good and rename(repro.good),
        other_versions=[rename(pins) for pins in repro.other_versions],
        steps=[rename(step) if isinstance(step, Switch) else step for step in repro.steps],
    )


def with_sources(repro: Repro, source_of: Callable[[str], str | None]) -> Repro:
    """`source_of` gives the `namespace/name` for a bare name, where it knows one."""
    if knows_no_sources(repro.versions, repro.date):
        return repro
    bare = _bare_names(repro)
    found = {local: source_of(local) for local in bare}
    sources = {k: v for k, v in found.items() if v and v != f"hashicorp/{k}"}
    files = dict(repro.files)
    for folder in sorted({folder for local in sources for folder in bare[local]}):
        path = posixpath.join(folder, _FILE)
        needed = {local: source for local, source in sources.items() if folder in bare[local]}
        files[path] = files.get(path, "") + render("repairs/sources.tf.j2", sources=needed)
    moved = {f"hashicorp/{local}": source for local, source in sources.items()}
    named = _renamed(repro, moved).replace(files=files)
    text = f"Named the source of {', '.join(sources.values())}"
    return disclosed(repro, named, "name-source", text, doubt=False)


def name_sources(repro: Repro) -> Repro:
    """From the names that the report gives, or else from our table."""
    named = (*filter(None, [repro.provider]), *repro.versions.providers)
    stated = {
        name.partition("/")[2]: name
        for name in named
        if is_published(name) or not name.startswith("hashicorp/")
    }
    return with_sources(repro, lambda local: stated.get(local) or home_of(local))
