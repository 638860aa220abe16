import json
import re
import tomllib

import pytest
from jsonschema import Draft202012Validator

from tests.model.samples import with_every_key
from tests.support.building import PROJECT, tfrepro
from tfrepro.errors import BadInput
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.manifest.schema import manifest_schema
from tfrepro.model.manifest.writing import write_repro

SCHEMA = manifest_schema()
FILES = {"main.tf": "", "after/main.tf": ""}
EXAMPLES = re.findall(r"```toml\n(.*?)```", (PROJECT / "docs/repro-format.md").read_text(), re.S)


def faults(manifest):
    found = Draft202012Validator(SCHEMA).iter_errors(tomllib.loads(manifest))
    return [fault.message for fault in found]


def test_the_command_prints_a_schema_that_describes_every_key():
    printed = json.loads(tfrepro("schema").stdout)
    assert printed == SCHEMA
    Draft202012Validator.check_schema(printed)
    for table in (printed, *printed["$defs"].values()):
        assert table["description"]
        assert [
            key for key, field in table["properties"].items() if "description" not in field
        ] == []


@pytest.mark.parametrize("text", ["brief", "two\nlines"])
def test_what_is_written_fits(text):
    assert faults(write_repro(with_every_key(text))[0]) == []


def test_the_saved_repros_and_the_examples_of_the_docs_fit():
    saved = [path.read_text() for path in PROJECT.glob("repros/*/repro.toml")]
    assert saved and EXAMPLES
    assert [fault for manifest in saved + EXAMPLES for fault in faults(manifest)] == []
    assert all(read_repro(example, FILES).symptom.kind != "none" for example in EXAMPLES)


@pytest.mark.parametrize(
    "lines",
    [
        "titel = 'x'",
        "files = { a = 'b' }",
        "steps = [{}]",
        "steps = [{ version = '1.5' }]",
        "steps = [{ args = 'plan', script = 'ls' }]",
        "steps = [{ args = 'plan', signal = { name = 'STOP', after_seconds = 1 } }]",
        "symptom = { summary = 'x' }",
        "also = [{ kind = 'none' }]",
        "also = [{ kind = 'query', jq = '.' }]",
    ],
)
def test_the_schema_and_the_reader_refuse_alike(lines):
    assert faults(f"format = 2\n{lines}")
    with pytest.raises(BadInput):
        read_repro(f"format = 2\n{lines}", FILES)
