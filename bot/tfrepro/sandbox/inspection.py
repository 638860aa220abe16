"""Looks from inside at what an engine has made, since engines drop options without a word."""

from pathlib import Path

from tfrepro.sandbox.backend import NOBODY
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings


def _within(value: str, limit: int) -> bool:
    return value.isdigit() and int(value) <= limit


def weaknesses(sandbox: Sandbox, settings: Settings) -> list[str]:
    """What was asked for and is not in force."""
    printed = sandbox.chore(Path(__file__).with_name("inspection.sh").read_text(encoding="utf-8"))
    found = dict(line.partition(" ")[::2] for line in printed.splitlines())
    promises = {
        "the limit on memory": _within(found["memory"], settings.memory_mb << 20),
        "the limit on processes": _within(found["processes"], settings.processes),
        "the user nobody": found.get("Uid") == str(NOBODY),
        "the loss of all capabilities": found.get("CapBnd") == "0" * 16,
        "no-new-privileges": found.get("NoNewPrivs") == "1",
        f"read-only {found['writable']}": not found["writable"],
    }
    return [promise for promise, kept in promises.items() if not kept]
