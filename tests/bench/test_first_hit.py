import pytest

from bench.first_hit import RARE, RAREST, WORKLOADS, Count, Ratio, pooled
from tfrepro.model.folder import read_folder


@pytest.mark.parametrize(
    ("ours", "loop", "shown"),
    [
        (Count(20, 40, 10), Count(4, 500, 80), "40.0 (13.4 to 160.9)"),
        (Count(20, 40, 10), Count(0, 500, 80), "over 160.0 (at least 39.5)"),
        (Count(0, 40, 10), Count(4, 500, 80), "0.0 (0.0 to 12.1)"),
        (Count(0, 40, 10), Count(0, 500, 80), "unknown"),
    ],
)
def test_a_ratio_shows_how_rough_its_counts_make_it(ours, loop, shown):
    assert str(Ratio(ours, loop)) == shown


def test_counts_add_up_in_a_pool(tmp_path):
    pooled(tmp_path / "pool", "race", {"loop": Count(1, 100, 10)})
    pooled(tmp_path / "pool", "other", {"loop": Count(9, 9, 9)})
    assert pooled(tmp_path / "pool", "race", {"loop": Count(2, 50, 5)})["loop"] == Count(3, 150, 15)


@pytest.mark.parametrize("name", [*RARE, RAREST])
def test_each_race_opens_with_the_init_that_the_loop_is_not_charged_for(name):
    assert str(read_folder(WORKLOADS / name).steps[0]) == "terraform init"
