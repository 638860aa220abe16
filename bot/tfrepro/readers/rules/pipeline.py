"""From a thread to a repro: files, versions, steps and symptom, in that order."""

import re

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.repro import Note, Repro, diff_of
from tfrepro.model.steps import Command, Shell, Step
from tfrepro.model.symptoms import HangSymptom
from tfrepro.model.testimony import Testimony
from tfrepro.model.thread import Post, Thread
from tfrepro.readers.rules.files.layout import ask_for_config, read_files
from tfrepro.readers.rules.links import note_failed_links
from tfrepro.readers.rules.reading import Reading
from tfrepro.readers.rules.repair.tidy import tidy
from tfrepro.readers.rules.steps.implied import add_inits
from tfrepro.readers.rules.steps.script import Move, Script, edit_between
from tfrepro.readers.rules.steps.sequence import read_steps
from tfrepro.readers.rules.symptoms.choice import is_intermittent, read_symptom
from tfrepro.readers.rules.symptoms.diffs import is_perpetual
from tfrepro.readers.rules.symptoms.failures import failure_in
from tfrepro.readers.rules.topics import with_topics
from tfrepro.readers.rules.versions.choice import good_versions, read_versions

_OTHER_PLATFORM = re.compile(
    r"(?i)\bon windows_\w+|\b(?:only (?:\w+ ){0,2}on|specific to) "
    r"(?:windows|mac ?os|macs?|darwin|arm64)"
    r"|\b(?:windows|mac ?os)[- ](?:only|specific)"
)


def _steps(script: Script, focus: Move | None) -> tuple[Step, ...]:
    """A step that is said to fail, or is one of several expressions, must not end the run."""
    steps = []
    for move in script.moves:
        passing = move.fails or move.name == "console"
        if (
            isinstance(move.step, Command | Shell)
            and passing
            and move is not focus
            and move is not script.last_run
        ):
            move.step = move.step.replace(may_fail=True)
        steps.append(move.step)
    return tuple(steps)


def _note_platform(reading: Reading) -> None:
    for passage in reading.own:
        if _OTHER_PLATFORM.search(passage.text) or (
            passage.section == "title" and "windows" in passage.text.lower().split()
        ):
            reading.guess(
                "platform", "the report is from another platform than Linux", passage.where
            )
            return


def _asking_for_versions(repro: Repro) -> Repro:
    """Where a request has to be made anyway, the unstated versions are part of it."""
    if not repro.missing:
        return repro
    tool = "OpenTofu" if repro.versions.tool == "opentofu" else "Terraform"
    wanted = [] if repro.versions.version else [f"the {tool} version"]
    blamed = re.findall(r'in (?:resource|data) "([a-z0-9]+)_', repro.symptom.quote)
    stated = {name.partition("/")[2] for name in repro.versions.providers} | {"terraform"}
    wanted += [f"the version of the {name} provider" for name in blamed if name not in stated]
    return repro.replace(missing=tuple(dict.fromkeys([*repro.missing, *wanted])))


def _read(reading: Reading) -> Repro:
    layout = read_files(reading)
    stated = read_versions(reading, layout.text)
    failure = failure_in(reading)
    script = Script(reading, layout, stated)
    perpetual = failure is None and is_perpetual(reading)
    read_steps(
        script, fails=bool(failure), hangs=isinstance(failure, HangSymptom), perpetual=perpetual
    )
    symptom, focus = read_symptom(script, failure)
    if not script.named("console") and not any(
        isinstance(m.step, Shell) and ".tf" in m.step.script for m in script.moves
    ):
        ask_for_config(reading, layout)
    if script.initial or not script.named("console"):
        add_inits(script)
    note_failed_links(reading)
    _note_platform(reading)
    good, intermittent = good_versions(reading, stated), is_intermittent(script)
    created = reading.thread.opening.created
    return Repro(
        title=reading.title,
        source=reading.thread.source,
        date=created.date() if created else None,
        intermittent=intermittent,
        missing=tuple(dict.fromkeys(reading.missing)),
        unavailable=tuple(dict.fromkeys(reading.unavailable)),
        versions=stated.versions,
        good=good,
        symptom=symptom.replace(step=script.number(focus) if focus else None),
        steps=_steps(script, focus),
        files=script.initial,
        variants=tuple(edit_between(script.initial, files).files for files in layout.variants),
        notes=tuple(dict.fromkeys(reading.notes)),
    )


def extract(thread: Thread) -> Repro:
    reading = Reading(thread)
    try:
        return with_topics(_asking_for_versions(tidy(_read(reading))))
    except ValidationError as error:
        raise BadInput.invalid("the report is past a limit", error) from error


def testimony(thread: Thread) -> Testimony:
    reading = Reading(thread)
    read = _read(reading)
    told = [passage for passage in reading.own if passage.section != "expected"]
    return Testimony(
        code=tuple(p.text for p in reading.own if p.kind not in ("prose", "output")),
        prose="\n".join(p.text for p in told if p.kind == "prose"),
        printed=tuple(
            p.text
            for p in told
            if p.kind == "output" or (reading.is_actual(p) and p.kind != "prose")
        ),
        expected=tuple(p.text for p in reading.own if p.section == "expected"),
        versions="\n".join(p.text for p in told if p.section == "versions"),
        read=read,
    )


def corrected(repro: Repro, markdown: str) -> Repro:
    """The repro with the configuration of a comment in place of its own, if there is any."""
    reading = Reading(Thread(title="", opening=Post(body=markdown)))
    if not any(passage.kind == "hcl" for passage in reading.own):
        return repro
    layout = read_files(reading)
    given = layout.stages[0].files
    folders = {path.rpartition("/")[0] for path in given if path.endswith((".tf", ".tofu"))}
    named = any(
        note.rule == "listing" and not note.text.startswith("unnamed") for note in reading.notes
    )
    kept = {
        path: text
        for path, text in repro.files.items()
        if named or not path.endswith((".tf", ".tofu")) or path.rpartition("/")[0] not in folders
    }
    files = kept | given
    about_files = ("listing", "rebuilt-from-plan", "config-from-comment", "failed-link", "variant")
    notes = [note for note in repro.notes if note.kind != "repair" and note.rule not in about_files]
    note = Note(
        kind="read",
        rule="corrected",
        text="the configuration is the one given with the command",
        diff=diff_of(repro.files, files),
    )
    missing = tuple(text for text in repro.missing if "upgraded from" in text)
    mended = repro.replace(files=files, variants=(), missing=missing, notes=(*notes, note))
    return with_topics(tidy(mended))
