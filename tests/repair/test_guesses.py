import pytest

from tfrepro.repair.guesses import by_name


@pytest.mark.parametrize(
    ("name", "hints", "guess"),
    [
        ("create_timeout", ["create"], "30s"),
        ("enable_logs", [], True),
        ("site", ["domain_name"], "madeupsite.example.org"),
        ("subnet_ids", [], ["subnet-0a1b2c3d"]),
    ],
)
def test_a_name_says_what_it_holds(name, hints, guess):
    assert by_name(name, hints) == guess
