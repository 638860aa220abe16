"""The files that a checkout adds to a repro."""

from pydantic import ValidationError

from tfrepro.errors import Unavailable
from tfrepro.fetch.calls import Target, calls_in, pointed_at, source_base
from tfrepro.fetch.checkout.checkout import Checkout
from tfrepro.fetch.checkout.naming import named
from tfrepro.fetch.checkout.tree import Selection, Tree
from tfrepro.fetch.folders import is_inside, resolved
from tfrepro.fetch.modules import vendor_modules
from tfrepro.lab.module.adoption import home_of, without_requests
from tfrepro.lab.module.served import Served
from tfrepro.model.modules import HOME, OwnModule, Revision
from tfrepro.model.repro import Note, Repro
from tfrepro.repair.backends import remove_backends
from tfrepro.repair.layers import all_files
from tfrepro.settings import Settings


def _called(repro: Repro) -> dict[str, tuple[str, str]]:
    """For each folder of a checkout that is called, the source and the repository's path."""
    return {
        target: (call.source, place[1])
        for path, text in all_files(repro)
        for call in calls_in(path, text)
        if (place := home_of(target := resolved(source_base(path), call.source)))
    }


def _own_calls(tree: Tree, example: str, checkout: Checkout) -> dict[str, str]:
    """An example's files that call the module by its address, pointed at the module beside it."""
    pointed = {}
    for path, text in tree.configuration.items():
        names = (
            {c: named(c.source) for c in calls_in(path, text)} if is_inside(path, example) else {}
        )
        targets = {
            call: Target(
                resolved(checkout.folder if name.kind == "registry" else "", name.folder),
                name.kind == "registry",
            )
            for call, name in names.items()
            if name and name.package in checkout.packages
        }
        if targets:
            pointed[path] = pointed_at(path, text, targets)
    return pointed


def _selected(
    checkout: Checkout, revision: Revision, folders: set[str], example: str | None
) -> Selection:
    tree = checkout.tree(revision)
    folders = folders | ({example} if example else set())
    if absent := folders - tree.folders:
        place = min(absent)[:200] or "its top folder"
        raise Unavailable(f"the module at {revision.ref} has no configuration in {place}")
    pointed = _own_calls(tree, example, checkout) if example else {}
    for path, text in pointed.items():
        called = (resolved(source_base(path), call.source) for call in calls_in(path, text))
        folders |= tree.folders.intersection(called)
    selection = tree.select(folders, example)
    selection.files |= {path: text for path, text in pointed.items() if path in selection.files}
    return selection


def _check_address(module: OwnModule, checkout: Checkout) -> None:
    """A saved repro of one module is not run on another that merely lies around it."""
    name = named(module.address)
    if (
        name
        and checkout.packages
        and not checkout.address
        and name.package not in checkout.packages
    ):
        raise Unavailable(
            f"the module {name.package}: this is a checkout of {checkout.packages[0]}, so name "
            "the right one with --module ADDRESS=PATH"
        )


def _without_outdated(
    repro: Repro, module: OwnModule, checkout: Checkout, revision: Revision
) -> Repro:
    """A repaired file of an example would hide a change that this state makes to it."""
    reported = checkout.repository.published(module.ref)
    if not (module.example and reported) or reported.commit == revision.commit:
        return repro
    then, now = (checkout.tree(state).configuration for state in (reported, revision))
    changed = {f"{HOME}/{path}" for path in then if then[path] != now.get(path)}
    return repro.replace(files={p: text for p, text in repro.files.items() if p not in changed})


def _naming(repro: Repro, module: OwnModule, checkout: Checkout, revision: Revision) -> Repro:
    """Our guess at the reporter's version must not be given as the one that ran."""
    guessed = checkout.repository.published(module.ref)
    if guessed and guessed.commit == revision.commit:
        return repro
    text = f"The report gives no exact version of the module. These runs were of {revision.ref}"
    notes = (n.replace(text=text) if n.subject == "module-ref" else n for n in repro.notes)
    return repro.replace(notes=tuple(dict.fromkeys(notes)))


def laid_out(
    repro: Repro, module: OwnModule, checkout: Checkout, asked: str | None, settings: Settings
) -> Served:
    called = _called(repro)
    repro = without_requests(repro, {source for source, _ in called.values()})
    # An earlier run may have been of another state of the module.
    repro = repro.without_notes_about("module-state")
    if not (called or module.example):
        return Served(repro.replace(module=None))
    if repro.missing or repro.unavailable:
        return Served(repro)
    _check_address(module, checkout)
    revision = checkout.revision(asked, module.ref)
    repro = _without_outdated(repro, module, checkout, revision)
    repro = _naming(repro, module, checkout, revision)
    own, added = vendor_modules(repro, settings), Selection()
    for home, ref in module.homes.items():
        folders = {rest for target, (_, rest) in called.items() if is_inside(f"{target}/", home)}
        if home == HOME:
            selection = _selected(checkout, revision, folders, module.example)
        else:
            selection = _selected(checkout, checkout.reported(ref), folders, None)
        added.files |= {f"{home}/{path}": text for path, text in selection.files.items()}
        added.binaries |= {f"{home}/{path}": data for path, data in selection.binaries.items()}
        added.withheld += selection.withheld
    try:
        whole = own.replace(files=added.files | own.files, binaries=added.binaries | own.binaries)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise Unavailable(f"the module does not fit in a repro: {reason}") from error
    whole = vendor_modules(remove_backends(whole) if module.example else whole, settings)
    if problems := [text for text in whole.unavailable if text not in own.unavailable]:
        raise Unavailable("; ".join(problems))
    notes = [note.replace(diff="") for note in whole.notes[len(own.notes) :]]
    if added.withheld:
        names = ", ".join(added.withheld[:20])
        text = f"Left out secrets, large files and links out of the repository: {names}"
        notes.append(Note(kind="repair", rule="withheld", text=text, doubt=True))
    passing = (note.replace(rule=f"checkout-{note.rule}", subject="module-state") for note in notes)
    return Served(
        whole.replace(notes=(*own.notes, *passing)),
        revision,
        {path: text for path, text in whole.files.items() if path not in own.files},
        {path: data for path, data in whole.binaries.items() if path not in own.binaries},
    )
