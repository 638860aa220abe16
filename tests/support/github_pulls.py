"""The stand-in for GitHub, with pull requests whose commits lie in a real git repository."""

import re
import typing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from githubkit_schemas.v2022_11_28 import models
from pydantic import BaseModel

from tests.support.github_actions import git
from tests.support.github_objects import REPOSITORY, now, user_json
from tests.support.github_server import GitHub, Refusal

_BLANKS = {str: "", int: 0, bool: False, datetime: now()}


def _blank(kind):
    choices = typing.get_args(kind)
    if typing.get_origin(kind) is list:
        return []
    if typing.get_origin(kind) is typing.Literal:
        return choices[0]
    if choices:
        return None if type(None) in choices else _blank(choices[0])
    return filled(kind) if issubclass(kind, BaseModel) else _BLANKS[kind]


def filled(model, **given):
    """With a blank for whatever else GitHub's schema requires."""
    required = {f.alias or name: f for name, f in model.model_fields.items() if f.is_required()}
    return {name: _blank(one.annotation) for name, one in required.items()} | given


@dataclass
class Branch:
    repository: str
    head: str = ""
    # GitHub's log of the branch: the commit, the time and the pusher, oldest first.
    pushes: list = field(default_factory=list)
    is_private: bool = False


class GitHubWithPulls(GitHub):
    """`origin` is the repository's bare copy. A fork's commits are in it too, as on GitHub."""

    def __init__(self):
        super().__init__()
        self.origin, self.branches = None, {}

    def open_pull(self, body, repository=REPOSITORY):
        pull = self.open(body, is_pull_request=True, title="A change", author="contributor")
        self.branches[pull.number] = Branch(repository)
        return pull

    def push(self, pull, checkout, seconds_ago=600, by="contributor", logged=True):
        branch = self.branches[pull.number]
        git(checkout, "push", "--force", self.origin, f"HEAD:refs/pull/{pull.number}/head")
        branch.head = git(checkout, "rev-parse", "HEAD").strip()
        if logged:
            when = datetime.now(UTC) - timedelta(seconds=seconds_ago)
            branch.pushes.append((branch.head, when.strftime("%Y-%m-%dT%H:%M:%SZ"), by))
        return branch.head

    def _route(self, method, call):
        routes = {
            rf"GET /repos/{REPOSITORY}/pulls/(\d+)": self._get_pull,
            rf"GET /repos/{REPOSITORY}/compare/(.+)\.\.\.(\w+)": self._compare,
            r"GET /repos/(.+)/activity": self._activity,
        }
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, f"{method} {call.path}"):
                return handler(call, *map(unquote, match.groups()))
        return super()._route(method, call)

    def _get_pull(self, call, number):
        branch, issue = self.branches[int(number)], self._issue(call, REPOSITORY, number)
        base = git(self.origin, "rev-parse", "main").strip()
        own, theirs = (
            filled(models.Repository, full_name=n) for n in (REPOSITORY, branch.repository)
        )
        reply = filled(
            models.PullRequest,
            state=issue.state,
            base=filled(models.PullRequestPropBase, ref="main", sha=base, repo=own),
            head=filled(
                models.PullRequestPropHead, ref=f"fix/{number}", sha=branch.head, repo=theirs
            ),
        )
        return 200, models.PullRequest, reply

    def _compare(self, call, base, head):
        commit = filled(models.Commit, sha=git(self.origin, "merge-base", base, head).strip())
        return (
            200,
            models.CommitComparison,
            filled(models.CommitComparison, merge_base_commit=commit),
        )

    def _activity(self, call, repository):
        ref = call.query["ref"]
        branch = self.branches[int(ref.removeprefix("refs/heads/fix/"))]
        if branch.is_private or branch.repository != repository:
            raise Refusal(404, "Not Found")
        entries = [
            filled(models.Activity, ref=ref, after=commit, timestamp=when, actor=user_json(by))
            for commit, when, by in reversed(branch.pushes)
        ]
        return 200, models.Activity, self._page(call, entries)
