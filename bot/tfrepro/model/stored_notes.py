"""Notes that were stored before they had a `subject` get one from the name of their rule."""

_BY_NAME = {
    "ladder": "usual-steps",
    "unread-step": "unread-step",
    "failed-link": "unread-link",
    "stub-module": "stub-module",
    "stub-files": "stub-files",
    "module-ref": "module-ref",
    "version-constraints": "constraints",
    "corrected": "correction",
}
_BY_FIRST_WORD = {"draft": "draft", "checkout": "module-state"}


def subject_of_stored_note(rule: str) -> str | None:
    return _BY_NAME.get(rule) or _BY_FIRST_WORD.get(rule.partition("-")[0])
