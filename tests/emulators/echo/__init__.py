"""The smallest emulator behind the proxy, added as `tfrepro.emulators` says."""

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.needs import names_command
from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import Programs
from tfrepro.model.result import Program


class Echo(Emulator):
    programs = Programs(__name__)
    memory_mb = 1

    @property
    def environment(self):
        return {"PATH": str(self.programs.inside / "bin")}


DECLARATION = Declaration(
    is_also_needed=lambda repro: names_command(repro, "visit"),
    fetch=lambda repro, toolchain: Echo(
        program=Program(name="echo", version="1", origin="tests"),
        is_real=True,
        site=Site(f"{__name__}.programs.echo_site", variables={"ECHO_GREETING": "it's $me"}),
    ),
)
