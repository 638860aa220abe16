"""Whether copies can affect each other, going by what a traced run of them reached for.

A run with one operation at a time is not enough for that. Copies that take turns at one lock file,
or that update one object, get along in such a run, and race when they run at once. So a copy may
change nothing but the files of its own folder, may not look into another's, and may talk to no
server. All that copies then share is Terraform and its providers.
"""

import re
from collections.abc import Sequence

from tfrepro.model.observation import Access
from tfrepro.runner.copies.layout import DECOY, PREFIX
from tfrepro.sandbox.backend import SCRATCH

_WORK = f"{SCRATCH}/work/"
_IN_A_COPY = re.compile(rf"{_WORK}{PREFIX}[1-9]\d*/(.+)")
# Devices that keep nothing, and the socket that each provider's process makes for itself.
_HARMLESS = re.compile(rf"/dev/(?:null|tty|stdout|stderr|fd/\d+)|(?:{SCRATCH})?/tmp/plugin\d+")


def _changes(access: Access) -> bool:
    """Terraform's own writes are its state, its plan and what `init` installs."""
    return access.kind in ("write", "remove") and access.actor != "terraform" and not access.error


def shared_by_copies(accesses: Sequence[Access]) -> str | None:
    """Something through which one copy could reach another, as the end of a sentence."""
    changed = (_IN_A_COPY.fullmatch(access.target) for access in accesses if _changes(access))
    # In the original, `path.module` and the working folder are one.
    twins = {f"{_WORK}{found[1]}" for found in changed if found}
    for access in accesses:
        target, shown = access.target, access.target.removeprefix(_WORK)[:200]
        if access.kind == "connect" and access.actor != "terraform":
            return "they would all talk to one server, and could meet at a name or an object there"
        if _changes(access) and not (_IN_A_COPY.fullmatch(target) or _HARMLESS.fullmatch(target)):
            return f"they would all change {shown}"
        if target.startswith(f"{_WORK}{DECOY}/") or (shown, access.kind) == (DECOY, "list"):
            return "one would look into the folders of the others"
        if target in twins:
            return f"{shown} is reached both with `path.module` and without"
    return None
