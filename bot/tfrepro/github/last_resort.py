"""Replies to a command whose job died before tfrepro could speak: at its checkout or install, say.

action.yml runs this file as it lies, so it imports nothing but the standard library.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

REPLY = """**tfrepro's workflow failed before it could answer.** This says nothing about the report.

<sub><a href="{log}">The workflow's log</a></sub>

{marker}"""


def _ask(path: str, body: dict[str, str] | None = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{path}",
        json.dumps(body).encode() if body else None,
        {"Content-Type": "application/json", "User-Agent": "tfrepro"},
    )
    request.add_unredirected_header("Authorization", f"token {os.environ['GITHUB_TOKEN']}")
    with urlopen(request, timeout=30) as reply:
        return json.load(reply)


def _is_stranger(login: str) -> bool:
    with suppress(OSError):
        role = _ask(f"collaborators/{quote(login, safe='')}/permission").get("role_name")
        return not role or role in ("read", "none")
    return False


def main() -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    command, comments = event["comment"], f"issues/{event['issue']['number']}/comments"
    if not re.search(r"(?im)^ {0,3}/repro(?!\S)", command["body"]):
        return
    if command["user"]["type"] == "Bot" or _is_stranger(command["user"]["login"]):
        return
    # The stages end their replies with this too, so a failure that they could tell is told once.
    marker = f"<!-- tfrepro:note reply-{command['id']} -->"
    later = _ask(f"{comments}?{urlencode({'since': command['created_at'], 'per_page': 100})}")
    if not any(comment["body"].rstrip().endswith(marker) for comment in later):
        log = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"
        _ask(comments, {"body": REPLY.format(log=log.format_map(os.environ), marker=marker)})


if __name__ == "__main__":
    main()
