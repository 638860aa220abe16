"""Names an issue."""

import re
from dataclasses import dataclass

REPOSITORY = r"[A-Za-z0-9][\w-]{0,99}/(?!\.\.?(?![\w.-]))[\w.-]{1,100}"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_FORMS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"(?P<repository>{REPOSITORY})#{_NUMBER}",
        rf"(?:https?://|(?=github\.com/))(?:www\.)?(?P<host>[\w.-]+(?::[0-9]+)?)"
        rf"/(?P<repository>{REPOSITORY})/issues/{_NUMBER}/?(?:[?#]\S*)?",
    )
]


@dataclass(frozen=True)
class IssueReference:
    repository: str
    number: int
    # None is whichever GitHub the environment names.
    host: str | None = None

    def __str__(self) -> str:
        if self.host:
            return f"https://{self.host}/{self.repository}/issues/{self.number}"
        return f"{self.repository}#{self.number}"


def parse_reference(text: str) -> IssueReference | None:
    """Read `owner/repo#123` or an issue's URL."""
    for form in _FORMS:
        if match := form.fullmatch(text.strip()):
            host = match.groupdict().get("host")
            return IssueReference(match["repository"], int(match["number"]), host and host.lower())
    return None
