"""A repro as a test for `terraform test`, which fails while the bug is there."""

from tfrepro.errors import BadInput


class NoTest(BadInput):
    def __init__(self, why: str) -> None:
        super().__init__(
            f"no test was written: {why}. "
            "`tfrepro export` without `--as tftest` writes a run.sh, which can take any steps"
        )
