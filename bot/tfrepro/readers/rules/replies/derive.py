"""Each set of replies that the report may mean, the best attested first."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pydantic import ValidationError

from tfrepro.hcl.statements import handle_of
from tfrepro.judge.causes import is_defect
from tfrepro.judge.evidence.replies import WRONG_ADDRESS
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.observation import Exchange
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.replies import MAX_REPLIES, Reply
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Switch
from tfrepro.model.symptoms import CrashSymptom, DiffSymptom, ErrorSymptom
from tfrepro.output.diagnostics import Diagnostic
from tfrepro.readers.rules.replies import logged
from tfrepro.readers.rules.replies.differences import differences
from tfrepro.readers.rules.replies.edits import editing_replies
from tfrepro.readers.rules.replies.listed import listed_replies
from tfrepro.readers.rules.replies.logs import pairs_in
from tfrepro.readers.rules.replies.told import told_replies


def is_left_after_apply(repro: Repro) -> bool:
    """Whether the symptom is a diff that no edit or upgrade of the reporter's accounts for."""
    may_lack_an_edit = any(
        note.doubt and (note.subject == "unread-step" or note.rule == "hinted-edit")
        for note in repro.notes
    )
    for step in reversed(repro.steps[: symptom_step(repro) - 1]):
        if isinstance(step, Edit | Switch):
            break
        if isinstance(step, Command) and step.name in ("apply", "import"):
            return isinstance(repro.symptom, DiffSymptom) and not may_lack_an_edit
    return False


def _could_count(reply: Reply, repro: Repro) -> bool:
    """An ordinary error that a refusal causes only prints it back, unless it blames the path."""
    symptom = repro.symptom
    if not (reply.is_refusal and isinstance(symptom, ErrorSymptom)):
        return True
    error = Diagnostic(severity="error", summary=symptom.summary, detail=symptom.detail)
    return reply.status in WRONG_ADDRESS or is_defect(error)


def derived_replies(
    repro: Repro, report: ParsedReport, exchanges: Sequence[Exchange]
) -> Iterator[tuple[str, tuple[Reply, ...]]]:
    """Each set comes with the part of the report that it is from."""
    symptom = repro.symptom
    if not isinstance(symptom, CrashSymptom | ErrorSymptom | DiffSymptom):
        return
    code = "\n".join(text for _, text in repro.every_file())
    is_error = isinstance(symptom, ErrorSymptom)
    found = differences(symptom, report) if is_error or is_left_after_apply(repro) else []
    kind = handle_of(getattr(symptom, "address", "")).partition(".")[0]
    pairs = [pair for text in report.printed for pair in pairs_in(text)]
    shared = logged.shared_with(pairs, exchanges, code)
    ways: list[tuple[str, Callable[[], Iterable[Reply]]]] = [
        ("list of replies", lambda: listed_replies((*report.code, *report.printed))),
        ("account", lambda: told_replies((*report.printed, report.prose), exchanges, code)),
        ("log", lambda: logged.logged_values(found, shared)),
        ("log", lambda: logged.logged_refusals(shared)),
        ("log", lambda: logged.logged_shapes(shared) if isinstance(symptom, CrashSymptom) else ()),
        (
            "error" if is_error else "plan",
            lambda: editing_replies(found, kind, exchanges, also_writes=is_error),
        ),
    ]
    for origin, derive in ways:
        try:
            replies = tuple(dict.fromkeys(one for one in derive() if _could_count(one, repro)))
        except ValidationError:
            # A path or a body is past the limits of a reply.
            continue
        if replies:
            yield origin, replies[:MAX_REPLIES]
