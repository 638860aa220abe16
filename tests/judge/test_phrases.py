import pytest

from tfrepro.judge.phrases import Vocabulary

OBSERVED = "The given key does not identify an element of zones, nor of subnet_ids."


@pytest.mark.parametrize(
    ("reported", "is_same"),
    [
        ("The given key does not iden", True),
        ("The given key does not iden.", False),
        ("The given ke does not identify", False),
        ("The given key does not match", False),
        ("The given key does not identify an element of zone", False),
        ("nor of subnet", False),
        ("Th", False),
    ],
)
def test_a_paste_may_stop_in_the_middle_of_a_word_that_is_no_name(reported, is_same):
    vocabulary = Vocabulary.of(['variable "zone" {}'])
    assert (vocabulary.share(reported, OBSERVED) == 1) == is_same
