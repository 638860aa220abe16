"""Makes a regression test of a repro, and runs it before anybody relies on it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from tfrepro.fetch.calls import calls_in
from tfrepro.fetch.checkout.checkout import Checkout
from tfrepro.fetch.checkout.naming import named
from tfrepro.hcl.parts import compact
from tfrepro.hcl.syntax import quoted
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.lab.lab import Lab
from tfrepro.model.files import folder_of
from tfrepro.model.modules import AS_REPORTED, HOME, Revision
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.steps import MAX_STEPS, Command
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom, OutputSymptom, Symptom
from tfrepro.model.versions import LATEST, Pins, Versions, order
from tfrepro.progress import doing
from tfrepro.searches.probing import probe_of
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.good import good_versions
from tfrepro.searches.regression.layout import Tested, Tftest, tftest
from tfrepro.searches.regression.runs import VARIABLE_FILES

# A value that the plan would change may not be known yet, and each CLI has its words for that.
_FAILED_ASSERTION = re.compile(r"Error: (?:Test assertion failed|Unknown condition)")
# Beside `HOME`, so that relative sources hold, and so that the runner takes the files as they are.
_COPY = f"{posixpath.dirname(HOME)}/repository/"
_PASSED = OutputSymptom(present=("Success!",), absent=("0 passed",), exit_status=0, step=2)


@dataclass(frozen=True, kw_only=True)
class Regression:
    test: Tftest
    # The runs of the test itself. `good` is None if no version was seen to be free of the bug.
    bad: Result
    good: Result | None


def ran_on(result: Result) -> str:
    programs = {result.tool: result.version, **result.providers}
    versions = ", ".join(f"{name} {version}" for name, version in programs.items())
    return f"the module at {result.module}, with {versions}" if result.module else versions


def _can_run(version: str | None, test: Tftest) -> bool:
    return bool(version and order(version) >= order(test.least_version))


def _ending(result: Result) -> str:
    other = next((outcome for outcome in result.outcomes if not outcome.hit), None)
    return other.label if other else "it passes"


def _in_repository(lab: Lab, baseline: Result) -> tuple[Result, Tested | None]:
    """With the module's files in its repro, if it uses the repository's own."""
    repro, checkout, revision = baseline.repro, lab.modules.checkout, baseline.module
    if not (repro.module and checkout and revision):
        return baseline, None
    if repro.module.earlier:
        raise NoTest("the steps upgrade the module, and a test has only the checkout")
    served, tree = lab.modules.served(repro, revision.commit), checkout.tree(revision)
    paths, example = {*served.files, *served.binaries}, repro.module.example
    calls = (
        named(call.source)
        for path, text in tree.configuration.items()
        if folder_of(path) == example
        for call in calls_in(path, text)
    )
    changed = (p for p, _ in repro.every_file() if not p.endswith(VARIABLE_FILES))
    if example and (any(changed) or any(c and c.package in checkout.packages for c in calls)):
        # The example was repaired, or would test a release. The test gets a copy of its own.
        inside = (path for path in paths if path.startswith(f"{HOME}/"))
        paths = {path for path in inside if not path.startswith(f"{HOME}/{example}/")}
    used = (f for f in sorted(tree.folders) if f"{HOME}/{f}" in map(folder_of, paths))
    folder = checkout.folder if checkout.folder in tree.folders else next(used, "")
    return baseline.replace(repro=served.repro), Tested(folder or ".", paths)


def _other_revisions(checkout: Checkout, bad: Revision) -> Iterator[str]:
    """Where a fix may be, and else the release before the bad one."""
    repository = checkout.repository
    earlier = [r for r in repository.releases_in(bad.commit) if r.commit != bad.commit]
    seen = {bad.commit}
    for revision in (repository.chosen(checkout.ref or "HEAD"), repository.default, *earlier[-1:]):
        if revision.commit not in seen:
            seen.add(revision.commit)
            yield revision.ref


@dataclass(frozen=True)
class _Examiner:
    lab: Lab
    baseline: Result
    runs: int

    def _checkout(self, test: Tftest, revision: Revision) -> tuple[dict[str, str], dict[str, str]]:
        """What the repro takes from the repository, and the folder that `test` is run in."""
        repro = self.baseline.repro
        source = quoted("./" + posixpath.normpath(f"{HOME}/{test.folder}"))
        calling = repro.files | {"tested.tf": f'module "tested" {{\n  source = {source}\n}}\n'}
        served = self.lab.modules.served(repro.replace(files=calling), revision.commit)
        files, binaries = (
            {path.replace(f"{HOME}/", _COPY, 1): content for path, content in some.items()}
            for some in (served.files, served.binaries)
        )
        return files, binaries

    def _run(self, test: Tftest, like: Result, symptom: Symptom) -> Result:
        """The files exactly as they are handed over, on the versions of an earlier result."""
        home = _COPY if like.module else ""
        files, binaries = self._checkout(test, like.module) if like.module else ({}, {})
        version = like.version if _can_run(like.version, test) else LATEST
        steps = (("init",), ("test", f"-filter={test.path}"))
        repro = Repro(
            versions=Versions(tool=like.tool, version=version, providers=like.providers),
            files=files | {home + path: text for path, text in test.files.items()},
            binaries=binaries | {home + path: data for path, data in test.binaries.items()},
            steps=[
                Command(args=a, directory=posixpath.normpath(home + test.folder)) for a in steps
            ],
            symptom=symptom,
            replies=self.baseline.repro.replies,
        )
        with doing("running the exported test"):
            result = self.lab.measure(repro, Request(runs=self.runs))
        if not result.runs:
            raise NoTest(f"it cannot be run: {'; '.join(r.subject for r in result.reasons)}")
        return result.replace(module=like.module)

    def _formatted(self, test: Tftest) -> Tftest:
        """As `fmt -check` wants it, since a module's repository is likely to run that."""
        texts = {p: compact(t) for p, t in test.files.items() if p.endswith((".tf", ".tftest.hcl"))}
        paths, seen = list(texts)[:MAX_STEPS], list[Observation]()
        repro = Repro(
            versions=Versions(tool=self.baseline.tool, version=self.baseline.version),
            steps=[Command(args=("fmt", "-"), stdin=texts[p], may_fail=True) for p in paths],
        )
        with self.lab.watcher.overheard(lambda observation, _: seen.append(observation)):
            self.lab.measure(repro, Request(runs=1))
        done = (step for run in seen[:1] for step in run.steps if not step.failed)
        return replace(test, files={**test.files, **{paths[s.number - 1]: s.output for s in done}})

    def elsewhere(self, good: Pins, ref: str | None) -> Result:
        """The repro itself on other versions."""
        bad = self.baseline
        pins = Pins(
            tool=good.tool or bad.tool,
            version=good.version or bad.version,
            providers=bad.providers | good.providers,
        )
        ref = ref or (bad.module.commit if bad.module else None)
        request = Request(pins=pins, module_ref=ref, runs=self.runs)
        with doing("trying a version that should be free of the bug"):
            return self.lab.measure(bad.repro, request)

    def control(self, good: Pins, ref: str | None) -> Result | None:
        """None unless those versions are seen to be free of the bug."""
        result = self.elsewhere(good, ref)
        return result if probe_of(result, good).state == "clean" else None

    def examined(self, test: Tftest, control: Result | None) -> Regression:
        symptom = self.baseline.repro.symptom
        test = self._formatted(test) if self.baseline.module else test
        if isinstance(symptom, ErrorSymptom | CrashSymptom):
            bad = self._run(test, self.baseline, symptom.replace(step=2))
            is_right = bad.verdict == Verdict.REPRODUCED
        else:
            bad = self._run(test, self.baseline, _PASSED)
            labels = [outcome.label for outcome in bad.outcomes]
            is_right = bool(labels) and all(map(_FAILED_ASSERTION.search, labels))
        if not is_right:
            why = f"on {ran_on(bad)}, the test does not fail as the repro does ({_ending(bad)})"
            if bad.version != self.baseline.version:
                why += f". {self.baseline.version} cannot run it: it takes {test.least_version}"
            raise NoTest(why)
        # A good release of the CLI is no use if a newer one has to take its place.
        if not control or not (
            control.version == self.baseline.version or _can_run(control.version, test)
        ):
            return Regression(test=test, bad=bad, good=None)
        good = self._run(test, control, _PASSED)
        if good.verdict != Verdict.REPRODUCED:
            raise NoTest(f"it fails on {ran_on(good)} too, where the bug is not ({_ending(good)})")
        return Regression(test=test, bad=bad, good=good)


def _given_control(examiner: _Examiner, good: Pins, ref: str | None) -> Result:
    result = examiner.elsewhere(good, ref)
    probe = probe_of(result, good)
    if probe.state == "unavailable":
        raise NoTest(f"the version given as good cannot be run: {probe.quote}")
    if probe.state != "clean":
        raise NoTest(f"the repro does not run clean on what was given as good: {ran_on(result)}")
    return result


def _found_control(examiner: _Examiner, reported: Pins | None) -> Result | None:
    checkout, bad = examiner.lab.modules.checkout, examiner.baseline.module
    tries = [(Pins(), ref) for ref in _other_revisions(checkout, bad)] if checkout and bad else []
    if reported and reported.providers.keys() <= examiner.baseline.providers.keys():
        return examiner.control(reported, None)
    return next(filter(None, (examiner.control(*one) for one in tries)), None)


def regression(lab: Lab, repro: Repro, request: Request, good: Sequence[str] = ()) -> Regression:
    """`good` is as `--good` takes it, in place of the versions that the report calls good."""
    uses_module = good and lab.modules.adopted(repro, request.parsed_report).module
    pins, ref = good_versions(good, lab.modules.checkout if uses_module else None)
    # The checkout's own ref is where a fix may be, unless another is named as that.
    request = request.replace(module_ref=None if ref else AS_REPORTED)
    baseline = lab.investigate(repro.replace(good=None), request)
    if baseline.verdict != Verdict.REPRODUCED:
        why = "it could pass by chance" if baseline.hits else "there is no bug for it to show"
        raise NoTest(f"{why}, as the verdict is {baseline.verdict} (`tfrepro run` says more)")
    whole, tested = _in_repository(lab, baseline)
    real, mocked = (tftest(whole, tested, mocks=mocks) for mocks in (False, True))
    examiner = _Examiner(lab, baseline, request.runs or MIN_RUNS)
    control = _given_control(examiner, pins, ref) if good else _found_control(examiner, repro.good)
    # With mocks a test needs no account, but they hide whatever lies in a provider.
    if mocked.mocked:
        with suppress(NoTest):
            return examiner.examined(mocked, control)
    return examiner.examined(real, control)
