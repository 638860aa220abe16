"""Follows made-up values through a configuration, so that errors far from them are still ours."""

from collections.abc import Collection

from tfrepro.judge.evidence.statements import Configuration
from tfrepro.model.repro import Repro


def derived_from(repro: Repro, invented: Collection[str]) -> set[str]:
    """The references whose values depend on made-up ones."""
    if not invented:
        return set()
    configuration = Configuration(repro.every_file())
    reads = [
        (reference, statement, set(configuration.resolved(statement, reference)))
        for statement in configuration.statements
        for reference in statement.references
    ]
    tainted = {s for reference, s, _ in reads if ".".join(reference.split(".")[:2]) in invented}
    while fresh := {s for _, s, sources in reads if sources & tainted} - tainted:
        tainted |= fresh
    return {reference for reference, _, sources in reads if sources & tainted}
