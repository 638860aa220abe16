from tests.support.module_repository import FIXED, REPORTS, module_repository
from tfrepro.model.history import History
from tfrepro.readers.rules.threads import read_thread
from tfrepro.reproduce.lab import Lab
from tfrepro.reproduce.sources import with_testimony
from tfrepro.searches import news, sweep
from tfrepro.settings import Settings


def test_a_fix_on_the_default_branch_is_news(tmp_path, monkeypatch):
    # The newest Terraform is beside the point, and would be one more download.
    monkeypatch.setattr(sweep, "LATEST", "1.9.8")
    made = module_repository(tmp_path, fixed=False)
    repro, _ = with_testimony(read_thread(REPORTS["registry"]))

    def checked(history):
        with Lab(Settings(module=made.flag(), runs=6)) as lab:
            return sweep.rerun(lab, repro, history).added_to(history)

    before = checked(History())
    assert (before.newest.presence, before.newest.module.ref) == ("present", "master")
    fix = made.commit("Fix", {"main.tf": FIXED})
    after = checked(before)
    assert (after.baseline.module.ref, after.newest.module.commit) == ("v2.1.0", fix)
    assert news.news_between(before, after) == "gone"
