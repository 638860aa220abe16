"""Whether a hit may rest on a reply, on a starting state, or on what a store gave back.

These are easy to forge: one 404 makes any resource "inconsistent", and one edited field makes any
diff. So each value that they bring in has to be the report's. `lab/assumptions.py` makes the runs.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from http import HTTPStatus
from typing import Literal
from urllib.parse import unquote

from tfrepro.judge import causes
from tfrepro.judge.anchors import anchors
from tfrepro.judge.answers import Field, changed_fields, fields_in
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.matching import own_frames
from tfrepro.judge.phrases import contains, words
from tfrepro.model.observation import Exchange
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.replies import Assumption, Reply
from tfrepro.model.symptoms import QuerySymptom
from tfrepro.output.text import BOX_EDGES, one_line, plain, unboxed, uncoloured

_WANTED = "the request and the API's answer, as `TF_LOG=debug` prints them"
# These statuses blame the request's address. Any other refusal blames its body, or nothing in it.
WRONG_ADDRESS = (404, 405)
# So many words in a row do not get into a reply and an error by chance.
_MESSAGE_WORDS = 3

_METHOD = r"\b(GET|HEAD|POST|PUT|PATCH|DELETE)"
_ORIGIN = r"https?://[^/\s]+"
# As in `POST https://api.example.com/v2/domains` or `GET /v2/domains/ID`.
_REQUEST = re.compile(rf"{_METHOD} +[\"'`]?(?:{_ORIGIN})?(/[^\s?\"'`]*)")
# What a report has in the place of our own id or name: `1234`, `ID`, `<org>`, `{id}`, `xxx`, `...`.
_SOME_NAME = re.compile(r".*(?:\d|[<{*…]|\.\.\.|xxx).*|[A-Z_-]+")
_SCALAR = r'"(?:[^"\\\n]|\\.)*"|[\w.-]+'
# As in `~ name = "@" -> "www"` or `+ ttl = 300`. The value is the one in front of any arrow.
_PLAN_LINE = re.compile(rf'(?m)^[ │]*([-+~]) +"?([\w-]+)"? *= *({_SCALAR})?(?: -> ({_SCALAR}))?')
# A plan that has to add a value, an empty value, or a word for one.
_TELLS_OF_NOTHING = re.compile(
    r'(?<!\S)\+ |""|\[ ?\]|\{ ?\}'
    r"|\b(?:0|null|false|empty|missing|omit\w*|absent|without|never|not?)\b"
)
# A line of a plan, or an inconsistent result, which shows two values in the same way.
_DIFFERENCE = re.compile(rf"{_PLAN_LINE.pattern}|\bwas\s(?s:.*)\sbut\snow\s")
_NOTHING = ('""', "0", "false", "null")


def _flat(text: str) -> str:
    """A value reads the same inside a string, a box or a wrapped line. A log's lines stay."""
    lines = (unboxed(line) for line in uncoloured(text) if line.strip() not in BOX_EDGES)
    return one_line(" ".join(lines).replace("\\", "").replace("`", '"'))


def _has_value(text: str, value: str) -> bool:
    """`text` is flat. A value that is a plain word has to be set apart, or any sentence has it."""
    value = _flat(value)
    if re.fullmatch(r"[A-Z]?[a-z]+", value) and value not in ("true", "false", "null"):
        return re.search(rf"[\"'>=]{value}(?!\w)", text) is not None
    pattern = r"(?<!\w)" * value[:1].isalnum() + re.escape(value) + r"(?!\w)" * value[-1:].isalnum()
    return bool(value) and re.search(pattern, text) is not None


def _is_in(text: str, field: Field) -> bool:
    """A plan shows an empty field by its name alone, and JSON in a string value by value."""
    is_named = field.name.replace("_", "").lower() in words(text.replace("_", ""))
    if field.is_empty and field.name:
        return is_named and _TELLS_OF_NOTHING.search(text) is not None
    if re.fullmatch(r"-?[\d.]+|true", field.value) and not is_named:
        # Any report has some numbers in it.
        return re.search(rf"[=:>\"] ?{re.escape(field.value)}(?![\w.])", text) is not None
    if _has_value(text, field.value):
        return True
    parts = fields_in(field.value) if field.value.lstrip().startswith(("[", "{")) else []
    return any(part.path for part in parts) and all(_is_in(text, part) for part in parts)


def is_same_request(shown: tuple[str, str], exchange: Exchange, code: str) -> bool:
    """The report's path may have other ids than ours, and names that its configuration lacks."""
    method, path = shown
    theirs = unquote(path).rstrip(":.,;)").rstrip("/").split("/")
    ours = unquote(exchange.path.partition("?")[0]).rstrip("/").split("/")
    if method != exchange.method or len(theirs) != len(ours):
        return False
    return all(
        told == made or (told and made and (_SOME_NAME.fullmatch(told) or _is_name(made, code)))
        for told, made in zip(theirs, ours, strict=True)
    )


def _is_name(segment: str, code: str) -> bool:
    """Whether it is a value of the configuration, or the name that profiles give an account."""
    return segment == "offline" or f'"{segment}"' in code


class Evidence:
    """One hit and its report. With no report, a maintainer vouches for the whole repro."""

    def __init__(self, hit: Hit, report: ParsedReport | None) -> None:
        self._hit = hit
        self._report = report if report and not report.vouched else None

    @cached_property
    def _told(self) -> str:
        """What should have happened states nothing about the API."""
        report = self._report or ParsedReport()
        return _flat("\n".join((report.prose, *report.printed, *report.code)))

    @cached_property
    def _code(self) -> str:
        files = self._hit.repro.every_file()
        return _flat("\n".join(text for path, text in files if not path.endswith(".tfstate")))

    @cached_property
    def _known(self) -> str:
        """All that the provider sent, and all that it was answered with no reply's doing."""
        exchanges = self._hit.observation.exchanges
        sent = (unquote(f"{one.path} {one.sent}") for one in exchanges)
        answered = (one.answer for one in exchanges if not one.reply)
        return _flat(" ".join((*sent, *answered, self._code)))

    @cached_property
    def is_anchored(self) -> bool:
        """Whether the report itself names the hit's frame or attribute."""
        named = anchors(self._hit.repro, self._hit.match)
        return not self._report or any(contains(self._report.text, name) for name in named)

    @property
    def is_tied_to_report(self) -> bool:
        """Whether it is anchored, or is a refusal of ours that the provider passes on."""
        hit = self._hit
        said = hit.error.message if hit.error and not causes.is_defect(hit.error) else ""
        refused = (
            one.status for one in hit.observation.exchanges if one.reply and one.status >= 400
        )
        return self.is_anchored or any(contains(said, str(status)) for status in refused)

    def met_by(self, number: int) -> list[Exchange]:
        return [one for one in self._hit.observation.exchanges if one.reply == number]

    def _brought_in(self, reply: Reply, met: Sequence[Exchange]) -> list[Field]:
        if not reply.edit:
            return fields_in(reply.body or "")
        return [field for one in met if one.edited for field in changed_fields(*one.edited)]

    def _unstated(self, reply: Reply, met: Sequence[Exchange]) -> str:
        """Why the report does not state the reply. Empty if it does."""
        quote = _flat(reply.quote)
        if not quote:
            return "it has no `quote`"
        if quote not in self._told or quote in self._code:
            return "its `quote` is not in the report's account of what happened"
        named = _REQUEST.findall(quote)
        if named and not any(is_same_request(n, one, self._code) for n in named for one in met):
            return "its `quote` is about another request"
        if reply.is_refusal or not (reply.edit or reply.body):
            return "" if _states_status(quote, reply) else "its `quote` lacks the status"
        return self._unstated_value(reply, self._brought_in(reply, met), quote)

    def _unstated_value(self, reply: Reply, fields: Sequence[Field], quote: str) -> str:
        if reply.edit and not fields:
            return "it changes no value that a report could state"
        if reply.edit:
            lacking = [field for field in fields if not _is_in(quote, field)]
        else:
            # A whole answer also repeats what was sent, and has fields that are beside the point.
            new = [f for f in fields if not f.path or not _has_value(self._known, f.value)]
            if not any(_is_in(quote, field) for field in new):
                return "its `quote` has nothing of its body"
            lacking = [f for f in new if not (f.is_empty or _is_in(self._told, f))]
        if not lacking:
            return ""
        return f"the report does not have its `{lacking[0].name} = {lacking[0].value[:60]}`"

    def _shows_faulty_request(self, reply: Reply, met: Sequence[Exchange]) -> bool:
        """Whether what the API objects to is the provider's doing, and the report shows it."""
        if reply.status in WRONG_ADDRESS:
            shown = _REQUEST.findall(self._told)
            return not self._report or any(
                is_same_request(request, one, self._code) for request in shown for one in met
            )
        value = re.split("[:=]", reply.sent)[-1].strip(" \"'}],")
        is_shown = not self._report or "".join(_flat(reply.sent).split()) in self._told.replace(
            " ", ""
        )
        return bool(reply.sent) and is_shown and not _has_value(self._code, value)

    def _prints(self, fields: Sequence[Field]) -> bool:
        """Whether the symptom is one of these values, or an error made of one."""
        hit = self._hit
        values = [field.value for field in fields if not field.is_empty]
        if hit.error:
            said = _flat(hit.error.message)
            return any(len(words(v)) >= _MESSAGE_WORDS and _flat(v) in said for v in values)
        symptom = hit.repro.symptom
        shown = symptom.jq if isinstance(symptom, QuerySymptom) else hit.match.sample
        return hit.is_value and any(_has_value(_flat(shown), value) for value in values)

    def _is_printed_back(self, reply: Reply, met: Sequence[Exchange]) -> bool:
        hit = self._hit
        if hit.match.crash or hit.match.change or (hit.error and causes.is_defect(hit.error)):
            return False
        is_relayed = reply.is_refusal and bool(hit.error or hit.record.failed)
        if not (is_relayed or self._prints(self._brought_in(reply, met))):
            return False
        return not self._shows_faulty_request(reply, met)

    def of_reply(self, number: int) -> Assumption | Cause:
        """For a reply that the hit needs."""
        reply, met = self._hit.repro.replies[number - 1], self.met_by(number)
        if self._is_printed_back(reply, met):
            what = f"our reply to `{reply.request}`, which the provider only printed back"
            return Cause("reply", what, _WANTED)
        stated_by: Literal["report", "plan", "maintainer", "nobody"]
        if not self._report or reply in self._report.vouched_replies:
            stated_by = "maintainer"
        elif not (fault := self._unstated(reply, met)):
            stated_by = "plan" if _DIFFERENCE.search(plain(reply.quote)) else "report"
        elif self._hit.match.crash and self._hit.proves_itself and self.is_anchored:
            stated_by = "nobody"
        else:
            what = f"our reply to `{reply.request}`, which the report does not state: {fault}"
            return Cause("reply", what, _WANTED)
        request = str(met[0]) if met else ""
        return Assumption(
            kind="reply", text=str(reply), stated_by=stated_by, reply=reply, request=request
        )

    def states(self) -> list[str]:
        """The starting states that the reporter did not paste whole."""
        files = self._hit.repro.files.items()
        return [p for p, text in files if p.endswith(".tfstate") and _flat(text) not in self._told]

    def of_state(self, path: str) -> Assumption | Cause:
        """For a starting state that the hit needs."""
        assumed = Assumption(
            kind="state", text=f"the state is as in `{path}`", stated_by="maintainer", file=path
        )
        if not self._report:
            return assumed
        hit, fields = self._hit, _attributes_in(self._hit.repro.files[path])
        # Every object has an id, so one may be made up.
        told = (
            f for f in fields or () if not (f.is_empty or f.value == "true" or f.path == ("id",))
        )
        lacking = next((field for field in told if not _is_in(self._told, field)), None)
        if fields is None or hit.is_value or self._prints(fields):
            fault = "the symptom may be no more than what is in it"
        elif lacking:
            fault = f"the report does not have its `{lacking.name} = {lacking.value[:60]}`"
        elif hit.match.change and not self._plan_lines(self._report.text):
            fault = "the report pastes no plan that it could be built from"
        else:
            return assumed.replace(stated_by="plan" if hit.match.change else "report")
        return Cause(
            "file", f"our starting state `{path}`: {fault}", "the steps that made the state"
        )

    def _plan_lines(self, text: str) -> list[tuple[str, str, str, str]]:
        """Of the attributes that the hit and the report share: sign, name, value and new value."""
        shared = anchors(self._hit.repro, self._hit.match)
        return [line for line in _PLAN_LINE.findall(plain(text)) if line[1] in shared]

    def other_diff(self) -> Iterator[Cause]:
        """What is assumed has to give the pasted change, and not just any in that attribute."""
        change = self._hit.match.change
        if not (change and self._report):
            return
        theirs, ours = (
            {
                (sign, name, old if sign != "+" else "")
                for sign, name, old, _ in self._plan_lines(text)
            }
            for text in (self._report.text, change.text)
        )
        if theirs and theirs.isdisjoint(ours):
            what = "what we assumed, since the plan changes other values than the report's does"
            yield Cause("reply", what, _WANTED)

    def made_by_the_store(self, *, is_reported_release: bool) -> Iterator[Cause]:
        """For a hit with no reply. A store may leave out what the API gives back."""
        hit = self._hit
        guessed = [one for one in hit.observation.exchanges if one.is_guess]
        if not (guessed and self._report):
            return
        sent = _flat(" ".join(unquote(one.sent) for one in guessed))
        lines = self._plan_lines(hit.match.change.text) if hit.match.change else []
        lost = [
            name
            for sign, name, old, new in lines
            if sign == "+" or old in _NOTHING
            if (value := (old if sign == "+" else new).strip('"')) == "" or _has_value(sent, value)
        ]
        if lines and len(lost) == len(lines):
            what = f"a store that was sent `{lost[0]}`, and may not give it back as the API does"
            yield Cause("store", what, _WANTED)
        if is_reported_release and self._panics_at_another_line():
            yield Cause("store", "a store's answers, since the panic is at another line", _WANTED)

    def _panics_at_another_line(self) -> bool:
        crash = self._hit.match.crash
        if not (crash and crash.frames):
            return False
        after_frame = crash.text.partition(own_frames(crash.frames)[0])[2]
        place = re.search(r"([\w.-]{1,100}\.go:)\d+", after_frame)
        return bool(place and place[1] in self._told and not contains(self._told, place[0]))


def _states_status(quote: str, reply: Reply) -> bool:
    """By its number, by its usual words, or by the code that the body gives it, as AWS does."""
    status = reply.status or 200
    codes = [f.value for f in fields_in(reply.body or "") if f.name.lower() in ("code", "__type")]
    names = [code for code in codes if re.fullmatch(r"[A-Z][a-z]+[A-Z][\w.]+", code)]
    with suppress(ValueError):
        names.append(HTTPStatus(status).phrase)
    has_number = re.search(rf"(?<![\w#./-]){status}(?![\w-])", quote) is not None
    return has_number or any(contains(quote.lower(), name.lower()) for name in names)


def _attributes_in(state: str) -> list[Field] | None:
    """Those of every resource. None for a state that has outputs, or is of another form."""
    try:
        document = json.loads(state)
        instances = [one for resource in document["resources"] for one in resource["instances"]]
        fields = [field for one in instances for field in fields_in(json.dumps(one["attributes"]))]
        return None if document.get("outputs") else fields
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
