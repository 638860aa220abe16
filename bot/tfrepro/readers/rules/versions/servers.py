"""The versions of PostgreSQL, Consul and Vault themselves, whose providers have the same names."""

import re

from tfrepro.model.services import REAL_SERVERS, SERVICES
from tfrepro.model.versions import numbers, order
from tfrepro.readers.rules.findings import Finding, Found, guess, read
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.passage import Passage

_NAMED = re.compile(
    r"(?i)(?<![\w./-])(?<!provider )(postgres(?:ql)?|vault|consul)( server| enterprise)?"
    r"(?: version)?[\s:=`*()]{1,8}(?:is )?v?(\d{1,2}(?:\.\d{1,3}){0,2})(?![\w/]|\.\d| provider)"
)
_SERIES = {"postgresql": 1, "consul": 2, "vault": 2}


def _is_the_servers(name: str, version: str, *, is_called_so: bool) -> bool:
    """The providers have been past 1.x since 2019, and PostgreSQL's is still there."""
    if name == "postgresql":
        return numbers(version)[0] >= 9
    return "." in version and (is_called_so or numbers(version)[0] <= 1)


def _in(passage: Passage) -> list[tuple[str, str]]:
    heading = passage.caption.rpartition("\n")[2] if passage.section == "versions" else ""
    found = []
    for word, server, version in _NAMED.findall(f"{heading} {passage.text[:5000]}"):
        name = "postgresql" if word.lower().startswith("postgres") else word.lower()
        if _is_the_servers(name, version, is_called_so=bool(server)):
            found.append((name, version))
    return found


def server_versions(report: Report, config: str) -> Found[dict[str, str]]:
    chosen: dict[str, str] = {}
    findings: list[Finding] = []
    for name in (name for name in REAL_SERVERS if SERVICES[name].is_used_in(config)):
        texts = (passage for passage in report.own if passage.kind != "hcl")
        named = [(v, passage) for passage in texts for one, v in _in(passage) if one == name]
        if named := [pair for pair in named if pair[1].section == "versions"] or named:
            chosen[name], passage = max(named, key=lambda pair: order(pair[0]))
            findings.append(read("version", f"{name} server {chosen[name]}", passage.where))
            if len({numbers(version)[: _SERIES[name]] for version, _ in named}) > 1:
                text = f"of several versions of the {name} server, the newest is taken"
                findings.append(guess("server-version", text, passage.where))
    return Found(chosen, tuple(findings))
