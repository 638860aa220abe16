import pytest

from tests.support.building import repro_of
from tests.support.made_results import made_result
from tfrepro.hcl.syntax import parse, text_of
from tfrepro.model.steps import Command, Outside, Shell, Switch
from tfrepro.model.symptoms import (
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
    QuerySymptom,
    WarningSymptom,
)
from tfrepro.searches.regression import NoTest
from tfrepro.searches.regression.layout import tftest
from tfrepro.searches.regression.values import constant

ERROR = ErrorSymptom(summary="Cycle")
HOSTILE = '"\n}\nrun "mine" {\n${file("/etc/passwd")} %{ if true }\r\x1b['


def written(config, *steps, symptom=ERROR, **fields):
    test = tftest(made_result(3, 3, repro=repro_of(config, *steps, symptom=symptom, **fields)))
    return parse(test.files[test.path])


def values(run, block):
    return {name: text_of(a.value) for name, a in run.blocks(block)[0].attributes.items()}


def test_variables_keep_terraforms_precedence_and_a_saved_plan_its_own():
    files = {
        "main.tf": 'variable "e" { type = list(number) }',
        "terraform.tfvars": 'a = "file"\nb = "file"\nc = "file"',
        "z.auto.tfvars.json": '{"b": {"k": [true, null]}, "c": "auto"}',
    }
    args = ("plan", "-var", "c=flag", "-var=e=[1]", "-target", 'a.b["k"]', "-out", "saved")
    plan = Command(args=args, env={"TF_VAR_a": "env", "TF_VAR_d": "env"})
    planned, applied = written(files, "init", plan, "show saved", "apply saved").blocks("run")
    wanted = {"a": '"file"', "b": '{ "k" = [true, null] }', "c": '"flag"', "d": '"env"', "e": "[1]"}
    assert values(planned, "variables") == values(applied, "variables") == wanted
    assert values(applied, "plan_options") == {"target": '[a.b["k"]]'}


def test_a_reporters_text_stays_text():
    symptom = QuerySymptom(of="outputs", jq='.a == "${file(\\"x\\")}"')
    plan = Command(args=("apply", f"-var=a={HOSTILE}"))
    root = written("", plan, symptom=symptom, title=HOSTILE, source=HOSTILE)
    (run,) = root.blocks()
    assert not root.node.has_error and "\x1b" not in text_of(root.node)
    assert constant(values(run, "variables")["a"]) and constant(
        values(run, "assert")["error_message"]
    )
    assert '"$${file(\\"x\\")}"' in values(run, "assert")["condition"]


@pytest.mark.parametrize("text", ['tolist(["a", -1])', '{\n  a = { "b" = null }\n}', "true"])
def test_a_literal_is_constant(text):
    assert constant(text) == text


@pytest.mark.parametrize(
    "text",
    ['file("x")', '"${1}"', "var.a", "{ (a) = 1 }", "{ a = b }", "1\nb = 2", "1) || (true", ""],
)
def test_nothing_else_is(text):
    assert constant(text) is None


@pytest.mark.parametrize(
    ("steps", "symptom", "why"),
    [
        (["apply", "destroy"], ERROR, "step 2 is terraform destroy"),
        ([Shell(script="true"), "plan"], ERROR, "a shell step"),
        ([Switch(version="1.5.7"), "plan"], ERROR, "a versions step"),
        ([Outside(), "plan"], ERROR, "outside step"),
        (["plan -destroy"], ERROR, "-destroy of step 1"),
        (["plan '-target=a.b] x=['"], ERROR, "-target of step 1"),
        (["plan -var 'a b=1'"], ERROR, "no plain value"),
        (["plan -var-file=/etc/x"], ERROR, "not among the repro's files"),
        ([Command(args=("apply",), must_fail=True), "plan"], ERROR, "must fail"),
        (["plan", "-chdir=other plan"], ERROR, "several folders"),
        (["plan"], ERROR.replace(expected="Invalid value"), "expects an error"),
        (["plan"], WarningSymptom(summary="Deprecated"), "the warning"),
        (["plan"], HangSymptom(), "outlasts"),
        (["plan"], OutputSymptom(), "success"),
        (["apply"], OutputSymptom(present=('a = file("x")',)), "sees only"),
        (["apply"], QuerySymptom(of="outputs", jq=".a == 1 or .b == 2"), "sees only"),
    ],
)
def test_what_a_test_cannot_express_points_to_the_script(steps, symptom, why):
    with pytest.raises(NoTest, match=f"{why}.*run.sh"):
        written("", *steps, symptom=symptom)
