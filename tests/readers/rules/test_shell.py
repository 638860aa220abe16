import pytest

from tfrepro.readers.rules.text.shell import Statement, statements


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("""a -var='x="b c"' "d > e">f""", ["a", """-var='x="b c"'""", '"d > e"', ">", "f"]),
        ("a 2>log|b", ["a", "2>", "log", "|", "b"]),
        ("a b\\ c d#e", ["a", "b\\ c", "d#e"]),
        ("a it's open", ["a", "it's open"]),
        ("a ''", ["a", "''"]),
    ],
)
def test_tokens_keep_their_quotes(line, tokens):
    assert Statement(line).tokens == tokens


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("a; b&&c || d", ["a", "b", "c || d"]),
        ("a ';' \\; b", ["a ';' \\; b"]),
        ("a $(b; c); d", ["a $(b; c)", "d"]),
        ("a # it's; b", ["a"]),
        ("a &&\nb \\\nc", ["a", "b  c"]),
    ],
)
def test_statements(line, texts):
    assert [statement.text for statement in statements(line)] == texts
