"""A repro as one POSIX shell script, for whoever has Terraform and no tfrepro."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from tfrepro.emulators.choice import Profiles, is_remote
from tfrepro.emulators.exported import Carried, carried
from tfrepro.emulators.needs import calls_an_api, runs_any, used_stores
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
from tfrepro.judge.run_outcome import symptom_step, symptom_window
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.services import SERVICES
from tfrepro.model.steps import Command, Shell, Switch
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom, QuerySymptom, Symptom, WarningSymptom
from tfrepro.model.versions import LATEST, Versions, allows, is_exact, numbers
from tfrepro.output.text import one_line, printable
from tfrepro.report.wording import versions_text
from tfrepro.runner.interpreter import (
    Interpreter,
    Running,
    Script,
    awaiting,
    call,
    environment_of,
    kept,
    together,
)
from tfrepro.runner.query_paths import watched
from tfrepro.runner.shell import functions
from tfrepro.runner.stages import needed_providers
from tfrepro.templating import render

_PINS_FILE = "tfrepro_versions_override.tf"
# What could steer the terminal of whoever reads the script, or hide a part of it.
_CONTROL = re.compile(r"[\x01-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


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


def _as_run(
    repro: Repro, api: Carried | None, versions: Versions, folder: str, files: dict[str, str]
) -> dict[str, str]:
    # Overrides only ask whether the CLI is older than 0.12.
    version = (versions.version or LATEST).replace(LATEST, "1")
    cli = Program(name=versions.tool, version=version, origin="")
    return _pinned(repro, files, versions, folder) | (api.overrides(files, cli) if api else {})


def _environment(step: Running, api: Carried | None) -> dict[str, str]:
    own = {name: value for name, value in environment_of(step).items() if name != "PATH"}
    # `init` has to reach the real registries and release sites.
    is_init = isinstance(step, Command) and step.name == "init"
    return {**api.defaults, **own, **api.environment} if api and not is_init else own


def _scripts(repro: Repro, api: Carried | None) -> Iterator[tuple[int, Script, str]]:
    """Each step that runs something, with its script and the variable that names its CLI."""
    interpreter, versions = Interpreter(repro), repro.versions
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Switch):
            versions = repro.versions.pinned(step)
        elif isinstance(step, Running):
            script = interpreter.script(
                number,
                step,
                versions=versions,
                as_run=partial(_as_run, repro, api, versions, step.directory),
                environment=_environment(step, api),
            )
            yield number, script, _cli_variable(versions, repro.versions)


def _phrases(repro: Repro, check: Symptom) -> list[str]:
    """The steady words of an error, a warning or a crash."""
    if isinstance(check, CrashSymptom):
        message = f"panic: {check.message.partition(' (')[0]}"
    elif isinstance(check, ErrorSymptom):
        message = f"{check.summary}: {check.detail}"
    elif isinstance(check, WarningSymptom):
        message = f"Warning: {check.summary}: {check.detail}"
    else:
        return []
    vocabulary = Vocabulary.of(text for _, text in repro.every_file())
    return list(dict.fromkeys(" ".join(phrase) for phrase in vocabulary.phrases(message)))


def _checks(repro: Repro) -> tuple[Symptom, ...]:
    """The checks of what was seen, or none if any of them takes more than a shell and jq."""
    checks = (repro.symptom, *repro.also)
    return checks if all(isinstance(c, QuerySymptom) or _phrases(repro, c) for c in checks) else ()


def _test(repro: Repro, check: Symptom, number: int) -> str:
    """A command that succeeds if the check holds at this step. Empty where it cannot."""
    if isinstance(check, QuerySymptom):
        is_here = (check.step or repro.last_running_step) == number
        printer = f"step_{number}_{check.of}"
        return call("is_true", printer, check.jq, watched(check.jq)) if is_here else ""
    if number not in symptom_window(repro.replace(symptom=check)):
        return ""
    words = call("has_words", kept(number), *_phrases(repro, check))
    return words if check.kind == "warning" else f"! ended_with {kept(number)} 0 && {words}"


def _taking(repro: Repro, group: list[int]) -> Iterator[str]:
    for number in group:
        if number != group[0]:
            late = f"step {number - 1} ended before step {number} could start"
            yield f"{awaiting(repro, number)} || {call('stray', late)}"
        title = printable(f"Step {number}: {one_line(str(repro.steps[number - 1]))}")
        yield call("take", kept(number), title, f"step_{number}") + " &" * (len(group) > 1)
    if len(group) > 1:
        yield "wait"


def _judging(repro: Repro, number: int, script: Script) -> tuple[list[str], list[str], list[str]]:
    """Whether the step went as it must, which checks hold, and whether the run goes on."""
    step, name = repro.steps[number - 1], kept(number)
    passed = call("ended_with", name, f"[{''.join(map(str, script.successes))}]")
    musts, goes_on = [], [f'{passed} || stray "step {number} ended with status $status"']
    if isinstance(step, Command | Shell):
        if step.signal:
            musts.append(f"was_signalled {name} || stray 'step {number} ended before its signal'")
        if step.must_fail:
            musts.append(f"! {passed} || stray 'step {number} has to fail, and did not'")
        if step.goes_on_failure:
            goes_on = []
    tests = (_test(repro, check, number) for check in _checks(repro))
    return musts, [f"{test} && held {n}" for n, test in enumerate(tests, 1) if test], goes_on


def _one_run(repro: Repro, scripts: dict[int, Script], clis: dict[int, str]) -> Iterator[str]:
    is_failure = isinstance(repro.symptom, ErrorSymptom | CrashSymptom) and not repro.also
    outcome = "failed in the reported words" if is_failure else "showed the reported symptom"
    for group in together(repro, range(1, len(repro.steps) + 1)):
        yield f'use "${clis[group[0]]}"'
        yield from _taking(repro, group)
        judged = {number: _judging(repro, number, scripts[number]) for number in group}
        yield from (line for musts, _, _ in judged.values() for line in musts)
        for number, (_, tests, _) in judged.items():
            if tests:
                yield from (*tests, call("stop_if_all_held", f"step {number} {outcome}"))
        yield from (line for _, _, goes_on in judged.values() for line in goes_on)


def _functions(repro: Repro, scripts: dict[int, Script], clis: dict[int, str]) -> dict[str, str]:
    bodies = {}
    for number, script in scripts.items():
        bodies[f"step_{number}"] = script.text
        bodies |= {f"step_{number}_{of}": text for of, text in sorted(script.documents.items())}
    return bodies | {"one_run": "".join(f"  {line}\n" for line in _one_run(repro, scripts, clis))}


def _with_api(bodies: dict[str, str], api: Carried | None) -> dict[str, str]:
    if not api:
        return bodies
    start = f"  {call('start_api', shlex.join(api.requirements))}\n"
    programs = "".join(f"{call('put_program', *file)}\n" for file in api.files.items())
    return bodies | {"one_run": start + bodies["one_run"], "put_programs": programs}


def _spelt_out(bodies: dict[str, str]) -> tuple[dict[str, str], str]:
    """Control characters, which only stand in single quotes, as variables; and what sets those."""
    variables: dict[str, str] = {}

    def variable(found: re.Match[str]) -> str:
        name = f"tfrepro_u{ord(found[0]):04x}"
        variables[name] = "".join(f"\\{byte:03o}" for byte in found[0].encode())
        return f"""'"${name}"'"""

    bodies = {name: _CONTROL.sub(variable, body) for name, body in bodies.items()}
    return bodies, "".join(f"{name}=$(printf '{code}')\n" for name, code in variables.items())


def _clients(repro: Repro) -> list[str]:
    """The programs with which shell steps reach a server."""
    names = (name for service in SERVICES.values() for name in service.commands)
    return [name for name in names if runs_any(repro, [name])]


def _reaches_a_server(repro: Repro) -> bool:
    by_provider = is_remote(needed_providers(repro)) and calls_an_api(repro)
    return by_provider or bool(used_stores(repro) or _clients(repro))


def _needs(repro: Repro) -> dict[str, str]:
    needs = {}
    if any(isinstance(step, Shell) for step in repro.steps):
        needs["bash"] = "which runs the shell steps"
    if any(isinstance(check, QuerySymptom) for check in _checks(repro)):
        needs["jq"] = "which answers the queries"
    if any(map(repro.binaries_at, range(len(repro.steps) + 1))):
        needs["base64"] = "which writes the binary files"
    return needs | dict.fromkeys(_clients(repro), "which a shell step runs")


def standalone(repro: Repro, profiles: Profiles | None = None) -> str:
    if repro.missing or not symptom_step(repro):
        lacking = "; ".join(repro.missing) or "a step that runs a command"
        raise BadInput(f"there is not enough to export. It lacks: {lacking}")
    versions, checks = repro.versions, _checks(repro)
    api = carried(repro, needed_providers(repro), profiles or {})
    library = ["steps.sh", "exported.sh", *["exported_api.sh"] * bool(api)]
    editors = dict.fromkeys(("bash", "jq") if api else (), "which edits the API's answers")
    steps = list(_scripts(repro, api))
    scripts, clis = {n: script for n, script, _ in steps}, {n: cli for n, _, cli in steps}
    bodies, controls = _spelt_out(_with_api(_functions(repro, scripts, clis), api))
    return render(
        "export/run.sh.j2",
        repro=repro,
        controls=controls,
        functions=bodies,
        library="\n".join(map(functions, library)),
        needs=editors | _needs(repro),
        sends_signals=any(isinstance(s, Command | Shell) and s.signal for s in repro.steps),
        other_clis=sorted({*clis.values()} - {"TERRAFORM"}),
        versions=versions_text(versions.tool, versions.version, versions.providers),
        symptom_step=symptom_step(repro),
        checks=len(checks),
        runs=runs_to_rule_out(STEADY_RATE) if repro.intermittent and checks else 1,
        remote=not api and _reaches_a_server(repro),
        api=api,
        printable=printable,
        one_line=one_line,
    )
