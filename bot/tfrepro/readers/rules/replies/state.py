"""A starting state, built from the configuration and the old values in the pasted plan."""

import json
from contextlib import suppress

from pydantic import JsonValue

from tfrepro.hcl.requirements import local_provider
from tfrepro.hcl.statements import Configuration, handle_of, references_in
from tfrepro.hcl.syntax import Block, parse, text_of
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import DiffSymptom
from tfrepro.readers.rules.replies.differences import differences, pasted_change
from tfrepro.readers.rules.replies.edits import as_text
from tfrepro.readers.rules.replies.pasted_plan import read_plan
from tfrepro.repair.layers import module_texts

_META = ("count", "depends_on", "provider", "lifecycle", "provisioner", "connection", "dynamic")
_MAX_DEPTH = 12


def _resolved(expression: str, configuration: Configuration) -> str:
    """What a bare reference such as `var.size` or `toy_box.a.name` is set to."""
    for _ in range(_MAX_DEPTH):
        names = ("default", expression.rpartition(".")[2])
        is_bare = references_in(expression) == [expression]
        sources = configuration.read_by(expression) if is_bare else []
        if not (value := next((s.value for s in sources if s.name in names and s.value), None)):
            break
        expression = text_of(value)
    return expression


def _configured(
    block: Block, configuration: Configuration, told: str, depth: int = 0
) -> dict[str, JsonValue]:
    """The arguments that are plain values, and that no repair of ours made up."""
    values: dict[str, JsonValue] = {}
    for name, attribute in block.attributes.items():
        text = _resolved(text_of(attribute.value), configuration)
        if name not in _META and text in told and "${" not in text:
            with suppress(ValueError, RecursionError):
                values[name] = json.loads(text)
    blocks = block.blocks() if depth < _MAX_DEPTH else []
    for name in {inner.type for inner in blocks}.difference((*_META, "timeouts")):
        values[name] = [
            _configured(inner, configuration, told, depth + 1) for inner in block.blocks(name)
        ]
    return values


def _with_held(value: JsonValue, names: tuple[str, ...], held: JsonValue) -> JsonValue:
    if not names:
        return held
    if isinstance(value, list) and value:
        return [_with_held(value[0], names, held), *value[1:]]
    members = value if isinstance(value, dict) else {}
    return members | {names[0]: _with_held(members.get(names[0]), names[1:], held)}


def _subject(repro: Repro, address: str) -> Block | None:
    """The root module's one resource that the plan can be of."""
    kind, _, name = handle_of(address).partition(".")
    blocks = (b for text in module_texts(repro, ".") for b in parse(text).blocks("resource"))
    alike = [block for block in blocks if block.labels[:1] == (kind,) and block.labels[1:]]
    found = [block for block in alike if block.labels[1] == name] or alike
    is_single = len(found) == 1 and found[0].attributes.keys().isdisjoint(("count", "for_each"))
    return found[0] if is_single else None


def starting_state(repro: Repro, report: ParsedReport, providers: list[str], cli: str) -> str:
    """Empty unless the configuration itself has the plan's new values."""
    symptom = repro.symptom
    if not isinstance(symptom, DiffSymptom) or not (block := _subject(repro, symptom.address)):
        return ""
    found, local = differences(symptom, report), local_provider(block)
    wanted = (one.configured for one in found if one.configured)
    values = [v for value in wanted for v in (value if isinstance(value, list) else [value])]
    source = next((name for name in providers if name.endswith(f"/{local}")), None)
    if not (found and source) or any(as_text(v) not in text_of(block.node) for v in values):
        return ""
    shown = read_plan(pasted_change(symptom, report)).before
    assert isinstance(shown, dict)
    configured = _configured(block, Configuration(repro.files.items()), report.text)
    attributes: JsonValue = {"id": "madeup"} | shown | configured
    for difference in found:
        attributes = _with_held(attributes, difference.names, difference.held)
    is_legacy = cli.startswith("0.12.")
    resource = {
        "mode": "managed",
        "type": block.labels[0],
        "name": block.labels[1],
        "provider": f"provider.{local}"
        if is_legacy
        else f'provider["registry.terraform.io/{source}"]',
        "instances": [{"schema_version": 0, "attributes": attributes}],
    }
    state = {"version": 4, "terraform_version": "0.12.0", "serial": 1, "resources": [resource]}
    return json.dumps(state, indent=2, sort_keys=True) + "\n"
