"""Short replies. What does not fit is kept as files, for `look_at_run`."""

from collections.abc import Iterable, Mapping

from tfrepro.mcp.messages import Event, Reply, advice
from tfrepro.model.files import MANIFEST
from tfrepro.model.findings import Bisection, Shrinkage, Verification
from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.thread import Thread
from tfrepro.output.text import printable
from tfrepro.report import findings
from tfrepro.report.json import as_json
from tfrepro.report.logs import LOG, folder_name, log_files
from tfrepro.report.wording import explanation, headline

_TEXT_CHARACTERS = 12_000
_REPRO_CHARACTERS = 8_000
_FINDING_CHARACTERS = 4_000
_SAMPLE_CHARACTERS = 1_000
_SENTENCE_CHARACTERS = 500
_SENTENCES = 10
_OUTCOMES = 4

_COUNTS = {"verdict", "runs", "reached", "hits", "misses", "tool", "version", "providers"}
_FOUND = {"axis", "first_bad", "first_fixed", "outcome", "confidence"}


def _cut(text: str, characters: int, whole: str) -> str:
    """`whole` names the file that has all of it."""
    rest = len(text) - characters
    return printable(text[:characters]) + (f"\n[{rest} more in {whole}]" if rest > 0 else "")


def _sentences(sentences: Iterable[str], whole: str) -> list[str]:
    return [_cut(sentence, _SENTENCE_CHARACTERS, whole) for sentence in sentences][:_SENTENCES]


def _texts(repro: Repro) -> dict[str, str]:
    manifest, files = write_repro(repro)
    return {MANIFEST: manifest} | {p: text for p, text in files.items() if isinstance(text, str)}


def _files(repro: Repro) -> dict[str, str]:
    return {f"repro/{path}": text for path, text in _texts(repro).items()}


def _inline(repro: Repro) -> Mapping[str, object]:
    """As `run_repro` takes it. Of its notes, only those stay that bear on a verdict."""
    files = _texts(repro.replace(notes=[n for n in repro.notes if n.doubt or n.asks or n.invented]))
    if repro.binaries or sum(len(p) + len(text) for p, text in files.items()) > _REPRO_CHARACTERS:
        return {"repro": "It does not fit here: see the files under repro/, or use save_to."}
    return {"manifest": files.pop(MANIFEST), "files": files}


def of_reading(thread: Thread, repro: Repro) -> Event:
    parts = [f"# {thread.title}\n\n{thread.opening.body}"]
    parts += [
        f"--- comment by {post.author or 'somebody'}\n{post.body}" for post in thread.comments
    ]
    for attached in thread.attachments:
        parts += [f"--- {path}, from {attached.url}\n{t}" for path, t in attached.files.items()]
    text = "\n\n".join(parts)
    reply = Reply(
        facts={"runnable": not (repro.missing or repro.unavailable), "check": repro.symptom.kind},
        advice=[advice("read")],
        untrusted={
            "report": _cut(text, _TEXT_CHARACTERS, "report.md"),
            "lacks": _sentences((*repro.missing, *repro.unavailable), f"repro/{MANIFEST}"),
            **_inline(repro),
        },
    )
    return Event(reply=reply, files={"report.md": text, **_files(repro)})


def _counts(result: Result) -> dict[str, object]:
    codes = list(dict.fromkeys(reason.code for reason in result.reasons))
    return result.model_dump(mode="json", include=_COUNTS) | {"reasons": codes}


def of_result(result: Result) -> Event:
    files = log_files(result) | _files(result.repro) | {"result.json": as_json(result)}
    outcomes = []
    for number, outcome in enumerate(result.outcomes[:_OUTCOMES], 1):
        log = f"{folder_name(number, outcome)}/{LOG}"
        shown = outcome.model_dump(include={"hit", "count", "step", "label"})
        shown["sample"] = _cut(outcome.sample, _SAMPLE_CHARACTERS, log)
        if outcome.failed_check:
            shown["failed_check"] = _cut(outcome.failed_check, _SENTENCE_CHARACTERS, "result.json")
        outcomes.append(shown | ({"log": log} if log in files else {}))
    changes = (note.text for note in result.repro.notes if note.kind != "read")
    reply = Reply(
        facts=_counts(result),
        advice=[advice("miss")] if result.runs and not result.hits else [],
        untrusted={
            "summary": _sentences((headline(result), *explanation(result)), "result.json"),
            "outcomes": outcomes,
            "not_the_reporters": _sentences(changes, "result.json"),
        },
    )
    return Event(reply=reply, files=files)


def of_finding(found: Bisection | Shrinkage | Verification) -> Event:
    facts = found.model_dump(mode="json", include=_FOUND) | {"baseline": _counts(found.baseline)}
    text = findings.as_text(found)
    untrusted: dict[str, object] = {"summary": _cut(text, _FINDING_CHARACTERS, "finding.txt")}
    files = {"finding.txt": text, "finding.json": findings.as_json(found)}
    if isinstance(found, Shrinkage) and found.result:
        facts |= {"before": found.before.model_dump(), "after": found.after.model_dump()}
        untrusted |= _inline(found.result.repro)
        files |= _files(found.result.repro)
    is_cut = found.outcome == "unsure" if isinstance(found, Verification) else found.out_of_time
    reply = Reply(
        complete=isinstance(found, Verification) or not is_cut,
        facts=facts,
        advice=[advice("more-time")] if is_cut else [],
        untrusted=untrusted,
    )
    return Event(reply=reply, files=files)


def adding(event: Event, facts: Mapping[str, object], *more_advice: str) -> Event:
    reply = event.reply or Reply()
    return event.replace(
        reply=reply.replace(facts={**facts, **reply.facts}, advice=[*more_advice, *reply.advice])
    )


def with_basis(event: Event, *, is_judged: bool) -> Event:
    if is_judged:
        return adding(event, {"basis": "judged against the report"})
    return adding(event, {"basis": "trusted, not judged"}, advice("trusted"))
