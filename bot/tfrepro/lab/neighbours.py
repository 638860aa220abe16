"""Where a release cannot be had, the bug may show on only one of its two neighbours."""

from collections.abc import Callable, Iterator, Sequence

from tfrepro.lab.candidates import Candidate, Tried, best_of, long_shot
from tfrepro.model.repro import Note, Repro
from tfrepro.model.result import Program
from tfrepro.model.versions import Pins, Tool, is_version, order
from tfrepro.runner.blame import NULL_PROVIDER, lies_in_a_provider

OtherNeighbour = Callable[[Program, Tool], str | None]


def _is_called_good(repro: Repro, program: Program, version: str) -> bool:
    """Whether the version lies at or beyond one that the report found free of the symptom."""
    good = repro.good or Pins()
    limit = good.providers.get(program.name) if "/" in program.name else good.version
    if not (limit and is_version(limit)):
        return False
    at, edge, wanted = (order(v) for v in (version, limit, program.stands_in_for or version))
    return at <= edge < wanted or wanted < edge <= at


def _suspects(repro: Repro, programs: Sequence[Program]) -> list[list[Program]]:
    """The providers together, and then the CLI unless the bug lies in a provider."""
    providers = [program for program in programs[1:] if program.name != NULL_PROVIDER]
    names = [program.name for program in providers]
    if lies_in_a_provider(repro, names, repro.versions.providers):
        return [providers]
    return [providers, list(programs[:1])]


def on_other_neighbours(
    tried: Sequence[Tried], other_neighbour: OtherNeighbour
) -> Iterator[Candidate]:
    """A regression is reported on its first bad release, so the older neighbour lacks it."""
    base = best_of(tried)
    repro, request = base.facts.repro, base.candidate.request
    if not request.is_as_reported or base.facts.hits:
        return
    request = request.replace(parsed_report=base.parsed_report)
    setup = base.facts.runs.setup
    # The release that an upgrade starts from may have had a stand-in that is too new.
    earlier = [program for program in setup.programs if program not in setup.at_symptom]
    for programs in (*_suspects(repro, setup.at_symptom), earlier):
        others = {
            program.name: version
            for program in programs
            if program.stands_in_for
            and (version := other_neighbour(program, repro.versions.tool))
            and not _is_called_good(repro, program, version)
        }
        if not others:
            continue
        names = ", ".join(f"{name} {version}" for name, version in others.items())
        text = f"Ran {names}, as the stand-in on the other side showed no hit"
        versions = repro.versions.replace(stand_ins=repro.versions.stand_ins | others)
        other = repro.replace(versions=versions).noted(
            Note(kind="guess", rule="other-neighbour", text=text)
        )
        yield long_shot(other, request)
