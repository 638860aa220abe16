"""The hosts that a key vault or a storage account has of its own."""

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.store.programs.store import Lacking, Store, body_of, merged, reply

TENANT = "00000000-0000-4000-8000-000000000002"

_CHALLENGE = (
    f'Bearer authorization="https://login.microsoftonline.com/{TENANT}", '
    'resource="https://vault.azure.net"'
)
_VERSION = "0" * 32


def vault(store: Store, request: Request) -> Response:
    """Secrets, each with one version. Keys and certificates would have to be made."""
    kind, name, *_ = (*request.path.strip("/").split("/"), "")
    if kind and "Authorization" not in request.headers:
        # Clients first send the call without its body, to learn where to log in.
        return reply({}, 401, WWW_Authenticate=_CHALLENGE)
    key = f"{request.host}/{kind}/{name}".lower()
    if kind == "deletedsecrets":
        # It is there from its deletion until it is purged.
        if request.method == "DELETE":
            store.remove(key)
            return Response(status=204)
    elif kind != "secrets":
        if request.method == "GET" and (not kind or name == "contacts"):
            return reply({})
        raise Lacking
    if request.method == "PUT":
        own = {"id": f"https://{request.host}/secrets/{name}/{_VERSION}"}
        store.objects[key] = {"attributes": {"enabled": True}, **body_of(request), **own}
    if not name:
        return reply({"value": store.children(key.rstrip("/"))})
    if (held := store.objects.get(key)) is None:
        return store.error(404, f"A secret with (name/id) {name} was not found in this key vault.")
    if request.method == "PATCH":
        held = store.objects[key] = merged(held, body_of(request))
    elif request.method == "DELETE":
        store.objects[key.replace("/secrets/", "/deletedsecrets/")] = store.objects.pop(key)
    return reply(held)


def storage(store: Store, request: Request) -> Response:
    """An account's settings, which are XML, and its containers, which are headers."""
    key, part = f"{request.host}{request.path}".rstrip("/"), request.args.get("comp")
    if request.args.get("restype") == "service" and part == "properties":
        if request.method == "PUT":
            store.objects[f"{key}/?"] = {"xml": request.get_data(as_text=True)}
            return Response(status=202)
        return reply(store.objects.get(f"{key}/?", {}).get("xml", "<StorageServiceProperties/>"))
    if request.args.get("restype") != "container" or part not in (None, "metadata", "acl"):
        raise Lacking
    kinds = {"metadata": ("x-ms-meta-",), "acl": ("x-ms-blob-public-access",)}
    replaced = kinds[part] if part else (*kinds["metadata"], *kinds["acl"])
    if request.method == "PUT" and (not part or key in store.objects):
        kept = {k: v for k, v in store.objects.get(key, {}).items() if not k.startswith(replaced)}
        given = {k.lower(): v for k, v in request.headers if k.lower().startswith(replaced)}
        store.objects[key] = kept | given
        return Response(status=200 if part else 201)
    if key not in store.objects:
        return reply("<Error><Code>ContainerNotFound</Code></Error>", 404)
    if request.method == "DELETE":
        store.remove(key)
        return Response(status=202)
    return Response(headers=store.objects[key])
