"""Chooses among the versions that a report mentions."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from tfrepro.model.versions import LATEST, TOOLS, Pins, Tool, Versions, is_exact, numbers, order
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import words
from tfrepro.readers.rules.versions.mentions import (
    CLUSTER,
    OTHER,
    SOME_PROVIDER,
    UNKNOWN,
    Mention,
    in_sentence,
    mentions,
    subject_of,
)
from tfrepro.readers.rules.versions.products import without_products
from tfrepro.readers.rules.versions.providers import MAX_PROVIDERS, providers_in
from tfrepro.readers.rules.versions.servers import server_versions
from tfrepro.toolchain.eras import knows_no_sources

_PROVIDER = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}/[a-z0-9][a-z0-9_-]{0,63}")

HYPOTHETICAL = words(
    r"fixed|changelog|release notes|docs|documentation|added in|removed in|deprecated|will"
)


def is_plausible_cli(version: str) -> bool:
    if version == LATEST:
        return True
    major, minor = (*numbers(version), 0)[:2]
    return major == 1 or (major == 0 and 6 <= minor <= 15)


def _distance(one: str, other: str) -> tuple[int, int]:
    if LATEST in (one, other):
        return 9, 0
    first, second = order(one)[0], order(other)[0]
    return abs(first[0] - second[0]), abs(first[1] - second[1])


def _newest(found: list[Mention]) -> Mention:
    return max(
        found, key=lambda one: (one.version != LATEST, one.version != LATEST and order(one.version))
    )


def pins_for(subject: str, version: str) -> Pins:
    return Pins(providers={subject: version}) if "/" in subject else Pins(version=version)


@dataclass(frozen=True)
class Stated:
    """The report's versions, and what is needed to place any other number in it."""

    tool: Tool
    # Local names to full ones, with the provider that the report is most likely about first.
    providers: dict[str, str]
    chosen: dict[str, str]
    mentions: tuple[Mention, ...] = ()
    servers: tuple[tuple[str, str], ...] = ()
    # The providers that the configuration has, where `terraform version` may list many more.
    used: tuple[str, ...] = ()

    def choosing(self, chosen: dict[str, str]) -> "Stated":
        return replace(self, chosen=self.chosen | chosen)

    @property
    def versions(self) -> Versions:
        return Versions(
            tool=self.tool,
            version=self.chosen.get(self.tool),
            providers={name: v for name, v in self.chosen.items() if _PROVIDER.fullmatch(name)},
            services=dict(self.servers)
            | ({"kubernetes": self.chosen[CLUSTER]} if CLUSTER in self.chosen else {}),
        )

    def placed(self, mention: Mention) -> Mention:
        """Gives a number that stands alone the subject whose version it is closest to."""
        if mention.subject not in (UNKNOWN, SOME_PROVIDER):
            return mention
        candidates = list(self.used or self.providers.values())
        if mention.subject == UNKNOWN and is_plausible_cli(mention.version):
            candidates.insert(0, self.tool)

        def nearness(subject: str) -> tuple[int, int]:
            return (
                _distance(self.chosen[subject], mention.version)
                if subject in self.chosen
                else (0, 12)
            )

        return replace(mention, subject=min(candidates, key=nearness, default=OTHER))

    def named_in(self, sentence: str, passage: Passage) -> list[Mention]:
        found = (self.placed(one) for one in in_sentence(sentence, passage, self.providers))
        return [one for one in found if self.is_runnable(one)]

    def is_runnable(self, mention: Mention) -> bool:
        if mention.subject == self.tool:
            return is_plausible_cli(mention.version)
        return bool(_PROVIDER.fullmatch(mention.subject))


def _tool(report: Report, found: list[Mention]) -> Tool:
    named = [one for one in found if one.subject in TOOLS and one.stance != "good"]
    best = min(map(_rank, named), default=None)
    subjects = [one.subject for one in named if _rank(one) == best]
    if len(set(subjects)) == 1 and best is not None and best < 2:
        return "opentofu" if subjects[0] == "opentofu" else "terraform"
    text = "\n".join(
        f"{p.caption}\n{p.text[:2000]}" for p in report.own if not p.where.post
    ).lower()
    tofu = len(re.findall(r"\b(?:(?:open)?tofu|key_provider)\b", text))
    tofu += 9 * report.thread.repository.startswith("opentofu/")
    terraform = len(re.findall(r"\bterraform (?:v?\d|version|init|plan|apply)", text))
    return "opentofu" if tofu > terraform else "terraform"


def _rank(mention: Mention) -> int:
    """Lower is surer: the section made for versions, then pasted output, then passing remarks."""
    passage = mention.passage
    if passage.where.post:
        return 6 if mention.pasted else 7
    labelled = len(mention.before.split()) < 6 and len(mention.after.split()) < 4
    if passage.section == "versions":
        return 0 if mention.pasted or labelled or mention.stance == "bad" else 1
    if mention.pasted or (labelled and mention.before.rstrip(" `*v").endswith(":")):
        return 2
    return 5 if passage.section in ("context", "boilerplate", "expected", "workaround") else 3


def _from_heading(mention: Mention, providers: dict[str, str]) -> Mention:
    """A bare number under `AWS Provider Version` is that provider's."""
    title = mention.passage.caption.lower().rpartition("\n")[2]
    if mention.subject or mention.passage.section != "versions" or "version" not in title:
        return mention
    subject = UNKNOWN if re.search(r" and |&|,|\d", title) else subject_of(title, "", providers)
    fits = subject not in TOOLS or is_plausible_cli(mention.version)
    return replace(mention, subject=subject) if fits else mention


def _choose(stated: Stated, found: list[Mention]) -> Found[Stated]:
    by_subject: dict[str, list[Mention]] = defaultdict(list)
    good = {(one.subject, one.version) for one in found if one.stance == "good" and _rank(one) < 2}
    for mention in found:
        aside = _rank(mention) > 2 and HYPOTHETICAL.search(mention.before + mention.after)
        wanted = stated.is_runnable(mention) or mention.subject == CLUSTER
        if (
            wanted
            and not aside
            and mention.stance != "good"
            and (mention.subject, mention.version) not in good
        ):
            by_subject[mention.subject].append(mention)
    chosen, notes = {}, []
    for subject, candidates in by_subject.items():
        best = min(map(_rank, candidates))
        mention = _newest([one for one in candidates if _rank(one) == best])
        if subject not in stated.chosen:
            chosen[subject] = _completed(mention.version, candidates)
            notes.append(read("version", f"{subject} {chosen[subject]}", mention.passage.where))
    return Found(stated.choosing(chosen), tuple(notes))


def _completed(version: str, candidates: list[Mention]) -> str:
    """`1.9` in the form and `v1.9.8` in the log are one version."""
    exact = (one.version for one in candidates if one.pasted and is_exact(one.version))
    return next(
        (full for full in exact if version == LATEST or full.startswith(f"{version}.")), version
    )


def _without_typo(stated: Stated) -> Found[Stated]:
    """1.14.0 is 2.14.0 when the report goes on to compare it with 2.7 and 2.12."""
    for subject, version in stated.chosen.items():
        same = [one for one in stated.mentions if one.subject == subject and one.version != LATEST]
        others = [one.version for one in same if one.version != version]
        majors = {numbers(other)[0] for other in others}
        if "/" not in subject or version == LATEST or len(set(others)) < 2 or len(majors) != 1:
            continue
        meant = f"{min(majors)}.{version.partition('.')[2]}"
        typed = is_exact(version) and not any(one.pasted for one in same)
        if (
            typed
            and numbers(version)[0] < min(majors)
            and all(order(other) < order(meant) for other in others)
        ):
            note = guess("version-typo", f"{subject} {version} is taken as a typo for {meant}")
            return Found(stated.choosing({subject: meant}), (note,))
    return Found(stated)


def read_versions(report: Report, config: str) -> Found[Stated]:
    stated = _versions_of(report, config, providers_in(report, config, with_namespaces=True))
    created = report.thread.opening.created
    if knows_no_sources(stated.value.versions, created.date() if created else None):
        return _versions_of(report, config, providers_in(report, config, with_namespaces=False))
    return stated


def _versions_of(report: Report, config: str, providers: dict[str, str]) -> Found[Stated]:
    found = [_from_heading(one, providers) for p in report.own for one in mentions(p, providers)]
    servers = server_versions(report, config)
    found = [
        one
        for one in without_products(found, providers, config)
        if one.pasted or one.subject in TOOLS or one.version not in servers.value.values()
    ]
    for mention in found:
        if "/" in mention.subject and len(providers) < MAX_PROVIDERS:
            providers.setdefault(mention.subject.partition("/")[2], mention.subject)
    tool = _tool(report, found)
    # Under OpenTofu, templates that say "Terraform version" are filled in with OpenTofu's.
    if not any(one.subject == tool for one in found):
        found = [
            replace(one, subject=tool)
            if one.subject in TOOLS and _rank(one) < 1 and not one.pasted
            else one
            for one in found
        ]
    used = tuple(name for local, name in providers.items() if f'"{local}_' in config)
    named = _choose(Stated(tool, providers, {}, used=used), [m for m in found if _rank(m) < 3])
    stated = replace(named.value, mentions=tuple(map(named.value.placed, found)))
    sure = [
        placed
        for one, placed in zip(found, stated.mentions, strict=True)
        if one.subject
        or _rank(one) < 2
        or (
            _rank(one) < 4
            and one.version.count(".") == 2
            and not re.search(r"[\"=]\s*$", one.before)
        )
    ]
    rest = _choose(stated, sure)
    mended = _without_typo(rest.value)
    findings = named.findings + rest.findings + mended.findings + servers.findings
    return Found(replace(mended.value, servers=tuple(servers.value.items())), findings)


def good_versions(stated: Stated) -> Found[Pins | None]:
    """The nearest release that the reporter found free of the symptom."""
    found = [
        one
        for one in stated.mentions
        if one.stance == "good"
        and stated.is_runnable(one)
        and one.version != LATEST
        and not f"{stated.chosen.get(one.subject, one.version)}.".startswith(f"{one.version}.")
    ]
    if not found:
        return Found(None)
    mention = _newest([one for one in found if one.subject == found[0].subject])
    note = read("good-version", f"{mention.subject} {mention.version}", mention.passage.where)
    return Found(pins_for(mention.subject, mention.version), (note,))
