"""One repository on GitHub, through PyGithub."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from github import Auth, Github, GithubIntegration
from jwt import PyJWTError
from pydantic import ValidationError

from tfrepro.errors import BadInput, Failure
from tfrepro.progress import doing
from tfrepro.settings import Settings
from tfrepro.toolchain.trust import trust_the_system_store
from tfrepro.tracker import graphql
from tfrepro.tracker.labels import Labels
from tfrepro.tracker.payloads import (
    Comment,
    Comparison,
    Issue,
    Payload,
    Permission,
    Pull,
    Push,
    User,
)
from tfrepro.tracker.retries import Refused, RetryPolicy, is_doubtful
from tfrepro.tracker.usage import Usage

P = TypeVar("P", bound=Payload)

PUBLIC_API = "https://api.github.com"
ACTIONS_LOGIN = "github-actions[bot]"
APP_KEY = "TFREPRO_APP_KEY"
MAX_PAGES = 100


def _api_and_trust(host: str | None) -> tuple[str, bool]:
    """The API that serves a host, and whether the environment's credentials are meant for it."""
    api = (os.environ.get("GITHUB_API_URL") or PUBLIC_API).rstrip("/")
    address = urlsplit(api)
    # Enterprise Server answers at HOST/api/v3, and Enterprise Cloud at api.HOST.
    enterprise = address.path == "/api/v3" or address.netloc.endswith(".ghe.com")
    server = address.netloc.removeprefix("api.") if enterprise else "github.com"
    if host in (None, server, address.netloc):
        return api, True
    if host == "github.com" or str(host).endswith(".ghe.com"):
        return f"https://api.{host}", False
    return f"https://{host}/api/v3", False


def _parsed(kind: type[P], data: object) -> P:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise Failure(str(BadInput.invalid(f"GitHub's {kind.__name__}", error))) from error


class Client:
    """Replies are read into payloads, because PyGithub's objects fetch again for absent fields."""

    def __init__(
        self,
        repository: str,
        settings: Settings,
        host: str | None = None,
        usage: Usage | None = None,
    ) -> None:
        trust_the_system_store()
        self.repository = repository
        self._settings = settings
        self.labels = Labels(settings)
        self._usage = usage or Usage()
        self._patiently = RetryPolicy(settings)
        self._path = f"/repos/{repository}"
        self._app_login: str | None = None
        api, trusted = _api_and_trust(host)
        connection: dict[str, Any] = {
            "base_url": api,
            "timeout": settings.github_timeout,
            "retry": 0,
            "seconds_between_requests": None,
            # PyGithub would take each GraphQL query for a write.
            "seconds_between_writes": None,
            "user_agent": "tfrepro",
        }
        auth = self._log_in(connection) if trusted else None
        self._auth = auth
        self.is_logged_in = auth is not None
        self._github = Github(auth=auth, lazy=True, **connection)

    def _log_in(self, connection: dict[str, Any]) -> Auth.Auth | None:
        if not (self._settings.app_id and os.environ.get(APP_KEY)):
            token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or ""
            return Auth.Token(token.strip()) if token.strip() else None
        app = Auth.AppAuth(self._settings.app_id, os.environ[APP_KEY])
        find = GithubIntegration(auth=app, **connection).get_repo_installation
        try:
            installation = self._patiently(partial(find, *self.repository.split("/")))
        except PyJWTError as error:
            raise BadInput(f"{APP_KEY} is not a private key in PEM form") from error
        self._app_login = f"{installation.app_slug}[bot]"
        return app.get_installation_auth(installation.id)

    def _get(self, path: str, **query: object) -> tuple[dict[str, Any], Any]:
        get = self._github.requester.requestJsonAndCheck
        try:
            headers, reply = self._patiently(partial(get, "GET", path, query))
        except RuntimeError as error:
            # PyGithub raises this for a redirect that it will not follow.
            raise Failure(str(error)) from error
        self._usage.note_reply(headers)
        return headers, reply

    def _query(self, query: str, **variables: object) -> Any:
        """What one GraphQL query says of the repository."""
        owner, name = self.repository.split("/")
        ask = self._github.requester.graphql_query
        headers, reply = ask(query, {"owner": owner, "name": name, **variables})
        self._usage.note_reply(headers)
        return reply["data"]["repository"]

    def _send(self, method: str, path: str, content: object = None) -> Any:
        """One write, after the pause that GitHub asks for between two."""
        time.sleep(max(self._usage.last_write + self._settings.github_pause - time.time(), 0))
        send = self._github.requester.requestJsonAndCheck
        try:
            headers, reply = send(method, f"{self._path}/issues/{path}", input=content)
        finally:
            self._usage.note_write(time.time())
        self._usage.note_reply(headers)
        return reply

    def _write(self, method: str, path: str, content: object = None) -> None:
        self._patiently(partial(self._send, method, path, content))

    def may_wait(self, seconds: float) -> None:
        """For rate limits from now on, in place of what is left of `github_wait`."""
        self._patiently.allowance = seconds

    def leave_room(self) -> None:
        """For bulk reading: wait while the token is down to what its other users are to have."""
        if self.is_logged_in:
            self._patiently.sleep(self._usage.seconds_until_room())

    def _pages(
        self, kind: type[P], path: str, query: dict[str, str], *, is_bulk: bool = False
    ) -> Iterator[P]:
        for page in count(1):
            headers, items = self._get(path, **query, per_page=100, page=page)
            yield from (_parsed(kind, item) for item in items or ())
            if 'rel="next"' not in headers.get("link", ""):
                return
            if page == MAX_PAGES:
                raise BadInput(f"{path} has more than {MAX_PAGES} pages")
            if is_bulk:
                self.leave_room()

    @cached_property
    def login(self) -> str:
        """Whose name our comments carry."""
        if known := self._app_login or self._settings.login:
            return known
        try:
            return _parsed(User, self._get("/user")[1]).login or ACTIONS_LOGIN
        except Refused as refusal:
            # An installation's token, as GITHUB_TOKEN is, may not ask who it is.
            if refusal.status in (403, 404):
                return ACTIONS_LOGIN
            raise

    def wrote(self, comment: Comment) -> bool:
        return comment.user.login.casefold() == self.login.casefold()

    def issue(self, number: int) -> Issue | None:
        """The issue, wherever it has been transferred to. None if it is deleted or hidden."""
        try:
            return _parsed(Issue, self._get(f"{self._path}/issues/{number}")[1])
        except Refused as refusal:
            if refusal.is_absent:
                return None
            raise

    def holds(self, issue: Issue, number: int) -> bool:
        """Whether the issue that a number led to has not been transferred."""
        here = (issue.repository or self.repository).casefold() == self.repository.casefold()
        return here and issue.number == number

    def issue_to_answer(self, number: int, *, or_pull: bool = False) -> Issue | None:
        """The issue, if it is still here and can take a comment."""
        issue = self.issue(number)
        if not issue or issue.locked or (issue.pull_request is not None and not or_pull):
            return None
        return issue if self.holds(issue, number) else None

    def issue_with_comments(self, number: int) -> Issue | None:
        """As `issue_to_answer`, for one point of GraphQL in place of two requests."""
        try:
            found = self._patiently(partial(self._query, graphql.ONE_ISSUE, number=number))
        except Refused:
            return self.issue_to_answer(number)
        issue = _parsed(Issue, graphql.as_rest(found["issue"]))
        return issue if issue.is_open_to_us else None

    def pull(self, number: int) -> Pull:
        return _parsed(Pull, self._get(f"{self._path}/pulls/{number}")[1])

    def merge_base(self, branch: str, commit: str) -> str:
        compared = self._get(f"{self._path}/compare/{quote(branch)}...{commit}", per_page=1)[1]
        return _parsed(Comparison, compared).merge_base_commit.sha

    def last_push(self, repository: str, branch: str) -> Push | None:
        """None if there is none on record, or the repository is a private fork."""
        query = {"ref": f"refs/heads/{branch}", "direction": "desc", "per_page": 1}
        with suppress(Refused):
            for entry in self._get(f"/repos/{repository}/activity", **query)[1]:
                return _parsed(Push, entry)
        return None

    @property
    def token(self) -> str:
        auth = self._auth
        return self._patiently(lambda: auth.token) if auth else ""

    def open_issues(self, labels: Sequence[str] = ()) -> Iterator[Issue]:
        """Those that have any of the labels, or else all. Under one label, the newest are first."""
        seen = set()
        for issue in self._open_issues(labels):
            if issue.pull_request is None and issue.number not in seen:
                seen.add(issue.number)
                yield issue

    def _open_issues(self, labels: Sequence[str]) -> Iterator[Issue]:
        # GraphQL takes a token, and an older Enterprise Server refuses a field that it lacks.
        if self.is_logged_in:
            with suppress(Refused):
                yield from self._queried_issues(labels)
                return
        order = {"state": "open", "sort": "created", "direction": "desc"}
        for query in [{"labels": label} for label in labels] or [{}]:
            yield from self._pages(Issue, f"{self._path}/issues", order | query, is_bulk=True)

    def _queried_issues(self, labels: Sequence[str]) -> Iterator[Issue]:
        after, size = None, graphql.PAGE_SIZE

        def next_page() -> Any:
            nonlocal size
            try:
                return self._query(
                    graphql.OPEN_ISSUES, labels=labels or None, size=size, after=after
                )
            except Exception as error:
                # GitHub gives up on a query after ten seconds, which long threads can take.
                size = max(size // 2, 1) if is_doubtful(error) else size
                raise

        while True:
            page = self._patiently(next_page)["issues"]
            yield from (_parsed(Issue, graphql.as_rest(node)) for node in graphql.nodes_of(page))
            if not page["pageInfo"]["hasNextPage"]:
                return
            after, size = page["pageInfo"]["endCursor"], min(2 * size, graphql.PAGE_SIZE)
            self.leave_room()

    def comments(self, number: int) -> list[Comment]:
        return list(self._pages(Comment, f"{self._path}/issues/{number}/comments", {}))

    def comments_of(self, issue: Issue) -> list[Comment]:
        """They take a request only if there are some, and they did not come with the issue."""
        if issue.all_comments is not None or issue.comments == 0:
            return list(issue.all_comments or ())
        return self.comments(issue.number)

    def permission(self, login: str) -> Permission:
        path = f"{self._path}/collaborators/{quote(login, safe='')}/permission"
        try:
            return _parsed(Permission, self._get(path)[1])
        except Refused as refusal:
            if refusal.is_absent:
                return Permission()
            raise Failure(
                f"cannot tell whether {login} may give commands. {refusal}. A personal token's "
                "owner needs write access to the repository, and the token access to its metadata"
            ) from refusal

    def react(self, comment: int, reaction: str) -> None:
        """A courtesy, which may fail without stopping the work."""
        with suppress(Failure):
            self._write("POST", f"comments/{comment}/reactions", {"content": reaction})

    def edit_comment(self, comment: int, body: str) -> None:
        self._write("PATCH", f"comments/{comment}", {"body": body})

    def delete_comment(self, comment: int) -> None:
        self._write("DELETE", f"comments/{comment}")

    def create_comment(self, number: int, body: str) -> Comment:
        """Post once. A POST that failed on the way is sent again only if it left no comment."""
        doubted = False

        def copies() -> list[Comment]:
            same = (c for c in self.comments(number) if c.body.strip() == body.strip())
            # An App's ready-made token cannot tell us which bot we are.
            return [c for c in same if c.user.is_bot or self.wrote(c)]

        def attempt() -> Comment:
            nonlocal doubted
            if doubted and (found := self._soon(copies)):
                return found[0]
            try:
                return _parsed(Comment, self._send("POST", f"{number}/comments", {"body": body}))
            except Exception as error:
                doubted = doubted or is_doubtful(error)
                raise

        posted = self._patiently(attempt)
        # A request that was given up for lost can still arrive after the one that replaced it.
        first, *late = (copies() if doubted else []) or [posted]
        for copy in late:
            self.delete_comment(copy.id)
        return first

    def _soon(self, look: Callable[[], list[Comment]]) -> list[Comment]:
        if found := look():
            return found
        with doing("waiting for GitHub"):
            time.sleep(3 * self._settings.github_pause)
        return look()

    def close_issue(self, number: int) -> None:
        self._write("PATCH", str(number), {"state": "closed", "state_reason": "completed"})

    def add_label(self, number: int, label: str) -> None:
        self._write("POST", f"{number}/labels", [label])

    def remove_label(self, number: int, label: str) -> None:
        try:
            self._write("DELETE", f"{number}/labels/{quote(label, safe='')}")
        except Refused as refusal:
            if not refusal.is_absent:
                raise
