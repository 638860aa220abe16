"""Holds a model to what it first said that the reporter saw and expected."""

import re

from tfrepro.errors import BadInput
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.result import Result
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom, Symptom, WarningSymptom
from tfrepro.readers.llm.tools import Kind, StateSymptom

_CHECKS: dict[Kind, tuple[str, ...]] = {
    "crash": ("crash",),
    # Not all that fails or warns is printed as a diagnostic.
    "error": ("error", "output"),
    "warning": ("warning", "output"),
    "hang": ("hang",),
    "result": ("diff", "query", "output"),
}
_BETWEEN_WORDS = r"[\W_]++"
_LONGEST_TOKEN = 200


def _bare(check: Symptom) -> Symptom:
    return check.replace(step=None, quote="")


def _wording(check: Symptom) -> str:
    if isinstance(check, ErrorSymptom | WarningSymptom):
        return f"{check.summary} {check.detail}"
    return " ".join(check.present) if isinstance(check, OutputSymptom) else ""


def passage_of(name: str, quote: str, parsed_report: ParsedReport) -> str:
    """The reporter's own spelling of a quote, which may differ in case, markup and punctuation."""
    words = re.findall(r"[^\W_]+", quote)
    pattern = rf"(?<![^\W_]){_BETWEEN_WORDS.join(words)}(?![^\W_])"
    if not (words and (found := re.search(pattern, parsed_report.text, re.IGNORECASE))):
        raise BadInput(f"`{name}` is not a verbatim passage of the reporter's own text")
    # The judge compares whole tokens, such as `var.a-b`.
    before, after = parsed_report.text[: found.start()], parsed_report.text[found.end() :]
    start = re.split(r"\s", before[-_LONGEST_TOKEN:])[-1]
    return start + found[0] + re.split(r"\s", after[:_LONGEST_TOKEN])[0]


class Statement:
    """A check may be reworded until it has worked, but never turned to another outcome."""

    def __init__(self, stated: StateSymptom, parsed_report: ParsedReport) -> None:
        self._seen = passage_of("seen", stated.seen, parsed_report)
        self._wanted = stated.expected.strip() and passage_of(
            "expected", stated.expected, parsed_report
        )
        self._keywords = [word.strip().lower() for word in stated.keywords if word.strip()]
        if stated.kind in ("error", "warning") and not self._keywords:
            raise BadInput(f"the kind `{stated.kind}` needs `keywords`")
        self._stated = stated
        self._expected: set[Symptom] = set()
        self._settled: Symptom | None = None

    def _check(self, draft: Repro) -> None:
        kind, symptom = self._stated.kind, draft.symptom
        if symptom.kind not in _CHECKS[kind]:
            kinds = " or ".join(_CHECKS[kind])
            raise BadInput(f"you stated the kind `{kind}`, so [symptom] has to be of kind {kinds}")
        wording = _wording(symptom).lower()
        if kind in ("error", "warning") and not any(word in wording for word in self._keywords):
            raise BadInput(f"the text that [symptom] looks for has to hold one of {self._keywords}")
        if kind == "result" and not draft.expected:
            raise BadInput("the kind `result` needs an [[expected]] check")
        if _bare(symptom) in self._expected:
            raise BadInput("[symptom] is what an earlier draft gave as the expected outcome")
        if self._settled and _bare(symptom) != self._settled:
            raise BadInput("a run showed the expected outcome, so [symptom] has to stay as it is")

    def bound(self, draft: Repro) -> Repro:
        """The draft with the stated quotes. Raises `BadInput` if it checks for something else."""
        self._check(draft)
        # One of several may hold in a hit too, and so may one that is looked for at another step.
        if len(draft.expected) == 1 and draft.expected[0].step == draft.symptom.step:
            self._expected.add(_bare(draft.expected[0]))
        return draft.replace(
            symptom=draft.symptom.replace(quote=self._seen),
            expected=[check.replace(quote=self._wanted) for check in draft.expected],
        )

    def hear(self, draft: Repro, result: Result) -> None:
        is_clean = 0 < result.runs == result.misses
        is_as_expected = is_clean and not result.has(Trait.NOT_AS_EXPECTED)
        if self._stated.kind == "result" and is_as_expected:
            self._settled = _bare(draft.symptom)
