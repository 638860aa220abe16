"""Gives a provider its source, where the excerpt leaves `required_providers` out."""

import posixpath

from tfrepro.hcl.requirements import provider_sources, requirements
from tfrepro.model.repro import Repro
from tfrepro.model.versions import is_version, numbers
from tfrepro.repair.layers import disclosed
from tfrepro.repair.reported import reported_error
from tfrepro.templating import render

_FILE = "tfrepro_sources_override.tf"
# Providers with a server in the sandbox that have left HashiCorp's namespace.
_MOVED = ("cyrilgdn/postgresql",)


def name_sources(repro: Repro) -> Repro:
    version = repro.versions.version or ""
    stated = [name for name in repro.versions.providers if not name.startswith("hashicorp/")]
    if is_version(version) and numbers(version) < (0, 13):
        return repro
    sources = {name.partition("/")[2]: name for name in (*_MOVED, *stated)}
    files = [file for file in repro.every_file() if any(local in file[1] for local in sources)]
    declared = {local for found in provider_sources(files).values() for local in found}
    # A source that only some modules give may be the very trouble.
    lacking = {
        local: source
        for local, source in sources.items()
        if local not in declared and f"hashicorp/{local}" not in reported_error(repro)
    }
    by_folder: dict[str, dict[str, str]] = {}
    for path, text in files:
        needed = requirements([(path, text)])
        for local in (local for local in lacking if f"hashicorp/{local}" in needed):
            by_folder.setdefault(posixpath.dirname(path), {})[local] = lacking[local]
    added = {
        posixpath.join(folder, _FILE): render("repairs/sources.tf.j2", sources=found)
        for folder, found in by_folder.items()
    }
    moved = {f"hashicorp/{k}": v for found in by_folder.values() for k, v in found.items()}
    providers = {moved.get(name, name): v for name, v in repro.versions.providers.items()}
    named = repro.replace(
        files=repro.files | added, versions=repro.versions.replace(providers=providers)
    )
    text = f"Named the source of {', '.join(moved.values())}"
    return disclosed(repro, named, "name-source", text, doubt=False)
