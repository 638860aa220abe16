import pytest
from pydantic import ValidationError

from tests.support.building import repro_of
from tfrepro.judge.facts import Facts, Runs, Setup
from tfrepro.judge.result import result_of
from tfrepro.judge.run_outcome import Judge
from tfrepro.judge.tally import Tally
from tfrepro.model.go_source import Frame, frame_in, own_file
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.result import Program
from tfrepro.model.symptoms import CrashSymptom

CORE = "github.com/hashicorp/terraform"
CTY = ("github.com/zclconf/go-cty/cty.Value.AsString", "/mod/go-cty@v1.15.0/cty/value_ops.go:13")
FORMAT = (f"{CORE}/internal/repl.formatValue", "/build/work/internal/repl/format.go:84")
READ = ("github.com/acme/terraform-provider-shop/v2/shop.readCart", "/src/shop/cart.go:7")


def trace(*frames):
    lines = [f"{function}(0xc0001, {{0x2, 0x3}})\n\t{place} +0x47" for function, place in frames]
    return "\n".join(["panic: no value", "", "goroutine 1 [running]:", *lines, ""])


def crashed(output, origin="conda-forge"):
    repro = repro_of("", "plan", symptom=CrashSymptom())
    step = StepRecord(number=1, exit_status=11, output=output, seconds=0, failed=True)
    tally = Tally()
    tally.add(Judge(repro).assess(Observation(steps=[step])))
    programs = (
        Program(name="terraform", version="1.10.3", origin=origin),
        Program(name="acme/shop", version="2.1.0", origin=origin),
    )
    runs = Runs(groups=tally.groups(), setup=Setup(at_symptom=programs))
    return result_of(Facts(repro=repro, runs=runs))


def test_the_frame_is_the_first_of_the_programs_own_after_the_panic():
    handler = (f"{CORE}/internal/logging.report", "/build/work/internal/logging/panic.go:8")
    result = crashed(trace(handler, ("panic", "/go/src/runtime/panic.go:785"), CTY, FORMAT))
    assert result.frame == Frame(
        function="repl.formatValue",
        file="internal/repl/format.go",
        line=84,
        url="https://github.com/hashicorp/terraform/blob/v1.10.3/internal/repl/format.go#L84",
    )


def test_the_sample_reaches_the_frame_below_many_libraries():
    result = crashed(trace(*[CTY] * 70, FORMAT))
    lines = result.outcomes[0].sample.splitlines()
    assert lines[0] == "panic: no value"
    assert lines[5] == "... 67 more frames of libraries"
    assert lines[-1] == "\tinternal/repl/format.go:84"


def test_terraform_is_a_library_to_a_provider():
    schema = (f"{CORE}/helper/schema.(*ResourceData).Set", "/mod/t@v0.12.0/helper/schema/d.go:1")
    url = crashed(trace(schema, READ)).frame.url
    assert url == "https://github.com/acme/terraform-provider-shop/blob/v2.1.0/shop/cart.go#L7"


def test_a_local_build_has_a_frame_and_no_link():
    frame = crashed(trace(FORMAT), origin="local build").frame
    assert (frame.file, frame.url) == ("internal/repl/format.go", None)


def test_another_goroutine_gives_no_frame():
    other = trace(FORMAT).partition("\n\n")[2].replace("1 [running]", "2 [select]")
    assert crashed(f"{trace(CTY)}\n{other}").frame is None


@pytest.mark.parametrize(
    ("program", "function", "path", "file"),
    [
        ("terraform", f"{CORE}/terraform.NewContext", "/w/terraform/c.go", "terraform/c.go"),
        (
            "terraform",
            f"{CORE}/internal/dag.Walk[...]",
            "/w/internal/dag/w.go",
            "internal/dag/w.go",
        ),
        ("terraform", "main.realMain", "/w/main.go", "main.go"),
        ("opentofu", "main.realMain", "/w/cmd/tofu/main.go", "cmd/tofu/main.go"),
        ("opentofu", "github.com/opentofu/opentofu/a.(*B).c", "/w/a/b.go", "a/b.go"),
        ("acme/shop", "terraform-provider-shop/a.b", "terraform-provider-shop/a/b.go", "a/b.go"),
        ("acme/shop", "github.com/old/terraform-provider-shop/a.b", "C:/w/a/b.go", "a/b.go"),
        ("acme/shop", "github.com/acme/terraform-provider-shops/a.b", "/w/a/b.go", None),
        ("terraform", f"{CORE}-svchost/disco.New", "/mod/disco/d.go", None),
        ("terraform", f"{CORE}/vendor/x.org/y.Z", "/w/vendor/x.org/y/z.go", None),
        ("terraform", f"{CORE}/internal/dag.Walk.Sort.func1", "/go/src/slices/sort.go", None),
        ("terraform", f"{CORE}/../../other/x.Y", "/w/../../other/x/y.go", None),
    ],
)
def test_a_files_place_in_the_repository_follows_from_its_package(program, function, path, file):
    assert own_file(program, function, path) == file


def test_a_prerelease_has_its_own_tag():
    frame = frame_in("opentofu", "1.9.0-rc1", "github.com/opentofu/opentofu/a.B", "/w/a/b.go", 3)
    assert frame.url == "https://github.com/opentofu/opentofu/blob/v1.9.0-rc1/a/b.go#L3"


def test_a_stored_frame_cannot_link_to_another_site():
    with pytest.raises(ValidationError):
        Frame(function="a.B", file="a/b.go", line=1, url="https://example.com/a/b.go#L1")
