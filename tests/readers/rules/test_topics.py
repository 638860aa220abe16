import pytest

from tests.support.extraction import fenced, read, report

JOB = 'resource "kubernetes_job" "status" {\n  wait {}\n}'


@pytest.mark.parametrize(
    ("sections", "topics"),
    [
        ({"actual": fenced("Error: Inconsistent dependency lock file")}, ("lock-file",)),
        ({"steps": "terraform providers lock"}, ("lock-file",)),
        ({"actual": fenced("Error: Unsupported Terraform Core version")}, ("version-constraints",)),
        ({"actual": fenced("Error: Failed to load plugin schemas")}, ("plugins",)),
        ({"actual": fenced("Error: timed out")}, ()),
        ({"config": JOB, "actual": fenced("Error: timed out")}, ("cluster-nodes",)),
        ({"config": JOB, "actual": fenced("Error: Unauthorized")}, ("cluster-login",)),
        ({"config": JOB, "actual": "It hangs."}, ("cluster-nodes",)),
        ({"config": JOB, "title": "config_path is ignored"}, ("cluster-login",)),
        ({"config": JOB, "title": "The wait block does nothing"}, ("cluster-nodes",)),
        ({"config": JOB, "title": "The job of our status page is not ready for labels"}, ()),
    ],
)
def test_what_a_bug_may_lie_in(sections, topics):
    assert read(report(**sections)).involves == topics
