"""A site that gives back what it was sent, for an API that has no emulator.

A subclass knows the conventions of one style of API. What holds for one provider or one resource
is data: the profile, whose keys `../profile.py` checks and docs/providers.md explains.
"""

import fnmatch
import functools
import json
import re
import threading
import time
import zlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from wsgiref.types import WSGIEnvironment

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.site import UNANSWERED, Site

Object = dict[str, Any]

# Nothing here changes by itself, so a provider that keeps asking would wait until its time is up.
# Some ask ten times on purpose, to see that an answer stays.
_POLLS, _POLLING_SECONDS = 14, 45
_PLACEHOLDER = re.compile(r"\{(\d+|name|path|scope|kinds?|number|uuid|sent\[(?P<field>[\w.]+)\])\}")


class Lacking(Exception):
    """The store has no such call."""


@functools.cache
def _expression(pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^/]*"), re.I)


def fits(pattern: str, key: str) -> bool:
    """`*` is one segment or a part of one, and `**` any run of them."""
    return _expression(pattern).fullmatch(key) is not None


@dataclass(frozen=True)
class Rule:
    at: Sequence[str]
    unless: Sequence[str] = ()
    method: str | None = None
    sent: str = ""
    answers: Any = None
    login: bool = False
    status: int | None = None
    fills: Object | None = None
    may_be_absent: bool | None = None
    id: str | None = None
    id_field: str | None = None
    known_by: Sequence[str] | None = None
    same_as: str | None = None
    acts_as: str | None = None
    merges: bool | None = None
    wrap: str | None = None
    wrap_list: str | None = None
    beside: Object | None = None
    keeps: str | None = None
    edit: str | None = None
    # The name of something that Google's or Azure's conventions can do there.
    does: str = ""

    def covers(self, key: str) -> bool:
        return any(fits(p, key) for p in self.at) and not any(fits(p, key) for p in self.unless)


def singular(collection: str) -> str:
    return re.sub(r"(?<=ss)es$|s$", "", re.sub(r"ies$", "y", collection))


def number_of(key: str) -> str:
    """An id that is the same in every run."""
    return str(10**11 + zlib.crc32(key.lower().encode()))


def spelt(template: Any, key: str, sent: Object | None = None) -> Any:
    if isinstance(template, dict):
        return {name: spelt(value, key, sent) for name, value in template.items()}
    if isinstance(template, list):
        return [spelt(item, key, sent) for item in template]
    if not isinstance(template, str):
        return template
    parts, number = key.split("/"), number_of(key)
    kinds = parts[-2] if parts[1:] else ""
    values = {
        **{str(index): part for index, part in enumerate(parts)},
        "name": parts[-1],
        "path": key.partition("/")[2],
        "scope": key.rpartition("/providers/")[0],
        "kinds": kinds,
        "kind": singular(kinds),
        "number": number,
        "uuid": f"00000000-0000-4000-8000-{number}",
    }

    def value(found: re.Match[str]) -> str:
        return str(field_of(sent, found["field"]) if found["field"] else values.get(found[1], ""))

    return _PLACEHOLDER.sub(value, template)


def field_of(value: Any, path: str) -> Any:
    """`path` is names with dots between them. A field that is not there is empty."""
    for name in path.split("."):
        value = value.get(name, "") if isinstance(value, dict) else ""
    return value


def filled(sent: Any, defaults: Any) -> Any:
    if isinstance(sent, dict) and isinstance(defaults, dict):
        return sent | {name: filled(sent.get(name), value) for name, value in defaults.items()}
    return defaults if sent in (None, "") else sent


def merged(old: Any, patch: Any) -> Any:
    """As RFC 7386 has it: a null removes, and a list replaces."""
    if not isinstance(patch, dict):
        return patch
    kept = old if isinstance(old, dict) else {}
    both = kept | {name: merged(kept.get(name), value) for name, value in patch.items()}
    return {name: value for name, value in both.items() if value is not None}


def reply(body: Any, status: int = 200, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    if isinstance(body, str):
        return Response(body, status, named, mimetype="application/xml")
    return Response(json.dumps(body), status, named, mimetype="application/json")


def body_of(request: Request) -> Object:
    body = json.loads(request.get_data() or "{}")
    if not isinstance(body, dict | None):
        raise Lacking
    return body or {}


class Store(Site):
    def __init__(self, profile: Object, clock: Callable[[], float] = time.monotonic) -> None:
        self.profile = profile
        self.hosts = re.compile(
            "|".join(map(fnmatch.translate, profile.get("hosts", ()))) or "(?!)"
        )
        self._rules = [Rule(**rule) for rule in profile.get("rule", ())]
        self._clock = clock
        self._lock = threading.Lock()
        self.reset()

    @abstractmethod
    def login(self, request: Request) -> Response | None:
        """The answer to a call that a provider makes as it starts, whatever it is to do."""

    @abstractmethod
    def serve(self, request: Request) -> Response:
        """The answer to any other. No two run at once."""

    @abstractmethod
    def error(self, status: int, message: str) -> Response: ...

    def reset(self) -> None:
        with self._lock:
            self.objects: dict[str, Object] = {}
            self._lacking: dict[str, None] = {}
            self._polls: dict[str, list[float]] = {}
            self._improvised = False
            self.forget()

    def forget(self) -> None:
        """Clears what a subclass holds beside the objects."""

    def gaps(self) -> list[str]:
        return list(self._lacking)

    def has_improvised(self) -> bool:
        return self._improvised

    def respond(self, environ: WSGIEnvironment) -> Response:
        request = Request(environ)
        request.get_data()
        if answer := self.login(request):
            return answer
        with self._lock:
            self._improvised = True
            if self._is_polling(request):
                return self.refuse(request, f"a change in {self._call(request)}")
            try:
                return self.serve(request)
            except (Lacking, ValueError, LookupError, TypeError, AttributeError, RecursionError):
                # The others come of a body that is not what the conventions say.
                return self.refuse(request, f"{request.method} {self._call(request)}")

    def _call(self, request: Request) -> str:
        """The end of a path tells most."""
        parts = request.path.strip("/").split("/")
        return "/".join((request.host, *(parts if len(parts) <= 4 else ("...", *parts[-3:]))))

    def refuse(self, request: Request, gap: str) -> Response:
        request.environ[UNANSWERED] = True
        self._lacking[gap] = None
        # A status in the 500s would be retried for minutes.
        return self.error(400, f"tfrepro's store lacks {gap}")

    def _is_polling(self, request: Request) -> bool:
        if request.method not in ("GET", "HEAD"):
            self._polls.clear()
            return False
        now, times = self._clock(), self._polls.setdefault(request.url, [])
        # Many resources may read one object at the same moment.
        if not times or now - times[-1] >= 1:
            times.append(now)
        return len(times) >= _POLLS and now - times[0] >= _POLLING_SECONDS

    def rules_at(self, key: str) -> Iterator[Rule]:
        return (rule for rule in self._rules if rule.covers(key))

    def does(self, key: str) -> set[str]:
        return {rule.does for rule in self.rules_at(key) if rule.does}

    def canned(self, method: str, key: str) -> Any:
        rules = (
            r for r in self.rules_at(key) if r.answers is not None and (r.method or "GET") == method
        )
        return next((spelt(rule.answers, key) for rule in rules), None)

    def completed(self, key: str, sent: Object) -> Object:
        for rule in self.rules_at(key):
            sent = filled(sent, spelt(rule.fills or {}, key, sent))
        return sent

    def children(self, key: str) -> list[Object]:
        return [held for at, held in sorted(self.objects.items()) if at.rpartition("/")[0] == key]

    def remove(self, key: str) -> None:
        """An object, and all that lies under it."""
        self.objects = {
            at: held for at, held in self.objects.items() if not f"{at}/".startswith(f"{key}/")
        }
