"""What a trace log says of each operation in Terraform's graphs, in the order of its lines."""

import re
from collections import Counter
from typing import NamedTuple

STARTS, ENDS = "starts", "ends"

_MAX_EVENTS = 3000
# Operations that wait for their turn have started too, and a line is tried against each.
_MAX_OPEN = 200
_VERTEX = re.compile(r'\[TRACE\] vertex "(.*)": (starting visit|visit complete)?')
_BOOKKEEPING = re.compile(r"root|meta\..*|.* \((?:close|expand.*|prepare state|clean up state)\)")


class Operation(NamedTuple):
    address: str
    # Each walk of a graph visits an address anew.
    visit: int


class Event(NamedTuple):
    operation: Operation
    what: str
    # How often the operation has logged the same before.
    repeat: int = 0

    @property
    def kind(self) -> "Event":
        """The same for every instance of a block."""
        address = re.sub(r'\[(?:\d+|"[^"/]*")\]', "", self.operation.address)
        return self._replace(operation=self.operation._replace(address=address))


def events_in(trace: str) -> list[Event]:
    events: list[Event] = []
    visits: Counter[str] = Counter()
    repeats: Counter[tuple[Operation, str]] = Counter()
    under_way: dict[str, Operation] = {}
    for line in trace.splitlines():
        if vertex := _VERTEX.match(line):
            address = vertex[1].replace('\\"', '"')
            if vertex[2] == "visit complete" and address in under_way:
                events.append(Event(under_way.pop(address), ENDS))
            elif vertex[2] == "starting visit" and not _BOOKKEEPING.fullmatch(address):
                visits[address] += 1
                if len(under_way) < _MAX_OPEN:
                    under_way[address] = Operation(address, visits[address])
                    events.append(Event(under_way[address], STARTS))
        elif named := max((one for one in under_way if one in line), key=len, default=None):
            what = line.removeprefix("[TRACE] ").replace(named, "…").removesuffix(" for …")
            events.append(Event(under_way[named], what, repeats[under_way[named], what]))
            repeats[under_way[named], what] += 1
        if len(events) >= _MAX_EVENTS:
            break
    return events
