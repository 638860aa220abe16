"""What a `kubernetes` backend expects to find: its namespace, its kubeconfig and its context."""

import re

from tfrepro.emulators.needs import is_made_by_steps, used_stores
from tfrepro.model.files import is_safe_path
from tfrepro.model.repro import Repro

_MAKES_NAMESPACE = r"create +(?:namespace|ns) +"
_RESOURCES = ("kubernetes_namespace", "kubernetes_namespace_v1")


def expected(repro: Repro) -> tuple[str, ...]:
    """As `backend.sh` takes them: `KIND=NAME`, contexts first."""
    found: set[str] = set()
    seen: set[str] = set()
    for store in used_stores(repro, "kubernetes"):
        context, path = store.get("config_context", "KUBE_CTX"), store.get("config_path")
        if re.fullmatch(r"[\w.:@/-]{1,200}", context) and context != "emulated":
            found.add(f"context={context}")
        if path.startswith("~/") and is_safe_path(path[2:]):
            found.add(f"file={path[2:]}")
        name = store.get("namespace", "KUBE_NAMESPACE")
        is_theirs = any(
            is_made_by_steps(repro, name, _MAKES_NAMESPACE, kind, store.step) for kind in _RESOURCES
        )
        if re.fullmatch(r"[a-z0-9-]{1,63}", name) and name not in seen and not is_theirs:
            found.add(f"namespace={name}")
        seen.add(name)
    return tuple(sorted(found))
