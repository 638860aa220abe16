import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.building import repro_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.observation import Access, Observation, StepRecord
from tfrepro.model.steps import Edit, Shell
from tfrepro.model.symptoms import ErrorSymptom, HangSymptom, OutputSymptom
from tfrepro.runner.copies.control import shared_by_copies
from tfrepro.runner.copies.layout import NotCopied, copied
from tfrepro.runner.copies.views import views

ERROR = ErrorSymptom(summary="Broken")
THING = 'resource "terraform_data" "a" {}\n'


def test_the_root_keeps_the_locals_that_its_providers_need_and_every_line_keeps_its_number():
    config = """locals {
  zone  = var.zone
  other = terraform_data.a.id
}
provider "aws" {
  region = local.zone
}
variable "zone" {}
"""
    files = copied(repro_of(config + THING, "plan", symptom=ERROR), 2).files
    root, copy = files["main.tf"], files["tfrepro_copy_2/main.tf"]
    assert "zone  = var.zone" in root and "terraform_data" not in root
    assert "provider" not in copy and copy.splitlines()[8] == THING.strip()
    call = json.loads(files["tfrepro_copies.tf.json"])["module"]["tfrepro_copy_2"]
    assert call == {"source": "./tfrepro_copy_2", "zone": "${var.zone}"}


def test_an_edit_that_removes_a_variable_takes_it_from_the_calls():
    files = {"main.tf": THING, "v.tf": 'variable "size" {}'}
    repro = copied(repro_of(files, "apply", Edit(remove=("v.tf",)), "plan", symptom=ERROR), 2)
    assert "size" in "".join(repro.files.values())
    assert "size" not in "".join(repro.files_at(3).values())


@pytest.mark.parametrize(
    ("config", "step", "symptom", "why"),
    [
        (THING, Shell(script="terraform plan"), ERROR, "none of the commands"),
        (THING, "plan -target=terraform_data.a", ERROR, "names an address"),
        (THING, "output size", ERROR, "names an address"),
        (THING, "plan", HangSymptom(), "kind `hang`"),
        (THING, "plan", OutputSymptom(absent=("a",)), "from printing"),
        ({"terraform.tfstate": "{}"}, "plan", ERROR, "from a state"),
        ('import {\n  to = a.b\n  id = "c"\n}\n', "plan", ERROR, "`import` block"),
        (THING + 'provider "p" {\n  x = terraform_data.a.id\n}\n', "plan", ERROR, "on a resource"),
        ({f"{n}.txt": "" for n in range(200)}, "plan", ERROR, "past the limits"),
    ],
)
def test_what_cannot_be_copied_says_why(config, step, symptom, why):
    with pytest.raises(NotCopied, match=why):
        copied(repro_of(config, step, symptom=symptom), 2)


def access(kind, path, actor="provider", **fields):
    return Access(actor=actor, kind=kind, target=f"/scratch/work/{path}", **fields)


OWN = access("write", "tfrepro_copy_1/made")


@pytest.mark.parametrize(
    ("other", "why"),
    [
        (access("write", "terraform.tfstate", "terraform"), None),
        (access("read", "settings.json"), None),
        (access("write", "shared", error="EEXIST"), None),
        (access("read", "tfrepro_copy_0", "terraform"), None),
        (Access(actor="terraform", kind="connect", target="127.0.0.1:8500"), None),
        (access("write", "shared"), "all change shared"),
        (access("remove", "seed", "program"), "all change seed"),
        (Access(actor="program", kind="write", target="/scratch/tmp/x"), "change /scratch/tmp/x"),
        (access("list", "tfrepro_copy_0", "terraform"), "folders of the others"),
        (access("read", "tfrepro_copy_0/made", error="ENOENT"), "folders of the others"),
        (access("read", "made", "terraform"), "with `path.module` and without"),
        (Access(actor="provider", kind="connect", target="127.0.0.1:4566"), "one server"),
    ],
)
def test_copies_may_share_nothing_that_changes(other, why):
    found = shared_by_copies([OWN, other])
    assert why in found if why else found is None


def hits_of(output, failed=False, **checks):
    record = StepRecord(number=1, exit_status=int(failed), output=output, seconds=1, failed=failed)
    judge = Judge(repro_of(THING, "apply", **checks))
    return [judge.assess(view).hit for view in views(Observation(steps=[record]), 2)]


OUTPUTS = """Outputs:

tfrepro_copy_1_left = "red"
tfrepro_copy_1_text = <<EOT
green
EOT
tfrepro_copy_2_left = "blue"
tfrepro_copy_2_list = [
  "pink",
]
"""


@pytest.mark.parametrize(
    ("present", "hits"),
    [
        (('left = "red"', "green"), [True, False]),
        (('left = "blue"', "pink"), [False, True]),
        (('left = "blue"', "green"), [False, False]),
        (('left = "red"', "pink"), [False, False]),
    ],
)
def test_no_hit_is_pieced_together_from_the_outputs_of_two_copies(present, hits):
    assert hits_of(OUTPUTS, symptom=OutputSymptom(present=present)) == hits


@pytest.mark.parametrize("is_boxed", [True, False])
@pytest.mark.parametrize(("second", "hits"), [(1, [True, False]), (2, [False, False])])
def test_no_hit_is_pieced_together_from_the_errors_of_two_copies(is_boxed, second, hits):
    def error(summary, copy):
        lines = [f"Error: {summary}", "", f"  on tfrepro_copy_{copy}/main.tf line 1:", "", "Why."]
        return "\n".join(
            ["╷", *(f"│ {line}" for line in lines), "╵\n"] if is_boxed else [*lines, ""]
        )

    output = error("Broken", 1) + error("Lost", second)
    assert hits_of(output, True, symptom=ERROR, also=(ErrorSymptom(summary="Lost"),)) == hits


LINES = (
    *("╷", "╵", "", "│ ", "│ Error: Broken", "Error: Broken", "├──", "Failed to read", "EOT"),
    *("2024/01/02 03:04:05 [INFO] x", "a = <<EOT", "  on tfrepro_copy_1/main.tf line 1:"),
    *("tfrepro_copy_2_a = 1", "Outputs:", "tfrepro_copy_" + "1" * 5000, "Error: a\rb"),
)


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_any_output_has_views_that_name_no_copy(lines):
    record = StepRecord(number=1, exit_status=1, output="\n".join(lines), seconds=1)
    seen = [view.steps[0].output for view in views(Observation(steps=[record]), 2)]
    assert len(seen) >= 2 and "tfrepro_copy" not in "".join(seen)
