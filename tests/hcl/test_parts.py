from hypothesis import given
from hypothesis import strategies as st

from tfrepro.hcl.parts import compact, parts, without, without_comments
from tfrepro.hcl.syntax import parse

TEXT = """\
# é
locals {
  a = [1, 2, 1] # three
  b = { x = "é", y = [{ z = 1 }] }
}

resource "toy" "box" {
  list = [
    "p", // first
    "q",
  ]

  note = <<EOT
{ kept, }


# no comment
EOT
  inner { size = 1 }
}
"""


def trail(*names):
    return tuple((name, 1) for name in names)


def test_a_part_goes_with_its_comma_its_comment_and_its_line():
    gone = {
        (("local.a", 1), ("1", 2)),
        trail("local.b", "x"),
        trail("toy.box", "list", '"p"'),
        trail("toy.box", "inner", "size"),
    }
    assert compact(without(TEXT, gone)) == (
        TEXT.replace("2, 1]", "2]")
        .replace('x = "é", ', "")
        .replace('    "p", // first\n', "")
        .replace("{ size = 1 }", "{}")
    )


def test_a_locals_block_goes_with_its_last_value():
    left = compact(without(without_comments(TEXT), {trail("local.a"), trail("local.b")}))
    assert left == TEXT[TEXT.index("resource") :].replace(" // first", "")


def test_a_comment_inside_brackets_is_no_gap():
    assert compact("a = [\n  # none\n]\n") == "a = [\n  # none\n]\n"


@given(st.sets(st.sampled_from(list(parts(TEXT))), min_size=1))
def test_any_cut_leaves_well_formed_and_shorter_text(gone):
    left = compact(without(TEXT, gone))
    assert not parse(left).node.has_error
    assert len(parts(left)) <= len(parts(TEXT)) - len(gone)
