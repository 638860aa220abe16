"""What holds need in the sandboxes, and what the trials of one tfrepro share of that."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath

from tfrepro.emulators.server import Programs, python_prefix
from tfrepro.errors import Failure, Unavailable
from tfrepro.runner.holds.go_binary import GoFunction
from tfrepro.runner.holds.sites import sites_of
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.toolchain.toolchain import Installed, Toolchain

# The holder needs none of these, which are most of a Python's files.
_UNUSED = (
    *("include", "share", "man", "conda-meta", "terminfo", "site-packages", "test", "idlelib"),
    *("tcl*", "tk*", "itcl*", "tdbc*", "lib2to3", "distutils", "ensurepip", "config-*"),
)


class HoldKit:
    def __init__(self, mount: SharedMount, toolchain: Toolchain, arch: str, lists: Path) -> None:
        self.mount = mount
        self._toolchain = toolchain
        self._arch = arch
        self.sites: Callable[[Installed], tuple[GoFunction, ...]] = cache(
            partial(sites_of, lists=lists)
        )

    @cached_property
    def holder(self) -> tuple[str | PurePosixPath, ...]:
        """The words that start it. Raises `Unavailable`.

        It comes in through the shared folder, so sandboxes that are running need no new start.
        """
        if self._arch != "amd64":
            raise Unavailable("holds need an x86-64 processor")
        try:
            prefix = python_prefix(self._toolchain)
        except (Failure, Unavailable) as error:
            raise Unavailable(f"holds need a Python in the sandbox: {error}") from error
        folder = self.mount.new_path("holder")
        self.mount.add_tree(folder, prefix, _UNUSED)
        for path, content in Programs(__package__).files():
            self.mount.add_file(folder / path.name, content)
        return folder / "bin/python", "-I", "-S", "-B", folder / "holder.py"
