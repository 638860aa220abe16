"""Fills the templates that a model reads."""

from collections.abc import Mapping

from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command
from tfrepro.model.thread import Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.output.text import plain
from tfrepro.readers.protocol import Judgement
from tfrepro.templating import render

# In characters. Together they keep a first request to about 40,000 tokens.
_OPENING_POST = 50_000
_COMMENTS = 24_000
_ATTACHMENTS = 30_000
_FILES = 30_000
_OUTPUT = 14_000
_SHORTEST_SHARE = 600


def folder_of(draft: Repro) -> tuple[str, dict[str, str | bytes]]:
    """A draft as a model may write it."""
    return write_repro(draft.replace(notes=(), variants=(), missing=(), unavailable=()))


def clipped(text: str, limit: int = _OUTPUT) -> str:
    """Both ends of it."""
    text = text.strip("\n")
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"


def _shared(texts: Mapping[str, str], limit: int) -> dict[str, str]:
    """What short texts leave of the limit goes to the long ones."""
    names = list(texts)[: limit // _SHORTEST_SHARE]
    fitted = {}
    for done, name in enumerate(sorted(names, key=lambda name: len(texts[name]))):
        fitted[name] = clipped(texts[name], max(limit // (len(names) - done), 2))
        limit -= len(fitted[name])
    return {name: fitted[name] for name in names}


def account_of(judgement: Judgement) -> str:
    result, seen = judgement.result, judgement.observation
    records = seen.steps if seen else ()
    # An opening `init` that went well prints the same page every time.
    steps = result.repro.steps
    is_routine = (
        len(records) > 1
        and not records[0].failed
        and isinstance(steps[0], Command)
        and steps[0].args == ("init",)
        and all(check.step != 1 for check in result.repro.checks)
    )
    records = records[1:] if is_routine else records
    # A run may also print a secret of the repository's own module, which is no part of the report.
    printed = without_secrets({str(r.number): plain(r.output) for r in records})
    outputs = _shared(printed, _OUTPUT)
    return render(
        "llm/judgement.j2",
        result=result,
        records=[(r, outputs[str(r.number)]) for r in records if str(r.number) in outputs],
        requests="\n".join(one.transcript for one in (seen.exchanges if seen else ())),
        clipped=clipped,
    )


def report(thread: Thread, draft: Repro, judgement: Judgement, expect: str | None) -> str:
    comments = {
        f"{number}, by {post.author or 'someone'}": post.body
        for number, post in enumerate(thread.comments, 1)
    }
    attached = {
        f"{path}, from {attachment.url}": text
        for attachment in thread.attachments
        for path, text in attachment.files.items()
    }
    posts = {
        "opening": clipped(thread.opening.body, _OPENING_POST),
        "comments": _shared(comments, _COMMENTS),
        "attached": _shared(attached, _ATTACHMENTS),
    }
    manifest, files = folder_of(draft)
    texts = {path: text for path, text in files.items() if isinstance(text, str)}
    return render(
        "llm/report.j2",
        thread=thread,
        files=_shared({"repro.toml": manifest, **texts}, _FILES),
        judgement=account_of(judgement),
        expect=expect,
        **posts,
    )
