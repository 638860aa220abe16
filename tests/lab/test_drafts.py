import pytest

from tfrepro.lab.drafts import restrict_to_report
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.folder import read_folder, write_folder
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.readers.rules.threads import read_thread

REPORT = """# An index fails

Terraform v1.9.8

```hcl
output "name" {
  value = ["a"][0]
}
```

```
$ terraform plan
Error: Invalid index

The given key does not identify an element in this collection value.
```
"""
READ, TOLD = with_parsed_report(read_thread(REPORT))


def doubts(draft, told=TOLD):
    return [note.rule for note in restrict_to_report(draft, told).notes if note.doubt]


def test_the_saved_reading_of_the_rules_is_in_no_doubt(tmp_path):
    write_folder(READ, tmp_path)
    assert doubts(read_folder(tmp_path)) == []


def test_other_files_do_not_make_the_steps_the_drafts():
    assert doubts(READ.replace(files=READ.files | {"more.tf": "locals {}"})) == ["draft-files"]


def test_an_expected_outcome_of_the_drafts_is_a_doubt():
    assert doubts(READ.replace(expected=[OutputSymptom(exit_status=0)])) == ["draft-parts"]


@pytest.mark.parametrize(
    "part", [{"missing": ["the module"]}, {"variants": [{"main.tf": "locals {}"}]}]
)
def test_a_part_of_the_reading_that_the_draft_drops_is_a_doubt(part):
    assert doubts(READ, TOLD.replace(read=TOLD.read.replace(**part))) == ["draft-parts"]


def test_a_version_of_the_drafts_own_can_only_stand_in():
    held = restrict_to_report(READ.replace(versions=READ.versions.replace(version="1.9.6")), TOLD)
    assert (held.versions.version, held.versions.stand_ins) == ("1.9.8", {"terraform": "1.9.6"})
