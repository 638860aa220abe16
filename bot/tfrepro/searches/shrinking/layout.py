"""Lays out HCL with Terraform's own `fmt`, which runs in the sandbox like any other command."""

from tfrepro.hcl.parts import compact, without_comments
from tfrepro.lab.lab import Lab
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import MAX_STEPS, Command
from tfrepro.searches.shrinking import documents
from tfrepro.searches.shrinking.cuts import rewritten
from tfrepro.searches.shrinking.inventory import is_hcl

# A longer JSON file stays on one line: indented, it could pass the limit on a repro's size.
_ROOMY = 200_000


def uncommented(repro: Repro) -> Repro:
    """Comments may speak of what is gone."""
    return rewritten(repro, lambda p, text: compact(without_comments(text)) if is_hcl(p) else text)


def formatted(lab: Lab, repro: Repro, request: Request) -> Repro:
    """A file that `fmt` refuses stays as it is."""
    texts = sorted({text for path, text in repro.every_file() if is_hcl(path) and text.strip()})
    steps = [Command(args=("fmt", "-"), stdin=text, may_fail=True) for text in texts[:MAX_STEPS]]
    laid_out: dict[str, str] = {}

    def hear(observation: Observation, hit: bool) -> None:
        for record in observation.steps:
            if not record.failed and "\0" not in record.output:
                laid_out[texts[record.number - 1]] = record.output

    with lab.watcher.overheard(hear):
        job = Repro(versions=repro.versions, date=repro.date, steps=steps)
        lab.measure(job, Request(binary=request.binary, runs=1))

    def neat(path: str, text: str) -> str:
        if is_hcl(path):
            return laid_out.get(text, text)
        # A JSON file that was not cut keeps its bytes, which a hash may cover.
        document = documents.document_in(text)
        is_ours = document is not None and text == documents.packed(document)
        return f"{documents.laid_out(document)}\n" if is_ours and len(text) < _ROOMY else text

    return rewritten(repro, neat)
