"""The next command, as a maintainer would type it where they are reading."""

import math
import shlex
from dataclasses import dataclass

from tfrepro.model.request import MAX_COMMENT_BUDGET


@dataclass(frozen=True)
class Commands:
    # SOURCE and the flags that chose what was run. None on an issue, where the bot knows both.
    words: tuple[str, ...] | None = ("SOURCE",)
    # The commands whose answers the reader has already.
    answered: frozenset[str] = frozenset()
    # The file that holds the folder which was run to its report, if there is one.
    saved_report: str = ""

    @property
    def on_issue(self) -> bool:
        return self.words is None

    def give(self, action: str = "run", **options: object) -> str:
        """Completes "To try it,"."""
        if self.words is None:
            named = [] if action == "run" else [action]
            settings = (f"{k}={_quoted(v)}" for k, v in options.items())
            return f"comment `{' '.join(['/repro', *named, *settings])}`"
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        flags += ["-o", "smaller"] if action == "shrink" else []
        return f"run `{shlex.join(['tfrepro', action, *self.words, *flags])}`"

    def longer(self, action: str, seconds: float) -> str:
        """The command with a budget of twice so many seconds, in whole minutes."""
        budget = 60 * max(math.ceil(seconds / 30), 5)
        return self.give(
            action, budget=min(budget, MAX_COMMENT_BUDGET) if self.on_issue else budget
        )


def _quoted(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)


ON_ISSUE = Commands(None)
IN_A_TERMINAL = Commands()
