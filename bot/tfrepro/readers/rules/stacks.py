"""Reports about Stacks, of which a plain `plan` would run something else."""

import re
from collections.abc import Iterator
from typing import get_args

from tfrepro.readers.rules.findings import Unavailable
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.passage import Kind

_CALL = re.compile(r"(?:^|[`$] ?|^\W{0,4}\d\W{1,3})(terraform stacks|terragrunt stack) [a-z]", re.M)
_BLOCK = re.compile(r'^(?:component|deployment) "[\w-]{1,100}" \{', re.M)
_PRODUCTS = {
    "terraform stacks": "Terraform Stacks, which run in HCP Terraform",
    "terragrunt stack": "Terragrunt's stacks",
}


def stacks_in(report: Report) -> Iterator[Unavailable]:
    """A mention among the afterthoughts or the wishes does not count."""
    for passage in report.passages(get_args(Kind), "steps", "config", "actual", "intro"):
        if called := _CALL.search(passage.text):
            yield Unavailable(_PRODUCTS[called[1]])
        elif passage.kind != "prose" and _BLOCK.search(passage.text):
            yield Unavailable(_PRODUCTS["terraform stacks"])
