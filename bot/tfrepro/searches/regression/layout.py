"""The files of a test, and where they go."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from tfrepro.emulators.choice import is_remote
from tfrepro.fetch.calls import Target, calls_in, pointed_at, source_base
from tfrepro.hcl.requirements import CLI, allow_versions, provider_name, provider_sources
from tfrepro.hcl.syntax import quoted
from tfrepro.model.files import LOCK_FILE, folder_of
from tfrepro.model.modules import HOME
from tfrepro.model.result import Result
from tfrepro.output.secrets import masked
from tfrepro.output.text import one_line, printable
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.conditions import WATCHED_OUTPUT, asserted
from tfrepro.searches.regression.runs import VARIABLE_FILES, Run, runs_of
from tfrepro.templating import render

# The first releases of either CLI that have `test`, `mock_provider` and `state_key`.
_TEST, _MOCKS, _STATE_KEY = "1.6", "1.7", "1.11"
_ANY_LATER = "9999.0.0"
_NAME_CHARACTERS = 50


@dataclass(frozen=True)
class Tested:
    """The repository's own module, for a test that is to lie in that repository."""

    # The folder of the repository that gets `tests/`.
    folder: str
    # Of the repro's files, those that the repository has already.
    paths: Collection[str]


@dataclass(frozen=True, kw_only=True)
class Tftest:
    files: Mapping[str, str]
    binaries: Mapping[str, str]
    # Where `terraform test` is run, and the test's file from there.
    folder: str
    path: str
    least_version: str
    mocked: tuple[str, ...]
    asserts: bool
    applies: bool


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def _source(target: str, start: str) -> str:
    path = posixpath.relpath(f"/{target}", f"/{start}")
    return path if path.startswith("../") else {".": "./", "..": "../"}.get(path, f"./{path}")


def _name(title: str) -> str:
    words = "_".join(re.findall("[a-z0-9]+", title.lower()))
    cut = words if len(words) <= _NAME_CHARACTERS else words[:_NAME_CHARACTERS].rpartition("_")[0]
    return cut or "regression"


def _unpinned(files: Mapping[str, str], result: Result) -> dict[str, str]:
    """A constraint that holds the test to the bad release would keep every fix out."""
    for name, version in {CLI: result.version, **result.providers}.items():
        opened = allow_versions(files, {name: _ANY_LATER})
        files = {p: t.replace(f'"{_ANY_LATER}"', f'">= {version}"') for p, t in opened.items()}
    return dict(files)


@dataclass(frozen=True)
class _Stage:
    """The reporter's files as some runs see them, moved from under `origin` to under `home`."""

    files: Mapping[str, str]
    binaries: Mapping[str, str]
    origin: str
    home: str
    module: Tested | None

    def moved(self, path: str) -> str:
        is_reporters = any(path in (own, folder_of(own)) for own in (*self.files, *self.binaries))
        if self.module and not is_reporters and f"{path}/".startswith(f"{HOME}/"):
            return posixpath.relpath(f"/{path}", f"/{HOME}")
        return _joined(self.home, posixpath.relpath(f"/{path}", f"/{self.origin}"))

    def written(self) -> dict[str, str]:
        written = {}
        for path, text in self.files.items():
            targets = {
                call: Target(self.moved(_joined(source_base(path), call.source)), False)
                for call in calls_in(path, text)
                if self.module and call.source.startswith(("./", "../"))
            }
            written[self.moved(path)] = pointed_at(self.moved(path), text, targets)
        return written


def _stages(result: Result, runs: list[Run], name: str, module: Tested | None) -> list[_Stage]:
    """One for each run. Runs on the same files share one."""
    repro, root = result.repro, runs[0].folder
    found: list[_Stage] = []
    for run in runs:
        files, binaries = (
            {
                path: content
                for path, content in some.items()
                if not path.endswith((LOCK_FILE, *VARIABLE_FILES))
                and not (module and path in module.paths)
            }
            for some in (repro.files_at(run.step), repro.binaries_at(run.step))
        )
        files = _unpinned(files, result)
        if same := [s for s in found if (s.files, s.binaries) == (files, binaries)]:
            found.append(same[0])
        elif module:
            folders = [f"/{folder_of(path)}" for path in (*files, *binaries)]
            origin = posixpath.commonpath(folders or ["/"])[1:] or "."
            home = f"tests/{name}_step_{run.step}" if found else f"tests/{name}"
            found.append(_Stage(files, binaries, origin, _joined(module.folder, home), module))
        else:
            home = _joined(root, f"tests/{name}_step_{run.step}") if found else "."
            found.append(_Stage(files, binaries, ".", home, None))
    return found


def _local_names(result: Result, files: Mapping[str, str]) -> tuple[str, ...]:
    """Of the providers that would need an account."""
    sources = provider_sources(files.items()).values()
    local = {provider_name(source): name for named in sources for name, source in named.items()}
    remote = (provider for provider in result.providers if is_remote([provider]))
    return tuple(local.get(provider, provider.partition("/")[2]) for provider in remote)


def _comment(text: str) -> str:
    return printable(one_line(masked(text)))[:200]


def tftest(result: Result, module: Tested | None = None, *, mocks: bool = False) -> Tftest:
    """For a result with hits. A test of the repository's own module lies in its `tests/`."""
    repro, name = result.repro, _name(result.repro.title)
    test = asserted(runs_of(repro), result)
    stages, root = _stages(result, test.runs, name, module), test.runs[0].folder
    folder = module.folder if module else root
    files = {path: text for stage in stages for path, text in stage.written().items()}
    roots = [stage.moved(root) for stage in stages]
    if test.watched:
        if roots[-1] not in map(folder_of, files):
            raise NoTest("to see a change, a test would have to add an output to the module")
        watching = render("export/watched.tf.j2", name=WATCHED_OUTPUT, value=test.watched)
        files[_joined(roots[-1], f"{WATCHED_OUTPUT}.tf")] = watching
    asserts = bool(test.runs[-1].condition)
    # A mock makes its values up, so an assertion on them would prove nothing.
    mocked = _local_names(result, repro.files) if mocks and not asserts else ()
    has_edits = len(set(roots)) > 1
    path = f"tests/{name}.tftest.hcl"
    files[_joined(folder, path)] = render(
        "export/regression.tftest.hcl.j2",
        title=_comment(repro.title),
        source=_comment(repro.source),
        message=f"The reported bug is there: {_comment(repro.title)}".removesuffix(": "),
        mocked=mocked,
        runs=[
            (run, None if at == folder else _source(at, folder))
            for run, at in zip(test.runs, roots, strict=True)
        ],
        state_key=name if has_edits else None,
        quoted=quoted,
    )
    return Tftest(
        files=files,
        binaries={s.moved(path): data for s in stages for path, data in s.binaries.items()},
        folder=folder,
        path=path,
        least_version=_STATE_KEY if has_edits else _MOCKS if mocked else _TEST,
        mocked=mocked,
        asserts=asserts,
        applies=any(run.command == "apply" for run in test.runs),
    )
