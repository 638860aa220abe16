"""Answers queries. They are a stranger's code, so the sandbox's jq runs them, under limits."""

import re
from collections.abc import Sequence

from tfrepro.errors import Failure
from tfrepro.model.observation import Answer, StepRecord
from tfrepro.model.symptoms import JQ_CPU_SECONDS, JQ_MEMORY_MB, Document, QuerySymptom
from tfrepro.output.diagnostics import errors
from tfrepro.output.text import plain, shortened
from tfrepro.runner.interpreter import Script, call, kept
from tfrepro.runner.query_paths import watched
from tfrepro.runner.shared_mount import with_functions
from tfrepro.sandbox.sandbox import Completed, Sandbox

CPU_SECONDS, MEMORY_MB = JQ_CPU_SECONDS, JQ_MEMORY_MB
OUTPUT_MB = 64
_SHOWN_CHARACTERS = 400
# A value that is null, or a selection of nothing, is a no.
_ANSWERS = ("true", "false", "null", "")
_TYPES = {"{": "an object", "[": "a list", '"': "a string"}

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[()\[\]{}]|[=!<>]=|\|=?|[<>]|(?<![\w.$])(?:and|or)\b')
_COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
# What to show of a document when the query gives no better idea.
_GIST = {
    "plan": "[.resource_changes[]? | {(.address): .change.actions}] | add",
    "state": "[.values.root_module | .. | .resources? | arrays | .[].address?]",
}


def _split(query: str, separators: set[str]) -> list[str]:
    """The parts of a query between those of the operators that stand outside all brackets."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(query):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if not depth and token[0] in separators:
            parts.append(query[start : token.start()].strip())
            start = token.end()
    return [*parts, query[start:].strip()]


def subject_of(query: str) -> str:
    """A query for what this one compares, or else for what its last filter is given."""
    *before, last = _split(query, {"|"})
    terms = [_split(term, _COMPARISONS) for term in _split(last, {"and", "or"})]
    compared = list(dict.fromkeys(sides[0] for sides in terms if len(sides) > 1))
    if len(compared) > 1:
        compared = [f"[{', '.join(compared)}]"]
    return " | ".join([*before, *compared])


def _brief(text: str) -> str:
    return shortened(text, _SHOWN_CHARACTERS)


class Querier:
    """The queries on one step that has just ended."""

    def __init__(self, sandbox: Sandbox, record: StepRecord, script: Script, seconds: float):
        self._sandbox = sandbox
        self._record = record
        self._script = script
        self._seconds = seconds

    def answers(self, queries: Sequence[QuerySymptom]) -> tuple[Answer, ...]:
        asked = dict.fromkeys((query.of, query.jq) for query in queries)
        lacks = {of: self._keep(of) for of in dict.fromkeys(of for of, _ in asked)}
        return tuple(
            Answer(of=of, jq=jq, holds=None, shown=_brief(lacks[of]))
            if lacks[of]
            else self._answer(of, jq)
            for of, jq in asked
        )

    def _execute(self, function: str, of: Document, *arguments: object) -> Completed:
        script = call(function, kept(self._record.number, f".{of}.json"), *arguments)
        done = self._sandbox.execute(with_functions(script), self._seconds)
        if done.limit:
            raise Failure(
                f"querying the {of} of step {self._record.number} met the {done.limit} limit"
            )
        return done

    def _keep(self, of: Document) -> str:
        """Why there is no such document, or nothing once it is saved."""
        if of not in self._script.documents:
            return "the step has no plan"
        if of == "plan" and self._record.failed:
            # A plan file could only be an earlier step's.
            return "the step failed, so it has no plan"
        done = self._execute("keep_document", of, self._script.documents[of])
        if done.exit_status == 0:
            return ""
        why = next((error.message for error in errors(done.output)), plain(done.output).strip())
        return f"the {of} could not be read as JSON: {why or 'it is empty'}"

    def _query(self, of: Document, jq: str, function: str = "last_value") -> Completed:
        limits = CPU_SECONDS, MEMORY_MB << 10, OUTPUT_MB << 10
        return self._execute("query", of, jq, *limits, function)

    def _answer(self, of: Document, jq: str) -> Answer:
        done = self._query(of, jq)
        if (done.exit_status or 0) <= 128 and (absent := self._absent_path(of, jq)):
            return Answer(of=of, jq=jq, holds=None, shown=_brief(f"in the {of}, {absent}"))
        if done.exit_status:
            why = done.output
            if done.exit_status > 128:
                why = f"it went past {CPU_SECONDS} s, {MEMORY_MB} MB or {OUTPUT_MB} MB of output"
            return Answer(of=of, jq=jq, holds=None, shown=_brief(f"the query failed: {why}"))
        value = done.output.strip()
        if value not in _ANSWERS:
            # `jq -e` would take it for a yes, so its author may well have meant one.
            why = f"the query gave {_TYPES.get(value[0], 'a number')}, not true or false"
            return Answer(of=of, jq=jq, holds=None, shown=why)
        shown = self._excerpt(of, jq) if value in ("true", "false") else ""
        return Answer(
            of=of,
            jq=jq,
            holds=value == "true",
            shown=_brief(shown or f"the query gave {value or 'no value'}"),
        )

    def _absent_path(self, of: Document, jq: str) -> str:
        done = self._query(of, watched(jq), "absent_path")
        return "" if done.exit_status else done.output.strip()

    def _excerpt(self, of: Document, jq: str) -> str:
        subject = subject_of(jq)
        if subject and not (done := self._query(of, subject)).exit_status:
            return f"{subject} is {done.output}"
        done = self._query(of, _GIST.get(of, "."))
        return "" if done.exit_status else f"{of}: {done.output}"
