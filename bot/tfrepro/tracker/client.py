"""One repository on GitHub, through PyGithub."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from github import Auth, Github, GithubIntegration
from jwt import PyJWTError
from pydantic import ValidationError

from tfrepro.errors import BadInput, Failure
from tfrepro.settings import Settings
from tfrepro.toolchain.trust import trust_the_system_store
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

    def __init__(self, repository: str, settings: Settings, host: str | None = None) -> None:
        trust_the_system_store()
        self.repository = repository
        self._settings = settings
        self.labels = Labels(settings)
        self._patiently = RetryPolicy(settings)
        self._path = f"/repos/{repository}"
        self._app_login: str | None = None
        api, trusted = _api_and_trust(host)
        connection: dict[str, Any] = {
            "base_url": api,
            "timeout": settings.github_timeout,
            "retry": 0,
            "seconds_between_requests": None,
            "seconds_between_writes": settings.github_pause,
            "user_agent": "tfrepro",
        }
        auth = self._log_in(connection) if trusted else None
        self._auth = auth
        self.is_logged_in = auth is not None
        self._github = Github(auth=auth, lazy=True, **connection)
        self._issue = self._github.get_repo(repository).get_issue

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
            return self._patiently(partial(get, "GET", path, query))
        except RuntimeError as error:
            # PyGithub raises this for a redirect that it will not follow.
            raise Failure(str(error)) from error

    def _pages(self, kind: type[P], path: str, **query: object) -> Iterator[P]:
        for page in count(1):
            headers, items = self._get(path, **query, per_page=100, page=page)
            yield from (_parsed(kind, item) for item in items or ())
            if 'rel="next"' not in headers.get("link", ""):
                return
            if page == MAX_PAGES:
                raise BadInput(f"{path} has more than {MAX_PAGES} pages")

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

    def open_issues(self, label: str) -> list[Issue]:
        return list(self._pages(Issue, f"{self._path}/issues", state="open", labels=label))

    def newest_issues(self, labels: tuple[str, ...]) -> Iterator[Issue]:
        """The open ones that have all the labels, a page at a time."""
        query = {"labels": ",".join(labels)} if labels else {}
        path = f"{self._path}/issues"
        return self._pages(Issue, path, state="open", sort="created", direction="desc", **query)

    def comments(self, number: int) -> list[Comment]:
        return list(self._pages(Comment, f"{self._path}/issues/{number}/comments"))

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

    def react(self, number: int, comment: int, reaction: str) -> None:
        """A courtesy, which may fail without stopping the work."""
        with suppress(Failure):
            target = self._issue(number).get_comment(comment)
            self._patiently(partial(target.create_reaction, reaction))

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        self._patiently(partial(self._issue(number).get_comment(comment).edit, body))

    def delete_comment(self, number: int, comment: int) -> None:
        self._patiently(self._issue(number).get_comment(comment).delete)

    def create_comment(self, number: int, body: str) -> Comment:
        """Post once. A POST that failed on the way is sent again only if it left no comment."""
        path = f"{self._path}/issues/{number}/comments"
        post = self._github.requester.requestJsonAndCheck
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
                return _parsed(Comment, post("POST", path, input={"body": body})[1])
            except Exception as error:
                doubted = doubted or is_doubtful(error)
                raise

        posted = self._patiently(attempt)
        # A request that was given up for lost can still arrive after the one that replaced it.
        first, *late = (copies() if doubted else []) or [posted]
        for copy in late:
            self.delete_comment(number, copy.id)
        return first

    def _soon(self, look: Callable[[], list[Comment]]) -> list[Comment]:
        if found := look():
            return found
        time.sleep(3 * self._settings.github_pause)
        return look()

    def add_label(self, number: int, label: str) -> None:
        self._patiently(partial(self._issue(number).add_to_labels, label))

    def remove_label(self, number: int, label: str) -> None:
        try:
            self._patiently(partial(self._issue(number).remove_from_labels, label))
        except Refused as refusal:
            if not refusal.is_absent:
                raise
