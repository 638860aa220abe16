"""The versions, beside the chosen ones, that the thread says show the symptom."""

import re
from collections.abc import Iterator

from tfrepro.model.repro import MAX_OTHER_VERSIONS, Note
from tfrepro.model.steps import Switch
from tfrepro.model.versions import LATEST, TOOLS, Pins, is_exact, numbers
from tfrepro.readers.rules.findings import Found, doubt, read
from tfrepro.readers.rules.steps.script import Script
from tfrepro.readers.rules.versions.choice import HYPOTHETICAL, is_plausible_cli, pins_for
from tfrepro.readers.rules.versions.mentions import Mention, mentions

# These end the text before a number, as in `> 1.9.8` or `anything newer than Terraform v1.9.8`.
_NAME = r"[ `*]*(?:[\w/]+ ){0,2}[`v]*$"
_ABOVE = re.compile(
    rf"(?i)(?:(?<![-=~<])>[ `v]*$|\b(?:after|above|(?:newer|later|greater|higher) than){_NAME})"
)
_BELOW = re.compile(
    rf"(?i)(?:<[ `v]*$|\b(?:before|below|prior to|(?:older|earlier|lower) than){_NAME})"
)
_AFTERTHOUGHT = re.compile(r"(?i)\W{0,4}(?:edit|update|correction|p\.?s\b)")


def _is_said_to_be_bad(mention: Mention, *, is_reporters: bool) -> bool:
    """The reporter need not say so of a version that they give as theirs."""
    if mention.stance != "plain" or not is_reporters:
        return mention.stance == "bad"
    if HYPOTHETICAL.search(mention.before + mention.after) or mention.follows_from:
        return False
    passage = mention.passage
    openings = (mention.before, passage.caption.rpartition("\n")[2])
    is_later = passage.where.post > 0 or any(map(_AFTERTHOUGHT.match, openings))
    return is_later or mention.pasted or passage.section == "versions"


def _bad_mentions(script: Script) -> Iterator[Mention]:
    stated, own = script.stated, set(script.report.own)
    yield from (one for one in stated.mentions if _is_said_to_be_bad(one, is_reporters=True))
    for passage in script.report.everything:
        found = () if passage in own else mentions(passage, stated.providers)
        yield from (stated.placed(m) for m in found if _is_said_to_be_bad(m, is_reporters=False))


def _meant(mention: Mention) -> tuple[bool, list[str]]:
    """Whether the number stands for a range, and the releases to try for it."""
    if mention.version == LATEST:
        return False, [LATEST]
    major, minor = (*numbers(mention.version), 0)[:2]
    # Outside a fence, Markdown takes the sign of `> 1.9.8` for that of a quotation.
    lost_its_sign = mention.passage.tag == "quote" and not (mention.before or mention.pasted)
    if lost_its_sign or _ABOVE.search(mention.before[-60:]):
        return True, [f"{major}.{minor + 1}.0", LATEST]
    if _BELOW.search(mention.before[-60:]):
        return True, [f"{major}.{minor - 1}"] if minor else []
    if not is_exact(mention.version):
        # Its newest patch is what runs, and may hold the fix.
        return True, [mention.version, f"{major}.{minor}.0"]
    return False, [mention.version]


def _pins(script: Script, subject: str, version: str) -> Pins | None:
    if subject not in TOOLS:
        return pins_for(subject, version) if subject in script.stated.providers.values() else None
    tool = None if subject == script.stated.tool else subject
    return Pins(tool=tool, version=version) if is_plausible_cli(version) else None


def other_bad_versions(script: Script) -> Found[tuple[Pins, ...]]:
    """The lab runs each if the chosen versions show no hit. A range is never run whole."""
    stated = script.stated
    settled = [(one.subject, one.version) for one in stated.mentions if one.stance == "good"]
    settled += stated.chosen.items()
    for step in (move.step for move in script.moves):
        if isinstance(step, Switch):
            settled += [(stated.tool, step.version or ""), *step.providers.items()]
    bad = [one for one in _bad_mentions(script) if _pins(script, one.subject, one.version)]
    exact = [(one.subject, one.version) for one in bad if is_exact(one.version)] + settled
    found: list[Pins] = []
    notes: list[Note] = []
    for mention in bad[:100]:
        subject, where = mention.subject, mention.passage.where
        # `1.9` in the title is the 1.9.8 of the form.
        if any(s == subject and v.startswith(f"{mention.version}.") for s, v in exact):
            continue
        is_range, versions = _meant(mention)
        if is_range:
            text = f"the report gives a range of {subject} versions at {mention.version}"
            notes.append(doubt("version-range", text, where))
        for version in versions:
            pins = _pins(script, subject, version)
            if pins and (subject, version) not in settled and pins not in found:
                found.append(pins)
                notes.append(read("other-version", f"{subject} {version}", where))
    if len(found) > MAX_OTHER_VERSIONS:
        text = f"of {len(found)} other versions said to show it, {MAX_OTHER_VERSIONS} are tried"
        notes.append(doubt("versions-left", text, None))
    distinct = {note.text: note for note in reversed(notes[:20] + notes[-1:])}
    return Found(tuple(found[:MAX_OTHER_VERSIONS]), tuple(reversed(distinct.values())))
