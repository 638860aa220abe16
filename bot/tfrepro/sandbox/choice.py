"""Picks the sandbox that works on this machine."""

import logging
from collections.abc import Callable

from tfrepro.errors import Failure, Unavailable
from tfrepro.output.text import printable
from tfrepro.sandbox.backend import Arch, Backend, NoEngine
from tfrepro.sandbox.root import build_root
from tfrepro.settings import SandboxName, Settings
from tfrepro.templating import render
from tfrepro.toolchain.toolchain import Toolchain

SANDBOXES: tuple[SandboxName, ...] = ("docker", "bubblewrap")

ToolchainFor = Callable[[Arch], Toolchain]


def open_backend(
    name: SandboxName, settings: Settings, toolchain_for: ToolchainFor, owner: str
) -> Backend:
    if name == "docker":
        from tfrepro.sandbox.docker import Docker, Engine

        engine = Engine()
        return Docker(engine, build_root(toolchain_for(engine.arch), engine.arch), settings, owner)

    from tfrepro.sandbox.bubblewrap import Bubblewrap, host_arch

    toolchain = toolchain_for(host_arch())
    return Bubblewrap(toolchain, build_root(toolchain, host_arch()), settings)


def choose_backend(settings: Settings, toolchain_for: ToolchainFor, owner: str) -> Backend:
    problems: dict[SandboxName, Exception] = {}
    for name in (settings.sandbox,) if settings.sandbox else SANDBOXES:
        try:
            backend = open_backend(name, settings, toolchain_for, owner)
        except (Failure, Unavailable) as error:
            problems[name] = error
            continue
        if (problem := problems.get("docker")) and not isinstance(problem, NoEngine):
            notice = render("sandbox/fallback.txt.j2", problem=problem).strip()
            logging.getLogger(__name__).warning(printable(notice))
        return backend
    reasons = {name: str(problem) for name, problem in problems.items()}
    raise Failure(render("sandbox/refusal.txt.j2", problems=reasons).strip())
