"""Which of the parts that tfrepro speeds up or replaces the bug may lie in."""

import re

from tfrepro.model.repro import Repro, Topic
from tfrepro.model.services import REAL_SERVERS, SERVICES
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.model.symptoms import HangSymptom

# Looked for in the symptom and the steps. A needless match only costs time.
_OF_THE_CLI: dict[Topic, str] = {
    "lock-file": r"lock file|lock\.hcl|checksum|providers lock",
    "version-constraints": r"(?:version|given|configured) constraint|\w Core version",
    "plugins": r"plugin|schema|rpc\b|TF_LOG",
}
# A needless match costs a verdict, so only what programs print and the names of arguments count.
_OF_A_CLUSTER: dict[Topic, str] = {
    "cluster-login": r"authenticat|authoriz|credential|kube.?config|config_(?:path|file|context)"
    r"|\bexec\b",
    "cluster-nodes": r"\bwait|rollout|time(?:d |-)?out|deadline|\bready\b|\bstatus\b|webhook",
}

_OF_A_SERVER: dict[Topic, str] = {
    "server-setup": r"authenticat|authoriz|credential|permission|denied|password|\btoken"
    r"|\b40[134]\b|x509|tls|ssl|namespace|not exist|connect|time(?:d |-)?out|deadline",
}


def _matching(patterns: dict[Topic, str], text: str) -> list[Topic]:
    return [topic for topic, pattern in patterns.items() if re.search(pattern, text, re.I)]


def _names_in_title(repro: Repro, config: str) -> list[str]:
    """The words of the title that are code: quoted, spelt as a name, or set in the files."""
    declared = set(re.findall(r"(?m)^[ \t]{0,40}(\w{1,80}) {0,40}[={]", config))
    words = re.findall(r"`[^`]+`|\w+", repro.title)
    return [word for word in words if word[0] == "`" or "_" in word or word in declared]


def with_topics(repro: Repro) -> Repro:
    running = [step for step in repro.steps if isinstance(step, Command | Shell | Outside)]
    typed = " ".join(f"{step} {step.env}" for step in running)
    found = _matching(_OF_THE_CLI, f"{repro.symptom.model_dump_json()} {typed}")
    config = "\n".join(text for _, text in repro.every_file())
    printed = repro.symptom.model_dump_json(exclude={"quote", "frames"}, exclude_defaults=True)
    # The repair that keeps a backend has said so.
    found += [topic for topic in repro.involves if topic == "backend"]
    if any(SERVICES[name].is_used_in(config) for name in REAL_SERVERS):
        found += _matching(_OF_A_SERVER, " ".join([printed, *_names_in_title(repro, config)]))
        if isinstance(repro.symptom, HangSymptom):
            found.append("server-setup")
    if re.search(r'"(?:kubernetes|helm|kubectl|kustomization)[_"]', config):
        found += _matching(_OF_A_CLUSTER, " ".join([printed, *_names_in_title(repro, config)]))
        if isinstance(repro.symptom, HangSymptom):
            found.append("cluster-nodes")
    return repro.replace(involves=tuple(dict.fromkeys(found)))
