"""Where the Go source of Terraform, OpenTofu and providers is, on GitHub."""

import re
from typing import Annotated

from pydantic import Field, PositiveInt

from tfrepro.model.value import Value
from tfrepro.model.versions import is_exact

_CLI_REPOSITORIES = {"terraform": "hashicorp/terraform", "opentofu": "opentofu/opentofu"}
_MAIN_FOLDERS = {"opentofu": ["cmd", "tofu"]}
# No part starts with a dot, so a forged trace cannot lead a link out of the repository.
_PATH = r"(?:\w[\w.+-]*/)*\w[\w.+-]*\.go"
_URL = rf"^https://github\.com/[\w-]+/[\w-]+/blob/v[\w.-]+/{_PATH}#L[0-9]+$"


class Frame(Value):
    """A line of a program's own source. A trace named it, so it is untrusted text."""

    # As `package.Function`.
    function: str
    # From the root of the program's repository.
    file: str
    line: PositiveInt
    # None for a local build, which has no tag.
    url: Annotated[str, Field(pattern=_URL)] | None = None


def repository_of(program: str) -> str:
    """Of `terraform`, `opentofu` or a provider's `namespace/name`."""
    # The registries take a provider only from a repository that is named so.
    return _CLI_REPOSITORIES.get(program) or program.replace("/", "/terraform-provider-")


def source_url(program: str, version: str, file: str, line: int) -> str | None:
    """The address of a line at a release's tag. `file` starts at the repository's root."""
    url = f"https://github.com/{repository_of(program)}/blob/v{version}/{file}#L{line}"
    return url if is_exact(version) and re.fullmatch(_URL, url, re.ASCII) else None


def _package_folder(program: str, function: str) -> list[str] | None:
    """Within the program's repository. None if the package is a library's."""
    *parents, last = function.partition("[")[0].split("/")
    package = [*parents, last.partition(".")[0]]
    if package == ["main"]:
        return _MAIN_FOLDERS.get(program, [])
    owner, name = repository_of(program).split("/")
    if program in _CLI_REPOSITORIES:
        start = 3 if package[1:3] == [owner, name] else 0
    else:
        # A provider keeps the name of its Go module when it moves to another owner.
        start = package.index(name) + 1 if name in package else 0
    if not start or "vendor" in package:
        return None
    folder = package[start:]
    # The major version in a module's name is no folder.
    return folder[1:] if folder and re.fullmatch(r"v\d+", folder[0]) else folder


def own_file(program: str, function: str, path: str) -> str | None:
    """A frame's file from the root of the program's repository, or None for a library's frame.

    `function` has its whole import path. `path` is where the file was when the program was built,
    which differs with each builder, so the package says where the repository's part of it starts.
    """
    folder = _package_folder(program, function)
    if folder is None:
        return None
    own = path.split("/")[-len(folder) - 1 :]
    file = "/".join(own)
    # A library's function that was inlined has our name, and the library's file.
    return file if own[:-1] == folder and re.fullmatch(_PATH, file, re.ASCII) else None


def frame_in(program: str, version: str, function: str, path: str, line: int) -> Frame | None:
    """The frame with its link, or None if it is a library's. A local build has no `version`."""
    if not (file := own_file(program, function, path)) or line < 1:
        return None
    name = function[function.partition("[")[0].rfind("/") + 1 :]
    return Frame(function=name, file=file, line=line, url=source_url(program, version, file, line))
