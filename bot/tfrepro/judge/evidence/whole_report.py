"""Whether a hit shows all that the report claims, and shows the thing that is complained of."""

import re
from collections.abc import Iterator

from tfrepro.hcl.statements import handle_of, tokens
from tfrepro.judge.checks import Checks, described
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.matching import find
from tfrepro.judge.phrases import without_paths, words
from tfrepro.judge.rejection import inputs_of
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.claims import Claims
from tfrepro.model.observation import StepRecord
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.steps import Command, Step
from tfrepro.model.symptoms import Check, DiffSymptom, ErrorSymptom, OutputSymptom, WarningSymptom
from tfrepro.output.diagnostics import Diagnostic, diagnostics

# │ var.size is "small"
# │ local.zones is object with 14 attributes
_LITERAL = r'"[^"\n]*"|\d+|true|false|null'
_SIZE = r"\d+(?= (?:attribute|element)s?\s*$)"
_VALUE = re.compile(
    rf"(?m)\b((?:var|local)\.[\w-]+) is (?:[a-z ]+ with )?((?:{_LITERAL})(?=\s*$)|{_SIZE})"
)
_MASKED = re.compile(r"([\w-]+) += \(sensitive")
_IN_THE_CLEAR = re.compile(r'~ ([\w-]+) += "(?![<*(\[]|(?i:xxx|redacted))')
_WANTED = "a configuration and commands that show all of it"


class _Comparison:
    def __init__(self, hit: Hit) -> None:
        self._hit = hit
        self._vocabulary = Checks(hit.repro).vocabulary
        self._code = " ".join(tokens(text) for _, text in hit.repro.every_file())

    def _like(self, claim: Check, record: StepRecord) -> list[Diagnostic]:
        """The step's diagnostics that are in the claim's words, and at its line of code."""
        pasted = diagnostics(claim.quote)[:1]
        line = tokens(pasted[0].snippet.partition("\n")[0]) if pasted else ""
        # A paste from a larger configuration points at code that is not here. A race may strike
        # any block.
        is_placed = line.strip() and line in self._code and not self._hit.repro.intermittent
        return [
            one
            for one in diagnostics(record.output)
            if (match := find(claim, record.replace(output=one.text), self._vocabulary))
            and match.exact
            and not (is_placed and one.snippet and line not in tokens(one.snippet))
            and not (is_placed and _had_other_values(pasted[0], one))
        ]

    def occurs(self, claim: Check) -> bool:
        hit, records = self._hit, self._hit.observation.steps
        if isinstance(claim, OutputSymptom):
            among = records if claim.present else [hit.record]
            return any(find(claim, record, self._vocabulary) for record in among)
        is_foreign = isinstance(claim, ErrorSymptom | WarningSymptom | DiffSymptom) and not any(
            s.handle == handle_of(claim.address) != "" for s in hit.configuration.statements
        )
        if isinstance(claim, DiffSymptom):
            found = (find(claim.replace(quote=""), record, self._vocabulary) for record in records)
            alike = (m and m.exact and not _is_masked_here(claim.quote, m.sample) for m in found)
            return is_foreign or hit.repro.intermittent or any(alike)
        if is_foreign or hit.repro.intermittent:
            claim = claim.replace(address="")
        return any(self._like(claim, record) for record in records)

    def _steady_words(self, text: str) -> set[str]:
        """Without the ids, paths and places that differ from one machine to the next."""
        placeless = re.sub(r"(?m)^\W*(?:on \S+ line \d+|\d+:).*", "", text)
        found = words(without_paths(placeless, self._vocabulary))
        return {word for word in found if word.isalpha() or self._vocabulary.has(word)}

    def _is_worded_alike(self, pasted: Diagnostic, seen: Diagnostic) -> bool:
        theirs, ours = self._steady_words(pasted.text), self._steady_words(seen.text)
        return theirs <= ours and self._steady_words(seen.message) <= theirs

    def differences(self, claims: Claims) -> Iterator[str]:
        """How the message that the reporter objects to is not the one that was printed."""
        hit = self._hit
        pairs = [
            (pasted, seen)
            for claim in claims.pasted
            for pasted in diagnostics(claim.quote)[:1]
            for seen in self._like(claim, hit.record)
        ]
        is_alike = any(self._is_worded_alike(*pair) for pair in pairs)
        if "wording" in claims.aspects and pairs and not is_alike:
            yield "is worded otherwise here"
        if "place" in claims.aspects and not any(_is_placed_alike(*pair) for pair in pairs):
            yield "does not point here where the report shows it to"
        printed = [one for one in diagnostics(hit.record.output) if hit.error]
        times = sum(one.summary == hit.error.summary for one in printed if hit.error)
        if times < claims.times:
            yield f"is printed {'once' if times == 1 else f'{times} times'} here"
        before = hit.repro.steps[: hit.record.number - 1]
        passed = any(isinstance(s, Command) and s.name in ("validate", "plan") for s in before)
        if "timing" in claims.aspects and not passed:
            yield "got past no `validate` or `plan` here"


def _had_other_values(pasted: Diagnostic, seen: Diagnostic) -> bool:
    """Whether the reporter's variables and locals, as the diagnostic shows them, were not ours."""
    ours = dict(_VALUE.findall(seen.text))
    return any(ours.get(name, value) != value for name, value in _VALUE.findall(pasted.text))


def _is_masked_here(pasted: str, seen: str) -> bool:
    """Whether the report's plan shows a value that ours hides. The leak may be the complaint."""
    return not set(_MASKED.findall(seen)).isdisjoint(_IN_THE_CLEAR.findall(pasted))


def _is_placed_alike(pasted: Diagnostic, seen: Diagnostic) -> bool:
    if pasted.snippet:
        return tokens(pasted.snippet) in tokens(seen.snippet)
    return pasted.line == seen.line


def _checks_more(hit: Hit) -> bool:
    """Whether a draft also looks at what comes with the failure. Its quotes are the report's."""
    return any(check.quote and not isinstance(check, ErrorSymptom) for check in hit.repro.also)


def _is_other_trial(earlier: Step, meant: Step) -> bool:
    """The same command with other variables is a control, and may fail as it should."""
    if not (isinstance(earlier, Command) and isinstance(meant, Command)):
        return False
    return earlier.name == meant.name and inputs_of(earlier) != inputs_of(meant)


def unmet_claims(hit: Hit, parsed_report: ParsedReport) -> Iterator[Cause]:
    comparison, claims = _Comparison(hit), parsed_report.claims
    # A draft that checks for another kind of symptom may have found the complaint itself.
    if not (hit.error or hit.repro.symptom.kind == parsed_report.read.symptom.kind):
        return
    for claim in claims.pasted:
        if not comparison.occurs(claim):
            what = f"a part of the report alone, since {described(claim)} did not occur as shown"
            yield Cause("partial-symptom", what, _WANTED)
    if hit.proves_itself:
        return
    is_early = hit.error and hit.record.number < symptom_step(hit.repro)
    if is_early and isinstance(hit.step, Command) and hit.step.name in claims.passed:
        what = f"a failure of `{hit.step}`, which went through for the reporter"
        yield Cause("other-symptom", what, _WANTED)
    meant = hit.repro.steps[symptom_step(hit.repro) - 1]
    if is_early and _is_other_trial(hit.step, meant):
        what = f"a failure of `{hit.step}`, which has other inputs than the reported `{meant}`"
        yield Cause("other-symptom", what, _WANTED)
    if claims.other_complaint and not _checks_more(hit):
        what = f"an outcome that is not the complaint. No check covers “{claims.other_complaint}”"
        yield Cause("wanted-symptom", what)
    for difference in comparison.differences(claims) if hit.error else ():
        what = f"a message that the report objects to, and that {difference}"
        yield Cause("wanted-symptom", what, "the whole message, with the files that it points at")
