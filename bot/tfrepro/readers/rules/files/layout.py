"""From a report's listings to the files of each stage, and what is still missing."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from tfrepro.model.files import is_safe_path
from tfrepro.readers.rules.files.listings import Listing, listings
from tfrepro.readers.rules.files.modules import (
    config_folders,
    missing_caller,
    place_modules,
    root_folder,
)
from tfrepro.readers.rules.files.rebuilt import from_plan
from tfrepro.readers.rules.files.stages import Stage, arrange
from tfrepro.readers.rules.files.told import inline_blocks, told_values
from tfrepro.readers.rules.links import urls
from tfrepro.readers.rules.reading import Reading
from tfrepro.readers.rules.text import looks, shell
from tfrepro.readers.rules.text.prose import excerpt

_MAX_CLIMB = 5
_CHART = re.compile(r'\bchart\s*=\s*"(?:\$\{path\.\w+\}/|(?=\.)|(?=charts?/))([^"$]{1,200})"')
_CHART_FILE = re.compile(r"(?:.*/)?((?:templates|crds)/.*|Chart\.yaml|values\.yaml)")
_READ_FILE = re.compile(
    r'"(?:\$\{path\.\w+\}/|\./)?([\w./-]{1,200}\.(?:ya?ml|json|tf?tpl|tpl|txt|csv|sh|py))"'
)
_JSON_VALUES = re.compile(r"(?<![\w./-])[\w./-]{1,100}\.tfvars\.json")
# For each kind of data: its suffixes and fence tags, and how it starts in a fence with no tag.
_DATA_KINDS = {
    ("yaml", "yml"): r"(?:---\n)?(?:#.*\n)*(?:- )?[a-z][\w-]*:(?: \S+)?\n",
    ("json",): r'\s*(?:\{\s*"|\[\s*[{"])',
    ("csv",): r"\w+(?:,\w+)+\n",
    ("sh", "bash", "shell"): r"#!/.*sh\b",
    ("py", "python"): r"#!/.*python",
    ("tpl", "tftpl", "tmpl", "jinja"): r"(?s:.*)(?:%\{|\$\{)",
}
_NEEDS_NONE = re.compile(
    r"(?i)`(?:terraform|tofu) [^`]+` in an empty (?:folder|dir)"
    r"|\b(?:none|no config\w*)(?: is)? (?:needed|required)"
)
_UPWARD = re.compile(r'(?:"|\}/)((?:\.\./){1,6})')
_VAR_FILE = re.compile(r"-var-file[= ]+[\"']?([\w./<>-]{1,200})")


@dataclass
class Layout:
    stages: list[Stage]
    variants: list[dict[str, str]] = field(default_factory=list)
    # The folder of the root module.
    root: str = "."

    @property
    def text(self) -> str:
        """Everything that any file holds at any stage, to search."""
        return "\n".join(dict.fromkeys(t for stage in self.stages for t in stage.files.values()))


def _has_config(found: list[Listing]) -> bool:
    return any(listing.form == "config" for listing in found)


def _gather(reading: Reading) -> list[Listing]:
    found = listings(reading.own)
    pasted = [listing for listing in found if not listing.passage.url]
    linked = [listing for listing in found if listing.passage.url]
    # A linked example is whole, where the pasted one is often a part of it.
    if _has_config(linked) and (
        not _has_config(pasted) or linked[0].passage.section in ("config", "steps")
    ):
        return [
            listing
            for listing in linked
            if listing.passage.url == linked[0].passage.url
            or (listing.form == "config" and len(linked) < 3)
        ]
    if _has_config(pasted):
        return pasted
    if rebuilt := inline_blocks(reading) or from_plan(reading):
        return pasted + rebuilt
    theirs = listings([passage for passage in reading.everything if passage.kind == "hcl"])
    for listing in theirs:
        if listing.form == "config" and not re.search(
            r"(?i)work-? ?around|\bfix|\btry\b|instead", listing.caption
        ):
            post = listing.passage.where.post
            text = "the configuration is not the reporter's but a commenter's"
            reading.guess("config-from-comment", text, listing.passage.where)
            reading.adopt(post)
            return listings(reading.own)
    return pasted


def _values_named(reading: Reading, found: list[Listing]) -> list[Listing]:
    """Keeps bare assignments only where they set variables, and finds their file's name."""
    config = "\n".join(listing.text for listing in found if listing.form in ("config", "test"))
    variables = set(re.findall(r'(?:\bvariable\s+"?|\bvar\.)([\w-]+)', config))
    commands = "\n".join(p.text for p in reading.passages(("prose", "shell"), "steps", "actual"))
    names = {listing.name for listing in found}
    wanted = [
        n
        for n in map(posixpath.normpath, _VAR_FILE.findall(shell.filled(commands)))
        if n not in names
    ]
    kept = []
    for listing in found:
        if listing.form != "values" or listing.name:
            kept.append(listing)
        elif all(entry.name in variables for entry in listing.entries) and not _is_result(
            listing, config
        ):
            kept.append(replace(listing, name=wanted.pop(0)) if wanted else listing)
    return kept


def _is_result(listing: Listing, config: str) -> bool:
    """An output often has the name of the variable that it shows."""
    shown = all(f'output "{entry.name}"' in config for entry in listing.entries)
    return listing.passage.section in ("expected", "actual", "output") and shown


def _data_placed(reading: Reading, found: list[Listing]) -> list[Listing]:
    """Puts chart files under their chart, and other data where the configuration reads it."""
    config = "\n".join(listing.text for listing in found if listing.form == "config")
    chart = _CHART.search(config)
    read = [posixpath.normpath(path) for path in _READ_FILE.findall(config)]
    placed = []
    for listing in found:
        name = listing.name
        if listing.form == "other" and name not in read and not listing.passage.url:
            same = [path for path in read if posixpath.basename(path) == posixpath.basename(name)]
            part = _CHART_FILE.fullmatch(name)
            if same:
                name = same[0]
            elif chart and (part or re.search(r"(?m)^kind: ", listing.text)):
                inside = part[1] if part else f"templates/{posixpath.basename(name)}"
                name = posixpath.normpath(f"{chart[1]}/{inside}")
        placed.append(replace(listing, name=name))
    taken = {listing.name for listing in placed}
    mentioned = (name for p in reading.own for name in _JSON_VALUES.findall(p.text[:5000]))
    read += [posixpath.basename(name) for name in mentioned]
    return placed + _unnamed_data(
        reading, [path for path in dict.fromkeys(read) if path not in taken]
    )


def _unnamed_data(reading: Reading, wanted: list[str]) -> list[Listing]:
    """A fence of data or a script is the one file of that kind which the configuration reads."""
    found = []
    unnamed = [p for p in reading.passages(("text",), "config", "intro", "steps") if not p.name]
    for tags, opening in _DATA_KINDS.items():
        paths = [path for path in wanted if path.rpartition(".")[2] in tags]
        tagged = [p for p in unnamed if p.tag in tags and "sh" not in tags]
        fences = tagged or [p for p in unnamed if paths and re.match(opening, f"{p.text[:2000]}\n")]
        if len(paths) == len(fences) == 1:
            found.append(Listing(f"{fences[0].text}\n", fences[0], paths[0]))
    return found


def _nested(layout: Layout) -> Layout:
    """Moves everything down, so that paths which leave the root module stay in the folder."""
    everything = [*(stage.files for stage in layout.stages), *layout.variants]
    climbs = [0]
    for path, text in {pair for files in everything for pair in files.items()}:
        climbs.append(path.split("/").count(".."))
        if path.endswith((".tf", ".tofu")):
            climbs += (
                len(up) // 3 - path.count("/") + 2 * path.count("../")
                for up in _UPWARD.findall(text)
            )
    prefix = "/".join(["root"] * min(max(climbs), _MAX_CLIMB))

    def moved(files: dict[str, str]) -> dict[str, str]:
        return {
            posixpath.normpath(posixpath.join(prefix, path)): text for path, text in files.items()
        }

    return Layout(
        [Stage(moved(stage.files), stage.passages) for stage in layout.stages],
        [moved(files) for files in layout.variants],
        posixpath.normpath(posixpath.join(prefix, layout.root)),
    )


def _drop_unsafe(reading: Reading, everything: list[dict[str, str]]) -> None:
    paths = {path for files in everything for path in files}
    folders = {path.rsplit("/", up)[0] for path in paths for up in range(1, path.count("/") + 1)}
    for path in sorted(paths):
        # The root module is moved down far enough for these steps up.
        inside = re.sub(rf"^(?:\.\./){{0,{_MAX_CLIMB}}}", "", path)
        if path in folders or not is_safe_path(inside):
            text = f"left out {excerpt(path)!r}: no file can have that name here"
            reading.guess("unsafe-name", text)
            for files in everything:
                files.pop(path, None)


def _beside_root(stage: Stage, root: str) -> Stage:
    """Files that were given no folder belong with the root module."""
    loose = ("terraform.tfvars", "main.tftest.hcl")
    files = {
        posixpath.normpath(f"{root}/{p}") if p in loose else p: t for p, t in stage.files.items()
    }
    return Stage(files, stage.passages)


def read_files(reading: Reading) -> Layout:
    found = _data_placed(reading, place_modules(reading, _values_named(reading, _gather(reading))))
    stages, variants = arrange(reading, found)
    for value in told_values(reading, found):
        for stage in stages:
            stage.files["terraform.tfvars"] = stage.files.get("terraform.tfvars", "") + value.text
    _drop_unsafe(reading, [*(stage.files for stage in stages), *variants])
    root = root_folder(stages[0].files)
    if caller := missing_caller(reading, root):
        stages, root = [Stage(caller | one.files, one.passages) for one in stages], "."
    layout = _nested(Layout([_beside_root(stage, root) for stage in stages], variants, root))

    for listing in found:
        if any(listing.passage in stage.passages for stage in stages):
            reading.read(
                "listing", listing.name or f"unnamed {listing.form}", listing.passage.where
            )
    return layout


def _why_no_config(reading: Reading, layout: Layout) -> str:
    if any(path.endswith(".hcl") for path in layout.stages[0].files):
        return "the configuration under test: only a test file is given"
    given = reading.passages(("prose", "text"), "config")
    for passage in given:
        if url := next(urls(passage), None):
            return f"the configuration as text: it is behind {url}, which could not be read"
    for passage in given:
        if (
            re.search(
                r"(?i)\b(?:gist|link|attach\w*|repo|repository|zip|here)\b", passage.text[:200]
            )
            and passage.kind == "prose"
            and len(passage.text.split()) < 8
        ):
            return "the configuration as text: it was behind a link that this copy does not have"
        if passage.kind == "text":
            fragment = (
                any(map(looks.like_assignment, passage.text.split("\n"))) or "{" in passage.text
            )
            holds = "a fragment, with no block around it" if fragment else "prose"
            return f"the configuration: the fence at {passage.where} holds only {holds}"
    return "a configuration that shows the problem"


def ask_for_config(reading: Reading, layout: Layout) -> None:
    needless = _NEEDS_NONE.search(reading.said("steps", "config"))
    if not needless and not any(config_folders(stage.files) for stage in layout.stages):
        reading.missing.append(_why_no_config(reading, layout))
