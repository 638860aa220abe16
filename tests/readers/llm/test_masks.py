import json

import pytest

from tfrepro.readers.llm.masks import Masks


@pytest.mark.parametrize("secret", ["swordfish", "a1", "hunter2-of-mine", r"back\\slash"])
def test_a_secret_stays_hidden_inside_a_string_and_comes_back(secret):
    masks, line = Masks(), f'password = "{secret}"'
    hidden = masks.hide(line)
    assert hidden == masks.hide(hidden) == 'password = "***1***"'
    assert masks.hide(json.dumps(line)) == json.dumps(hidden)
    assert masks.restore(hidden) == line


def test_a_plain_word_is_hidden_only_where_it_is_a_secret():
    text = 'secret_key = "test"\nrun "test" {}\nterraform test'
    assert Masks().hide(text) == text.replace("test", "***1***", 1)
