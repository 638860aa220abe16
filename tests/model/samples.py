from tests.support.building import repro_of
from tfrepro.model.repro import Note, Span
from tfrepro.model.steps import Command, Edit, Moment, Outside, Shell, Signal, Switch
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
    QuerySymptom,
    WarningSymptom,
)
from tfrepro.model.versions import Pins


def with_every_key(text):
    """Some of its files have the names that a written folder would like for itself."""
    own = dict.fromkeys(("main.tf", "notes.toml", "steps/3/main.tf", "Variants", ".a/x.tf"), text)
    return repro_of(
        {**own, "a/b/c.tf": "", "terraform.tfstate": "{}", ".terraform.lock.hcl": "# kept"},
        Switch(providers={"a/b": "1.0.0"}),
        Command(args=("plan", text), env={"A": text}, stdin=text, must_fail=True),
        Edit(files={"main.tf": text}, remove=["a/b/c.tf"], binaries={"a.zip": "AAL/"}),
        Switch(),
        Outside(files={"main.tf": text}),
        Shell(script=text, signal=Signal(name="TERM", after_output=text, after_seconds=0.5)),
        Command(args=("apply",), during=Moment()),
        Command(args=(), during=Moment(after_seconds=1)),
        Edit(files={"a.tfstate.backup": text, "/".join("abcdefghijkl"): text}),
        title=text,
        date="2024-02-29",
        involves=["lock-file"],
        binaries={"a.zip": "AAH/"},
        symptom=ErrorSymptom(summary="Boom", detail=text, step=2),
        also=[QuerySymptom(of="plan", jq=f". {text}", step=2), CrashSymptom(), HangSymptom()],
        expected=[WarningSymptom(summary="Hm"), OutputSymptom(present=[text]), DiffSymptom()],
        good=Pins(version="1.5"),
        variants=[{"main.tf": text}, {}],
        notes=[Note(kind="read", rule="r", text=text, where=Span(first=1, last=2))],
    )
