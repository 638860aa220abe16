"""Tells what was expected from what happened, where no heading does."""

import re
from collections.abc import Iterator

from tfrepro.readers.rules.text.headings import Section
from tfrepro.readers.rules.text.prose import unquoted, words

_WISH = words(
    r"(?<!as )expect(?:ed|ing|s)?|should(?:n't)?|ought to|supposed to|would (?:like|want|think)",
    r"desired|hoping|ideally|(?:according to|going by|per) the (?:\w+ )?(?:doc\w*|page|manual)",
)
_TURN = re.compile(
    r"(?i)[,;]? +(?:but|however|yet|instead(?! of)|whereas"
    r"|(?:where|when|while|though|although)(?= (?:I|we|it) (?:\w+ )?(?:expect|should)))\b,? +"
)
_OUTCOME = words(
    r"instead|however|but|actually|get|got|getting|gives?|gave|returns?|returned|prints?|printed",
    r"shows?|showed|says?|yields?|produces?|results? in|ends? up|comes? out|wants? to|tries to|see",
)
# "To reproduce, you should see:" introduces the bug.
_INSTRUCTION = re.compile(r"(?i)\byou(?:['’]ll| will)? (?:should|can expect)|\bshould (?:now )?see")


def introduces_a_wish(caption: str) -> bool:
    """Whether the words before a paste say that it is the output which was wanted."""
    sentence = re.split(r"(?<=[.!?])\s+", unquoted(caption).strip())[-1]
    clause = _TURN.split(sentence)[-1]
    denied = re.search(r"(?i)\b(?:not|\w+n['’]t|un)\W?(?:\w+ )?expect|^\W*(?:instead|but)", clause)
    wished = _WISH.search(clause) and not _INSTRUCTION.search(clause)
    return bool(wished) and not denied and clause.rstrip("*_ ").endswith(":")


def told_apart(sentence: str) -> Iterator[tuple[Section, str]]:
    """The parts of a sentence that belong under Expected and under Actual."""
    wished = False
    for clause in _TURN.split(sentence):
        if _WISH.search(unquoted(clause)) and not _INSTRUCTION.search(clause):
            wished = True
            yield "expected", clause
        elif wished or clause != sentence or _OUTCOME.search(unquoted(clause)):
            yield "actual", clause
