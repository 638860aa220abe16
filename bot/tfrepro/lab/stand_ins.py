"""Says what the stand-ins for a report's secrets mean for its verdict."""

import re
from collections.abc import Iterator

from tfrepro.hcl.outline import entries
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.output.hiding import stand_ins_in, without_secrets
from tfrepro.output.stand_ins import from_base64

_RULE = "secret-stand-ins"

_TEXT = "Put stand-ins of the same shape for what looks like a secret"
_LOGIN = re.compile(r"credential|token|authenticat|key|password|log ?in|secret", re.I)
# A stand-in for a private key or a signed token has the right characters, and does not parse.
_HAS_INNER_FORM = re.compile(r"-----BEGIN|eyJ.*\.eyJ")
_ABOUT_INNER_FORM = re.compile(r"private.?key|\bpem\b|_pem|asn\.?1|x509|pkcs|decrypt|jwt", re.I)


def _parts_in_use(repro: Repro) -> Iterator[str]:
    """The files, less values that nothing reads, and logins where the symptom is not about one."""
    texts = [text for _, text in repro.every_file()]
    everything = "\n".join([*texts, *(step.model_dump_json() for step in repro.steps)])
    read = set(re.findall(r"\b(?:local|var)\.[\w-]+", everything))
    is_about_login = _LOGIN.search(repro.symptom.model_dump_json())
    for text in texts:
        lines, block = text.split("\n"), ""
        for entry in entries(text):
            block = entry.name if entry.depth == 0 else block
            is_local = block == "locals" and entry.depth == 1
            is_unread = (is_local and f"local.{entry.name}" not in read) or (
                entry.name == "variable" and f"var.{''.join(entry.labels)}" not in read
            )
            is_login = entry.name in ("provider", "backend") and entry.value is None
            if (is_unread or is_login) and not is_about_login:
                lines[entry.first : entry.end] = [""] * (entry.end - entry.first)
        yield "\n".join(lines)
    for step in repro.steps:
        if not isinstance(step, Edit):
            yield from map(str, dict(step).values())


def _note(repro: Repro, stand_ins: list[str]) -> Note | None:
    def among(*texts: str) -> list[str]:
        return [one for one in stand_ins if any(one in text for text in texts)]

    symptom = repro.symptom
    used = among(*_parts_in_use(repro))
    is_unparsable = any(_HAS_INNER_FORM.search(from_base64(one) or one) for one in used)
    is_rejected = isinstance(symptom, ErrorSymptom) and _ABOUT_INNER_FORM.search(str(symptom))
    # No run can print a stand-in that it was not given, so its absence would prove nothing.
    awaited = among(*symptom.absent) if isinstance(symptom, OutputSymptom) else []
    if (is_unparsable and is_rejected) or not set(awaited) <= set(used):
        text = f"{_TEXT}, and those alone would give the symptom"
        return Note(kind="guess", rule=_RULE, text=text, doubt=True, causes_symptom=True)
    # The judge leaves out of an error the values that the configuration does not hold.
    checks = (check for check in repro.checks if not isinstance(check, ErrorSymptom))
    if used or among(*(str(part) for check in checks for part in dict(check).values())):
        text = f"{_TEXT}, and the symptom may depend on the real ones"
        return Note(kind="guess", rule=_RULE, text=text, doubt=True)
    is_there = among(*(text for _, text in repro.every_file()))
    return Note(kind="guess", rule=_RULE, text=_TEXT) if is_there else None


def noting_stand_ins(repro: Repro, request: Request) -> Repro:
    """With a note of its stand-ins, which casts doubt on a clean run if they can have mattered."""
    told = request.parsed_report.text if request.parsed_report else ""
    stand_ins = stand_ins_in((repro.files, repro.variants, repro.steps, repro.checks, told))
    note = _note(repro, stand_ins) if stand_ins else None
    return repro.noted(note) if note else repro


def expecting_stand_ins(request: Request) -> Request:
    """Whoever types the text to expect has the report before them as it was written."""
    if not (request.expect and (told := request.parsed_report)):
        return request
    return request.replace(expect=without_secrets(request.expect, told.thread, told.text))


def may_need_secrets(repro: Repro) -> bool:
    return any(note.rule == _RULE and note.doubt for note in repro.notes)
