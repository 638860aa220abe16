"""Adds the module's files to a repro for one series of runs, and takes them out again.

A repro that is saved or posted then holds only a ref, and can be run on any other ref.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import ValidationError

from tfrepro.errors import BadInput, Unavailable
from tfrepro.lab.module.served import Served
from tfrepro.model.files import folder_of
from tfrepro.model.modules import HOME, NEWEST
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.progress import doing
from tfrepro.settings import Settings

if TYPE_CHECKING:
    from tfrepro.fetch.checkout.checkout import Checkout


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

    def adopted_with_older(
        self, repro: Repro, told: ParsedReport | None
    ) -> tuple[Repro, tuple[str, ...]]:
        """The repro as `adopted` gives it, and the older refs that the reporter may have had."""
        texts = [text for _, text in repro.every_file()]
        texts += [text for variant in repro.variants for text in variant.values()]
        may_use = self._settings.module or repro.missing or any("module" in text for text in texts)
        if not (may_use and self.checkout):
            return repro, ()
        from tfrepro.lab.module.adoption import Adoption

        try:
            with doing("reading the module's history"):
                return Adoption(repro, told, self.checkout).adopted()
        except Unavailable as error:
            return repro.replace(unavailable=(*repro.unavailable, str(error))), ()
        except ValidationError as error:
            raise BadInput.invalid("the report is past a limit", error) from error

    def adopted(self, repro: Repro, told: ParsedReport | None = None) -> Repro:
        """With `module` set and the calls pointed at it, if the report uses the module."""
        return self.adopted_with_older(repro, told)[0]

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
