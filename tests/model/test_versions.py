import pytest

from tfrepro.model.versions import Versions, allows, order


def test_order():
    versions = ["0.9.0", "0.12.31", "1.8.0-beta1", "1.8.0-rc2", "1.8.0-rc10", "1.8.0", "1.10.0"]
    assert sorted(set(versions), key=order) == versions


@pytest.mark.parametrize(
    ("constraint", "inside", "outside"),
    [
        ("1.2.3", "1.2.3", "1.2.4"),
        ("~> 1.2", "1.9.0", "2.0.0"),
        ("~>1.2.3", "1.2.9", "1.3.0"),
        ("~> 1.2.3", "1.2.3", "1.2.2"),
        (">= 1.2, < 2, != 1.5.0", "1.4.0", "1.5.0"),
    ],
)
def test_constraints(constraint, inside, outside):
    assert allows(constraint, inside)
    assert not allows(constraint, outside)


def test_a_stand_in_serves_a_provider_under_its_older_namespace():
    versions = Versions(stand_ins={"acme/toy": "1.2.0", "terraform": "1.9.8"})
    assert versions.stand_in_for("hashicorp/toy") == "1.2.0"
    assert versions.stand_in_for("hashicorp/aws") is None
