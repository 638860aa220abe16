"""A report may state one release, and paste a configuration that asks for another."""

from collections.abc import Callable, Iterator, Sequence

from tfrepro.errors import Unavailable
from tfrepro.hcl.requirements import CLI, requirements
from tfrepro.lab.candidates import Candidate, Tried
from tfrepro.model.repro import Note
from tfrepro.model.steps import Switch
from tfrepro.model.versions import Tool, allows, order


def on_required_version(
    tried: Sequence[Tried], releases: Callable[[Tool], list[str]]
) -> Iterator[Candidate]:
    """The nearest release that `required_version` allows, if the stated one only ever failed.

    That release would have refused the configuration, so the reporter cannot have run it.
    """
    first = tried[0]
    repro, request, ran = first.facts.repro, first.candidate.request, first.facts.version
    if not (ran and first.parsed_report and request.is_as_reported) or first.facts.hits:
        return
    constraint = requirements(repro.files.items()).get(CLI, "")
    is_about_versions = "version-constraints" in repro.involves or any(
        isinstance(step, Switch) for step in repro.steps
    )
    if first.facts.clean_runs or is_about_versions or allows(constraint, ran):
        return
    try:
        allowed = [one for one in releases(repro.versions.tool) if allows(constraint, one)]
    except Unavailable:
        return
    later = [one for one in allowed if order(one) > order(ran)]
    for version in later[:1] or allowed[-1:]:
        text = f"Ran {version}, as `required_version` rules out {ran}, which showed no hit"
        other = repro.replace(versions=repro.versions.replace(version=version))
        yield Candidate(
            other.noted(Note(kind="guess", rule="required-version", text=text, doubt=True)),
            request.replace(parsed_report=first.parsed_report),
            screening=None
            if repro.intermittent
            else request.replace(runs=1, parsed_report=first.parsed_report),
        )
