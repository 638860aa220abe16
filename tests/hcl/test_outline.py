import pytest

from tfrepro.hcl.lexing import FILLER, Nesting, lex
from tfrepro.hcl.outline import entries, top_level

PASTED = """\
Here is what we have
resource "toy" "box" {
  ...
  size = <yours> # any
  tags = {
    "a.io/b" = "}"
    ...
  }
  note = <<-EOT
    echo ${unclosed
    hidden = 1
  EOT
  /* gone {
  */
  open = "cut sh
}
and then
variable size {
  default = [
"""


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_prose_elisions_and_open_ends_lose_no_entry(line_break):
    found = entries(PASTED.replace("\n", line_break))
    assert [(e.address, e.value, e.first, e.end, e.depth) for e in found] == [
        ("toy.box", None, 1, 16, 0),
        ("size", "<yours> # any", 3, 4, 1),
        ("tags", "{", 4, 8, 1),
        ("a.io/b", '"}"', 5, 6, 2),
        ("note", "<<-EOT", 8, 12, 1),
        ("open", '"cut sh', 14, 15, 1),
        ("var.size", None, 17, 20, 0),
        ("default", "[", 18, 20, 1),
    ]


@pytest.mark.parametrize("name", ["for", "if", "in", "null", "true", "a-b", "a.io/b"])
def test_any_word_names_an_attribute(name):
    assert [entry.name for entry in entries(f"{name} = 1")] == [name]


@pytest.mark.parametrize(
    "line", ["- id = 1", "a == b", "k => v", "so it is like this {", "a b = 1"]
)
def test_other_lines_are_no_entries(line):
    assert top_level(line) == []


def test_masks_hide_text_and_comments():
    lexed = lex('a = "x${b["}"]}" # c\n')
    assert lexed.code.replace(FILLER, "_") == 'a = "_${b["_"]}"    \n'
    assert lexed.outline.replace(FILLER, "_") == 'a = "__________"    \n'


def test_depth_is_no_danger():
    nesting = Nesting()
    nesting.feed("[" * 20_000 + '"${' * 20_000)
    assert nesting.deepest == 60_000
    assert entries("a {\n" * 20_000)[-1].depth == 19_999
