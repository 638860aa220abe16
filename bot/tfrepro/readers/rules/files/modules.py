"""Tells child modules from their callers, and gives each listing its folder."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.files import folder_of
from tfrepro.readers.rules.files.listings import Listing
from tfrepro.readers.rules.findings import Found, guess
from tfrepro.readers.rules.text.prose import words

_SOURCE = re.compile(r'\bsource\s*=\s*["“](\.{1,2}(?:[/\\][^"”\n]{0,200})?)["”]')
_ARGUMENT = re.compile(r"(?m)^\s{0,40}([\w-]{1,100})\s{0,80}=")
_ROOT = words(
    r"root|caller|calling|calls|consumer|parent|top[- ]level|usage|main module"
    r"|called (?:from|like|as)"
)
_CHILD = words(r"child|sub-?module|inner|nested|callee|module(?!s? (?:block|call))")
_WHOLE_FILE = (".tf", ".tofu", ".tf.json")


@dataclass(frozen=True)
class Call:
    label: str
    folder: str
    arguments: frozenset[str]


def calls_in(path: str, text: str) -> Iterator[Call]:
    """The local modules that a file calls. A test's are relative to the module under test."""
    base = "" if path.endswith(".hcl") else posixpath.dirname(path)
    for entry, block in top_level_texts(text) if "source" in text else ():
        if entry.name in ("module", "run") and entry.labels and (source := _SOURCE.search(block)):
            folder = posixpath.normpath(posixpath.join(base, source[1].replace("\\", "/")))
            yield Call(entry.labels[0], folder, frozenset(_ARGUMENT.findall(block)))


def config_folders(files: Mapping[str, str]) -> set[str]:
    return {folder_of(path) for path in files if path.endswith(_WHOLE_FILE)}


def _fit(listing: Listing, call: Call, callers: str) -> int:
    """How much speaks for a listing being the module that a call names."""
    caption = listing.caption.rpartition(". ")[2]
    base = posixpath.basename(call.folder)
    folder = listing.folder
    if folder and posixpath.basename(folder) in (base, call.label):
        return 9
    if folder:
        return bool(_CHILD.search(folder.replace("s/", " ")))
    names = {name.partition(".")[2] for name in listing.declared if name.startswith("var.")}
    outputs = (name.partition(".")[2] for name in listing.declared if name.startswith("output."))
    used = any(
        re.search(
            rf"module\.{re.escape(call.label)}(?:\[[^\]]{{0,80}}\])?\.{re.escape(name)}\b", callers
        )
        for name in outputs
    )
    passed = {name for name in names & call.arguments if f"var.{name}" not in callers}
    role = 0 if _ROOT.search(caption) else 2 * bool(_CHILD.search(caption))
    mentioned = len(base) > 2 and bool({base, call.label} & set(re.findall(r"[\w-]+", caption)))
    return role + 3 * mentioned + 3 * used + 3 * bool(passed) - 4 * bool(_ROOT.search(caption))


def _calls(listing: Listing) -> list[Call]:
    name = listing.name or ("main.tftest.hcl" if listing.form == "test" else "main.tf")
    return list(calls_in(name, listing.text))


def _moved(listing: Listing, folder: str) -> Listing:
    return replace(
        listing, name=posixpath.join(folder, posixpath.basename(listing.name) or "main.tf")
    )


def _members(listings: list[Listing], call: Call, calls: list[Call], callers: str) -> list[int]:
    """The indexes of the listings that make up a called module."""
    taken = {one.folder for one in calls}
    free = [
        index
        for index, listing in enumerate(listings)
        if listing.form == "config"
        and listing.folder not in taken
        and all(own.folder != call.folder for own in _calls(listing))
    ]
    rivals = [one for one in calls if one.folder != call.folder]
    fits = {index: _fit(listings[index], call, callers) for index in free}
    chosen = [
        index
        for index, fit in fits.items()
        if fit > 0 and all(fit >= _fit(listings[index], rival, callers) for rival in rivals)
    ]
    if chosen:
        return chosen
    root_names = {one.name for one in listings if _calls(one)} | {""}
    return [index for index in free if fits[index] == 0 and listings[index].name in root_names][:1]


def place_modules(listings: list[Listing]) -> Found[list[Listing]]:
    """Moves listings into the folders that `source` arguments name and no file is in."""
    placed, tried, notes = list(listings), {"."}, []
    # Each round may uncover the calls of a module that it placed.
    for _ in range(12):
        calls = [call for listing in placed for call in _calls(listing)]
        present = {one.folder for one in placed if one.form == "config"}
        call = next((one for one in calls if one.folder not in present | tried), None)
        if call is None:
            break
        tried.add(call.folder)
        callers = "\n".join(one.text for one in placed if call in _calls(one))
        for index in _members(placed, call, calls[:12], callers):
            placed[index] = _moved(placed[index], call.folder)
            text = f"tfrepro took this code for the module at {call.folder}"
            notes.append(guess("module-by-source", text, placed[index].passage.where, doubt=False))
    return Found(placed, tuple(notes))


def root_folder(files: Mapping[str, str]) -> str:
    """The shallowest folder that no other calls."""
    called = {
        call.folder
        for path, text in files.items()
        if path.endswith(_WHOLE_FILE)
        for call in calls_in(path, text)
    }
    folders = config_folders(files)
    return min(folders - called or folders or {"."}, key=lambda f: (f != ".", f.count("/"), f))
