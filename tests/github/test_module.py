"""The bot in a module's repository, on the stand-in for Actions."""

import pytest

from tests.support.github_actions import Actions
from tests.support.module_repository import ADDRESS, REPORTS, ModuleRepository, module_repository
from tfrepro.github.install import WORKFLOW_FILE
from tfrepro.github.state import read_state
from tfrepro.settings import load_settings

ACTION = f"acme/tfrepro@{'a' * 40}"
ORIGIN = "git@github.com:your-org/terraform-aws-your-module.git"


def test_the_job_with_no_checkout_runs_the_reported_tag_and_the_default_branch(bot, github):
    bot.setenv("TFREPRO_CACHE_DIR", str(load_settings().cache_dir))
    bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(load_settings().cache_limit_gb))
    made = module_repository(bot.folder, origin=ORIGIN)
    made.git("branch", "-m", "main")
    assert f'module = "{ADDRESS}=."' in bot.cli("init", "--action", ACTION)
    assert load_settings().module == f"{ADDRESS}=."
    actions, issue = Actions(bot), github.open(REPORTS["registry"])
    made.git("push", "-q", "--tags", actions.origin)
    bot.event("workflow_dispatch", inputs={"issue": "1", "options": "runs=2"})
    assert set(actions.run().values()) <= {"success", "skipped"}, actions.log
    assert issue.labels == ["repro:reproduced"]
    record = read_state(issue.by()[0].body)
    assert (record.result.module.ref, list(record.result.repro.files)) == ("v2.1.0", ["main.tf"])
    assert (record.history.newest.module.ref, record.history.newest.hits) == ("main", 0)
    assert "the module at main" in issue.by()[0].body


@pytest.mark.parametrize("name", ["main.tf", "main.go"])
def test_only_a_module_needs_its_history_and_no_address_is_made_up(bot, name):
    ModuleRepository(bot.folder, "https://github.com/acme/widgets").write({name: ""})
    said = bot.cli("init", "--action", ACTION)
    assert ("fetch-depth: 0" in WORKFLOW_FILE.read_text()) == (name == "main.tf")
    assert ("NAMESPACE/NAME/SYSTEM" in said) == (name == "main.tf")
    assert load_settings().module is None
