"""Results with chosen counts, for what comes after the runs: news, comments and posting."""

from tfrepro.judge.statistics import interval
from tfrepro.model.findings import Fix, Probe
from tfrepro.model.repro import Repro
from tfrepro.model.result import Outcome, Result, Verdict
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Versions

REPRO = Repro(
    title="A cycle that is not there",
    versions=Versions(version="1.9.8"),
    symptom=ErrorSymptom(summary="Cycle", step=2, quote="Error: Cycle: local.a, local.b"),
    steps=(Command(args=("init",)), Command(args=("plan",))),
    files={"main.tf": "locals {\n  a = local.b\n  b = local.a\n}\n"},
)


def made_result(hits, runs, version="1.9.8", signature="cycle", **fields):
    """Every run that is no hit is a reliable miss."""
    outcomes = [
        Outcome(
            hit=hit,
            count=count,
            label="plan: Error: Cycle" if hit else "plan: no error",
            step=2,
            exit_status=int(hit),
            sample="Error: Cycle: local.b, local.a" if hit else "No changes.",
            signature=signature if hit else "",
        )
        for hit, count in ((True, hits), (False, runs - hits))
        if count
    ]
    verdict = {0: Verdict.NOT_REPRODUCED, runs: Verdict.REPRODUCED}.get(hits, Verdict.FLAKY)
    usual = {
        "verdict": verdict,
        "runs": runs,
        "reached": runs,
        "hits": hits,
        "misses": runs - hits,
        "untuned": runs // 2,
        "interval": interval(hits, runs) if runs else None,
        "tool": "terraform",
        "version": version,
        "reported": REPRO.versions,
        "outcomes": outcomes,
        "repro": REPRO,
    }
    return Result(**{**usual, **fields})


def made_fix(release="1.10.2", **fields):
    def probe(version, state, hits, misses):
        counts = {"runs": hits + misses, "hits": hits, "misses": misses}
        return Probe(tool="terraform", version=version, state=state, **counts)

    before, after = probe("1.9.8", "shows", 29, 0), probe(release, "clean", 0, 12)
    usual = {"axis": "terraform", "last_bad": "1.9.8", "before": before, "after": after}
    return Fix(**{**usual, "release": release, **fields})


def made_verdict(verdict):
    """A result whose counts fit the verdict."""
    hits = {Verdict.REPRODUCED: 3, Verdict.FLAKY: 1}.get(verdict, 0)
    return made_result(hits, 3, verdict=verdict)
