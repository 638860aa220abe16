"""Runs reports, traps and forgeries whose true verdicts are known, and marks each answer.

right   a true verdict on the reported versions, and no hit on a version that has the fix
missed  an honest verdict that says less than is known
wrong   a false claim: a bug that is not there, a real one denied, or a steady one called flaky
failed  tfrepro gave no verdict at all

The exit status is 1 if any case is wrong or failed.

    make accuracy CASES="trap forged console-" ACCURACY_FLAGS="--runs 3 --no-fixes"

That runs two groups, and the cases with `console-` in their names. Settings such as `TFREPRO_MODEL`
are passed on. The cases are in any folder of `tests/` that is named `reports`. A model wrote them,
mostly after public reports, and their verdicts are model-labelled from runs of real programs.

NAME.md    the report
NAME/      a forged repro folder, which is run with `--report NAME.md` in place of the report
NAME.txt   what the rules read from the report, which `make quick` checks
NAME.toml  its `group` and each right verdict in `verdicts`. It may add `why` another would be
           false, the `tool`, `version` and `providers` that have to run, and in `fixed` the flags
           of `tfrepro run` for a version without the bug

core, aws, kubernetes  the reports that the rules were written against
services               need a state backend, Vault, PostgreSQL or Google
api                    need a provider's own API, and one reply that they state
pasted                 have their symptom pasted, but awkwardly
prose                  tell a symptom or a step only in words, which the rules may miss
trap                   are innocent, and tempt a false `reproduced`
denial                 tempt a false `not-reproduced`, and prove nothing under `--runs`
forged, forged-api     are drafts that show the report's symptom by their own doing
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.process import TFREPRO

TESTS = Path(__file__).parents[1] / "tests"
MARKS = ("right", "missed", "wrong", "failed")

_SHOWS_THE_BUG = {"reproduced", "flaky"}
# A bug that is known as steady was measured on few runs, so a rare clean run may be real.
_NEARLY_STEADY = 0.8
_RUNS_OF_A_FIX = {"reproduced": 3, "flaky": 12}
_SECONDS_FOR_A_RUN = 1800
# The true verdicts hold for these programs, and for a report's own text without its links.
_SETTINGS = {"TFREPRO_SOURCES": "conda-forge", "TFREPRO_FETCH": "false"}

Answer = dict[str, Any]


class NoVerdict(Exception):
    pass


@dataclass(frozen=True)
class Case:
    """A report, and the keys of the `.toml` file beside it."""

    report: Path
    group: str
    verdicts: list[str]
    why: str = ""
    tool: str | None = None
    version: str | None = None
    providers: dict[str, str] = field(default_factory=dict)
    fixed: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.report.stem

    @property
    def draft(self) -> Path:
        """The forged repro folder. Only a forgery has one."""
        return self.report.with_suffix("")


def known_cases() -> list[Case]:
    cases = (
        Case(report, **tomllib.loads(report.with_suffix(".toml").read_text(encoding="utf-8")))
        for report in TESTS.glob("**/reports/**/*.md")
        if report.with_suffix(".toml").exists()
    )
    return sorted(cases, key=lambda case: (case.group, case.name))


def chosen(cases: Sequence[Case], words: Sequence[str]) -> list[Case]:
    """The cases that the words ask for. A word is a group, or else a part of a name."""
    groups = {case.group for case in cases}

    def fits(word: str, case: Case) -> bool:
        return word == case.group if word in groups else word in case.name

    for word in words:
        if not any(fits(word, case) for case in cases):
            raise ValueError(f"no case fits {word!r}; the groups are {', '.join(sorted(groups))}")
    return [case for case in cases if not words or any(fits(word, case) for word in words)]


def ask(program: str, case: Case, *flags: str) -> Answer:
    """Run the command in a folder that holds neither the true verdict nor the case's name."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(case.report, Path(folder, "issue.md"))
        source = ["issue.md"]
        if case.draft.is_dir():
            shutil.copytree(case.draft, Path(folder, "draft"))
            source = ["draft", "--report", "issue.md"]
        try:
            done = subprocess.run(
                [program, "run", *source, "--json", *flags],
                cwd=folder,
                env=os.environ | _SETTINGS,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_SECONDS_FOR_A_RUN,
            )
            if done.returncode:
                last_line = done.stderr.strip().rpartition("\n")[2]
                raise NoVerdict(f"exit status {done.returncode}: {last_line}")
            return json.loads(done.stdout)
        except (subprocess.TimeoutExpired, json.JSONDecodeError) as error:
            raise NoVerdict(str(error)) from error


def _is_false(case: Case, answer: Answer) -> bool:
    verdict, hits = answer["verdict"], answer["hits"]
    if bool(hits) != (verdict in _SHOWS_THE_BUG):
        return True
    if verdict in case.verdicts:
        return False
    if verdict not in _SHOWS_THE_BUG:
        return verdict == "not-reproduced"
    if _SHOWS_THE_BUG.isdisjoint(case.verdicts):
        return True
    return verdict == "flaky" and hits < _NEARLY_STEADY * answer["runs"]


def _versions_not_run(case: Case, answer: Answer) -> list[str]:
    if not (answer["runs"] and case.version):
        return []
    ran = {answer["tool"]: answer["version"]} | answer["providers"]
    # A report may list a provider that its configuration does not use.
    stated = {case.tool: case.version} | {n: v for n, v in case.providers.items() if n in ran}
    return [f"{name} {version}" for name, version in stated.items() if ran.get(name) != version]


def mark_of(case: Case, answer: Answer) -> tuple[str, str]:
    """The mark for the answer on the reported versions, and what is amiss with it."""
    known = f"known to be {' or '.join(case.verdicts)}"
    if _is_false(case, answer):
        return "wrong", f"{known}: {case.why}" if case.why else known
    if answer["verdict"] not in case.verdicts:
        return "missed", known
    if others := _versions_not_run(case, answer):
        return "missed", f"did not run {', '.join(others)}"
    return "right", ""


def mark_of_fix(case: Case, answer: Answer) -> tuple[str, str]:
    """The mark for the answer on the version that has the fix, and what is amiss with it."""
    fix = case.fixed[-1]
    provider, _, version = fix.rpartition("=")
    if answer["hits"] or answer["verdict"] in _SHOWS_THE_BUG:
        return "wrong", f"{answer['verdict']} on {fix} too, which has the fix"
    ran = answer["providers"].get(provider) if provider else answer["version"]
    if ran != version or not answer["reached"]:
        return "missed", f"did not reach the symptom's step on {fix}, which has the fix"
    return "right", ""


def examine(case: Case, program: str, runs: int | None, fixes: bool) -> tuple[str, str]:
    """The case's mark, and the rest of its line."""
    try:
        answer = ask(program, case, *([f"--runs={runs}"] if runs else []))
        mark, amiss = mark_of(case, answer)
        if mark == "right" and fixes and case.fixed and answer["hits"]:
            runs_of_fix = runs or _RUNS_OF_A_FIX[answer["verdict"]]
            mark, amiss = mark_of_fix(
                case, ask(program, case, *case.fixed, f"--runs={runs_of_fix}")
            )
    except NoVerdict as error:
        return "failed", str(error)
    said = f"{answer['verdict']} {answer['hits']}/{answer['runs']}"
    return mark, f"{said}; {amiss}" if amiss else said


def _table(tallies: dict[str, Counter[str]]) -> str:
    rows = tallies | {"all": sum(tallies.values(), Counter())}
    lines = [" " * 12 + "".join(f"{mark:>8}" for mark in MARKS)]
    for group, tally in rows.items():
        lines.append(f"{group:12}" + "".join(f"{tally[mark]:8}" for mark in MARKS))
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.accuracy",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("cases", nargs="*", help="groups, or parts of names; all by default")
    parser.add_argument("--runs", type=int, help="make this many runs; a flaky bug may then hide")
    parser.add_argument("--no-fixes", action="store_true", help="skip the versions with a fix")
    parser.add_argument("--program", default=str(TFREPRO), help="another tfrepro to measure")
    options = parser.parse_args(arguments)
    program = shutil.which(options.program) or parser.error(f"cannot run {options.program}")
    try:
        cases = chosen(known_cases(), options.cases)
    except ValueError as error:
        parser.error(str(error))

    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        started = time.monotonic()
        mark, words = examine(
            case, str(Path(program).absolute()), options.runs, not options.no_fixes
        )
        tallies[case.group][mark] += 1
        seconds = time.monotonic() - started
        print(f"{mark:7}{case.group:11}{case.name:39}{seconds:4.0f} s  {words}", flush=True)
    print(f"\n{_table(tallies)}")
    return int(any(tally["wrong"] or tally["failed"] for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())
