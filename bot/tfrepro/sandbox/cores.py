"""How many threads of this process can run at the same moment."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# For cgroup v2 and v1: where the hierarchy is mounted, and the files with the quota and its period.
_LAYOUTS = {"": ("", ["cpu.max"]), "cpu": ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])}


def _quotas(root: Path) -> Iterator[int]:
    """Of our control group and each above it, in cores."""
    for line in (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
        _, controllers, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for mount, names in (_LAYOUTS[c] for c in controllers.split(",") if c in _LAYOUTS):
            for level in (group, *group.parents):
                folder = root / "sys/fs/cgroup" / mount / level
                # No limit is written as `max`, or as -1.
                with suppress(OSError, ValueError):
                    texts = ((folder / name).read_text(encoding="utf-8") for name in names)
                    quota, period = map(int, " ".join(texts).split())
                    yield from [math.ceil(quota / period)] * (quota > 0)


def own_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        return min([cores or 1, *_quotas(root)])
    except OSError:
        return cores or 1
