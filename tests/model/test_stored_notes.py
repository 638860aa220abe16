import pytest

from tfrepro.model.repro import Note
from tfrepro.model.request import Request


@pytest.mark.parametrize(
    ("rule", "subject"),
    [
        ("ladder", "usual-steps"),
        ("draft-files", "draft"),
        ("checkout-withheld", "module-state"),
        ("elision", None),
    ],
)
def test_a_note_that_was_stored_with_no_subject_keeps_its_meaning(rule, subject):
    assert Note.model_validate({"kind": "guess", "rule": rule, "text": ""}).subject == subject


def test_a_request_that_an_older_comment_stores_still_opens():
    assert Request.model_validate_json('{"runs": 4, "explore": true}') == Request(runs=4)
