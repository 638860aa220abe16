"""The conventions that Google's APIs share. A key is the service and the path after the version."""

import base64
import hashlib
import json
import re
from email.parser import BytesParser
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.store.programs.store import (
    Lacking,
    Object,
    Store,
    body_of,
    merged,
    number_of,
    reply,
    singular,
    spelt,
)

_VERSION = re.compile(r"v\d\w*|alpha|beta")
# Older APIs put a method where a collection would be, as in `instances/web/setTags`.
_METHOD = re.compile(
    r"(?:add|remove|[gs]et|list|create|delete|update|patch|attach|detach)[A-Z]\w*|\w{4,}(?<!s)"
)
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 409: "ALREADY_EXISTS"}
_REASONS = {400: "badRequest", 404: "notFound", 409: "alreadyExists"}
_NO_POLICY = {"version": 1, "etag": "ACAB"}


def segment(name: str) -> str:
    return quote(name, safe="@*")


def route(request: Request) -> tuple[str, str]:
    """The key, and the method that follows it, if it is not one of HTTP's."""
    path = urlsplit(request.environ["RAW_URI"]).path
    parts = [part for part in path.split("/") if part]
    version = next((n for n, part in enumerate(parts) if _VERSION.fullmatch(part)), None)
    if version is None:
        raise Lacking
    # A region may come first, as in `us-east1-run`.
    service = request.host.partition(".")[0].rpartition("-")[2]
    service = parts[version - 1] if service == "www" else service
    *parents, last = parts[version + 1 :]
    method = ""
    if custom := re.fullmatch(r"(.+):([a-z]+[A-Za-z]*)", last):
        last, method = custom.groups()
    elif _METHOD.fullmatch(last) and is_collection("/".join((service, *parents, last))):
        is_call = request.method == "POST" or not last.islower()
        last, method = (parents.pop(), last) if is_call else (last, "")
    return "/".join((service, *(segment(unquote(part)) for part in (*parents, last)))), method


def is_collection(key: str) -> bool:
    """Collections and ids take turns, but for Compute's `global`, which has no id."""
    return len(re.sub(r"^(compute/projects/[^/]+)/global", r"\1", key).split("/")) % 2 == 0


def camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), name)


def pruned(value: Any) -> Any:
    """Google's JSON has no nulls and no empty lists."""
    if isinstance(value, dict):
        return {name: pruned(item) for name, item in value.items() if item not in (None, [])}
    return [pruned(item) for item in value] if isinstance(value, list) else value


def masked(old: Object, new: Object, path: list[str]) -> Object:
    """`old`, with one field as `new` has it or lacks it."""
    name = path[0] if path[0] in new or path[0] in old else camel(path[0])
    if path[1:]:
        return old | {name: masked(old.get(name, {}), new.get(name, {}), path[1:])}
    return old | {name: new.get(name)}


def unwrapped(body: Object, collection: str) -> Object:
    """Some APIs take `{"topic": {...}}`, with the id or the mask beside it."""
    inner = body.get(singular(collection))
    return inner if isinstance(inner, dict) and "name" not in body else body


def uploaded(request: Request) -> Object:
    """An object's description, with what the provider checks of its content."""
    if request.args.get("uploadType") != "multipart":
        raise Lacking
    head = f"Content-Type: {request.content_type}\r\n\r\n".encode()
    _, *parts = BytesParser().parsebytes(head + request.get_data()).walk()
    description, content = (part.get_payload(decode=True) for part in parts)
    assert isinstance(description, bytes) and isinstance(content, bytes)
    digest = base64.b64encode(hashlib.md5(content, usedforsecurity=False).digest()).decode()
    facts = {"md5Hash": digest, "size": str(len(content)), "contentType": parts[1]["Content-Type"]}
    return {**facts, **json.loads(description)}


def sent(request: Request) -> Object:
    return uploaded(request) if request.path.startswith("/upload/") else body_of(request)


class GoogleStore(Store):
    def login(self, request: Request) -> Response | None:
        if request.path.endswith("/userinfo"):
            return reply({"email": "terraform@offline-project.iam.gserviceaccount.com"})
        if request.path.endswith(":generateAccessToken"):
            return reply({"accessToken": "offline", "expireTime": "2999-01-01T00:00:00Z"})
        if request.host == "oauth2.googleapis.com":
            return reply({"access_token": "offline", "token_type": "Bearer", "expires_in": 86400})
        return None

    def error(self, status: int, message: str) -> Response:
        errors = [{"reason": _REASONS[status], "message": message}]
        error = {"code": status, "status": _STATUSES[status], "message": message, "errors": errors}
        return reply({"error": error}, status)

    def serve(self, request: Request) -> Response:
        key, method = route(request)
        key, body = self._resolved(key), sent(request)
        if method:
            return self._call_method(key, method, body)
        if request.method == "GET":
            return self._read(key, request)
        if request.method == "POST":
            return self._create(key, body, request)
        if request.method == "PUT":
            kept = self.objects.get(key, {}) if "keep what a PUT omits" in self.does(key) else {}
            return self._write(key, kept | unwrapped(body, key.split("/")[-2]))
        if (held := self._held(key)) is None:
            return self._absent(key)
        if request.method == "PATCH":
            return self._write(key, self._patched(held, body, key, request))
        if request.method != "DELETE":
            raise Lacking
        self.remove(key)
        return self._done(key, {})

    def _resolved(self, key: str) -> str:
        """`-` stands for whichever project has the object."""
        before, wildcard, after = key.partition("/projects/-/")
        found = (at for at in self.objects if at.startswith(before) and at.endswith(f"/{after}"))
        return next(found, key) if wildcard else key

    def _held(self, key: str) -> Object | None:
        held: Object | None = self.objects.get(key, self.canned("GET", key))
        return None if held is None else self.completed(key, held)

    def _absent(self, key: str) -> Response:
        return self.error(404, f"The resource '{unquote(key.partition('/')[2])}' was not found")

    def _read(self, key: str, request: Request) -> Response:
        if request.args.get("alt") == "media":
            raise Lacking
        if (held := self._held(key)) is not None:
            return reply(held)
        collection = key.rpartition("/")[2]
        if not is_collection(key):
            return self._absent(key)
        if _METHOD.fullmatch(collection):
            # One of a kind, such as a project's settings, which the cloud would have made.
            raise Lacking
        wanted = {name: request.args[name] for name in ("name", "type") if name in request.args}
        items = [held for held in self.children(key) if wanted.items() <= held.items()]
        return reply(pruned({"items": items, collection: items}))

    def _create(self, collection: str, body: Object, request: Request) -> Response:
        if not is_collection(collection):
            raise Lacking
        if "change records" in self.does(collection):
            return self._change_records(collection, body)
        kind = collection.rpartition("/")[2]
        new = unwrapped(body, kind)
        name = self._chosen_id(kind, body, request) or number_of(f"{collection}{len(self.objects)}")
        if "name by email" in self.does(collection):
            name += f"@{collection.split('/')[2]}.iam.gserviceaccount.com"
        key = f"{collection}/{segment(name)}"
        if key in self.objects and not request.path.startswith("/upload/"):
            return self.error(409, f"The resource '{key.partition('/')[2]}' already exists")
        if "add an instance group" in self.does(key):
            new |= {"instanceGroupUrls": [self._instance_group(key, new)]}
        return self._write(key, new)

    def _instance_group(self, key: str, pool: Object) -> str:
        """The link to what a node pool's size is read from."""
        group = spelt("compute/projects/{2}/zones/{4}/instanceGroupManagers/gke-{number}", key)
        self._write(group, {"targetSize": pool.get("initialNodeCount", 0)})
        return str(self.objects[group]["selfLink"])

    def _chosen_id(self, kind: str, body: Object, request: Request) -> str:
        new, own = unwrapped(body, kind), f"{singular(kind)}Id"
        beside = {**request.args, **(body if new is not body else {})}
        ids = [
            v for name, v in beside.items() if re.fullmatch(r"(?!request|project)\w+(Id|_id)", name)
        ]
        name = str(new.get("name") or request.args.get("name") or "")
        places = (
            *ids,
            new.get(f"{singular(kind)}Reference", {}).get(own),
            body.get(own),
            name.rpartition("/")[2] if f"{kind}/" in name and len(kind) > 1 else name,
            new.get("metadata", {}).get("name"),
        )
        return str(next(filter(None, places), ""))

    def _patched(self, held: Object, body: Object, key: str, request: Request) -> Object:
        new = unwrapped(body, key.split("/")[-2])
        places = (request.args.get("updateMask"), request.args.get("update_mask"))
        mask = next(filter(None, (*places, body.get("updateMask"))), "")
        for field in mask.split(",") if mask else ():
            held = masked(held, new, field.split("."))
        return held if mask else dict(merged(held, new))

    def _write(self, key: str, new: Object) -> Response:
        whole = self.completed(key, pruned(new))
        self.objects[key] = {"name": unquote(key.partition("/")[2]), **whole}
        return self._done(key, self.objects[key])

    def _done(self, key: str, result: Object) -> Response:
        if "old operations" in self.does(key):
            link = result.get("selfLink", "")
            return reply({"name": "operation", "status": "DONE", "targetLink": link})
        # Some APIs answer with the object, and some with an operation. This reads as either.
        return reply({"name": "operations/done", **result, "done": True, "response": result})

    def _call_method(self, key: str, method: str, body: Object) -> Response:
        policy = f"{key}/iam"
        if method == "setIamPolicy":
            self.objects[policy] = _NO_POLICY | pruned(body.get("policy", body))
        if method in ("setIamPolicy", "getIamPolicy"):
            return reply(self.objects.get(policy, _NO_POLICY))
        if "switch services" in self.does(f"{key}:{method}"):
            return self._switch_services(key, method, body)
        if (answer := self.canned("POST", f"{key}:{method}")) is not None:
            return reply(answer)
        if not (setter := re.fullmatch(r"set([A-Z])(\w+)", method)):
            raise Lacking
        if (held := self._held(key)) is None:
            return self._absent(key)
        # The body either holds the field, as in `setLabels`, or is it, as in `setTags`.
        field = setter[1].lower() + setter[2]
        is_field = "fingerprint" in body or "items" in body
        if not (is_field or field in body or field in held):
            raise Lacking
        return self._write(key, held | {field: body if is_field else body.get(field)})

    def _switch_services(self, key: str, method: str, body: Object) -> Response:
        for service in [f"{key}/{name}" for name in body.get("serviceIds", ())] or [key]:
            self.remove(service)
            if method != "disable":
                self._write(service, {"state": "ENABLED"})
        return self._done(key, {})

    def _change_records(self, changes: str, body: Object) -> Response:
        zone = changes.rpartition("/")[0]
        for record in body.get("deletions", ()):
            self.remove(f"{zone}/rrsets/{segment(record['name'] + record['type'])}")
        for record in body.get("additions", ()):
            self._write(f"{zone}/rrsets/{segment(record['name'] + record['type'])}", record)
        return reply({**body, "id": "1", "status": "done"})


STORE = GoogleStore
