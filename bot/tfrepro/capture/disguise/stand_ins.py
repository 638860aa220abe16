"""Random words, numbers, dates and addresses, each of the shape of the one that it stands for."""

import datetime
import ipaddress
import string
from collections.abc import Collection, Iterable
from contextlib import suppress
from random import Random

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_SHORTEST_PART = 3
_LONGEST_PART = 40
_DRAWS = 200
_MAX_PORT = 65535
# An address stays inside the one of these that it lies in, and they themselves tell nothing.
_RANGES = [
    ipaddress.ip_network(text)
    for text in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8"),
        *(
            "169.254.0.0/16",
            "224.0.0.0/4",
            "0.0.0.0/0",
            "fd00::/8",
            "fe80::/10",
            "2000::/3",
            "::/0",
        ),
    )
]
_WELL_KNOWN = {"0.0.0.0", "127.0.0.1", "255.255.255.255", "255.255.255.0", "::", "::1"}


def network_of(text: str) -> Network | None:
    with suppress(ValueError):
        return ipaddress.ip_network(text, strict=False)
    return None


def is_well_known(text: str) -> bool:
    return text in _WELL_KNOWN or text in map(str, _RANGES)


def _holds(outer: Network, inner: Network) -> bool:
    return inner.network_address in outer and outer.prefixlen <= inner.prefixlen


def in_case_of(original: str, stand_in: str) -> str:
    if original.isupper():
        return stand_in.upper()
    capitals = {at for at, letter in enumerate(original) if letter.isupper()}
    return "".join(one.upper() if at in capitals else one for at, one in enumerate(stand_in))


class StandIns:
    """Each is drawn once, and owes nothing to its original but the shape."""

    def __init__(self, originals: Collection[str], public: Iterable[str], random: Random) -> None:
        self._random = random
        self._originals = set(originals)
        self._taken = {word.lower() for word in public}
        self._words: dict[str, str] = {}
        self._days = datetime.timedelta(random.randrange(400, 4000))
        networks = (network_of(one) for one in originals if "/" in one)
        self._networks = sorted(filter(None, networks), key=lambda one: (one.prefixlen, str(one)))
        self._moved: dict[Network, int] = {}
        for word in sorted(filter(str.isalnum, originals), key=lambda word: (len(word), word)):
            self.word(word)

    def word(self, word: str) -> str:
        """For a word in lower case. Signs in it stay where they are."""
        if word not in self._words:
            drawn = self._joined(word) or self._drawn(word)
            for _ in range(_DRAWS):
                if self._is_free(drawn):
                    break
                drawn = self._drawn(word)
            # Nearly every single letter may be an original, so the last resort is only a new one.
            for _ in range(_DRAWS):
                if drawn != word and drawn not in self._taken:
                    break
                drawn = self._drawn(word)
            self._taken.add(drawn)
            self._words[word] = drawn
        return self._words[word]

    def _is_free(self, drawn: str) -> bool:
        """It is no other word, and does not hold an original by chance."""
        sizes = range(_SHORTEST_PART + 1, min(len(drawn), _LONGEST_PART))
        inner = (drawn[at : at + size] for size in sizes for at in range(len(drawn) - size + 1))
        return drawn not in self._taken and self._originals.isdisjoint((drawn, *inner))

    def _joined(self, word: str) -> str | None:
        """An expression may have made the word of two, or cut a shorter one from its start."""
        for size in range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1):
            head, tail = word[:size], word[-size:]
            if head in self._words:
                rest = word[size:]
                is_index = rest.isdigit() and len(rest) <= 2 and not head[-1].isdigit()
                return self._words[head] + (rest if is_index else self._part(rest))
            if tail in self._words:
                return self._part(word[:-size]) + self._words[tail]
        return None

    def _part(self, part: str) -> str:
        inner = self._joined(part) if len(part) <= _LONGEST_PART else None
        return self._words.get(part) or inner or self._drawn(part)

    def _drawn(self, word: str) -> str:
        choice = self._random.choice
        if (
            word.isascii()
            and word.isdigit()
            and len(word) <= len(str(_MAX_PORT))
            and word[0] != "0"
        ):
            top = 10 ** len(word) - 1
            top = min(top, _MAX_PORT) if int(word) <= _MAX_PORT else top
            return str(self._random.randint(10 ** (len(word) - 1), top))
        is_hex = all(one in string.hexdigits for one in word if one.isalnum())

        def drawn(at: int, one: str) -> str:
            if one in string.digits:
                return choice(string.digits if at else "123456789")
            if one.isascii() and not one.isalpha():
                return one
            if len(word) == 1:
                return choice(string.ascii_lowercase)
            return choice("abcdef" if is_hex else _VOWELS if at % 2 else _CONSONANTS)

        return "".join(drawn(at, one) for at, one in enumerate(word))

    def date(self, text: str) -> str:
        """All move by the same number of days, and so keep their order."""
        with suppress(ValueError, OverflowError):
            return (datetime.date.fromisoformat(text) - self._days).isoformat()
        return self.word(text)

    def _around(self, text: str) -> tuple[Network, Network]:
        """The outermost of the repro's networks that holds an address, and the range of both."""
        own = ipaddress.ip_network(text, strict=False)
        home = next(one for one in _RANGES if _holds(one, own))
        # A network that is nearly all of its range has too few places to move to.
        around = (n for n in self._networks if _holds(n, own) and n.prefixlen >= home.prefixlen + 4)
        alone = ipaddress.ip_network(text.partition("/")[0])
        return next(around, own if own.prefixlen > home.prefixlen else alone), home

    def network_around(self, text: str) -> str:
        outer, _ = self._around(text)
        return str(outer if outer.num_addresses > 1 else outer.network_address)

    def address(self, text: str) -> str:
        """The network around it moves as a whole, so `cidrsubnet` gives the same."""
        address, slash, prefix = text.partition("/")
        host, (outer, home) = ipaddress.ip_address(address), self._around(text)
        if outer not in self._moved:
            self._moved[outer] = self._place_for(outer, home)
        offset = int(host) - int(outer.network_address)
        return f"{type(host)(self._moved[outer] + offset)}{slash}{prefix}"

    def _place_for(self, network: Network, home: Network) -> int:
        start, places = int(home.network_address), home.num_addresses // network.num_addresses
        taken = {*self._moved.values(), *(int(one.network_address) for one in self._networks)}
        taken.add(int(network.network_address))
        for _ in range(_DRAWS):
            place = start + self._random.randrange(places) * network.num_addresses
            is_ordinary = home.prefixlen or type(network.network_address)(place).is_global
            if place not in taken and is_ordinary and not 224 <= place >> 24 < 240:
                break
        return place
