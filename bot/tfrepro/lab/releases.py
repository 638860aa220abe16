"""The release that a report states is not always one that can show its bug."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from tfrepro.errors import Unavailable
from tfrepro.hcl.requirements import CLI, requirements
from tfrepro.hcl.statements import OF_A_PROVIDER
from tfrepro.judge import causes
from tfrepro.judge.facts import Facts
from tfrepro.judge.rejection import cannot_parse, fell_short
from tfrepro.lab.candidates import Candidate, Tried, long_shot
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Switch
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.model.versions import LATEST, Pins, Tool, allows, is_prerelease, numbers, order
from tfrepro.output.diagnostics import errors

# A release to try, the name of the rule that chose it, and why.
_Choice = tuple[str, str, str]


def _on(repro: Repro, version: str) -> Repro:
    return repro.replace(versions=repro.versions.replace(version=version))


def _required(facts: Facts, releases: list[str]) -> Iterator[_Choice]:
    """The release that ran would have refused the configuration, so the reporter had another."""
    constraint, ran = requirements(facts.repro.files.items()).get(CLI, ""), facts.version
    if ran and not (facts.clean_runs or allows(constraint, ran)):
        allowed = [one for one in releases if allows(constraint, one)]
        for version in [one for one in allowed if order(one) > order(ran)][:1] or allowed[-1:]:
            yield version, "required-version", f"`required_version` rules out {ran}"


def _is_fit_for_an_older_release(repro: Repro) -> bool:
    """An older release rightly refuses what came later, and rightly behaves as it then did."""
    symptom, stated = repro.symptom, repro.versions.version
    if not stated or stated == LATEST:
        return False
    if isinstance(symptom, CrashSymptom):
        return bool(symptom.message or symptom.frames) or is_prerelease(stated)
    pasted = errors(symptom.quote)[:1]
    return any(causes.is_defect(e) or (is_prerelease(stated) and not fell_short(e)) for e in pasted)


def _last_before(facts: Facts, releases: list[str]) -> Iterator[_Choice]:
    """A development build is never to be had, and its bug may be gone from the next release."""
    repro, stated = facts.repro, facts.repro.versions.version or ""
    if _is_fit_for_an_older_release(repro) and not facts.version.startswith(stated):
        good = repro.good and repro.good.version
        for version in [one for one in releases if order(one) < order(stated)][-1:]:
            if not (good and good != LATEST and order(version) <= order(good) < order(stated)):
                why = f"it is the last release before {stated}, which could not be had"
                yield version, "release-before", why


def _cannot_parse(facts: Facts) -> bool:
    """Whether the CLI does not know the language. What a resource takes is up to its provider."""
    seen = facts.runs.observation
    return any(
        fell_short(error)
        and not (causes.shows_incomplete_config(error) or causes.lacks_server(error))
        and ("function" in error.message or not error.context.startswith(OF_A_PROVIDER))
        for error in (errors(seen.steps[-1].output) if seen and not facts.clean_runs else ())
    )


def _able_to_parse(
    facts: Facts, releases: list[str], run_once: Callable[[Repro], Facts]
) -> Iterator[_Choice]:
    """A paste that is simply broken costs one run, on the newest release."""
    if not _cannot_parse(facts):
        return
    ran = facts.version
    newest_patches = {numbers(one)[:2]: one for one in releases}
    later = [one for series, one in newest_patches.items() if series > numbers(ran)[:2]]

    @cache
    def parses(version: str) -> bool:
        other = run_once(_on(facts.repro, version))
        return bool(other.groups) and not _cannot_parse(other)

    if later and parses(later[-1]):
        version = later[bisect_left(later, True, key=parses)]
        yield version, "parsing-release", f"{ran} cannot read the configuration"


def on_other_releases(
    tried: Sequence[Tried],
    releases_of: Callable[[Tool], list[str]],
    run: Callable[[Repro, Request], Facts],
) -> Iterator[Candidate]:
    facts, request = tried[0].facts, tried[0].candidate.request
    repro, told = facts.repro, tried[0].parsed_report or request.parsed_report
    is_about_versions = "version-constraints" in repro.involves or any(
        isinstance(step, Switch) for step in repro.steps
    )
    if facts.hits or is_about_versions or not (told and request.is_as_reported):
        return
    is_as_stated = not any(cli.stands_in_for for cli in facts.runs.setup.at_symptom[:1])
    if repro.missing or repro.unavailable or (facts.clean_runs and is_as_stated):
        return
    try:
        releases = releases_of(repro.versions.tool)
    except Unavailable:
        return
    request = request.replace(parsed_report=told)
    for choices in (
        _required(facts, releases),
        _last_before(facts, releases),
        _able_to_parse(facts, releases, lambda other: run(other, request.replace(runs=1))),
    ):
        for version, rule, why in choices:
            if all(one.facts.version != version for one in tried):
                note = Note(kind="guess", rule=rule, text=f"Ran {version}, as {why}", doubt=True)
                yield long_shot(_on(repro, version).noted(note), request)


def _lacked_support(facts: Facts, provider: str) -> bool:
    seen, prefix = facts.runs.observation, f"{provider.partition('/')[2]}_"
    return any(
        (cannot_parse(error) or "support" in error.message) and prefix in error.text
        for error in (errors(seen.steps[-1].output) if seen else ())
    )


def on_newest_providers(tried: Sequence[Tried]) -> Iterator[Candidate]:
    """A provider's release that we chose by the date may be older than what the report uses."""
    facts, request, told = tried[0].facts, tried[0].candidate.request, tried[0].parsed_report
    repro = facts.repro
    if facts.hits or not (told and request.is_as_reported):
        return
    constraints = requirements(repro.every_file())
    names = [
        name
        for name in (program.name for program in facts.runs.setup.at_symptom[1:])
        if not (name in repro.versions.providers or constraints.get(name))
        and _lacked_support(facts, name)
    ]
    if names:
        text = f"Ran the newest {', '.join(names)}, as the report names no release"
        note = Note(kind="guess", rule="newest-provider", text=text, doubt=True)
        versions = repro.versions.pinned(Pins(providers=dict.fromkeys(names, LATEST)))
        other = repro.replace(versions=versions).noted(note)
        candidate = long_shot(other, request.replace(parsed_report=told))
        yield replace(candidate, has_fitting_release=True)
