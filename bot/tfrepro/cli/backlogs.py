"""From whatever the user names as SOURCE of a triage to its reports."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, ValidationError

from tfrepro.api.reading import load_folder
from tfrepro.errors import BadInput, TfreproError
from tfrepro.github.triage.listing import Lister
from tfrepro.model.decoding import readable_text
from tfrepro.model.files import MANIFEST
from tfrepro.model.folder import read_saved_report, repro_folder
from tfrepro.model.thread import Thread
from tfrepro.readers.rules.threads import is_issue_list, read_thread
from tfrepro.searches.triage.entries import Listing, Problem, Ticket
from tfrepro.tracker.issues import locate
from tfrepro.tracker.markers import has_marker
from tfrepro.tracker.payloads import Label, Payload
from tfrepro.tracker.reference import REPOSITORY, parse_reference

_SUFFIXES = (".md", ".markdown", ".txt", ".json", ".jsonl")
_MAX_BYTES = 256 << 20
_SPACE = re.compile(r"\s*")
_REPOSITORY = re.compile(
    rf"(?:(?:https?://|(?=github\.com/))(?:www\.)?(?P<host>[\w.-]+(?::[0-9]+)?)/)?"
    rf"(?P<repository>{REPOSITORY})(?:/issues)?/?",
    re.ASCII,
)
_Name = Annotated[str, BeforeValidator(lambda it: it.get("name") if isinstance(it, dict) else it)]


class _Filing(Payload):
    """How an issue was filed, as `gh` or the REST API prints it."""

    url: str = Field("", validation_alias=AliasChoices("html_url", "url"))
    labels: list[Label | str] | None = None
    type: _Name | None = Field(None, validation_alias=AliasChoices("issueType", "type"))


def _issues_in(text: str, name: str) -> Iterator[Any]:
    """Those of an array, of several arrays in a row, or of objects one a line."""
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            value, at = json.JSONDecoder().raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{name} is not valid JSON: {error}") from error
        yield from value if isinstance(value, list) else [value]


def _reports_in(folder: Path, output: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        below = (Path(parent, name) for name in sorted(folders) if not name.startswith("."))
        folders[:] = [
            p.name for p in below if p.resolve() != output and not (p / MANIFEST).exists()
        ]
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        # A link could bring any file of the host into the page.
        plain = (path for path in paths if path.is_file() and not path.is_symlink())
        yield from (path for path in plain if path.suffix.lower() in _SUFFIXES)


def _legible(name: str) -> str:
    """A file's name need not be UTF-8."""
    return name.encode(errors="backslashreplace").decode()


def _is_repro(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in (MANIFEST, "*.tf", "*.tofu"))


def check_source(source: str) -> None:
    """Before anything is written."""
    is_remote = parse_reference(source) or (
        _REPOSITORY.fullmatch(source) and not source.lower().endswith(_SUFFIXES)
    )
    if not (source == "-" or is_remote or Path(source).exists()):
        raise BadInput(f"{source} is no file, folder, issue or OWNER/REPO")


@dataclass(frozen=True)
class Backlog:
    lister: Lister
    output: Path

    def add(self, source: str) -> None:
        settings, path = self.lister.settings, Path(source)
        if reference := parse_reference(source):
            try:
                self.lister.add_issue(*locate(reference, settings), reference.host)
            except TfreproError as error:
                self._add_problem(Listing(source=str(reference)), error)
        elif (folder := repro_folder(source)) and _is_repro(folder):
            self.lister.add(Listing(source=source), partial(self._saved, source, folder))
        elif folder:
            for report in _reports_in(folder, self.output.resolve()):
                if self.lister.is_full:
                    break
                self._add_found(report)
        elif source == "-" or path.exists():
            self._add_named(source)
        elif named := _REPOSITORY.fullmatch(source):
            host = named["host"] and named["host"].lower()
            self.lister.add_repository(named["repository"].removesuffix(".git"), host)

    def _saved(self, source: str, folder: Path) -> Ticket:
        repro = load_folder(folder, self.lister.settings)
        listing = Listing(source=source, title=repro.title)
        return Ticket(listing=listing, repro=repro, held_to=read_saved_report(folder))

    def _text(self, source: str) -> str:
        try:
            with (
                nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file
            ):
                content = file.read(_MAX_BYTES + 1)
        except OSError as error:
            raise BadInput(f"cannot read {source}: {error.strerror}") from error
        if len(content) > _MAX_BYTES:
            raise BadInput(f"{source} is larger than the limit of {_MAX_BYTES >> 20} MB")
        return readable_text(source, content)

    def _add_named(self, source: str) -> None:
        """A report that cannot be read is one issue's problem. A list that cannot is the user's."""
        try:
            text = self._text(source)
        except BadInput as error:
            self._add_problem(Listing(source=_legible(source)), error)
        else:
            (self._add_list if is_issue_list(text) else self._add_report)(text, source)

    def _add_found(self, path: Path) -> None:
        try:
            text = self._text(str(path))
            # A folder may hold other JSON beside its reports.
            if path.suffix.lower().startswith(".json") and '"body"' not in text:
                return
            (self._add_list if is_issue_list(text) else self._add_report)(text, str(path))
        except BadInput as error:
            self._add_problem(Listing(source=_legible(str(path))), error)

    def _add_list(self, text: str, source: str) -> None:
        for place, issue in enumerate(_issues_in(text, source), 1):
            fields = issue if isinstance(issue, dict) else {}
            if fields and "body" not in fields:
                raise BadInput(
                    f"{source} lacks the issues' text: list them with "
                    "`gh issue list --json number,title,body,comments,labels,createdAt,url`"
                )
            if not fields.get("pull_request"):
                name = f"{source}#{fields.get('number', place)}"
                self._add_report(json.dumps(issue), name, is_listed=True)

    def _add_report(self, text: str, source: str, *, is_listed: bool = False) -> None:
        filing = _Filing()
        with suppress(ValidationError):
            filing = _Filing.model_validate_json(text)
        listing = Listing(
            source=_legible((is_listed and filing.url) or source),
            url=filing.url,
            labels=[one if isinstance(one, str) else one.name for one in filing.labels or ()],
            type=filing.type or "",
        )
        try:
            thread = _as_people_wrote_it(read_thread(text, _legible(Path(source).name)))
        except Exception as error:
            self._add_problem(listing, error)
            return
        opened = thread.opening.created and thread.opening.created.date()
        listing = listing.replace(title=thread.title, opened=opened)
        saved_in = None if is_listed or source == "-" else Path(source).parent
        self.lister.add(listing, partial(Ticket, listing=listing, thread=thread, saved_in=saved_in))

    def _add_problem(self, listing: Listing, error: Exception) -> None:
        self.lister.add(listing, partial(Ticket, listing=listing, problem=Problem.of(error)))


def _as_people_wrote_it(thread: Thread) -> Thread:
    return thread.replace(comments=[post for post in thread.comments if not has_marker(post.body)])
