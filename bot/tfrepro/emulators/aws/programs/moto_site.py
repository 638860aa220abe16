"""moto, with a record of the calls that it lacks or answers wrongly."""

import io
import json
import os
import re
import threading
from contextlib import nullcontext, suppress
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from moto.core.request import Request
from moto.core.routing import get_service_router
from moto.moto_api._internal.models import moto_api_backend
from moto.moto_server.werkzeug_app import (
    DomainDispatcherApplication,
    MotoRequestHandler,
    create_backend_app,
)
from werkzeug.wrappers import Response

from tfrepro.emulators.aws.programs.state_objects import request_for
from tfrepro.emulators.proxy.programs.log import action_of
from tfrepro.emulators.proxy.programs.site import UNANSWERED, Site, Tunnel

# moto answers these, and so wrongly that the provider would see a change that is not there.
MISLEADING = {"redshift DescribeClusterParameters"}
# Providers before 5 ask this as they start. moto would take seconds to load EC2 for it.
PLATFORMS_QUESTION = b"AttributeName.1=supported-platforms"
PLATFORMS = (
    "<DescribeAccountAttributesResponse><accountAttributeSet><item>"
    "<attributeName>supported-platforms</attributeName><attributeValueSet><item>"
    "<attributeValue>VPC</attributeValue></item></attributeValueSet>"
    "</item></accountAttributeSet></DescribeAccountAttributesResponse>"
)

dispatcher = DomainDispatcherApplication(create_backend_app)


def call_of(request: Request) -> tuple[str, str]:
    """The service and the action, such as `sqs CreateQueue`."""
    signed = re.search(r"/([\w.-]+)/aws4_request", request.headers.get("Authorization", ""))
    service = signed[1] if signed else request.host
    return service, action_of(request)


def rest_action(service: str, request: Request) -> str:
    with suppress(Exception):
        return str(get_service_router(service).match(request)[0].name)
    return f"{request.method} {request.path}"


def answer(request: Request) -> Response | None:
    """moto's answer, or None if it has no such service, route or action."""
    if "Authorization" not in request.headers and not dispatcher.get_backend_for_host(request.host):
        return None
    response = Response.from_app(dispatcher, request.environ, buffered=True)
    body = response.get_data()
    unrouted = body.startswith(b"<!doctype html>") or not (body or request.method == "HEAD")
    return None if response.status_code in (404, 405) and unrouted else response


def tag_new_bucket(environ: WSGIEnvironment, body: bytes) -> None:
    """Providers from 6 on tag a bucket as they create it, which moto overlooks."""
    if tags := re.match(rb"<CreateBucketConfiguration.*<Tags>(.+)</Tags>", body, re.S):
        target = f"{environ['PATH_INFO']}?tagging"
        tagging = {**environ, "QUERY_STRING": "tagging", "RAW_URI": target, "REQUEST_URI": target}
        answer(with_body(tagging, b"<Tagging><TagSet>%s</TagSet></Tagging>" % tags[1]))


def with_body(environ: WSGIEnvironment, body: bytes) -> Request:
    return Request({**environ, "wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})


class MotoTunnel(Tunnel, MotoRequestHandler):  # type: ignore[misc]
    """Keeps headers with an underscore, which S3 allows in the keys of metadata."""


class MotoSite(Site):
    hosts = re.compile(r"[\w.-]+\.(?:amazonaws\.com(?:\.cn)?|amazon\.com|aws)")
    tunnel = MotoTunnel

    def __init__(self, watched: list[str], objects: list[list[str]], endpoints: list[str]) -> None:
        self._objects = objects
        self._endpoints = [urlsplit(address).hostname or "" for address in endpoints]
        # moto checks a condition and then writes, so two commands could both get one lock.
        self._turn = threading.Lock()
        # The attributes of a reported diff, as an API would spell them. moto drops many settings
        # without a word, and the diff that follows is its own.
        self._watched = {name: name.replace("_", "") for name in watched}
        self._lacking: dict[str, None] = {}
        self._sent_to: dict[str, str] = {}
        self._returned: set[str] = set()

    def respond(self, environ: WSGIEnvironment) -> Response:
        request = Request(dict(environ))
        body = request.get_data()
        service, action = call_of(request)
        if action == "DescribeAccountAttributes" and PLATFORMS_QUESTION in body:
            return Response(PLATFORMS)
        as_for_aws = self._as_for_aws(environ, service)
        try:
            with self._turn if service in ("s3", "dynamodb") else nullcontext():
                response = answer(with_body(as_for_aws, body))
        except Exception:
            response = None
        if response is None or f"{service} {action}" in MISLEADING:
            self._lacking[f"{service} {action or rest_action(service, request)}"] = None
            environ[UNANSWERED] = True
        elif response.status_code < 300:
            self._watch(service, body, response.get_data())
            tag_new_bucket(as_for_aws, body)
        # A status in the 500s would be retried for minutes.
        return response or Response(status=400)

    def _as_for_aws(self, environ: WSGIEnvironment, service: str) -> WSGIEnvironment:
        """A request to an endpoint of the reporter's own, as it would be sent to AWS."""
        host = environ["HTTP_HOST"].partition(":")[0]
        own = next((name for name in self._endpoints if f".{host}".endswith(f".{name}")), None)
        if own is None:
            return environ
        target = re.sub(r"^https?://[^/]*", "", environ["RAW_URI"])
        usual = f"{host.removesuffix(own)}{service}.amazonaws.com"
        return {**environ, "HTTP_HOST": usual, "RAW_URI": target, "REQUEST_URI": target}

    def _watch(self, service: str, body: bytes, reply: bytes) -> None:
        for name, field in self._watched.items():
            if re.search(rb"\b%s\b" % field.encode(), body, re.I):
                self._sent_to.setdefault(name, service)
            # An API may take `SubnetIds` and give back `Subnets`.
            if re.search(re.sub(r"(?<=...)(id|arn|name)?s?$", "", field).encode(), reply, re.I):
                self._returned.add(name)

    def overhear(self, answer: bytes) -> None:
        self._watch("", b"", answer)

    def reset(self) -> None:
        moto_api_backend.reset()
        for record in (self._lacking, self._sent_to, self._returned):
            record.clear()
        for kind, name, region, account in self._objects:
            # A name that AWS would refuse is left for the client to find missing.
            with suppress(Exception):
                answer(Request(request_for(kind, name, region, account).get_environ()))

    def gaps(self) -> list[str]:
        lost = sorted({*self._sent_to} - self._returned)
        return [*self._lacking, *(f"{self._sent_to[n]} does not give back {n}" for n in lost)]


SITE = MotoSite(
    os.environ["TFREPRO_WATCHED_ATTRIBUTES"].split(),
    json.loads(os.environ["TFREPRO_STATE_OBJECTS"]),
    os.environ["TFREPRO_STATE_ENDPOINTS"].split(),
)
