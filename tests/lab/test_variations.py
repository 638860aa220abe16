import pytest

from tests.support.building import repro_of
from tfrepro.hcl.statements import statements
from tfrepro.judge.evidence.departures import Departure
from tfrepro.lab.variations import emptied, enlarged, in_another_year


@pytest.mark.parametrize(
    ("guess", "larger", "empty"),
    [
        ('"madeupname"', '"madeupnameandmuchlonger"', '""'),
        ('"10.0.0.0/16"', '"10.0.0.0/17"', '"10.0.0.0/16"'),
        ("8", "17", "8"),
        ('["a"]', '["aandmuchlonger", "b"]', "[]"),
        ('{ "origin" = 1 }', "{ other = 3, further = 1 }", "{}"),
        ("{ size = 1, on = true }", "{ size = 3, on = false }", "{}"),
    ],
)
def test_a_guess_is_varied_in_shape_and_keeps_a_form_that_it_needs(guess, larger, empty):
    repro = repro_of(f"x = {guess}\n")
    parts = [Departure("added", statement) for statement in statements(repro.files.items())]
    assert enlarged(repro, parts).files["main.tf"] == f"x = {larger}\n"
    assert emptied(repro, parts).files["main.tf"] == f"x = {empty}\n"


def test_the_clock_is_moved_wherever_it_is_read():
    moved = in_another_year(repro_of('x = "${timestamp()}"\n'), 1996).files["main.tf"]
    assert moved == 'x = "${replace(timeadd(timestamp(), "3011h"), "/^2[0-9]+/", "1996")}"\n'
