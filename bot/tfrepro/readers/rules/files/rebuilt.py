"""Rebuilds resources from the plan that was pasted in their place."""

import re

from tfrepro.hcl.lexing import Nesting
from tfrepro.output.plans import changes
from tfrepro.readers.rules.files.listings import Listing
from tfrepro.readers.rules.findings import Found, guess
from tfrepro.readers.rules.report import Report

_SIGN = re.compile(r"(\s*)(-/\+|\+/-|[-+~]) (.*)")
_COMPUTED = re.compile(r"(?:id|arn|tags_all|uid|generation|resource_version|owner_id)\s*=")
_UNKNOWN = re.compile(r"\((?:known after apply|sensitive(?: value)?)\)")


def _new_side(plan: str) -> str:
    """The lines of one change without their signs, and without what goes away or is computed."""
    kept: list[str] = []
    nesting, skip_below = Nesting(), None
    for line in plan.split("\n")[1:]:
        signed = _SIGN.fullmatch(line)
        text = (signed[3] if signed else line.strip()).removesuffix("# forces replacement").strip()
        text = re.sub(r"(?<== ).{1,2000}? -> ", "", text)
        depth = nesting.depth
        nesting.feed(text)
        unwanted = (signed and signed[2] == "-") or _UNKNOWN.search(text) or text.startswith("#")
        if skip_below is None and depth and (unwanted or (depth == 1 and _COMPUTED.match(text))):
            skip_below = depth
        if skip_below is None and text:
            kept.append("  " * min(depth, nesting.depth) + text)
        if skip_below is not None and nesting.depth <= skip_below:
            skip_below = None
        if kept and not nesting.depth:
            break
    return "\n".join(kept) + "\n"


def from_plan(report: Report) -> Found[list[Listing]] | None:
    for passage in report.passages(("output",), "actual", "config", "output", "intro", "steps"):
        planned = [
            one for one in changes(passage.text) if one.action in ("create", "update", "replace")
        ]
        # A plan that hides unchanged arguments leaves too little to build on.
        texts = [_new_side(one.text) for one in planned if "unchanged" not in one.text]
        blocks = {text.partition("\n")[0]: text for text in texts if text.startswith("resource ")}
        if blocks:
            text = "the configuration is rebuilt from the pasted plan"
            note = guess("rebuilt-from-plan", text, passage.where)
            return Found([Listing("\n".join(blocks.values()), passage, "main.tf")], (note,))
    return None
