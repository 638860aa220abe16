"""What a report claims, beyond the one symptom that its runs are checked for."""

from typing import Literal

from tfrepro.model.repro import Note
from tfrepro.model.symptoms import Check
from tfrepro.model.value import Value

# What a reporter may object to in a message: its words, the code that it points at, how often it
# is printed, and that no earlier command printed it.
Aspect = Literal["wording", "place", "count", "timing"]


class Exhibit(Value):
    """What the report shows as wrong. Only a run can tell which step prints it."""

    # An error with no words stands for whichever occurs, if it meets the words of its quote.
    check: Check
    # What that step should have printed instead.
    expected: tuple[Check, ...] = ()
    # The command or the console's input that it is shown with.
    typed: str = ""
    # With none, the subcommands that may print it.
    commands: tuple[str, ...] = ()
    # A healthy run of anything but the reporter's own files and steps may show it too.
    needs_sure_reading: bool = False
    # Why it was taken for the symptom.
    note: Note


class Claims(Value):
    """It is read from the report alone, before any draft runs."""

    # What is pasted of the gravest kind. Whatever a draft checks for, a hit shows one of these.
    shown: tuple[Check, ...] = ()
    # All that the report shows of the run that went wrong, which all has to occur.
    pasted: tuple[Check, ...] = ()
    # The commands that are said to have gone through before the failure, such as `plan`.
    passed: tuple[str, ...] = ()
    # If there are any, the complaint is about the message itself, which then has to be the same.
    aspects: tuple[Aspect, ...] = ()
    # How often the message is said to be printed.
    times: int = 1
    # A sentence which shows that what is pasted is wanted, or beside the point.
    other_complaint: str = ""
    # What may be the symptom, should the first reading have no hit.
    exhibits: tuple[Exhibit, ...] = ()
