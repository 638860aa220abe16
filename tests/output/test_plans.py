import json

import pytest

from tfrepro.model.observation import StepRecord
from tfrepro.output.plans import changes, changes_at, is_same_replacement

HEADINGS = {
    "a.b will be created": "create",
    "a.b will be read during apply": "read",
    "a.b will be updated in-place": "update",
    "a.b must be replaced": "replace",
    "a.b is tainted, so must be replaced": "replace",
    "a.b is tainted, so it must be replaced": "replace",
    "a.b will be replaced, as requested": "replace",
    "a.b will be replaced due to changes in replace_triggered_by": "replace",
    "a.b must be replaced, but the existing object will not be destroyed": "replace",
    "a.b must be replaced - older instance will not be destroyed": "replace",
    "a.b will be destroyed": "destroy",
    "a.b (deposed object 1a2b) will be destroyed": "destroy",
    "a.b will no longer be managed by Terraform, but will not be destroyed": "forget",
    "a.b will be removed from Terraform state, but will not be destroyed": "forget",
    "a.b will be removed from the OpenTofu state but will not be destroyed": "forget",
    "a.b will be imported": "import",
    "a.changed has moved to a.b": "move",
    "a.b will be invoked (called from a.replaced)": "invoke",
    "a.b was deferred": "defer",
    "a.b has changed": "drift",
    "a.b has been changed": "drift",
    "a.b has been deleted": "drift",
}


def actions(found):
    return [(change.address, change.action) for change in found]


@pytest.mark.parametrize(("heading", "action"), HEADINGS.items())
def test_each_heading_has_its_action(heading, action):
    assert actions(changes(f"  # {heading}\n")) == [("a.b", action)]


def test_a_triggered_action_is_listed_under_its_resource():
    printed = """
  # a.b will be created
    # Actions to be invoked after this change in order:
    # module.m.action.local_command.c
"""
    assert actions(changes(printed)) == [
        ("a.b", "create"),
        ("module.m.action.local_command.c", "invoke"),
    ]


def test_a_plan_printed_as_a_stream_is_read():
    line = {"type": "planned_change", "change": {"resource": {"addr": "a.b"}, "action": "remove"}}
    assert actions(changes(json.dumps(line))) == [("a.b", "forget")]


def test_the_json_decides_what_unknown_words_mean():
    printed = "  # a.b is going to be altered\n      ~ size = 1 -> 2\n  # a.c has changed\n"
    record = StepRecord(number=1, exit_status=0, output=printed, seconds=0)
    assert actions(changes_at(record)) == [("a.c", "drift")]
    _, update = changes_at(record.replace(planned=[("a.b", "update")]))
    assert (update.address, update.action, update.attributes) == ("a.b", "update", ("size",))


def test_a_replacement_that_keeps_the_old_object_is_another_one():
    destroys = "  # a.b must be replaced"
    keeps = f"{destroys}, but the existing object will not be destroyed"
    assert is_same_replacement(keeps, keeps)
    assert not is_same_replacement(destroys, keeps)
