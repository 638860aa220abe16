"""A report is denied only if the run used all of it."""

import pytest

from tests.support.extraction import doubts, fenced, read, report
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.thread import Post
from tfrepro.model.versions import Pins
from tfrepro.readers.rules.pipeline import extract
from tfrepro.readers.rules.threads import read_thread

CONFIG = 'output "a" {\n  value = try(var.list[0], null)\n}\nvariable "list" {\n  default = []\n}'
HEREDOC = "locals {\n  a = <<EOT\nx\nEOT\n}"
QUOTING = 'Error: Invalid index\n\n  on main.tf line 2, in output "a":\n   2:   value = {}\n'


def told(**sections):
    steps = "1. `terraform init`\n2. `terraform apply`"
    usual = {"config": CONFIG, "actual": fenced("Error: Invalid index", ""), "steps": steps}
    return report(**usual | sections)


@pytest.mark.parametrize(
    ("sections", "rule"),
    [
        ({}, None),
        ({"version": "> 1.9.8"}, "version-range"),
        ({"version": "Anything newer than 1.9.8"}, "version-range"),
        ({"version": "1.9.x"}, "version-range"),
        ({"version": ">= 1.9.8"}, None),
        ({"title": "Invalid index in our staging workspace"}, "unused-remark"),
        ({"title": "Invalid index on Win11"}, "unused-remark"),
        ({"title": "Invalid index with an empty list"}, None),
        ({"expected": "Our stack still plans after the upgrade."}, "unused-remark"),
        ({"context": "The folder is on a network share."}, "unused-remark"),
        ({"context": "Our real list is far longer."}, "unused-remark"),
        ({"context": "It worked in 1.8.5. Looks related: #12. Thanks!"}, None),
        ({"version": "Terraform v1.9.8\non darwin_arm64"}, None),
        ({"version": "Terraform v1.9.8\non windows_amd64"}, "unused-setup"),
        ({"actual": fenced("Error: Saved plan is stale", "")}, "unused-setup"),
        ({"context": "CI passes `-refresh=false`."}, "unused-command"),
        ({"context": "I had run `terraform state rm a.b` first."}, "unused-command"),
        ({"context": "`terraform plan -no-color` says so too."}, None),
        ({"actual": fenced("Error: local-exec provisioner error", "")}, "unused-setup"),
        ({"config": f'{HEREDOC}\noutput "b" {{ value = md5(local.a) }}'}, "pasted-bytes"),
        ({"config": HEREDOC}, None),
        ({"context": "In this folder, my version manager picks 1.5.7."}, "unused-version"),
        ({"context": "It comes before I can answer the prompt."}, "unused-remark"),
        ({"actual": fenced("Error: Error acquiring the state lock", "")}, "unused-setup"),
        ({"config": f"# try() works around it\n{CONFIG}"}, "workaround-in-place"),
        ({"context": "The code above has our workaround."}, "unused-remark"),
        ({"actual": fenced(QUOTING.format("var.list[0]"), "")}, "other-source"),
        ({"actual": fenced(QUOTING.format("try(var.list[0],null)"), "")}, None),
    ],
)
def test_what_the_run_lacks_is_a_doubt(sections, rule):
    found = doubts(read(told(**sections)))
    assert rule in found if rule else not found


@pytest.mark.parametrize(
    ("sections", "others"),
    [
        ({"version": "> 1.9.8"}, ["1.10.0", "latest"]),
        ({"version": "1.9.x"}, ["1.9.0"]),
        ({"version": "Terraform v1.9.8\n\nTerraform v1.8.5"}, ["1.8.5"]),
        ({"context": "EDIT: the runner really has 1.10.0."}, ["1.10.0"]),
        ({"context": "It also fails on 1.10.0, but works on 1.8.5."}, ["1.10.0"]),
        ({"context": "It is still not fixed in 1.10.0."}, ["1.10.0"]),
        ({"context": "We came from 1.5.7."}, []),
        ({"title": "Invalid index since 1.9"}, []),
    ],
)
def test_each_other_bad_version_is_kept(sections, others):
    repro = read(told(**sections))
    assert [pins.version for pins in repro.other_versions] == others
    assert read_repro(*write_repro(repro)) == repro


@pytest.mark.parametrize(
    ("author", "body", "others"),
    [
        ("", "Sorry, I was on 1.10.0.", [Pins(version="1.10.0")]),
        ("other", "Same on OpenTofu 1.9.1.", [Pins(tool="opentofu", version="1.9.1")]),
        ("other", "Could you try 1.10.0?", []),
    ],
)
def test_a_comment_may_name_a_bad_version(author, body, others):
    thread = read_thread(told()).replace(comments=[Post(author=author, body=body)])
    assert list(extract(thread).other_versions) == others
