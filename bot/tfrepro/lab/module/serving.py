"""Lays the module's files beside a repro for one series of runs, and takes them out again.

A repro that is saved or posted so holds only a ref, and the same repro runs on any other.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import ValidationError

from tfrepro.errors import BadInput, Unavailable
from tfrepro.judge.verdict import unrun
from tfrepro.model.files import folder_of
from tfrepro.model.modules import AS_REPORTED, HOME, NEWEST, Revision
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.readers.protocol import Judgement
from tfrepro.runner.stages import needed_providers
from tfrepro.settings import Settings

if TYPE_CHECKING:
    from tfrepro.fetch.checkout.checkout import Checkout

Run = Callable[[Repro, Request], Judgement]


@dataclass(frozen=True)
class Served:
    repro: Repro
    revision: Revision | None = None
    # What was added, with the modules that it calls in turn.
    files: dict[str, str] = field(default_factory=dict)
    binaries: dict[str, str] = field(default_factory=dict)

    def taken_out_of(self, repro: Repro) -> Repro:
        """A file of an example that had to be repaired stays."""
        return repro.replace(
            files={p: text for p, text in repro.files.items() if self.files.get(p) != text},
            binaries={p: data for p, data in repro.binaries.items() if p not in self.binaries},
        )


def sparing_module(before: Repro, mended: Repro | None) -> Repro | None:
    """A repair is refused if it changes the module, which is what is being tested."""
    if not (mended and before.module):
        return mended
    example = f"{HOME}/{before.module.example}"

    def module_files(repro: Repro) -> dict[str, str]:
        files = repro.files.items()
        return {p: text for p, text in files if p.startswith(HOME) and folder_of(p) != example}

    theirs = module_files(before)
    whole = mended.replace(files=theirs | mended.files, module=before.module)
    return whole if module_files(whole) == theirs else None


class ModuleServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def checkout(self) -> "Checkout | None":
        from tfrepro.fetch.checkout.checkout import open_checkout

        return open_checkout(self._settings.module)

    def _adopted(self, repro: Repro, told: ParsedReport | None) -> tuple[Repro, tuple[str, ...]]:
        texts = [text for _, text in repro.every_file()]
        texts += [text for variant in repro.variants for text in variant.values()]
        may_use = self._settings.module or repro.missing or any("module" in text for text in texts)
        if not (may_use and self.checkout):
            return repro, ()
        from tfrepro.lab.module.adoption import Adoption

        try:
            return Adoption(repro, told, self.checkout).adopted()
        except Unavailable as error:
            return repro.replace(unavailable=(*repro.unavailable, str(error))), ()
        except ValidationError as error:
            raise BadInput.invalid("the report is past a limit", error) from error

    def adopted(self, repro: Repro, told: ParsedReport | None = None) -> Repro:
        """With `module` set and the calls pointed at it, if the report uses the module."""
        return self._adopted(repro, told)[0]

    def served(self, repro: Repro, ref: str | None = None) -> Served:
        """An adopted repro with the module's files. `ref` is as in `Request.module_ref`."""
        if not repro.module:
            return Served(repro)
        from tfrepro.lab.module.files import laid_out

        if not self.checkout:
            raise Unavailable(
                f"the module {repro.module.address or 'of the repository'}: run this in its "
                "checkout, or name that with --module ADDRESS=PATH"
            )
        return laid_out(repro, repro.module, self.checkout, ref, self._settings)

    def newest(self, repro: Repro) -> Repro:
        """With the files of the module's newest state, if that can be had."""
        try:
            return self.served(self.adopted(repro), NEWEST).repro
        except Unavailable:
            return repro

    def run(self, repro: Repro, request: Request, run: Run) -> Judgement:
        repro, older = self._adopted(repro, request.parsed_report)
        first = self._run(repro, request, run)
        result = first.result
        if not (repro.module and self.checkout and request.explore and result.runs):
            return first
        is_as_reported = (request.module_ref or self.checkout.ref or AS_REPORTED) == AS_REPORTED
        for ref in older if is_as_reported and not result.hits else ():
            text = (
                f"The report does not say which state of the module it had. {result.module} "
                f"showed no hit, so the older {ref} was run"
            )
            rival = repro.replace(
                module=repro.module.replace(ref=ref),
                notes=[note for note in repro.notes if note.rule != "module-ref"],
            ).noted(Note(kind="guess", rule="module-ref", text=text, doubt=True))
            if (other := self._run(rival, request, run)).result.hits:
                return other
        return first

    def _run(self, repro: Repro, request: Request, run: Run) -> Judgement:
        try:
            served = self.served(repro, request.module_ref)
        except Unavailable as error:
            # Another ref may yet run it, so the repro itself stays as it is.
            result = unrun(repro.replace(missing=(), unavailable=(str(error),)))
            return Judgement(result.replace(repro=repro), None)
        if not served.revision:
            return run(served.repro, request)
        if told := request.parsed_report:
            # The maintainer's module and examples are no more ours than the report is.
            told = told.replace(code=(*told.code, *served.files.values()))
        pins = request.pins
        if request.module_ref:
            # This state of the module may do without a provider that the reported one has.
            used = needed_providers(served.repro)
            pins = pins.replace(providers={n: v for n, v in pins.providers.items() if n in used})
        judged = run(served.repro, request.replace(parsed_report=told, pins=pins))
        kept, revision = served.taken_out_of(judged.result.repro), served.revision
        controls = [one.replace(module=revision) for one in judged.result.comparisons]
        result = judged.result.replace(repro=kept, module=revision, comparisons=controls)
        return replace(judged, result=result)
