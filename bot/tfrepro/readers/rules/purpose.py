"""Tells a feature request or a question from a bug report, by how it was filed."""

import re
from collections.abc import Iterable
from typing import Literal

from tfrepro.model.thread import Thread
from tfrepro.readers.rules.text.headings import UNMARKED, heading

Purpose = Literal["bug", "feature", "question"]

# GitHub's default labels and issue types, and those that the providers' forms set. A bug comes
# first, since running a request by mistake costs seconds, and passing over a bug loses it.
_TAGS: dict[Purpose, str] = {
    "bug": r"bug(?: report)?|crash|regression|defect",
    "feature": r"enhancement|feat|feature(?: request)?|proposal|rfc|new (?:resource|data ?source)",
    "question": r"question",
}
# Headings of the feature forms of Terraform, OpenTofu and the providers, and of GitHub's default.
_FEATURE_FORM = re.compile(
    r"use[ -]cases?(?: or problem statement)?|attempted solutions|proposal"
    r"|the problem in your opentofu project|new or affected resource.*|potential \w+ configuration"
    r"|is your (?:feature )?request related to a .*|describe the solution you.d like"
    r"|describe alternatives you.ve considered"
)
_FORM_HEADINGS = 2
# What a form puts before the title: `[Enhancement]: ...`, or `Feature request: ...`.
_TITLE_TAG = re.compile(r"\W{0,4}([\w -]{3,20})[\]:]")


def _tagged(tag: str) -> Purpose | None:
    """In `kind/feature` the last part counts. `feature/locking` names an area."""
    words = " ".join(re.findall(r"[a-z]+", re.split(r"[/:](?=\s*\w)", tag.lower())[-1]))
    return next((purpose for purpose, tags in _TAGS.items() if re.fullmatch(tags, words)), None)


def purpose_of(thread: Thread, tags: Iterable[str] = ()) -> tuple[Purpose, str]:
    """With the tag or heading that says so. `tags` are the labels and the issue's type."""
    filed = {_tagged(tag): tag for tag in tags}
    for purpose in _TAGS:
        if purpose in filed:
            return purpose, filed[purpose]
    found = (heading(line) for line in thread.opening.body.splitlines())
    headings = [one for one in found if one]
    form = [h.text for h in headings if _FEATURE_FORM.fullmatch(h.text.lower().strip(":?. "))]
    if any(h.section in ("actual", "steps", "output") and h.text not in form for h in headings):
        return "bug", ""
    if (tag := _TITLE_TAG.match(thread.title)) and (titled := _tagged(tag[1])):
        return titled, tag[1]
    if len(set(form)) >= _FORM_HEADINGS:
        return "feature", form[0]
    if headings and headings[0].level < UNMARKED and _tagged(headings[0].text) == "question":
        return "question", headings[0].text
    return "bug", ""
