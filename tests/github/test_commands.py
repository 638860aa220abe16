import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfrepro.github.commands import Mistake, parse_command
from tfrepro.model.request import Request
from tfrepro.model.versions import Pins
from tfrepro.tracker.command_lines import find_command, without_commands


def parse(options):
    return parse_command(options, max_runs=1000)


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ("/repro", ""),
        ("/Repro  runs=4 ", "runs=4"),
        ("Thanks!\r\n/repro runs=4\r\nLet us see.", "runs=4"),
        ("> /repro help\n\n/repro shrink", "shrink"),
        ("```\n/repro help\n```\n/repro\n/repro runs=2", ""),
        ("- a list\n/repro", ""),
        ("try /repro", None),
        ("/reproduce", None),
        ("/repro/main.tf", None),
        ("`/repro`", None),
        ("> /repro", None),
        ("> quoted\n/repro", None),
        ("~~~\n/repro\n~~~", None),
        ("````\n```\n/repro\n````", None),
        ("```\n/repro", None),
        ("    /repro", None),
        ("<!--\n\n/repro\n-->", None),
        ("<pre>\n/repro\n</pre>", None),
    ],
)
def test_a_command_starts_a_line_outside_quotes_and_fences(body, options):
    assert find_command(body) == options


def test_commands_are_blanked_and_other_lines_keep_their_numbers():
    assert without_commands("a\n/repro terraform=1.5.7\n> /repro") == "a\n\n> /repro"


def test_every_option():
    command = parse(
        'runs=40 budget=60 Terraform=v1.9.8 provider=hashicorp/aws=5.86.0 expect="some \\"text\\""'
        " provider=hashicorp/null=latest"
    )
    pins = Pins(
        tool="terraform",
        version="1.9.8",
        providers={"hashicorp/aws": "5.86.0", "hashicorp/null": "latest"},
    )
    assert command.request == Request(runs=40, budget=60, pins=pins, expect='some "text"')


def test_curled_quotes_count_as_quotes():
    assert parse("expect=“can’t change” runs=2").request == Request(expect="can’t change", runs=2)


def test_strategies():
    assert parse("bisect axis=tofu").axis == "opentofu"
    assert parse("shrink").action == "shrink"
    matrix = parse("matrix terraform=1.5.7,1.9.8 tofu=1.9.1 provider=a/b=1,2")
    assert [(pins.tool, pins.version) for pins in matrix.clis] == [
        ("terraform", "1.5.7"),
        ("terraform", "1.9.8"),
        ("opentofu", "1.9.1"),
    ]
    assert [pins.providers for pins in matrix.providers] == [{"a/b": "1"}, {"a/b": "2"}]
    assert not matrix.request.pins


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("rnus=40 tofu=1.9.1", "/repro runs=40 tofu=1.9.1"),
        ("run=7", "/repro runs=7"),
        ("--runs 7", "/repro runs=7"),
        ("runs = 7", "/repro runs=7"),
        ("runs=many", "/repro runs=40"),
        ("runs=0", "/repro runs=40"),
        ("runs=99999999999999", "/repro runs=1000"),
        ("runs=3 runs=4", "/repro runs=3"),
        ("terrafrom=1.5.7", "/repro terraform=1.5.7"),
        ("terraform=1.5.7,1.9.8", "/repro terraform=1.5.7"),
        ("terraform=1.5.7;id", "/repro terraform=1.5.7"),
        ("terraform=1.5.7 tofu=1.9.1", "/repro terraform=1.5.7"),
        ("provider=aws=4.1.0", "/repro provider=hashicorp/aws=4.1.0"),
        ("provider=acme/toy@4.1.0", "/repro provider=acme/toy=4.1.0"),
        ('expect="no end', '/repro expect="no end"'),
        ("expect=", '/repro expect="some text"'),
        ("step=2", '/repro step=2 expect="some text"'),
        ("expect=x step=0", "/repro expect=x step=plan"),
        ("hlep", "/repro help"),
        ("bisetc axis=aws", "/repro bisect axis=hashicorp/aws"),
        ("axis=terraform", "/repro"),
        ("matrix", "/repro matrix terraform=1.5.7,1.9.8"),
        ("provider=a/b=1 provider=a/b=2", "/repro provider=a/b=1"),
        pytest.param("exepct='" + '"' * 600 + "'", "/repro", id="too long once quoted"),
        ("please", "/repro"),
        ("x" * 1001, "/repro"),
    ],
)
def test_a_typo_gets_the_nearest_valid_form(typed, nearest):
    with pytest.raises(Mistake) as mistake:
        parse(typed)
    assert mistake.value.nearest == nearest


def test_a_problem_is_said_once():
    with pytest.raises(Mistake) as mistake:
        parse("axis=x")
    assert str(mistake.value) == "`axis` belongs to `/repro bisect`"


def test_a_matrix_has_a_limit():
    with pytest.raises(Mistake, match="more than 24 cells"):
        parse("matrix terraform=1.1,1.2,1.3,1.4,1.5 provider=a/b=1,2,3,4,5")


NAMES = "matrix bisect runs terraform tofu provider expect step axis a/b 1.9 0"
WORDS = st.sampled_from([*NAMES.split(), *" =,\"'\\“”"])


@given(st.lists(WORDS, max_size=12).map("".join))
def test_the_nearest_form_is_always_valid(options):
    try:
        parse(options)
    except Mistake as mistake:
        parse(find_command(mistake.nearest))
