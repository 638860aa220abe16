"""Takes in a draft that nobody vouches for, and discloses all that is not the report's."""

from collections.abc import Iterator

from tfrepro.judge.checks import described
from tfrepro.judge.evidence.departures import Origins
from tfrepro.judge.evidence.steps import StepOrigins
from tfrepro.judge.phrases import contains
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.diffs import diff_of
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Step, Switch
from tfrepro.model.symptoms import CrashSymptom, HangSymptom
from tfrepro.model.versions import Pins, Versions
from tfrepro.repair.tidy import tidy

_NAMED_DEPARTURES = 6
# Beside files, steps and checks, these can each turn a doubtful result into a clean one.
_OTHER_PARTS = (
    "versions",
    "module",
    "expected",
    "variants",
    "binaries",
    "replies",
    "missing",
    "unavailable",
)


def _version(
    drafted: str | None, read: str | None, good: str | None, told: ParsedReport
) -> str | None:
    """The rules may have missed a version, or chosen one of several. A draft cannot add one."""
    where = told.versions if read else told.text
    is_named = drafted and drafted != good and contains(where.replace("v", " "), drafted)
    return drafted if is_named else read


def _versions(drafted: Versions, told: ParsedReport) -> Versions:
    read, good = told.read.versions, told.read.good or Pins()
    version = _version(drafted.version, read.version, good.version, told)
    is_named = version != read.version or not version
    says_tofu = "tofu" in told.text.lower()
    providers = {
        name: _version(
            drafted.providers.get(name), read.providers.get(name), good.providers.get(name), told
        )
        for name in read.providers | drafted.providers
    }
    services = {n: v for n, v in drafted.services.items() if _version(v, None, None, told)}
    # Any other version runs only where none is stated, or as the neighbour of one that is lacking.
    stated = {read.tool: version, **providers}
    asked = {drafted.tool: drafted.version, **drafted.providers}
    asked = {name: v for name, v in asked.items() if stated.get(name) != v}
    called_good = {read.tool: good.version, **good.providers}
    stand_ins = {
        n: v for n, v in (asked | drafted.stand_ins).items() if v and v != called_good.get(n)
    }
    return Versions(
        tool=drafted.tool if is_named and says_tofu else read.tool,
        version=version,
        providers={name: wanted for name, wanted in providers.items() if wanted},
        services=services | read.services,
        stand_ins=stand_ins,
    )


def _steps(draft: Repro, versions: Versions) -> list[Step]:
    """No switch may leave the symptom's step on other versions."""
    steps = list(draft.steps)
    switches = [n for n, s in enumerate(steps[: symptom_step(draft)]) if isinstance(s, Switch)]
    if (
        switches
        and isinstance(last := steps[switches[-1]], Switch)
        and versions.pinned(last) != versions
    ):
        steps[switches[-1]] = Switch()
    return steps


def _named(versions: Versions) -> set[str]:
    named = {versions.tool: versions.version, **versions.providers}
    return {f"{name} {version}" for name, version in named.items() if version}


def _disclosures(draft: Repro, held: Repro, told: ParsedReport) -> Iterator[Note]:
    read = tidy(told.read)
    if dropped := _named(draft.versions) - _named(held.versions):
        named = ", ".join(sorted(dropped))
        text = f"The draft asks for {named}, which runs only if the report's release cannot be had"
        yield Note(kind="guess", rule="draft-versions", text=text)
    origins = Origins(held, told, told_values=False)
    own = [d.statement.address for d in origins.departures() if d.kind != "elided"]
    own = list(dict.fromkeys(own + origins.own_files()))
    diff = diff_of(read.files, held.files)
    if own or held.files != read.files:
        named = ", ".join(own[:_NAMED_DEPARTURES]) + ", and more" * (len(own) > _NAMED_DEPARTURES)
        text = "The draft departs from the report's code" + (f" in {named}" if own else "")
        diff += diff_of(held.files, held.files_at(len(held.steps)))
        yield Note(kind="repair", rule="draft-files", text=text, diff=diff, doubt=True)
    if held.steps != read.steps:
        text = (
            "; ".join(step.what for step in StepOrigins(held, told).departures())
            or "The steps are the draft's"
        )
        yield Note(kind="guess", rule="draft-steps", text=text, doubt=True)
    if (held.symptom, held.also) != (read.symptom, read.also):
        text = (
            f"The check is the draft's reading of the report: {described(held.symptom) or 'none'}"
        )
        yield Note(kind="guess", rule="draft-check", text=text, doubt=True)
    if held.steps == read.steps and held.files == read.files:
        yield from (note for note in read.notes if note.doubt)
        if parts := [name for name in _OTHER_PARTS if getattr(held, name) != getattr(read, name)]:
            text = f"The draft has its own {', '.join(f'`{name}`' for name in parts)}"
            yield Note(kind="guess", rule="draft-parts", text=text, doubt=True)


def restrict_to_report(draft: Repro, told: ParsedReport) -> Repro:
    """Of a draft's own notes, only those stay that count against it."""
    read, symptom = told.read, draft.symptom
    if isinstance(symptom, HangSymptom):
        least = read.symptom if isinstance(read.symptom, HangSymptom) else HangSymptom()
        symptom = symptom.replace(seconds=max(symptom.seconds, least.seconds))
    if isinstance(symptom, CrashSymptom) and isinstance(read.symptom, CrashSymptom):
        # Once a store has answered, only the frames tell the reported panic from any other.
        symptom = symptom.replace(frames=symptom.frames or read.symptom.frames)
    versions = _versions(draft.versions, told)
    held = draft.replace(
        title=read.title,
        source=read.source,
        date=read.date,
        provider=read.provider,
        intermittent=draft.intermittent or read.intermittent,
        involves=tuple(dict.fromkeys((*draft.involves, *read.involves))),
        versions=versions,
        good=read.good or draft.good,
        other_versions=read.other_versions,
        symptom=symptom,
        steps=_steps(draft, versions),
        notes=[note for note in draft.notes if note.doubt and note.subject != "draft"],
    )
    return held.noted(*(note.replace(subject="draft") for note in _disclosures(draft, held, told)))
