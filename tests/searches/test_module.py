import json

from tests.support.building import tfrepro
from tests.support.module_repository import FIXED, REPORTS, module_repository
from tfrepro.fetch.checkout.git import Repository
from tfrepro.lab.lab import Lab
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.history import History
from tfrepro.readers.rules.threads import read_thread
from tfrepro.searches import news, reruns
from tfrepro.searches.lines import ModuleLine
from tfrepro.settings import Settings


def test_a_fix_on_the_default_branch_is_news(tmp_path, monkeypatch):
    # The newest Terraform is beside the point, and would be one more download.
    monkeypatch.setattr("tfrepro.model.versions.LATEST", "1.9.8")
    made = module_repository(tmp_path, fixed=False)
    repro, _ = with_parsed_report(read_thread(REPORTS["registry"]))

    def checked(history):
        with Lab(Settings(module=made.flag(), runs=6)) as lab:
            return reruns.rerun(lab, repro, history).added_to(history)

    before = checked(History())
    assert (before.newest.presence, before.newest.module.ref) == ("present", "master")
    fix = made.commit("Fix", {"main.tf": FIXED})
    after = checked(before)
    assert (after.baseline.module.ref, after.newest.module.commit) == ("v2.1.0", fix)
    assert news.news_between(before, after) == "gone"


def test_a_bisection_names_the_tags_and_the_commits_at_both_ends(tmp_path):
    made = module_repository(tmp_path)
    done = tfrepro(
        "bisect", "-", "--axis=module", "--json", input=REPORTS["registry"], cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert (found["first_bad"], found["first_fixed"]) == ("v2.1.0", "v2.3.0")
    assert found["first_bad_commit"]["commit"] == made.commits["Take the first subnet"]
    assert found["first_fixed_commit"]["commit"] == made.commits["Allow no subnets"]
    assert found["headline"] == "It first shows in the module at v2.1.0, and is gone in v2.3.0."
    assert "“Take the first subnet”." in found["explanation"][0]


def test_the_line_ends_at_the_default_branch_and_holds_a_reported_commit(tmp_path):
    made = module_repository(tmp_path, fixed=False)
    made.commit("Try", {}, "v2.3.0-rc1")
    repository = Repository(tmp_path)
    own = repository.at(made.commits["Take the first subnet"])
    line = ModuleLine.of_tags(repository, own)
    assert line.releases == ["v2.0.0", own.ref, "v2.1.0", "v2.2.0", "master"]
