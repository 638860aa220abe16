from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfrepro.model.result import Program
from tfrepro.model.versions import numbers
from tfrepro.toolchain.choice import Wish, choices
from tfrepro.toolchain.eras import cli_date, cli_protocols, placed
from tfrepro.toolchain.source import Release

CLI = "0.12.29 0.12.31 1.5.7 1.9.1 1.9.2 1.9.6 1.9.8 1.10.0-rc1 1.10.0 1.10.3 1.11.0-beta1"
AWS = "2.70.0 3.20.0 3.20.4 3.23.0 3.23.2 4.0.0 5.1.0"


def best(wish, versions):
    found = choices(wish, placed(wish.name, [Release(version) for version in versions.split()]))
    return tuple(found[0]) if found else None


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("1.9.2", ("1.9.2", None)),
        ("0.12", ("0.12.31", None)),
        ("1", ("1.10.3", None)),
        ("latest", ("1.10.3", None)),
        (None, ("1.10.3", None)),
        ("1.10.0-rc1", ("1.10.0-rc1", None)),
        ("1.10.0-rc2", ("1.10.0", "1.10.0-rc2")),
        ("1.10.0-dev", ("1.10.0", "1.10.0-dev")),
        ("1.11", ("1.11.0-beta1", "1.11")),
        ("1.9.5", ("1.9.6", "1.9.5")),
        ("1.9.4", ("1.9.2", "1.9.4")),
        ("1.9.99", ("1.9.8", "1.9.99")),
        ("1.8.5", None),
        ("1.6", None),
    ],
)
def test_a_cli_is_replaced_only_within_its_minor(wanted, expected):
    assert best(Wish("terraform", wanted, series=2), CLI) == expected


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("3.21.0", ("3.20.4", "3.21.0")),
        ("3.22.9", ("3.23.0", "3.22.9")),
        ("3.22", ("3.23.0", "3.22")),
        ("3.99.0", ("3.23.2", "3.99.0")),
        ("3", ("3.23.2", None)),
        ("6.0.0", None),
    ],
)
def test_a_stand_in_comes_from_the_same_series(wanted, expected):
    assert best(Wish("hashicorp/aws", wanted, series=1), AWS) == expected


@pytest.mark.parametrize(
    ("wanted", "constraint", "day", "expected"),
    [
        (None, "< 1.9.5", None, ("1.9.2", None)),
        (None, "", date(2024, 1, 1), ("1.5.7", None)),
        (None, ">= 1.9", date(2024, 1, 1), ("1.9.1", None)),
        (None, "= 1.9.7", None, ("1.9.6", "1.9.7")),
        (None, "1.10.0-rc1", None, ("1.10.0-rc1", None)),
        (None, "~> 1.8.0", None, None),
        ("1.9.8", "< 1.0", date(2020, 1, 1), ("1.9.8", None)),
        ("1.9", "< 1.0", date(2020, 1, 1), ("1.9.8", None)),
    ],
)
def test_constraint_and_date_decide_only_an_unstated_version(wanted, constraint, day, expected):
    assert best(Wish("terraform", wanted, 2, constraint, day), CLI) == expected


@pytest.mark.parametrize(
    ("cli", "wanted", "expected"),
    [("0.11.14", None, "2.70.0"), ("0.11.14", "latest", "2.70.0"), ("0.11.14", "4.0.0", "4.0.0")],
)
def test_only_an_exact_version_may_speak_another_protocol(cli, wanted, expected):
    protocols = cli_protocols(Program(name="terraform", version=cli, origin="test"))
    assert best(Wish("hashicorp/aws", wanted, 1, protocols=protocols), AWS) == (expected, None)


def test_a_late_build_is_dated_by_the_releases_after_it():
    late, timely = Release("1.0.0", date(2026, 2, 1)), Release("1.1.0", date(2021, 3, 1))
    assert placed("acme/toy", [timely, late])[0].date == date(2021, 3, 1)


def test_a_series_newer_than_the_table_is_dated_after_it():
    assert cli_date("terraform", "1.40.0") > cli_date("terraform", "1.15.5")
    assert cli_date("terraform", "999999999.999999999.999999999") is not None


versions = st.builds("{}.{}.{}".format, *[st.integers(0, 3)] * 3)


@given(versions, st.sets(versions), st.sampled_from([1, 2]))
def test_no_replacement_is_silent_or_of_another_series(wanted, listed, series):
    releases = placed("acme/toy", [Release(version) for version in listed])
    found = choices(Wish("acme/toy", wanted, series), releases)
    assert (wanted in listed) == (found[:1] == [(wanted, None)])
    for version, stands_in_for in found:
        assert stands_in_for == (None if version == wanted else wanted)
        assert numbers(version)[:series] == numbers(wanted)[:series]


@pytest.mark.parametrize(("day", "expected"), [("2040-06-01", "1.90.2"), ("2026-05-01", "1.15.0")])
def test_a_series_newer_than_the_table_is_chosen_with_no_edit(day, expected):
    listed = [Release(v) for v in ("1.15.0", "1.89.0", "1.90.2", "1.91.0-alpha20400101")]
    releases = placed("terraform", listed, today=date(2040, 6, 1))
    wish = Wish("terraform", None, series=2, date=date.fromisoformat(day))
    assert choices(wish, releases)[0].version == expected


@pytest.mark.parametrize(
    ("wanted", "preferred", "expected"),
    [
        ("3.21.0", "3.23.0", ("3.23.0", "3.21.0")),
        ("3.21.0", "3.23.2", ("3.20.4", "3.21.0")),
        ("3.20.4", "3.23.0", ("3.20.4", None)),
    ],
)
def test_only_a_neighbour_of_a_missing_release_can_be_preferred(wanted, preferred, expected):
    assert best(Wish("hashicorp/aws", wanted, series=1, preferred=preferred), AWS) == expected


@pytest.mark.parametrize(
    ("wanted", "expected"), [("1.60.0", ("2.70.0", "1.60.0")), ("0.1.0", None), ("6.0.0", None)]
)
def test_a_provider_whose_major_is_absent_gets_only_the_next_one(wanted, expected):
    assert best(Wish("hashicorp/aws", wanted, 1, protocols=frozenset({4, 5})), AWS) == expected
