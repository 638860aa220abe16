"""A repro as one POSIX shell script, for whoever has Terraform and no tfrepro."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tfrepro.emulators.choice import is_remote
from tfrepro.emulators.needs import calls_an_api
from tfrepro.errors import BadInput
from tfrepro.hcl.requirements import (
    CLI,
    allow_versions,
    provider_name,
    provider_sources,
    requirements,
)
from tfrepro.hcl.syntax import quoted
from tfrepro.judge.phrases import Vocabulary
from tfrepro.judge.sighting import symptom_step, symptom_window
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom
from tfrepro.model.versions import LATEST, Versions, allows, is_exact, numbers
from tfrepro.output.text import one_line, printable
from tfrepro.report.wording import versions_text
from tfrepro.runner.stages import needed_providers
from tfrepro.templating import render

_PINS_FILE = "tfrepro_versions_override.tf"


@dataclass(frozen=True, kw_only=True)
class _Action:
    """A step that runs something, with the changes that come before it."""

    number: int
    step: Command | Shell | Outside
    remove: list[str]
    write: dict[str, str]
    # The variable that names its CLI.
    cli: str
    switched: bool


def _cli_variable(versions: Versions, reported: Versions) -> str:
    if (versions.tool, versions.version) == (reported.tool, reported.version):
        return "TERRAFORM"
    name = f"{versions.tool}_{versions.version or LATEST}"
    return name.upper().replace(".", "_").replace("-", "_")


def _pinned(repro: Repro, files: dict[str, str], versions: Versions, folder: str) -> dict[str, str]:
    """The files with what holds `init` to the reported providers, as the sandbox's mirror does."""
    now = requirements(files.items())
    final = requirements(repro.files_at(symptom_step(repro)).items())
    wanted = {CLI: versions.version or LATEST, **versions.providers}
    # Where an edit of a constraint is the upgrade, the constraint has the last word.
    wanted = {
        name: version
        for name, version in wanted.items()
        if name in now
        and version != LATEST
        and (now[name] == final.get(name) or allows(now[name], version))
    }
    files = allow_versions(files, {name: v for name, v in wanted.items() if is_exact(v)})
    declared = provider_sources(files.items()).get("" if folder == "." else folder, {})
    named = {provider_name(source): (local, source) for local, source in declared.items()}
    pins = [
        (*named.get(name, (name.partition("/")[2], name)), v if is_exact(v) else f"~> {v}.0")
        for name, v in wanted.items()
        if name != CLI
    ]
    if not pins:
        return files
    cli = versions.version or LATEST
    series = None if cli == LATEST else numbers(cli)[:2]
    text = render("export/pins.tf.j2", pins=pins, series=series, quoted=quoted)
    return files | {f"{folder}/{_PINS_FILE}".removeprefix("./"): text}


def _actions(repro: Repro) -> Iterator[_Action]:
    versions, initialised = repro.versions, None
    written: Mapping[str, str] = {}
    removed: set[str] = set()
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Switch):
            versions = repro.versions.pinned(step)
        elif isinstance(step, Edit):
            removed |= {*step.remove}
            written = {path: text for path, text in written.items() if path not in step.files}
        else:
            overlay = step.files if isinstance(step, Outside) else {}
            files = _pinned(repro, repro.files_at(number) | overlay, versions, step.directory)
            yield _Action(
                number=number,
                step=step,
                remove=sorted({*written, *removed} - files.keys()),
                write={path: text for path, text in files.items() if written.get(path) != text},
                cli=_cli_variable(versions, repro.versions),
                switched=initialised not in (None, versions),
            )
            if not isinstance(step, Outside):
                written, initialised, removed = files, versions, set()


def _phrases(repro: Repro) -> list[str]:
    """The steady words of an error or a crash. Other symptoms take more than a shell to judge."""
    symptom = repro.symptom
    if isinstance(symptom, CrashSymptom):
        message = f"panic: {symptom.message.partition(' (')[0]}"
    elif isinstance(symptom, ErrorSymptom):
        message = f"{symptom.summary}: {symptom.detail}"
    else:
        return []
    vocabulary = Vocabulary.of(text for _, text in repro.every_file())
    return list(dict.fromkeys(" ".join(phrase) for phrase in vocabulary.phrases(message)))


def standalone(repro: Repro) -> str:
    if repro.missing or not symptom_step(repro):
        lacking = "; ".join(repro.missing) or "a step that runs a command"
        raise BadInput(f"there is not enough to export. It lacks: {lacking}")
    versions, phrases = repro.versions, _phrases(repro)
    actions = list(_actions(repro))
    return render(
        "export/run.sh.j2",
        repro=repro,
        actions=actions,
        other_clis=sorted({action.cli for action in actions} - {"TERRAFORM"}),
        versions=versions_text(versions.tool, versions.version, versions.providers),
        symptom_step=symptom_step(repro),
        first_step=symptom_window(repro).start,
        phrases=phrases,
        runs=runs_to_rule_out(STEADY_RATE) if repro.intermittent and phrases else 1,
        remote=is_remote(needed_providers(repro)) and calls_an_api(repro),
        printable=printable,
        one_line=one_line,
    )
