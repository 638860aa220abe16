"""The conventions that most HTTP APIs share, which a profile's rules adjust. A key is the path.

POST to a collection makes an object under a new id. GET, PUT, PATCH and DELETE work on that.
"""

import hashlib
import json
import uuid
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.jq import EditFailed, edited
from tfrepro.emulators.proxy.programs.log import target_of
from tfrepro.emulators.proxy.programs.site import GUESSED, UNANSWERED
from tfrepro.emulators.store.programs.store import (
    Lacking,
    Object,
    Rule,
    Store,
    fits,
    merged,
    reply,
    spelt,
)

_USUAL_STATUS = {"POST": 201, "DELETE": 204}
_USUAL_NAMES = ("name", "slug", "key", "uid")


def _segment(name: object) -> str:
    return quote(str(name), safe="@:")


def _parent(key: str) -> str:
    return key.rpartition("/")[0]


def _is_short_for(asked: str, key: str) -> bool:
    """Many APIs make an object at `/volumes/7/snapshots`, and then have it at `/snapshots/ID`."""
    segments = iter(key.split("/"))
    return all(segment in segments for segment in asked.split("/"))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _body_of(request: Request) -> Any:
    is_form = request.mimetype == "application/x-www-form-urlencoded"
    if is_form and not request.get_data().startswith(b"{"):
        return request.form.to_dict()
    return json.loads(request.get_data() or "null")


def _new_id(kind: str, seed: str) -> int | str:
    """It depends on what was sent and not on when, so that every run has the same."""
    digest = hashlib.sha256(seed.encode()).digest()[:16]
    if kind == "number":
        return 10**8 + int.from_bytes(digest) % 10**9
    return digest.hex() if kind == "text" else str(uuid.UUID(bytes=digest, version=4))


@dataclass(frozen=True)
class Call:
    """One request, with the rules that cover it."""

    request: Request
    path: str
    rules: list[Rule]

    def setting(self, name: str, default: Any = None) -> Any:
        """The first rule that has it decides."""
        values = (getattr(rule, name) for rule in self.rules)
        return next((value for value in values if value is not None), default)

    @property
    def sent(self) -> Any:
        """What is to be stored."""
        body = _body_of(self.request)
        if program := self.setting("keeps"):
            whole = json.dumps({"body": body, "query": self.request.args.to_dict()}).encode()
            return json.loads(edited(whole, program, self.request.get_data()))
        return body

    @property
    def method(self) -> str:
        return str(self.setting("acts_as", self.request.method.replace("HEAD", "GET")))


class RestStore(Store):
    def forget(self) -> None:
        # For a key such as `/teams/blue`, the key that the object is held under.
        self._aliases: dict[str, str] = {}
        self._deleted: set[str] = set()
        # For each id that the store gave, the key of its object.
        self._given: dict[str, str] = {}
        # For each collection that was written to, the name that the provider wraps objects in.
        self._envelopes: dict[str, str] = {}

    def error(self, status: int, message: str) -> Response:
        body = self.profile.get("error") or {"message": "{sent[message]}"}
        return reply(spelt(body, "", {"message": message}), status)

    def login(self, request: Request) -> Response | None:
        call = self._call_of(request)
        rule = next((rule for rule in call.rules if rule.login), None)
        return reply(spelt(rule.answers, call.path), rule.status or 200) if rule else None

    def serve(self, request: Request) -> Response:
        request.environ[GUESSED] = True
        try:
            return self._serve(self._call_of(request))
        except EditFailed as error:
            return self.refuse(request, f"an answer, as the profile's jq {error}")

    def _serve(self, call: Call) -> Response:
        request = call.request
        moved = call.setting("same_as")
        key = self._resolved(spelt(moved, call.path, _body_of(request)) if moved else call.path)
        fixed = (r.answers for r in call.rules if r.method == request.method != "GET")
        if (found := next((one for one in fixed if one is not None), None)) is not None:
            return self._answer(call, key, spelt(found, call.path))
        if call.method == "GET":
            found = self._read(call, key)
        elif call.method == "DELETE":
            found = self._delete(key)
        elif call.method in ("POST", "PUT", "PATCH") and not key.endswith("/graphql"):
            key, found = self._write(call, key)
        else:
            raise Lacking
        if found is not None:
            return self._answer(call, key, found)
        was_deleted = any(f"{key}/".startswith(f"{at}/") for at in self._deleted)
        request.environ[UNANSWERED] = not (was_deleted or call.setting("may_be_absent"))
        return self.error(404, "Not Found")

    def _call_of(self, request: Request) -> Call:
        parts = target_of(request).partition("?")[0].rstrip("/").split("/")[1:]
        path = "".join(f"/{_segment(unquote(part))}" for part in parts)
        for prefix in self.profile.get("prefixes", ()):
            start = "/".join(path.split("/")[: prefix.count("/") + 1])
            path = path.removeprefix(start) if fits(prefix, start) else path
        methods = (None, request.method, request.method.replace("HEAD", "GET"))
        rules = [
            rule
            for rule in self.rules_at(path)
            if rule.method in methods and rule.sent.encode() in request.get_data()
        ]
        return Call(request, path, rules)

    def _resolved(self, path: str) -> str:
        key = ""
        for part in path.split("/")[1:]:
            key = self._aliases.get(f"{key}/{part}", f"{key}/{part}")
            if key not in self.objects and _is_short_for(key, self._given.get(part, "")):
                key = self._given[part]
        return key

    def _held(self, key: str) -> Any:
        held = self.objects.get(key, self.canned("GET", key))
        return self.completed(key, held) if isinstance(held, dict) else held

    def _read(self, call: Call, key: str) -> Any:
        if key in self.objects or key not in self._envelopes:
            return self._held(key)
        # A parameter that names a field is taken for a filter.
        wanted = call.request.args.items
        objects = (held for held in self.children(key) if isinstance(held, dict))
        return [held for held in objects if all(str(held.get(k, v)) == v for k, v in wanted())]

    def _delete(self, key: str) -> Any:
        if (held := self._held(key)) is not None:
            self.remove(key)
            self._deleted.add(key)
        return held

    def _write(self, call: Call, key: str) -> tuple[str, Any]:
        """The key of the object, and the object."""
        sent, held = call.sent, self._held(key)
        if isinstance(sent, list):
            self.objects[key] = _without_nulls(sent)
            return key, self.objects[key]
        if call.method == "POST" and not isinstance(held, dict):
            key, sent = self._created(call, key, sent)
        elif call.method == "PATCH" and held is None:
            return key, None
        else:
            sent, field = (
                self._unwrapped(call, _parent(key), sent or {}),
                call.setting("id_field", "id"),
            )
            if held and call.setting("merges", call.method != "PUT"):
                sent = merged(held, sent)
            if held and field in held:
                sent[field] = held[field]
        self._deleted.discard(key)
        self.objects[key] = whole = self.completed(key, _without_nulls(sent))
        for name in filter(whole.get, call.setting("known_by", _USUAL_NAMES)):
            if (alias := f"{_parent(key)}/{_segment(whole[name])}") not in self.objects:
                self._aliases[alias] = key
        return key, whole

    def _created(self, call: Call, collection: str, sent: Any) -> tuple[str, Object]:
        if not isinstance(sent, dict):
            # With no body, it is an action such as `start`, whose effect cannot be guessed.
            raise Lacking
        new, field = self._unwrapped(call, collection, sent), call.setting("id_field", "id")
        seed = f"{collection} {json.dumps(new, sort_keys=True)}"
        while not new.get(field):
            made = _new_id(call.setting("id", "number"), seed := f"{seed}+")
            if f"{collection}/{made}" not in {*self.objects, *self._deleted}:
                new[field] = made
                self._given[str(made)] = f"{collection}/{made}"
        return f"{collection}/{_segment(new[field])}", new

    def _unwrapped(self, call: Call, collection: str, sent: Object) -> Object:
        """Where no rule names an envelope, a body such as `{"team": {...}}` is taken for one."""
        guess = next(iter(sent)) if len(sent) == 1 and call.method == "POST" else ""
        name = spelt(call.setting("wrap", self._envelopes.get(collection, guess)), f"{collection}/")
        is_wrapped = isinstance(sent.get(name), dict)
        self._envelopes.setdefault(collection, name if is_wrapped else "")
        return dict(sent[name] if is_wrapped else sent)

    def _wrapped(self, call: Call, key: str, found: Any) -> Any:
        member = f"{key}/" if isinstance(found, list) else key
        seen = self._envelopes.get(_parent(member))
        if isinstance(found, list):
            name = call.setting("wrap_list", call.setting("wrap", seen and "{kinds}"))
        else:
            name = call.setting("wrap", seen)
        if not name:
            return found
        return {spelt(name, member): found, **call.setting("beside", {})}

    def _answer(self, call: Call, key: str, found: Any) -> Response:
        request = call.request
        status = call.setting("status", _USUAL_STATUS.get(call.method, 200))
        if status == 204 or isinstance(found, str):
            return Response("" if status == 204 else found, status)
        response = reply(self._wrapped(call, key, found), status)
        if call.method == "POST":
            response.headers["Location"] = f"{request.scheme}://{request.host}{key}"
        if program := call.setting("edit"):
            response.set_data(edited(response.get_data(), program, request.get_data()))
        return response


STORE = RestStore
