import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import changes, outputs
from tfrepro.output.text import plain, printable

BOXED = """\
\x1b[31m╷\x1b[0m
\x1b[31m│\x1b[0m \x1b[1m\x1b[31mError: \x1b[0mInvalid index
│
│   with module.a.null_resource.b["k"],
│   on a/main.tf line 3, in resource "null_resource" "b":
│    3:   count = var.sizes[2] # panic: not really
│     ├────────────────
│     │ var.sizes is empty list
│
│ The given key does not identify
│ an element.
│
│ Error: this line is part of the detail
╵
Releasing state lock
"""
TRACE = """\
goroutine 1 [running]:
runtime/debug.Stack()
github.com/acme/tool/internal/logging.PanicHandler()
panic({0x1, 0x2})
github.com/zclconf/go-cty/cty.Value.AsString({{0x3}})
\t/src/value_ops.go:1385 +0x47
github.com/acme/tool/internal/repl.(*Session).format(0xc0)
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_boxed_error(ending):
    (error,) = diagnostics(BOXED.replace("\n", ending))
    assert (error.summary, error.file, error.line) == ("Invalid index", "a/main.tf", 3)
    assert error.address == 'module.a.null_resource.b["k"]'
    assert error.detail.splitlines() == [
        "The given key does not identify an element.",
        "Error: this line is part of the detail",
    ]


def test_an_unboxed_error_ends_at_other_output_and_skips_logs():
    text = (
        "Warning: Old\n\nError: Boom\n2020/01/02 03:04:05 [TRACE] noise\n\nIt broke.\n"
        "null_resource.a: Creating...\n"
    )
    assert [(e.summary, e.detail) for e in errors(text)] == [("Boom", "It broke.")]


def test_a_panic_in_quoted_source_is_no_crash():
    assert crash_in(BOXED) is None


@pytest.mark.parametrize(
    "opening",
    ["panic: value is null [recovered]\n", "!!!!!!! TERRAFORM CRASH !!!!!!!\nvalue is null\n"],
)
def test_a_crash_has_its_message_and_the_frames_below_the_handler(opening):
    crash = crash_in(opening + TRACE)
    assert (crash.message, crash.origin) == ("value is null", "core")
    assert crash.frames == ("cty.Value.AsString", "repl.(*Session).format")


def test_a_provider_panic_in_an_old_log():
    line = "2020-01-02T03:04:05.678Z [DEBUG] plugin.terraform-provider-toy_v1.0.0_x4: panic: no way"
    assert (crash_in(line).message, crash_in(line).origin) == ("no way", "provider")


def test_changes_in_new_and_old_layouts():
    new = '  # a_b.c["x y"] must be replaced\n-/+ resource "a" {\n  ~ size = 1 -> 2\n  id = 1\n}'
    old = '~ a_b.c\n    size: "1" => "2"\n    id:   "1" => "1"\nPlan: 0 to add'
    found = [(c.address, c.action, c.attributes) for c in changes(new) + changes(old)]
    assert found == [('a_b.c["x y"]', "replace", ("size",)), ("a_b.c", "update", ("size",))]


def test_outputs():
    text = 'x = 0\nOutputs:\n\na = "1"\nb = [\n  2,\n]\n'
    assert outputs(text) == {"a": '"1"', "b": "[\n  2,\n]"}


def test_an_elapsed_time_is_not_a_colour():
    assert plain("[1mStill creating... [1m10s elapsed][0m") == "Still creating... [1m10s elapsed]"


def test_printable_text_gives_no_commands():
    assert printable("\x1b]0;x\x07\n  ::error::a ##[b]") == "]0;x\n  : :error::a ## [b]"


@given(st.lists(st.sampled_from((BOXED + TRACE).splitlines()) | st.text(max_size=20)))
def test_no_output_makes_a_reader_raise(lines):
    text = "\n".join(lines)
    assert len(diagnostics(text)) + len(changes(text)) + len(outputs(text)) <= len(text)
    assert crash_in(text) is None or text


def test_the_preamble_of_init_is_not_its_error():
    printed = "Error: Terraform encountered problems during initialisation\n\nError: Real"
    assert [error.summary for error in errors(printed)] == ["Real"]
