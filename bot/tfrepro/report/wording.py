"""A result in plain sentences. They may hold a reporter's text, so each target escapes them."""

from collections.abc import Iterable, Mapping

from tfrepro.judge.absence import is_elsewhere
from tfrepro.judge.statistics import ruled_out
from tfrepro.model.modules import Revision
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Note
from tfrepro.model.result import Reason, Result
from tfrepro.model.symptoms import NoCheck
from tfrepro.output.text import one_line
from tfrepro.report.commands import IN_A_TERMINAL, ON_ISSUE, Commands
from tfrepro.report.provoking import provoking_account
from tfrepro.templating import render

TOOL_NAMES = {"terraform": "Terraform", "opentofu": "OpenTofu"}
_LEADING_DOUBTS = 3


def versions_text(
    tool: str, version: str | None, providers: Mapping[str, str], module: Revision | None = None
) -> str:
    cli = f"{TOOL_NAMES[tool]} {version or '(version not stated)'}"
    named = [cli, *(f"{name} {number}" for name, number in providers.items())]
    return ", ".join([*named, f"the module at {module}"] if module else named)


def is_uncounted(result: Result) -> bool:
    """Whether the reported output appeared, and was no hit all the same."""
    return not result.hits and result.has(Trait.REJECTED_HIT)


def headline(result: Result) -> str:
    versions = versions_text(result.tool, result.version, result.providers, result.module)
    if result.emulators:
        versions += ", with " + " and ".join(f"{e.name} {e.version}" for e in result.emulators)
    rendered = render(
        "headline.j2",
        result=result,
        versions=versions,
        codes={reason.code for reason in result.reasons},
        uncounted=is_uncounted(result),
        elsewhere=is_elsewhere(result),
    )
    return one_line(rendered)


def _sentences(rendered: Iterable[str]) -> list[str]:
    return [one_line(sentence) for sentence in rendered if sentence.strip()]


def _leading_doubts(result: Result, *, has_no_other: bool) -> list[str]:
    """The few that are likeliest to account for a miss. With no check, there is none to hide."""
    if is_uncounted(result) or isinstance(result.repro.symptom, NoCheck):
        return []
    doubts = [note for note in result.repro.notes if note.doubt]
    others = [note for note in doubts if note.subject != "remark"]
    # A remark is only worth the reader's time where nothing else stands in the way.
    leading = doubts if has_no_other and not others else others
    return [note.text for note in leading[:_LEADING_DOUBTS]]


def _main_reasons(result: Result) -> list[Reason]:
    """Those that are not fine print."""
    # What qualifies a hit or a failure is, where the runs were clean, the reason for the doubt.
    has_no_other = all(other.has(Trait.FINE_PRINT | Trait.STATISTICS) for other in result.reasons)
    doubts = _leading_doubts(result, has_no_other=has_no_other)

    def is_the_point(reason: Reason) -> bool:
        leads = reason.subject in doubts if reason.code == "doubt" else has_no_other
        return not reason.has(Trait.FINE_PRINT) or (leads and not result.hits)

    return [r for r in result.reasons if not r.has(Trait.STATISTICS) and is_the_point(r)]


def _reasons(result: Result, *, fine: bool) -> list[str]:
    said, main = {"missing"}, _main_reasons(result)
    if any(reason.code == "crash-became-error" for reason in result.reasons):
        said.add("other-error")
    about = {
        "elsewhere": is_elsewhere(result),
        "asked_no_api": result.asked_no_api,
        "unchecked": isinstance(result.repro.symptom, NoCheck),
    }
    return _sentences(
        render("reasons.j2", code=r.code, subject=r.subject, **about)
        for r in result.reasons
        if r.code not in said and (r not in main) == fine
    )


def main_points(result: Result) -> list[str]:
    """Why the verdict is what it is, and what nobody should miss about the programs or a model."""
    weak = (render("weak_signature.j2", program=p) for p in result.programs if p.weak_signature)
    account = render("llm/account.j2", model=result.model) if result.model else ""
    of_api = render("api.j2", result=result).splitlines()
    more = [*of_api, provoking_account(result), *weak, account]
    return _reasons(result, fine=False) + _sentences(more)


def _advice(result: Result, reader: str, commands: Commands) -> str:
    return render(
        "next.j2",
        reader=reader,
        commands=commands,
        result=result,
        codes={reason.code for reason in result.reasons},
        elsewhere=is_elsewhere(result),
        uncounted=is_uncounted(result),
        has_doubts=any(reason.code == "doubt" for reason in _main_reasons(result)),
        draft_at_fault=is_uncounted(result) and bool(draft_notes(result)),
    )


def for_the_reporter(result: Result) -> list[str]:
    """What is asked of them."""
    missing = (reason for reason in result.reasons if reason.code == "missing")
    asked = [render("reasons.j2", code=r.code, subject=r.subject) for r in missing]
    return _sentences([*asked, _advice(result, "reporter", ON_ISSUE)])


def for_a_maintainer(result: Result, commands: Commands) -> list[str]:
    return _sentences(_advice(result, "maintainer", commands).splitlines())


def next_steps(result: Result, commands: Commands = IN_A_TERMINAL) -> list[str]:
    return for_the_reporter(result) + for_a_maintainer(result, commands)


def crash_site(result: Result) -> str:
    """Where it crashed, if it did."""
    if not (frame := result.frame):
        return ""
    return one_line(f"It crashes in `{frame.function}`, at `{frame.file}:{frame.line}`.")


def fine_print(result: Result) -> list[str]:
    statistics = render("statistics.j2", result=result, ruled_out=ruled_out)
    return _sentences([statistics]) + _reasons(result, fine=True)


def explanation(result: Result, commands: Commands = IN_A_TERMINAL) -> list[str]:
    """All that follows the headline."""
    site = _sentences([crash_site(result)])
    return [*site, *main_points(result), *next_steps(result, commands), *fine_print(result)]


def draft_notes(result: Result) -> list[Note]:
    """How a draft departs from the report that it was held to."""
    return result.repro.notes_about("draft")


def own_notes(result: Result) -> list[Note]:
    """Guesses and repairs. What a hit rested on is among the reasons."""
    drafted = draft_notes(result)
    notes = (note for note in result.repro.notes if note not in drafted)
    return [note for note in notes if note.kind != "read" and not note.causes_symptom]
