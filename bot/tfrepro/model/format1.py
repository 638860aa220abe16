"""What a repro of format 1 means, beyond the keys that format 2 shares with it."""

import re
from collections.abc import Sequence

from tfrepro.model.steps import Command, Outside, Shell, Step
from tfrepro.model.symptoms import Symptom


def topics_of_format_1(title: str, symptom: Symptom, steps: Sequence[Step]) -> list[str]:
    """Format 1 has no `involves`, and means it by these words. They can never change."""
    said = f"{symptom.model_dump_json()} {' '.join(map(str, steps))}"
    running = [f"{s} {s.env}" for s in steps if isinstance(s, Command | Shell | Outside)]
    said_or_set = "\n".join([symptom.model_dump_json(), *running])
    checked = symptom.model_dump_json(exclude={"quote", "frames"}, exclude_defaults=True)
    signs = {
        "lock-file": (said, r"lock file|lock\.hcl|checksum|providers lock"),
        "version-constraints": (said, r"(?:version|given|configured) constraint|\w Core version"),
        "plugins": (said_or_set, r"plugin|schema|rpc\b|TF_LOG"),
        "cluster-login": (
            f"{title} {checked}",
            r"authenticat|authoriz|credential|kube.?config|config_(?:path|file|context)|\bexec\b",
        ),
        "cluster-nodes": (
            f"{title} {checked}",
            r"\bwait|rollout|time(?:d |-)?out|deadline|\bready\b|\bstatus\b|\bhangs?\b|webhook",
        ),
    }
    return [topic for topic, (text, words) in signs.items() if re.search(words, text, re.I)]
