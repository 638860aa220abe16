import re

import pytest

from tests.support.building import repro_of
from tfrepro.errors import BadInput
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.repro import Note
from tfrepro.model.steps import Command, Edit, Moment, Shell
from tfrepro.model.symptoms import ErrorSymptom

SHORT = """\
format = 2
notes = "notes.toml"

steps = [
  "terraform init",
  { args = "apply '-var=a=b c'", must_fail = true },
  { kind = "edit", files = "steps/3" },
  "terraform plan",
]

[versions]
tool = "terraform"
version = "1.9.8"
providers = { "hashicorp/null" = "3.2.3" }

[symptom]
kind = "error"
summary = "Boom"
"""


def test_a_short_repro_has_a_short_manifest_and_real_files():
    repro = repro_of(
        "# before",
        "init",
        Command(args=("apply", "-var=a=b c"), must_fail=True),
        Edit(files={"main.tf": "# after"}),
        "plan",
        providers={"hashicorp/null": "3.2.3"},
        symptom=ErrorSymptom(summary="Boom"),
        notes=[Note(kind="read", rule="r", text="t")],
    )
    files = {
        "main.tf": "# before",
        "notes.toml": '[[notes]]\nkind = "read"\nrule = "r"\ntext = "t"\n',
        "steps/3/main.tf": "# after",
    }
    assert write_repro(repro) == (SHORT, files)
    assert read_repro(SHORT, files) == repro
    assert read_repro(SHORT.replace("\n", "\r\n"), files) == repro


@pytest.mark.parametrize(
    ("written", "step"),
    [
        ('"plan"', Command(args=["plan"])),
        ('"tofu -chdir=a stacks"', Command(args=["-chdir=a", "stacks"])),
        (
            """'plan -var "a=$b; c" -target=a[0]'""",
            Command(args=["plan", "-var", "a=$b; c", "-target=a[0]"]),
        ),
        ('{ args = "terraform plan", during = true }', Command(args=["plan"], during=Moment())),
        ('{ kind = "terraform", args = ["plan"] }', Command(args=["plan"])),
        ('{ script = "ls | wc" }', Shell(script="ls | wc")),
        ('{ remove = ["a.tf"] }', Edit(remove=["a.tf"])),
        ('{ files = "./after/" }', Edit(files={"a.tf": "2"}, binaries={"b": "AA=="})),
    ],
)
def test_the_ways_to_write_a_step(written, step):
    files = {"a.tf": "1", "after/a.tf": b"2", "after/b": b"\0"}
    repro = read_repro(f"format = 2\nsteps = ['init', {written}]", files)
    assert repro.steps[1] == step
    assert ("after/a.tf" in repro.files) != ("after" in written)


def test_a_lock_file_is_kept_only_where_the_bug_may_lie_in_it():
    files = {"main.tf": "", ".terraform.lock.hcl": "# mine"}
    assert read_repro("format = 2", files).files == {"main.tf": ""}
    assert read_repro("format = 2\ninvolves = ['lock-file']", files).files == files


def test_a_variant_cannot_put_text_in_a_binary_files_place():
    with pytest.raises(BadInput, match="'a' is both a text file and a binary one"):
        read_repro("format = 2\nvariants = ['v']", {"a": b"\0", "v/a": "text"})


def test_a_file_that_is_not_utf_8_keeps_its_bytes():
    repro = read_repro("format = 2", {"main.tf": b"", "latin.txt": b"caf\xe9"})
    assert write_repro(repro)[1]["latin.txt"] == b"caf\xe9"


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("format = ", "Invalid value"),
        ("format = 3", "has format 3"),
        ("title = 'x'", "no `format`"),
        ("titel = 'x'", "titel: there is no such key. Did you mean `title`?"),
        ("[versions]\nversion = 'new'", "versions.version: 'new' is not a version"),
        ("[versions]\nversion = 1.5", "versions.version: this has to be text, in quotation marks"),
        ("[versions]\nsteps = ['plan']", "`steps` has to come before any [table]"),
        ("steps = 'plan'", "steps: this has to be a list"),
        ("steps = [['plan']]", "steps.1: a step is a command such as"),
        ("steps = ['init', 'rm main.tf']", "steps.2: 'rm main.tf' does not start with `terraform`"),
        ("steps = ['terraform plan | grep x']", "'|' needs a shell"),
        ("steps = ['TF_LOG=info terraform plan']", "a variable goes in `env`"),
        ("steps = ['plan \"x']", "a quotation mark that is not closed"),
        ("steps = [{ kind = 'terraform' }]", "steps.1.args: this key is needed"),
        ("steps = [{ run = 'plan' }]", "steps.1: a step needs `args`"),
        ("steps = [{ kind = 'run' }]", "steps.1: `kind` has to be one of terraform, shell, edit"),
        ("steps = [{ args = 'plan', mustfail = true }]", "Did you mean `must_fail`?"),
        ("steps = [{ args = 'plan', signal = {} }]", "needs after_output or after_seconds"),
        ("steps = [{ args = 'plan', during = true }]", "`during` needs a command or a script"),
        ("steps = [{ args = ['terraform', 'plan'] }]", "each on its own"),
        ("steps = [{ args = ['plan -lock=false'] }]", "each on its own"),
        ("steps = [{ remove = ['../x'] }]", "not a plain relative path"),
        ("steps = [{ files = 'after' }]", "steps.1: there is no folder 'after'"),
        ("notes = 'notes.toml'", "there is no text file 'notes.toml'"),
        ("[symptom]\nsummary = 'x'", "symptom: `kind` has to be one of error, warning"),
        ("[symptom]\nkind = 'crash'\nstep = 4", "symptom.step is 4, of 0 steps"),
        ("[symptom]\nkind = 'output'", "symptom: it says nothing to look for"),
        ("[also]\nkind = 'crash'", "also: this has to be a list"),
        ("[[expected]]\nkind = 'warning'", "expected.1: it says nothing to look for"),
        ("steps = [{ kind = 'edit' }]\n[[also]]\nkind = 'diff'\nstep = 1", "runs nothing"),
        ("steps = ['apply']\n[symptom]\nkind = 'query'\nof = 'plan'\njq = '.'", "no plan to query"),
    ],
)
def test_a_mistake_is_named(manifest, message):
    if "format" not in manifest + message:
        manifest = f"format = 2\n{manifest}"
    with pytest.raises(BadInput, match=re.escape(message)):
        read_repro(manifest, {})


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("plan", None),
        ("plan -out=a", "a"),
        ("-chdir=d plan --out a -lock=false", "a"),
        ("apply", None),
        ("apply -var a=b", None),
        ("apply -auto-approve a", "a"),
        ("show -json a", "a"),
        ("import a.b c", None),
    ],
)
def test_the_plan_file_of_a_command(command, file):
    assert Command(args=command.split()).plan_file == file
