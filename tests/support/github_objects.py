"""GitHub's JSON, as the stand-in gives it. Each shape is held to GitHub's own schema."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

REPOSITORY = "acme/widgets"
ACTIONS = "github-actions[bot]"


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def user_json(login):
    links = "avatar html followers following gists starred subscriptions organizations repos events"
    return {
        **{f"{name}_url": f"https://github.example/{login}" for name in links.split()},
        "received_events_url": f"https://github.example/{login}",
        "url": f"https://github.example/{login}",
        "login": login,
        "id": 1,
        "node_id": "U",
        "gravatar_id": "",
        "type": "Bot" if login.endswith("[bot]") else "User",
        "site_admin": False,
    }


def profile_json(login):
    unset = dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio"))
    counts = dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0)
    return {**user_json(login), **unset, **counts, "created_at": now(), "updated_at": now()}


def label_json(api, name):
    return {
        "id": 1,
        "node_id": "L",
        "url": f"{api}/repos/{REPOSITORY}/labels/{name}",
        "name": name,
        "description": None,
        "color": "ededed",
        "default": False,
        "archived_at": None,
        "archived_by": None,
    }


def installation_json(api, slug):
    return {
        **dict.fromkeys(("account", "single_file_name", "suspended_by", "suspended_at")),
        **dict.fromkeys(("id", "app_id", "target_id"), 7),
        **dict.fromkeys(("access_tokens_url", "repositories_url", "html_url"), api),
        **dict.fromkeys(("created_at", "updated_at"), now()),
        "repository_selection": "all",
        "target_type": "Organization",
        "permissions": {"issues": "write"},
        "events": [],
        "app_slug": slug,
    }


@dataclass
class Comment:
    id: int
    author: str
    body: str
    created_at: str = field(default_factory=now)
    updated_at: str | None = None
    reactions: list[str] = field(default_factory=list)

    def json(self, api, issue):
        return {
            "id": self.id,
            "node_id": "C",
            "url": f"{api}/repos/{issue.repository}/issues/comments/{self.id}",
            "html_url": f"{issue.html_url}#issuecomment-{self.id}",
            "issue_url": f"{api}/repos/{issue.repository}/issues/{issue.number}",
            "user": user_json(self.author),
            "body": self.body,
            "created_at": self.created_at,
            "updated_at": self.updated_at or self.created_at,
        }


@dataclass
class Issue:
    number: int
    body: str | None
    title: str = "It goes wrong"
    author: str = "reporter"
    repository: str = REPOSITORY
    state: str = "open"
    state_reason: str | None = None
    locked: bool = False
    is_pull_request: bool = False
    deleted: bool = False
    type: str | None = None
    created_at: str = "2025-01-10T09:00:00Z"
    updated_at: str | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)

    @property
    def html_url(self):
        return f"https://github.example/{self.repository}/issues/{self.number}"

    def by(self, author=ACTIONS):
        return [comment for comment in self.comments if comment.author == author]

    def json(self, api):
        url = f"{api}/repos/{self.repository}/issues/{self.number}"
        pull = dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), url)
        return {
            **dict.fromkeys(("url", "labels_url", "comments_url", "events_url"), url),
            **dict.fromkeys(("assignee", "milestone", "closed_at")),
            "created_at": self.created_at,
            "updated_at": self.updated_at or self.created_at,
            "type": self.type and {"id": 1, "node_id": "T", "name": self.type, "description": None},
            **({"pull_request": pull} if self.is_pull_request else {}),
            "id": self.number,
            "node_id": "I",
            "repository_url": f"{api}/repos/{self.repository}",
            "html_url": self.html_url,
            "number": self.number,
            "state": self.state,
            "state_reason": self.state_reason,
            "title": self.title,
            "body": self.body,
            "user": user_json(self.author),
            "labels": [label_json(api, name) for name in self.labels],
            "locked": self.locked,
            "comments": len(self.comments),
        }
