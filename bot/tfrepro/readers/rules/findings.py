"""What a rule returns beside its result. Only `pipeline` puts findings together."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from tfrepro.model.repro import Note, Span, Subject

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Missing:
    """Something to ask the reporter for."""

    text: str


@dataclass(frozen=True)
class Unavailable:
    """Something that no run can have."""

    text: str


Finding = Note | Missing | Unavailable


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    findings: tuple[Finding, ...] = ()


def read(rule: str, text: str, where: Span | None, *, subject: Subject | None = None) -> Note:
    return Note(kind="read", rule=rule, subject=subject, text=text, where=where)


def doubt(rule: str, text: str, where: Span | None) -> Note:
    """Nothing was guessed, and yet clean runs would not speak against the report."""
    return Note(kind="read", rule=rule, text=text, where=where, doubt=True)


def guess(
    rule: str,
    text: str,
    where: Span | None = None,
    *,
    doubt: bool = True,
    invented: tuple[str, ...] = (),
    subject: Subject | None = None,
) -> Note:
    return Note(
        kind="guess",
        rule=rule,
        subject=subject,
        text=text,
        where=where,
        doubt=doubt,
        invented=invented,
    )
