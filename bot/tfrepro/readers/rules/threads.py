"""A thread from a saved file: Markdown, a copy from a browser, or what `gh issue view` prints."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.thread import Post, Thread
from tfrepro.output.hiding import without_secrets
from tfrepro.readers.rules.limits import MAX_POSTS, MAX_THREAD_CHARACTERS, refuse_above
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.headings import template_heading
from tfrepro.readers.rules.text.prose import normalised

_LOGIN = r"@?([A-Za-z0-9][\w-]{0,38}(?:\[bot\])?)"
_BRACKETED = re.compile(rf"\[{_LOGIN}\]()")
_BYLINE = re.compile(
    rf"\**{_LOGIN}\** (?:commented|opened(?: this issue)?)(?::?$| (?:on )?)"
    r"(\w{3,9} \d\d?(?:, \d{4})?|.{1,20} ago|last \w+|yesterday|$)(?: ?[•·].{0,60})?",
    re.I,
)
_REPOSITORY = re.compile(r"github\.com/([\w.-]{1,100}/[\w.-]{1,100})/issues/")
_REPOSITORY_LINE = re.compile(r"([\w-]{1,40}) ?/ ?((?:terraform|opentofu)[\w-]{0,60})")
_GH_VIEW = re.compile(r"title:\t(.*)\n(?:[\w-]+:\t.*\n){1,20}--\n")
# A JSON array, as `gh issue list --json` prints it, or objects one a line, as `--jq '.[]'` does.
_ISSUE_LIST = re.compile(r'\s*(?:\[\s*(?:\{\s*"|\]\s*\Z)|\{\s*".*\}\n\{")')


class _SavedPost(BaseModel):
    """The fields of `gh issue view --json`, or of the REST API."""

    body: str | None
    author: str | None = Field(
        None,
        validation_alias=AliasChoices(AliasPath("author", "login"), AliasPath("user", "login")),
    )
    created: datetime | None = Field(None, validation_alias=AliasChoices("createdAt", "created_at"))

    def post(self) -> Post:
        return Post(body=self.body or "", author=self.author or "", created=self.created)


class _SavedIssue(_SavedPost):
    title: str = ""
    url: str = Field("", validation_alias=AliasChoices("html_url", "url"))
    # The REST API gives only their number.
    comments: list[_SavedPost] | int = []


def _from_json(text: str, source: str) -> Thread:
    try:
        issue = _SavedIssue.model_validate_json(text)
    except ValidationError as error:
        subject = f"{source or 'the input'} is not the output of `gh issue view --json title,body`"
        raise BadInput.invalid(subject, error) from error
    comments = issue.comments if isinstance(issue.comments, list) else []
    repository = _REPOSITORY.search(issue.url)
    return Thread(
        title=issue.title,
        opening=issue.post(),
        comments=tuple(comment.post() for comment in comments),
        source=issue.url or source,
        repository=repository[1] if repository else "",
    )


def _date(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%b %d, %Y").replace(tzinfo=UTC)
    return None


def _take_title(lines: list[str]) -> str:
    """Blanks the title's line, so that line numbers stay those of the file."""
    at = next(index for index, line in enumerate(lines) if line.strip())
    line = lines[at].strip()
    if line.startswith(("```", "~~~", "<", "##")) or looks.like_block(line):
        return ""
    if template_heading(line) or looks.like_version_output(line) or _BYLINE.fullmatch(line):
        return ""
    lines[at] = ""
    if at + 1 < len(lines) and re.fullmatch(r"={3,}\s*", lines[at + 1]):
        lines[at + 1] = ""
    return re.sub(r"^(?:# +|title: *)| #\d{1,7}$", "", line, flags=re.I)


def _posts(lines: list[str]) -> list[Post]:
    opener = next((line.strip() for line in lines if line.strip()), "")
    # `[default]` is also a line of a credentials file, so brackets must open the thread to count.
    byline = _BRACKETED if _BRACKETED.fullmatch(opener) else _BYLINE
    posts: list[tuple[str, datetime | None, list[str]]] = [("", None, [])]
    for line in lines:
        found = byline.fullmatch(line.strip())
        author, _, body = posts[-1]
        if not found or (byline is _BRACKETED and body and body[-1].strip()):
            body.append(line)
        elif author or sum(map(len, body)) > 200:
            posts.append((found[1], _date(found[2]), []))
        else:
            posts[0] = (found[1], _date(found[2]), [*body, ""])
    return [Post(body="\n".join(body), author=who, created=when) for who, when, body in posts]


def is_issue_list(text: str) -> bool:
    return _ISSUE_LIST.match(text.replace("\r\n", "\n")) is not None


def read_thread(text: str, source: str = "") -> Thread:
    return without_secrets(_as_written(text, source))


def _as_written(text: str, source: str) -> Thread:
    if is_issue_list(text):
        raise BadInput(
            f"{source or 'the input'} is a list of issues: `tfrepro triage` takes those, "
            "and this command takes one"
        )
    refuse_above(MAX_THREAD_CHARACTERS, len(text), "characters")
    text = normalised(text)
    if not text.strip():
        raise BadInput(f"{source or 'the report'} is empty")
    if re.match(r'\s*\{\s*"', text):
        return _from_json(text, source)
    if viewed := _GH_VIEW.match(text):
        text = f"# {viewed[1]}\n{text[viewed.end() :]}"
    lines = text.split("\n")
    title = _take_title(lines)
    opening, *comments = _posts(lines)
    refuse_above(MAX_POSTS, len(comments) + 1, "posts")
    named = _REPOSITORY_LINE.fullmatch(text.rstrip().rpartition("\n")[2])
    return Thread(
        title=title,
        opening=opening,
        comments=tuple(comments),
        source=source,
        repository=f"{named[1]}/{named[2]}" if named else "",
    )
