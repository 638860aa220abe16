"""A stand-in for GitHub's APIs on loopback. It keeps state, and can be told to misbehave."""

import itertools
import json
import random
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jwt
from githubkit_schemas.v2022_11_28 import models

from tests.support import github_graphql
from tests.support import github_objects as objects
from tests.support.github_objects import ACTIONS, REPOSITORY, Comment, Issue

TOKEN = "token-of-the-workflow"
MAX_BODY = 65_536
WRITERS = ("write", "maintain", "admin")


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Fault:
    """Spoils the next `times` requests that match, such as `POST .*/comments`."""

    request: str
    status: int | None = 502
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    times: int = 1
    # The request has its effect, and only the reply is spoiled.
    lands: bool = False
    # Seconds before the request has its effect, and between the effect and the reply.
    slow_to_land: float = 0
    slow_to_reply: float = 0
    # Something else that happens just before the request is served.
    meanwhile: Callable[[], None] | None = None


@dataclass
class Call:
    login: str | None
    query: dict
    body: object
    path: str
    headers: dict = field(default_factory=dict)


class GitHub:
    def __init__(self, prefix=""):
        self.issues = {}
        self.moved = {}
        self.roles = {"maintainer": "write"}
        self.logins = {TOKEN: ACTIONS}
        self.app_public_key = None
        self.faults = []
        self.failing_share = 0
        self.limits = None
        self.has_issue_types = True
        self.requests = []
        self.own_errors = []
        self._prefix = prefix
        self._ids = itertools.count(1001)
        self._random = random.Random(1)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.api = f"http://127.0.0.1:{self._server.server_port}{prefix}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.own_errors

    def answer(self, connection, address):
        """Serves a connection that was accepted elsewhere, such as in another network namespace."""
        self._server.process_request(connection, address)

    def open(self, body, **fields):
        issue = Issue(len(self.issues) + 1, body, **fields)
        self.issues[REPOSITORY, issue.number] = issue
        return issue

    def say(self, issue, author, body, **fields):
        issue.comments.append(Comment(next(self._ids), author, body, **fields))
        return issue.comments[-1]

    def transfer(self, issue, repository, number):
        self.moved[issue.repository, issue.number] = f"/repos/{repository}/issues/{number}"
        issue.repository, issue.number = repository, number
        self.issues[repository, number] = issue

    def fail(self, request, **how):
        self.faults.append(Fault(request, **how))

    @property
    def writes(self):
        return [request for request in self.requests if not re.match(r"GET|.*/graphql$", request)]

    def _fault_for(self, request):
        for fault in self.faults:
            if fault.times and re.fullmatch(fault.request, request):
                fault.times -= 1
                return fault
        if self._random.random() < self.failing_share:
            return Fault(request, lands=self._random.random() < 0.5)
        return Fault(request, status=None)

    def serve(self, method, target, authorization, body):
        url = urlsplit(target)
        path = url.path.removeprefix(self._prefix)
        with self._lock:
            self.requests.append(f"{method} {path}")
            fault = self._fault_for(f"{method} {path}")
        time.sleep(fault.slow_to_land)
        if fault.meanwhile:
            fault.meanwhile()
        try:
            is_query = url.path == f"{self._prefix.removesuffix('/v3')}/graphql"
            if not (is_query or url.path.startswith(self._prefix)):
                raise Refusal(404, "Not Found")
            if fault.status is None or fault.lands:
                call = Call(self._login(authorization), dict(parse_qsl(url.query)), body, path)
                with self._lock:
                    handler = self._graphql if is_query else self._rest
                    status, schema, reply = handler(method, call)
            time.sleep(fault.slow_to_reply)
            if fault.status:
                raise Refusal(fault.status, fault.message, fault.headers)
            headers = call.headers
        except Refusal as refusal:
            status, schema, headers = refusal.status, models.BasicError, refusal.headers
            reply = {"message": refusal.message, "documentation_url": "x", "status": str(status)}
        for item in reply if isinstance(reply, list) else [reply] if schema else []:
            schema.model_validate_json(json.dumps(item))
        return status, headers, json.dumps(reply).encode() if reply is not None else b""

    def _login(self, authorization):
        scheme, _, secret = (authorization or "").partition(" ")
        if scheme == "Bearer":
            return f"app {jwt.decode(secret, self.app_public_key, ['RS256'])['iss']}"
        if secret and secret not in self.logins:
            raise Refusal(401, "Bad credentials")
        return self.logins.get(secret)

    def _graphql(self, method, call):
        assert method == "POST"
        if not call.login:
            raise Refusal(401, "This endpoint requires you to be authenticated.")
        query, variables = call.body["query"], call.body["variables"]
        points = github_graphql.points(query, variables)
        if self.limits:
            is_allowed, call.headers = self.limits.spend("graphql", points)
            if not is_allowed:
                error = {"type": "RATE_LIMITED", "message": "API rate limit exceeded"}
                return 200, None, {"errors": [error]}
        known = {REPOSITORY, *(repository for repository, _ in self.issues)}
        reply = github_graphql.answer(self.issues, known, query, variables, self.has_issue_types)
        return 200, None, reply

    def _rest(self, method, call):
        if self.limits:
            is_allowed, call.headers = self.limits.spend("core" if call.login else "anonymous")
            if not is_allowed:
                raise Refusal(403, "API rate limit exceeded", call.headers)
            if method != "GET" and (wait := self.limits.write()):
                headers = call.headers | {"Retry-After": str(wait)}
                raise Refusal(403, "You have exceeded a secondary rate limit", headers)
        return self._route(method, call)

    def _route(self, method, call):
        issue, comment = r"/repos/([^/]+/[^/]+)/issues/(\d+)", r"/repos/.+/issues/comments/(\d+)"
        routes = {
            "GET /user": self._user,
            r"GET /gists/\w+": self._gist,
            r"GET /repos/.+/installation": self._installation,
            r"POST /app/installations/7/access_tokens": self._access_token,
            r"GET /repos/.+/collaborators/(.+)/permission": self._permission,
            f"GET /repos/{REPOSITORY}/issues": self._list_issues,
            f"GET {issue}": self._get_issue,
            f"PATCH {issue}": self._update_issue,
            f"GET {issue}/comments": self._list_comments,
            f"POST {issue}/comments": self._create_comment,
            f"POST {issue}/labels": self._add_labels,
            f"DELETE {issue}/labels/(.+)": self._remove_label,
            f"PATCH {comment}": self._edit_comment,
            f"DELETE {comment}": self._delete_comment,
            f"POST {comment}/reactions": self._react,
        }
        if method != "GET" and not call.login:
            raise Refusal(401, "Requires authentication")
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, f"{method} {call.path}"):
                return handler(call, *map(unquote, match.groups()))
        raise AssertionError(f"no such endpoint: {method} {call.path}")

    def _issue(self, call, repository, number):
        if moved := self.moved.get((repository, int(number))):
            rest = call.path.partition(f"/issues/{number}")[2]
            raise Refusal(301, "Moved Permanently", {"Location": f"{self.api}{moved}{rest}"})
        issue = self.issues.get((repository, int(number)))
        if issue is None or issue.deleted:
            raise Refusal(410, "This issue was deleted") if issue else Refusal(404, "Not Found")
        return issue

    def _comment(self, call, comment_id):
        for issue in self.issues.values():
            here = call.path.startswith(f"/repos/{issue.repository}/") and not issue.deleted
            for comment in issue.comments:
                if comment.id == int(comment_id) and here:
                    return issue, comment
        raise Refusal(404, "Not Found")

    def _page(self, call, items):
        size, page = min(int(call.query.get("per_page", 30)), 100), int(call.query.get("page", 1))
        if page * size < len(items):
            query = urlencode({**call.query, "page": page + 1})
            call.headers["Link"] = f'<{self.api}{call.path}?{query}>; rel="next"'
        return items[(page - 1) * size : page * size]

    def _text(self, call):
        if len(call.body["body"]) > MAX_BODY:
            raise Refusal(422, "Validation Failed")
        return call.body["body"]

    def _labels(self, issue):
        return 200, models.Label, [objects.label_json(self.api, name) for name in issue.labels]

    def _user(self, call):
        if call.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return 200, models.PublicUser, objects.profile_json(call.login)

    def _gist(self, call):
        """Gists are read without a token, and a hosted runner's address is shared with others."""
        assert call.login is None
        limit = {"X-RateLimit-Limit": "60", "X-RateLimit-Remaining": "0"}
        raise Refusal(403, "API rate limit exceeded for 192.0.2.1.", limit)

    def _installation(self, call):
        assert call.login == "app 7"
        return 200, models.Installation, objects.installation_json(self.api, "repro-app")

    def _access_token(self, call):
        assert call.login == "app 7"
        self.logins["token-of-the-app"] = "repro-app[bot]"
        reply = {"token": "token-of-the-app", "expires_at": "2999-01-01T00:00:00Z"}
        return 201, models.InstallationToken, reply

    def _require(self, call, roles, message):
        """A person's token can do what its owner's role allows."""
        if not call.login.endswith("[bot]") and self.roles.get(call.login) not in roles:
            raise Refusal(403, message)

    def _permission(self, call, login):
        self._require(call, WRITERS, "Must have push access to view collaborator permission.")
        role = self.roles.get(login, "read")
        coarse = {"triage": "read", "maintain": "write", "custom-writer": "write"}.get(role, role)
        user = {**objects.user_json(login), "role_name": role}
        reply = {"permission": coarse, "role_name": role, "user": user}
        return 200, models.RepositoryCollaboratorPermission, reply

    def _list_issues(self, call):
        wanted = set(filter(None, call.query.get("labels", "").split(",")))
        issues = [
            issue
            for issue in reversed(self.issues.values())
            if issue.repository == REPOSITORY and not issue.deleted
            if issue.state == call.query.get("state", "open") and wanted <= set(issue.labels)
        ]
        return 200, models.Issue, [issue.json(self.api) for issue in self._page(call, issues)]

    def _get_issue(self, call, *where):
        return 200, models.Issue, self._issue(call, *where).json(self.api)

    def _update_issue(self, call, *where):
        self._require(call, ("triage", *WRITERS), "Must have admin rights to Repository.")
        models.ReposOwnerRepoIssuesIssueNumberPatchBody.model_validate(call.body)
        issue = self._issue(call, *where)
        issue.state, issue.state_reason = call.body["state"], call.body["state_reason"]
        return 200, models.Issue, issue.json(self.api)

    def _list_comments(self, call, *where):
        issue = self._issue(call, *where)
        since = call.query.get("since", "")
        recent = [c for c in issue.comments if (c.updated_at or c.created_at) >= since]
        page = self._page(call, recent)
        return 200, models.IssueComment, [comment.json(self.api, issue) for comment in page]

    def _create_comment(self, call, *where):
        issue = self._issue(call, *where)
        if issue.locked:
            raise Refusal(403, "Unable to create comment because issue is locked.")
        comment = self.say(issue, call.login, self._text(call))
        return 201, models.IssueComment, comment.json(self.api, issue)

    def _edit_comment(self, call, comment_id):
        issue, comment = self._comment(call, comment_id)
        comment.body, comment.updated_at = self._text(call), objects.now()
        return 200, models.IssueComment, comment.json(self.api, issue)

    def _delete_comment(self, call, comment_id):
        issue, comment = self._comment(call, comment_id)
        issue.comments.remove(comment)
        return 204, None, None

    def _react(self, call, comment_id):
        content, user = call.body["content"], objects.user_json(call.login)
        self._comment(call, comment_id)[1].reactions.append(content)
        reply = {"id": 1, "node_id": "R", "user": user, "content": content}
        return 201, models.Reaction, {**reply, "created_at": objects.now()}

    def _add_labels(self, call, *where):
        self._require(call, ("triage", *WRITERS), "Must have admin rights to Repository.")
        issue = self._issue(call, *where)
        issue.labels += [name for name in call.body if name not in issue.labels]
        return self._labels(issue)

    def _remove_label(self, call, repository, number, name):
        issue = self._issue(call, repository, number)
        if name not in issue.labels:
            raise Refusal(404, "Label does not exist")
        issue.labels.remove(name)
        return self._labels(issue)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        github = self.server.github
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, headers, reply = github.serve(
                self.command, self.path, self.headers["Authorization"], sent and json.loads(sent)
            )
        except Exception as error:
            github.own_errors.append(error)
            status, headers, reply = 400, {}, b"{}"
        try:
            self.send_response(status)
            for name, value in {**headers, "Content-Type": "application/json"}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)
        except ConnectionError:
            pass  # The client gave up waiting, as some tests mean it to.

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
