"""Points a repro at the checkout, in whichever way the report names the module."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from tfrepro.fetch.addresses import without_password
from tfrepro.fetch.calls import Call, Target, calls_in, is_config, pointed_at, source_base
from tfrepro.fetch.checkout.checkout import Checkout
from tfrepro.fetch.checkout.naming import Named, named
from tfrepro.fetch.checkout.tree import Tree
from tfrepro.fetch.folders import resolved
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.lab.module.refs import Choice, Refs
from tfrepro.model.diffs import diff_of
from tfrepro.model.modules import HOME, MAX_EARLIER_REFS, OwnModule
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Step, Switch
from tfrepro.repair.absent import ask_for_modules
from tfrepro.repair.layers import all_files, rewritten
from tfrepro.repair.tidy import tidy

_META_ARGUMENTS = {"source", "version", "count", "for_each", "providers", "depends_on"}
_EXAMPLES = re.compile(r"(?:^|/)(?:_?examples?|samples?|tests?|fixtures)(?:/|$)")
# The rules add these only to a request that has to be made anyway.
_ALSO_ASKED = re.compile(r"the (?:\w+ version|version of the \S+ provider)")


@dataclass(frozen=True)
class _Lead:
    """Where one call leads."""

    # From the repository's root.
    folder: str
    choice: Choice
    name: Named | None = None
    # Why it is only a guess that the module is meant, if it is.
    guess: str = ""


def home_of(path: str) -> tuple[str, str] | None:
    """The folder that stands for the repository's root, and the rest of a path under it."""
    found = re.fullmatch(rf"({HOME}(?:-\d+)?)(?:/(.*))?", path)
    return (found[1], found[2] or "") if found else None


def _without_stubs(repro: Repro) -> Repro:
    """The rules put an empty module in the place of one that the report does not show."""
    stubs = [note for note in repro.notes_about("stub-module") if note.asks]
    folders = {
        resolved(source_base(path), call.source)
        for path, text in all_files(repro)
        for call in calls_in(path, text)
        if any(note.asks.endswith(f"({call.source})") for note in stubs)
    }
    files = {p: text for p, text in repro.files.items() if posixpath.dirname(p) not in folders}
    return repro.replace(files=files, notes=[note for note in repro.notes if note not in stubs])


def without_requests(repro: Repro, sources: set[str]) -> Repro:
    """It no longer asks for the files of the modules at these sources."""
    ends = tuple(f"({source})" for source in sources)
    left = tuple(text for text in repro.missing if not text.endswith(ends))
    is_needed = left == repro.missing or not all(map(_ALSO_ASKED.fullmatch, left))
    return repro.replace(missing=left if is_needed else ())


class Adoption:
    def __init__(self, repro: Repro, told: ParsedReport | None, checkout: Checkout) -> None:
        self._repro = repro
        self._checkout = checkout
        self._told = told
        self._text = told.text if told else ""
        stated = f"{told.versions}\n{told.prose}" if told else ""
        self._refs = Refs(checkout.repository, stated, repro.date)

    def adopted(self) -> tuple[Repro, tuple[str, ...]]:
        """With the older refs that the reporter may have had instead."""
        has_config = any(is_config(path) for path, _ in all_files(self._repro))
        repro, older = self._with_calls() if has_config else self._with_example()
        if not (repro.module and self._told and repro.notes_about("draft")):
            return repro, older
        # A draft that nobody vouches for chooses neither the ref nor the folder that is run.
        read, older = Adoption(tidy(self._told.read), self._told, self._checkout).adopted()
        choice = self._refs.of_name("")
        held = read.module or self._module(choice)
        notes = read.notes_about("module-ref") if read.module else choice.notes()
        return repro.replace(module=held).noted(*notes), older

    def _tree(self, choice: Choice) -> Tree:
        """The default branch's, for a ref that is not there, of which the run then complains."""
        repository = self._checkout.repository
        return self._checkout.tree(repository.published(choice.ref) or repository.default)

    def _module(self, choice: Choice, **fields: object) -> OwnModule:
        address = "".join(self._checkout.packages[:1])[:200]
        return OwnModule.model_validate({"address": address, "ref": choice.ref, **fields})

    def _with_example(self) -> tuple[Repro, tuple[str, ...]]:
        repro = self._repro
        if repro.module or not repro.missing:
            return repro, ()
        choice = self._refs.of_name("")
        examples = [f for f in self._tree(choice).folders if _EXAMPLES.search(f)]
        if not (mentioned := self._mentioned(examples)):
            return repro, ()
        example = mentioned[0]
        text = f"Ran the repository's own {example}, which the report names"
        others = f", beside {', '.join(mentioned[1:4])}" * (len(mentioned) > 1)
        note = Note(
            kind="guess" if others else "read",
            rule="module-example",
            text=text + others,
            doubt=bool(others),
        )
        moved = repro.replace(
            module=self._module(choice, example=example),
            files={_in_example(path, example): text for path, text in repro.files.items()},
            steps=[_step_in(step, example) for step in repro.steps],
            variants=(),
            missing=[text for text in repro.missing if "upgraded from" in text],
        )
        return moved.noted(note, *choice.notes()), choice.older

    def _mentioned(self, examples: list[str]) -> list[str]:
        """By their paths, the most often named first. Failing that, as "the NAME example"."""
        text = self._text.replace("\\", "/")

        def counts(pattern: str, names: Mapping[str, str]) -> list[str]:
            found = {
                folder: len(re.findall(pattern.format(re.escape(name)), text, re.I))
                for folder, name in names.items()
            }
            return sorted((f for f in found if found[f]), key=lambda f: (-found[f], -len(f), f))

        paths = {folder: folder for folder in examples if "/" in folder}
        names = {folder: posixpath.basename(folder) for folder in paths}
        return (
            counts(r"(?<![\w-]){}(?![\w-])", paths)
            or counts(r"(?<![\w/-]){0}[`\"'*]* example\b|\bexample [`\"']{0}[`\"']", names)
            or counts(r"(?:`|\bcd |\./){}(?![\w-]|/\w)", {f: f for f in examples if f not in paths})
        )

    @cached_property
    def _bare(self) -> Repro:
        return _without_stubs(self._repro)

    @cached_property
    def _requests(self) -> tuple[str, ...]:
        """For the local modules that are not there, unless that is what the report is about."""
        asked = ask_for_modules(self._bare.replace(missing=()))
        return (*asked.missing, *(note.asks for note in asked.notes))

    def _local(self, call: Call) -> _Lead | None:
        if not any(text.endswith(f"({call.source})") for text in self._requests):
            return None
        parts = posixpath.normpath(call.source).split("/")
        rest = "/".join(part for part in parts if part != "..")
        choice = self._refs.of_name("")
        folders = self._tree(choice).folders
        if (folder := resolved(self._checkout.folder, rest)) not in folders:
            folder = rest
        if folder not in folders or rest == ".":
            return None
        guess = f"Took {call.source} to be the repository's {folder}, and not the reporter's own"
        return _Lead(folder, choice, guess=guess * (parts[0] != ".."))

    def _remote(self, call: Call, name: Named, text: str) -> _Lead | None:
        checkout = self._checkout
        is_registry = name.kind == "registry"
        choice = (
            self._refs.of_constraint(call.version or "")
            if is_registry
            else self._refs.of_name(name.ref)
        )
        folder = resolved(checkout.folder, name.folder) if is_registry else name.folder
        if not (checkout.address or checkout.repository.published(choice.ref)):
            # Nobody asked for the checkout, and the module can still be downloaded.
            return None
        if name.package in checkout.packages:
            return _Lead(folder, choice, name)
        if self._may_be_called(name) and self._fits(call, text, folder, choice):
            guess = f"Took {name.package} to be the repository's own module, as the call fits it"
            return _Lead(folder, choice, name, guess)
        return None

    def _may_be_called(self, name: Named) -> bool:
        """Where nothing says what the module is called, or this is a fork of it."""
        known = [p for p in self._checkout.packages if (n := named(p)) and n.kind == name.kind]
        tail = -2 if name.kind == "registry" else -1
        is_fork = any(p.split("/")[tail:] == name.package.split("/")[tail:] for p in known)
        return not self._checkout.address and (not known or is_fork)

    def _fits(self, call: Call, text: str, folder: str, choice: Choice) -> bool:
        """It gives all the variables that the module needs, and none that it lacks."""
        needed = {
            block.labels[0]: "default" not in block.attributes
            for path, code in self._tree(choice).configuration.items()
            if posixpath.dirname(path) == folder and path.endswith(CONFIG_SUFFIXES)
            for block in parse(code).blocks("variable")
            if block.labels
        }
        calls = (b for b in parse(text).blocks("module") if b.string("source") == call.source)
        given = {name for block in calls for name in block.attributes} - _META_ARGUMENTS
        return bool(given) and {name for name in needed if needed[name]} <= given <= needed.keys()

    def _leads(self) -> Iterator[tuple[Call, _Lead]]:
        """Those of the symptom's step come first."""
        repro, seen = self._bare, set()
        for path, text in (*repro.files_at(symptom_step(repro)).items(), *all_files(repro)):
            for call in calls_in(path, text) if "module" in text else ():
                if call in seen or home_of(resolved(source_base(path), call.source)):
                    continue
                seen.add(call)
                if call.source.startswith(("./", "../")):
                    lead = self._local(call)
                else:
                    name = named(call.source)
                    lead = self._remote(call, name, text) if name else None
                if lead and not lead.folder.startswith(".."):
                    yield call, lead

    def _with_calls(self) -> tuple[Repro, tuple[str, ...]]:
        leads = dict(self._leads())
        if len({lead.name.package for lead in leads.values() if lead.name and lead.guess}) > 1:
            leads = {c: lead for c, lead in leads.items() if not (lead.name and lead.guess)}
        if not leads:
            return self._repro, ()
        first = next(iter(leads.values())).choice
        refs = list(dict.fromkeys(lead.choice.ref for lead in leads.values()))
        # Calls that were pointed at the checkout before keep their places.
        if self._repro.module and self._calls_home():
            refs = [*self._repro.module.homes.values(), *refs]
            first, refs = Choice(refs[0]), list(dict.fromkeys(refs))
        module = self._module(first, earlier=refs[1 : MAX_EARLIER_REFS + 1])
        homes = {ref: home for home, ref in module.homes.items()}
        targets = {
            call: Target(
                resolved(homes[lead.choice.ref], lead.folder),
                bool(lead.name and lead.name.kind == "registry"),
            )
            for call, lead in leads.items()
            if lead.choice.ref in homes
        }
        has_local = any(lead.name is None for lead in leads.values())
        before = self._bare if has_local else self._repro
        after = rewritten(before, lambda path, text: pointed_at(path, text, targets))
        after = without_requests(after.replace(module=module), {call.source for call in targets})
        return after.noted(*self._notes(before, after, leads)), first.older

    def _calls_home(self) -> bool:
        return any(
            home_of(resolved(source_base(path), call.source))
            for path, text in all_files(self._repro)
            for call in calls_in(path, text)
        )

    def _notes(self, before: Repro, after: Repro, leads: Mapping[Call, _Lead]) -> list[Note]:
        old, new = ({p: without_password(t) for p, t in r.files.items()} for r in (before, after))
        sources = ", ".join(dict.fromkeys(without_password(c.source)[:200] for c in leads))
        number = before.symptom.step
        step = before.steps[number - 1] if number else None
        note = Note(
            kind="repair",
            rule="own-module",
            text=f"Served {sources} from the repository's own checkout",
            diff=diff_of(old, new),
            # A bug in how a module is installed cannot show with a local copy.
            doubt=isinstance(step, Command)
            and step.name in ("init", "get")
            and any(lead.name for lead in leads.values()),
        )
        guesses = [
            Note(kind="guess", rule="module-address", text=lead.guess, doubt=True)
            for lead in leads.values()
            if lead.guess
        ]
        chosen = [note for lead in leads.values() for note in lead.choice.notes()]
        return list(dict.fromkeys((note, *guesses, *chosen)))


def _in_example(path: str, example: str) -> str:
    """A reporter's file of values, whether or not they gave its folder."""
    return f"{HOME}/{example}/{path.rpartition(f'{example}/')[2]}"


def _step_in(step: Step, example: str) -> Step:
    if isinstance(step, Switch):
        return step
    if isinstance(step, Edit):
        return step.replace(files={_in_example(p, example): t for p, t in step.files.items()})
    goes_there = isinstance(step, Command | Shell | Outside) and example in str(step)
    return step.replace(directory=HOME if goes_there else f"{HOME}/{example}")
