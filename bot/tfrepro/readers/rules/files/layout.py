"""From a report's listings to the files of each stage, and what is still missing."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from tfrepro.model.files import is_safe_path
from tfrepro.model.repro import Note, Way
from tfrepro.readers.rules.files.listings import RESULTS, Listing, listings
from tfrepro.readers.rules.files.modules import (
    config_folders,
    place_modules,
    root_folder,
)
from tfrepro.readers.rules.files.rebuilt import from_plan
from tfrepro.readers.rules.files.stages import USUAL_NAMES, Arrangement, arrange
from tfrepro.readers.rules.files.told import inline_blocks, printed_values
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.links import links_in, urls
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text import looks, shell
from tfrepro.readers.rules.text.prose import excerpt

NEST = "root"
_MAX_CLIMB = 5
_MAX_UNREAD = 3
# What is left of a link in text that was copied from a browser.
_LOST_LINK = re.compile(r"(?i).{0,40}\b(?:gist|link|attach\w*|repo|repository|zip|here)\b.{0,30}")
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
NEEDS_NONE = re.compile(
    r"(?i)\b(?:in|from) (?:\w+ ){0,2}empty (?:\w+ )?(?:folder|dir)\w*|mktemp -d"
    r"|\b(?:none|no config\w*(?: files?)?)(?: is| are)? (?:needed|required)"
)
_A_REMEDY = re.compile(r"(?i)work-? ?around|\bfix|\btry\b|instead")
_UPWARD = re.compile(r'(?:"|\}/)((?:\.\./){1,6})')
# For example `fmt net.tf`, `test -filter=tests/net.tftest.hcl` and `plan -var-file=big.tfvars`.
_OPERANDS = {
    "config": re.compile(
        r"(?:terraform|tofu) fmt(?: -\S{1,40}){0,6} ([\w.-]{1,100}\.tf)\b(?!\.\w)"
    ),
    "test": re.compile(r"-filter[= ][\"']?([\w./-]{1,200}\.tftest\.hcl)"),
    "values": re.compile(r"-var-file[= ]+[\"']?([\w./<>-]{1,200})"),
}


@dataclass(frozen=True)
class Layout(Arrangement):
    # The folder of the root module.
    root: str = "."
    # The folder that everything was moved down into.
    nest: str = "."
    # The files are those that a plan ends up with, and say nothing of how they were.
    rebuilt: bool = False

    @property
    def has_config(self) -> bool:
        return any(config_folders(stage.files) for stage in self.stages)

    @cached_property
    def text(self) -> str:
        """Everything that any file holds at any stage, to search."""
        return "\n".join(dict.fromkeys(t for stage in self.stages for t in stage.files.values()))


def _has_config(found: list[Listing]) -> bool:
    return any(listing.form == "config" for listing in found)


def _gather(report: Report) -> Found[list[Listing]]:
    found = listings(report.own)
    pasted = [listing for listing in found if not listing.passage.url]
    linked = [listing for listing in found if listing.passage.url]
    # A linked example is whole, where the pasted one is often a part of it.
    if _has_config(linked) and (
        not _has_config(pasted) or linked[0].passage.section in ("config", "steps")
    ):
        first, few = linked[0].passage.url, len(linked) < 3
        return Found([o for o in linked if o.passage.url == first or (o.form == "config" and few)])
    if _has_config(pasted):
        return Found(pasted)
    if inline := inline_blocks(report):
        return Found(pasted + inline)
    rebuilt = from_plan(report) or Found([])
    return Found(pasted + rebuilt.value, rebuilt.findings)


def with_borrowed_config(report: Report) -> Found[Report]:
    """Where the reporter gave no configuration, a commenter's is adopted with its comment."""
    if report.thread.comments and not _has_config(_gather(report).value):
        for listing in listings(
            [passage for passage in report.everything if passage.kind == "hcl"]
        ):
            if listing.form == "config" and not _A_REMEDY.search(listing.caption):
                where = listing.passage.where
                text = "the configuration is not the reporter's but a commenter's"
                note = guess("config-from-comment", text, where)
                return Found(replace(report, adopted=where.post), (note,))
    return Found(report)


def _without_stray_values(found: list[Listing]) -> list[Listing]:
    """Bare assignments are a file only where they set variables, and show no outputs."""
    config = "\n".join(listing.text for listing in found if listing.form in ("config", "test"))
    variables = set(re.findall(r'(?:\bvariable\s+"?|\bvar\.)([\w-]+)', config))

    def is_a_file(listing: Listing) -> bool:
        names = {entry.name for entry in listing.entries}
        is_shown = all(f'output "{name}"' in config for name in names)
        is_input = re.search(r"(?i)\binput|tfvars", listing.caption[-100:])
        is_result = is_shown and listing.passage.section in RESULTS and not is_input
        return names <= variables and not is_result

    return [one for one in found if one.form != "values" or one.name or is_a_file(one)]


def _named_by_commands(report: Report, found: list[Listing]) -> list[Listing]:
    """Listings with no name take, in turn, those that the commands use and no other has."""
    commands = "\n".join(p.text for p in report.passages(("prose", "shell"), "steps", "actual"))
    for form, operand in _OPERANDS.items():
        used = dict.fromkeys(map(posixpath.normpath, operand.findall(shell.filled(commands))))
        names = [name for name in used if all(one.name != name for one in found)]
        unnamed = [one for one in found if one.form == form and not one.name]
        # Several pieces of configuration may be the parts of one file.
        if form == "values" or len(names) == len(unnamed):
            given = dict(zip(unnamed, names, strict=False))
            found = [replace(one, name=given[one]) if one in given else one for one in found]
    return found


def _data_placed(report: Report, found: list[Listing]) -> list[Listing]:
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
    mentioned = (name for p in report.own for name in _JSON_VALUES.findall(p.text[:5000]))
    read += [posixpath.basename(name) for name in mentioned]
    return placed + _unnamed_data(
        report, [path for path in dict.fromkeys(read) if path not in taken]
    )


def _unnamed_data(report: Report, wanted: list[str]) -> list[Listing]:
    """A fence of data or a script is the one file of that kind which the configuration reads."""
    found = []
    unnamed = [p for p in report.passages(("text",), "config", "intro", "steps") if not p.name]
    for tags, opening in _DATA_KINDS.items():
        paths = [path for path in wanted if path.rpartition(".")[2] in tags]
        tagged = [p for p in unnamed if p.tag in tags and "sh" not in tags]
        fences = tagged or [p for p in unnamed if paths and re.match(opening, f"{p.text[:2000]}\n")]
        if len(paths) == len(fences) == 1:
            found.append(Listing(f"{fences[0].text}\n", fences[0], paths[0]))
    return found


def _mapped(layout: Layout, change: Callable[[dict[str, str]], dict[str, str]]) -> Layout:
    stages = tuple(replace(stage, files=change(stage.files)) for stage in layout.stages)
    return replace(layout, stages=stages, variants=tuple(map(change, layout.variants)))


def _every_file(layout: Layout) -> set[tuple[str, str]]:
    everything = (*(stage.files for stage in layout.stages), *layout.variants)
    return {pair for files in everything for pair in files.items()}


def nest_for(files: Iterable[tuple[str, str]]) -> str:
    """A folder deep enough that paths which leave the root module stay in the repro's."""
    climbs = [0]
    for path, text in files:
        climbs.append(path.split("/").count(".."))
        if path.endswith((".tf", ".tofu")):
            depth = path.count("/") - 2 * path.count("../")
            climbs += (len(up) // 3 - depth for up in _UPWARD.findall(text))
    return "/".join([NEST] * min(max(climbs), _MAX_CLIMB)) or "."


def _nested(layout: Layout) -> Layout:
    prefix = nest_for(_every_file(layout))

    def moved(path: str) -> str:
        # Files that were given no folder belong with the root module.
        folder = layout.root if path in USUAL_NAMES.values() else ""
        return posixpath.normpath(posixpath.join(prefix, folder, path))

    nested = _mapped(layout, lambda files: {moved(path): text for path, text in files.items()})
    return replace(nested, root=moved(layout.root), nest=prefix)


def _without_unsafe(layout: Layout) -> Found[Layout]:
    paths = {path for path, _ in _every_file(layout)}
    folders = {path.rsplit("/", up)[0] for path in paths for up in range(1, path.count("/") + 1)}
    # The root module is moved down far enough for these steps up.
    climb = re.compile(rf"^(?:\.\./){{0,{_MAX_CLIMB}}}")
    unsafe = sorted(p for p in paths if p in folders or not is_safe_path(climb.sub("", p)))
    texts = (f"left out {excerpt(path)!r}: no file can have that name here" for path in unsafe)
    return Found(
        _mapped(layout, lambda files: {p: text for p, text in files.items() if p not in unsafe}),
        tuple(guess("unsafe-name", text, subject="refused-file") for text in texts),
    )


def _with_values(files: dict[str, str], lines: str) -> dict[str, str]:
    return (
        files | {"terraform.tfvars": files.get("terraform.tfvars", "") + lines} if lines else files
    )


def _rooted(report: Report, layout: Layout) -> Found[Layout]:
    root = root_folder(layout.stages[0].files)
    called = root != "." and any(f" on {root}/" in p.text for p in report.own if p.kind == "output")
    text = f"{root} is run as the root module, though the output shows it as a child"
    return Found(_nested(replace(layout, root=root)), (guess("no-caller", text),) if called else ())


def _unread(report: Report, layout: Layout, found: list[Listing]) -> Iterator[Note]:
    """The links and the pastes in which there may be files that we lack."""
    fetched = {one.url for one in report.thread.attachments if one.files}
    linked = () if layout.has_config else links_in(report.thread)
    listed = {listing.passage.where for listing in found}
    for passage in report.passages(("prose", "shell", "text"), "config", "steps", "intro"):
        is_config = passage.section == "config"
        links = [u for u in urls(passage) if u in linked or (is_config and passage.kind == "prose")]
        blocks = any(map(looks.like_block, passage.text.split("\n")))
        if unfetched := [url for url in links if url not in fetched]:
            text = f"{unfetched[0]} was not read"
        elif blocks and passage.where not in listed and not layout.has_config:
            text = f"the code at {passage.where} was not understood"
        else:
            continue
        yield guess("unread-files", text, passage.where, doubt=False, subject="unread-files")


def read_files(report: Report, way: Way | None = None) -> Found[Layout]:
    gathered = _gather(report)
    placed = place_modules(_named_by_commands(report, _without_stray_values(gathered.value)))
    found = _data_placed(report, placed.value)
    arranged, values = arrange(report, found, way), printed_values(report, found)
    layout = Layout(arranged.value.stages, arranged.value.variants, rebuilt=bool(gathered.findings))
    safe = _without_unsafe(_mapped(layout, lambda files: _with_values(files, values.value)))
    rooted = _rooted(report, safe.value)
    used = {passage for stage in layout.stages for passage in stage.passages}
    notes = [
        read("listing", one.name or f"unnamed {one.form}", one.passage.where, subject="listing")
        for one in found
        if one.passage in used
    ]
    notes += islice(_unread(report, layout, found), _MAX_UNREAD)
    parts = (gathered, placed, arranged, values, safe, rooted)
    return Found(rooted.value, (*(one for part in parts for one in part.findings), *notes))


def why_no_config(report: Report, layout: Layout) -> str:
    if any(path.endswith("test.hcl") for path in layout.stages[0].files):
        return "the configuration under test: only a test file is given"
    if any(_LOST_LINK.fullmatch(one.text) for one in report.passages(("prose",), "config")):
        return "the configuration as text: it was behind a link that this copy does not have"
    for fence in report.passages(("text",), "config"):
        holds = "a fragment, with no block around it" if {*"={"} & {*fence.text} else "prose"
        return f"the configuration: the fence at {fence.where} holds only {holds}"
    return "a configuration that shows the problem"


def needs_no_files(report: Report, layout: Layout) -> bool:
    """An empty folder gives many errors, so it is used only on the reporter's word."""
    told = report.passages(
        ("prose", "shell", "text"), "steps", "config", "intro", "actual", "title"
    )
    return not layout.has_config and any(NEEDS_NONE.search(p.text[:2000]) for p in told)
