"""All that the comment on an issue is made from, so that it can be written again with news."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator

from tfrepro.model.findings import Bisection, ChangelogLine, Finding, Fix, Shrinkage
from tfrepro.model.history import MAX_COUNT, History
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.value import Value
from tfrepro.report import findings
from tfrepro.report.commands import ON_ISSUE
from tfrepro.report.markdown import inert

MAX_OUTCOMES = 4
MAX_SAMPLE = 2500


def _possible(result: Result) -> Result:
    counts = result.hits + result.misses <= result.runs <= MAX_COUNT
    shown = result.verdict.shows_symptom
    rates = all(0 <= rate <= 1 for rate in result.interval or ())
    if not counts or not rates or (shown and not result.hits):
        raise ValueError("no runs can have had this result")
    return result


# For a result that was read from a comment, or from the job that ran a stranger's code.
PossibleResult = Annotated[Result, AfterValidator(_possible)]


class Section(Value):
    """What `/repro bisect`, `shrink`, `matrix` or `explain` found. It holds a reporter's text."""

    action: Literal["bisect", "shrink", "matrix", "explain"]
    headline: str
    explanation: tuple[str, ...] = ()
    fine_print: tuple[str, ...] = ()
    table: tuple[tuple[str, ...], ...] = ()
    quotes: tuple[tuple[str, str], ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    changelog: tuple[ChangelogLine, ...] = ()
    repro: Repro | None = None


class Record(Value):
    result: PossibleResult
    # What the maintainer asked for. Reruns keep to its tool.
    request: Request = Request()
    # The result is on other versions than the reported ones, which the history's baseline has.
    elsewhere: bool = False
    history: History = History()
    # The release in which the symptom went. It is told only while the history says that it is gone.
    fix: Fix | None = None
    # Why there is no result on the newest release, if that was tried.
    newest_problem: str = ""
    # The SOURCE to run it again with, and a command that fetches it first.
    source: str = ""
    fetch: tuple[str, ...] = ()
    # The report that SOURCE, a draft, was held to.
    report: str = ""
    origin: Literal["thread", "corrected", "saved"] = "thread"
    # The parts that a maintainer has corrected.
    corrections: tuple[str, ...] = ()
    # The reporter's answer to a request will be run without a command.
    follows_up: bool = False
    logs: str | None = None
    sections: tuple[Section, ...] = ()

    def with_fix(self, *fixes: Fix | None) -> Self:
        """The first of those that is known. A fix is forgotten once the symptom is back."""
        is_back = self.history.presence == "present"
        return self.replace(fix=None if is_back else next(filter(None, (*fixes, self.fix)), None))

    def with_sections(self, *sections: Section) -> Self:
        """Each takes the place of an older answer to the same command."""
        by_action = {section.action: section for section in (*self.sections, *sections)}
        return self.replace(sections=tuple(by_action.values()))


def trimmed(result: Result) -> Result:
    """The result with no more of its output than a comment shows."""
    outcomes = [
        outcome.replace(sample=inert(outcome.sample, MAX_SAMPLE), label=inert(outcome.label, 200))
        for outcome in result.outcomes[:MAX_OUTCOMES]
    ]
    return result.replace(outcomes=outcomes)


def fix_in(finding: Finding | None, result: Result) -> Fix | None:
    """What a bisection found, unless that was of the other tool."""
    fix = finding.fix if isinstance(finding, Bisection) else None
    return fix if fix and (fix.after.tool == result.tool) else None


def section_of(action: str, finding: Finding) -> Section:
    quotes = [(name, inert(quote, MAX_SAMPLE)) for name, quote in findings.quotes(finding)]
    shrunk = isinstance(finding, Shrinkage) and finding.cuts and finding.result
    return Section.model_validate(
        {
            "action": action,
            "headline": findings.headline(finding),
            "explanation": findings.main_points(finding, ON_ISSUE),
            "fine_print": findings.fine_print(finding),
            "table": findings.table(finding),
            "quotes": quotes,
            "links": findings.links(finding),
            "changelog": findings.changelog(finding),
            "repro": shrunk.repro.replace(notes=()) if shrunk else None,
        }
    )
