import pytest

from tests.support.building import repro_of, tfrepro
from tests.support.observing import observed
from tfrepro.model.folder import write_folder
from tfrepro.model.steps import Command, Shell
from tfrepro.model.symptoms import QuerySymptom
from tfrepro.runner.queries import subject_of

CONFIG = 'resource "terraform_data" "a" {}\noutput "n" {\n  value = 7\n}\n'
CREATES = '.resource_changes[0].change.actions == ["create"]'


def answers(lab, config, steps, *queries):
    also = [QuerySymptom(step=step, of=of, jq=jq) for step, of, jq in queries]
    records = observed(lab, repro_of(config, *steps, also=also))
    return [(answer.holds, answer.shown) for record in records for answer in record.answers]


def test_each_document_is_taken_after_its_own_step(lab):
    created = (True, '.resource_changes[0].change.actions is ["create"]')
    both = Shell(script="echo noise >&2; terraform output -json; ls -A >&2")
    assert answers(
        lab,
        {"d/main.tf": CONFIG},
        [
            *(f"-chdir=d {line}" for line in ("plan", "plan -out mine", "apply mine", "plan")),
            both.replace(directory="d"),
        ],
        (1, "plan", CREATES),
        (1, "outputs", ".n == 7"),
        (2, "plan", CREATES),
        (3, "plan", CREATES),
        (3, "outputs", ".n == 7"),
        (3, "state", ".values.root_module.resources | length > 1"),
        (4, "plan", 'any(.resource_changes[]; .change.actions != ["no-op"])'),
        (None, "stdout", ".n.value == 7"),
    ) == [
        created,
        (None, 'in the outputs, .n does not exist: there is no "n"'),
        created,
        created,
        (True, ".n is 7"),
        (False, ".values.root_module.resources | length is 1"),
        (False, 'plan: {"terraform_data.a":["no-op"]}'),
        (True, ".n.value is 7"),
    ]


def test_a_queried_step_does_what_it_would_have_done(lab):
    repro = repro_of(
        CONFIG,
        "plan -detailed-exitcode",
        Shell(script="ls -A; echo error >&2; exit 3"),
        also=[QuerySymptom(step=1, of="plan", jq="true"), QuerySymptom(of="stdout", jq="true")],
    )
    plan, listing = observed(lab, repro)
    assert (plan.exit_status, plan.failed, plan.answers[0].holds) == (2, False, True)
    assert (listing.exit_status, sorted(listing.output.split())) == (3, ["error", "main.tf"])


def test_only_a_last_value_of_true_holds(lab):
    redefine = Shell(script="echo 'def length: 0;' >~/.jq; echo [1]")
    queries = [
        "false, true",
        "true, false",
        '"true"',
        "empty",
        "length == 0",
        "-1 < 0",
        "[range(1e5)]",
    ]
    found = answers(lab, "", [redefine], *((1, "stdout", jq) for jq in queries))
    assert [holds for holds, _ in found] == [True, False, None, False, False, True, None]
    assert found[3][1] == "the query gave no value"
    assert found[6][1] == "the query gave a list, not true or false"


DOCUMENT = '{"name": "blue", "owner": null, "items": [{"id": 1}, {"id": 2, "key": "b"}], "no": []}'
PATHS = {
    '.nmae == "blue"': None,
    '.nmae != "blue"': None,
    ".nmae == null": None,
    ".nmae | length == 0": None,
    ".nmae[] == 1": None,
    "any(.items[]; .idd == 1)": None,
    '.items[] | select(.kye == "b") | .id == 2': None,
    ".items[0] as $item | $item.idd == 1": None,
    ".items[2].id == 1": None,
    ".owner == null": True,
    ".owner": False,
    '.owner.name == "a"': False,
    ".items[-1].id == 2.0": True,
    '.items[] | select(.key == "b") | .id == 2': True,
    "any(.no[]; .id == 1)": False,
    'has("size") and .size > 1': False,
    ".size? == null": True,
    "(.size // 0) == 0": True,
    '.size = 1 | del(.items) | .["name"] != ".other" # .comment': True,
}


def test_a_path_that_does_not_exist_is_no_answer_and_a_null_is_one(lab):
    found = answers(
        lab, "", [Shell(script=f"echo '{DOCUMENT}'")], *((1, "stdout", jq) for jq in PATHS)
    )
    assert dict(zip(PATHS, (holds for holds, _ in found), strict=True)) == PATHS
    assert all("does not exist" in shown for holds, shown in found if holds is None)


def test_a_mistyped_query_is_inconclusive_and_tells_git_bisect_to_skip(tmp_path):
    query = QuerySymptom(of="state", jq=".values.output.n.value == 7")
    write_folder(repro_of(CONFIG, "apply", symptom=query), tmp_path / "repro")
    done = tfrepro("run", tmp_path / "repro", "--runs", 1, "--exit-code")
    assert done.returncode == 125
    assert '.values.output.n.value does not exist: there is no "output"' in done.stdout


def test_no_document_or_a_failed_query_is_no_answer(lab):
    steps = [
        Command(args=["plan"], may_fail=True),
        *(Shell(script=line) for line in ("true", "echo words", "echo 1")),
    ]
    found = answers(
        lab,
        "not hcl",
        steps,
        (1, "plan", "true"),
        (2, "stdout", "true"),
        (3, "stdout", "true"),
        (4, "plan", "true"),
        (4, "stdout", ".a =="),
        (4, "stdout", '"x" * 1e9 | true'),
    )
    reasons = ["step failed", "it is empty", "parse error", "has no plan", "syntax error", "failed"]
    assert [holds for holds, _ in found] == [None] * 6
    for (_, shown), reason in zip(found, reasons, strict=True):
        assert reason in shown


def test_a_query_that_never_ends_is_stopped(lab, monkeypatch):
    monkeypatch.setattr("tfrepro.runner.queries.CPU_SECONDS", 1)
    ((holds, shown),) = answers(lab, "", [Shell(script="echo 1")], (1, "stdout", "until(false; .)"))
    assert holds is None
    assert "went past 1 s" in shown


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ('.a == "b | c"', ".a"),
        (".a | .b > 1 and .or != (2 | .)", ".a | [.b, .or]"),
        (".a | any(. == 1)", ".a"),
        ("has(1)", ""),
    ],
)
def test_the_subject_of_a_query(query, subject):
    assert subject_of(query) == subject
