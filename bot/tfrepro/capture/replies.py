"""Replies from the debug log of the user's own run, for a bug that lies in a provider's read."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote

from pydantic import ValidationError

from tfrepro.capture.state import State, instances_in
from tfrepro.model.replies import MAX_REPLIES, Reply
from tfrepro.readers.rules.replies.logs import Pair, pairs_in

_NAMING = ("id", "arn", "name")
# The provider asks these as it starts, and the emulator's answers suit the emulator better.
_LOGINS = ("GetCallerIdentity", "AssumeRole", "AssumeRoleWithWebIdentity", "GetUser")


def _names(state: State, addresses: Collection[str] | None = None) -> list[str]:
    """What an API may know these objects by, the longest first."""
    found = {
        value
        for address, _, instance in instances_in(state)
        if addresses is None or address in addresses
        for key in _NAMING
        if isinstance(value := instance.get("attributes", {}).get(key), str) and value
    }
    return sorted(found, key=lambda name: (-len(name), name))


def _asked(pair: Pair) -> str:
    return unquote(f"{pair.path}?{pair.query} {pair.sent}")


def _telling(pairs: Sequence[Pair], names: Sequence[str]) -> list[Pair]:
    """The provider's calls about these objects, with each request of them, or else the latest."""
    about = [pair for pair in pairs if any(name in _asked(pair) for name in names)]
    calls = {pair.call for pair in about if pair.call}
    return [pair for pair in pairs if pair.call in calls or pair in about] or list(pairs)


def _replies(pairs: Sequence[Pair], names: Sequence[str]) -> Iterator[Reply]:
    kinds = Counter(kind[:3] for kind in {(p.method, p.path, p.action, p.query) for p in pairs})
    for pair in pairs:
        is_ambiguous = kinds[pair.method, pair.path, pair.action] > 1 and pair.query
        sent = next((name for name in names if name in unquote(pair.sent)), "")
        # A body may be past the limit of a reply.
        with suppress(ValidationError):
            yield Reply(
                on=f"{pair.method} {pair.path}" + f"?{pair.query}" * bool(is_ambiguous),
                action=pair.action if (pair.method, pair.path) == ("POST", "/") else "",
                sent=sent,
                status=pair.status,
                body=pair.body,
            )


def logged_replies(log: bytes, state: State, blamed: Collection[str]) -> tuple[Reply, ...]:
    """`blamed` has the addresses that the run's errors, or the symptom, name."""
    pairs = [p for p in pairs_in(log.decode(errors="replace")) if p.action not in _LOGINS]
    latest = _telling(pairs, _names(state, blamed))[::-1][: 10 * MAX_REPLIES]
    distinct: dict[tuple[str, str, str], Reply] = {}
    for reply in _replies(latest, _names(state)):
        distinct.setdefault((reply.on, reply.action, reply.sent), reply)
    # The first reply that fits a request is used, so the narrower ones go first.
    chosen = list(distinct.values())[:MAX_REPLIES]
    return tuple(sorted(chosen, key=lambda reply: not (reply.sent or "?" in reply.on)))
