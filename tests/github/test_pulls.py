"""`/repro verify` on pull requests, against the stand-ins for GitHub and Actions."""

import json

import pytest

from tests.support.bot import SAVED_PLAN_REPORT
from tests.support.github_actions import BOT_JOBS, Actions, git
from tests.support.github_objects import REPOSITORY
from tests.support.github_pulls import GitHubWithPulls
from tests.support.github_server import TOKEN
from tests.support.made_results import made_result
from tests.support.module_repository import (
    ADDRESS,
    BROKEN,
    FIXED,
    REPORTS,
    SOUND,
    ModuleRepository,
)
from tfrepro.github.commands import Mistake, parse_command
from tfrepro.github.handover import Answer
from tfrepro.github.pulls.closing import closed_by
from tfrepro.model.findings import Probe, Verification
from tfrepro.settings import load_settings

ACTION = f"acme/tfrepro@{'a' * 40}"
FORK = "contributor/widgets"
MODULE = f'module = "{ADDRESS}=."'
BUILD = 'build_command = "bash build.sh"\nbuild_program = "terraform"'


@pytest.fixture
def github():
    with GitHubWithPulls() as server:
        yield server


class Project:
    """A repository with the workflow, whose default branch has `files`."""

    def __init__(self, bot, files, settings=MODULE):
        self.bot, self.github = bot, bot.github
        bot.setenv("TFREPRO_CACHE_DIR", str(load_settings().cache_dir))
        bot.setenv("TFREPRO_CACHE_LIMIT_GB", str(load_settings().cache_limit_gb))
        bot.cli("init", "--action", ACTION)
        bot.configure(settings)
        self.actions = Actions(bot, private=True)
        self.github.origin = self.actions.origin
        git(bot.folder, "remote", "add", "origin", self.actions.origin)
        git(bot.folder, "clone", self.actions.origin, "clone")
        self.clone = ModuleRepository(bot.folder / "clone")
        self.base = self.advance(files)

    def advance(self, files):
        self.clone.git("checkout", "main")
        commit = self.clone.commit("Work", files)
        self.clone.git("push", "origin", "main")
        return commit

    def pull(self, files, body="Fixes #1", repository=REPOSITORY, **how):
        pull = self.github.open_pull(body, repository)
        self.clone.git("checkout", "--detach", self.base)
        return pull, self.push(pull, files, **how)

    def push(self, pull, files, **how):
        self.clone.commit("Change", files, day="2020-01-01")
        return self.github.push(pull, self.clone.path, **how)

    def answer(self, pull, command="/repro verify"):
        """With every stage in one process."""
        self.bot.comment(pull, command)
        self.bot.handle()
        return pull.by()[-1].body

    def run_jobs(self):
        return [job for job, result in self.actions.run().items() if result != "skipped"]


@pytest.fixture
def project(bot, github):
    github.open(REPORTS["registry"])
    return Project(bot, {"main.tf": BROKEN})


def test_a_fix_from_a_fork_goes_through_the_workflow(project, bot):
    pull, head = project.pull({"main.tf": FIXED}, repository=FORK)
    # Git packs this many refs and leaves `refs/` empty. No artifact takes a file named as the last.
    for name in (*(f"v0.0.{patch}" for patch in range(14)), 'the-"old"-one'):
        git(project.actions.origin, "tag", name, project.base)
    bot.comment(pull, "/repro verify runs=9")
    assert project.run_jobs() == ["collect", "verify", "post"], project.actions.log
    [answer] = pull.by()
    assert answer.body.startswith(f"**`{head[:10]}` fixes the issue.**")
    assert "| #1 | 9 of 9 runs | 0 of 9 runs | fixed |" in answer.body
    assert f"Head {head}, against {project.base}" in answer.body
    assert (pull.labels, project.actions.saved, project.actions.may_save["verify"]) == (
        [],
        {},
        False,
    )


@pytest.mark.parametrize(
    ("repository", "files", "said"),
    [
        (REPOSITORY, {"main.tf": FIXED}, "| 0 of 9 runs | fixed |"),
        (REPOSITORY, {"README.md": "Fixed!"}, "| 9 of 9 runs | not fixed |"),
        (FORK, {"README.md": "Fixed!"}, "| 9 of 9 runs | not fixed |"),
        (FORK, {"main.tf": BROKEN.replace("var.subnets[0]", "var.typo")}, "| cannot tell |"),
    ],
)
def test_the_head_is_judged_by_its_runs(project, repository, files, said):
    pull, _ = project.pull(files, repository=repository)
    assert said in project.answer(pull, "/repro verify runs=9")


def test_an_issues_correction_holds_and_the_pull_requests_comment_gives_none(project, bot, github):
    issue = github.open("It fails on Terraform v1.9.8")
    call = f'module "m" {{\n  source = "{ADDRESS}"\n  name = "x"\n}}'
    bot.comment(issue, f'/repro expect="Invalid index"\n```hcl\n{call}\n```')
    bot.collect()
    bot.post(Answer(baseline=made_result(0, 3)))
    pull, _ = project.pull({"README.md": "Fixed!"}, "Fixes #2")
    answer = project.answer(pull, "/repro verify runs=1\n```hcl\nlocals {\n}\n```")
    assert "| #2 | 1 of 1 runs | 1 of 1 runs | not fixed |" in answer


def test_a_branch_from_before_the_bug_fixes_nothing(bot, github):
    github.open(REPORTS["registry"])
    project = Project(bot, {"main.tf": SOUND})
    project.advance({"main.tf": BROKEN})
    pull, _ = project.pull({"README.md": "Fixed!"}, "Closes #1, fixes #77")
    answer = project.answer(pull)
    assert answer.startswith("**Cannot tell")
    assert "#1: the base does not show the bug" in answer and "#77 is no issue" in answer


@pytest.mark.parametrize("author", ["stranger", "contributor"])
def test_a_strangers_command_gets_nothing(project, bot, github, author):
    pull, _ = project.pull({"main.tf": FIXED}, repository=FORK)
    bot.comment(pull, "/repro verify", author)
    assert project.run_jobs() == ["collect"]
    assert github.writes == []


@pytest.mark.parametrize(
    "how", [{"seconds_ago": -2}, {"seconds_ago": 5}, {"logged": False}], ids=str
)
def test_a_push_that_the_maintainer_cannot_have_read_is_not_run(project, bot, how):
    pull, read = project.pull({"main.tf": FIXED}, repository=FORK)
    bot.comment(pull, "/repro verify")
    # Its commit is dated years back.
    late = project.push(pull, {"other.tf": ""}, **how)
    orders = bot.collect()
    assert orders.pull is None and f"/repro verify commit={late}" in orders.reply.body
    bot.comment(pull, f"/repro verify commit={read}")
    assert "not the head" in bot.collect().reply.body
    bot.comment(pull, f"/repro verify commit={late}")
    assert bot.collect().pull.head == late


def test_a_maintainer_need_not_wait_after_their_own_push(project, bot):
    pull, head = project.pull({"main.tf": FIXED}, seconds_ago=2, by="maintainer")
    bot.comment(pull, "/repro verify")
    assert bot.collect().pull.head == head


def test_a_fork_whose_log_cannot_be_read_takes_the_commit(project, bot, github):
    pull, head = project.pull({"main.tf": FIXED}, repository=FORK)
    github.branches[pull.number].is_private = True
    assert f"/repro verify commit={head}" in project.answer(pull)


def test_what_changes_after_the_command_changes_nothing(project, bot):
    pull, read = project.pull({"README.md": "Fixed!"}, repository=FORK)
    bot.comment(pull, "/repro verify runs=1")
    pull.body = "Fixes #99"
    bot.collect()
    late = project.push(pull, {"main.tf": FIXED}, seconds_ago=0)
    bot.handle("--stage", "verify")
    bot.handle("--stage", "post")
    [answer] = pull.by()
    assert answer.body.startswith(f"**`{read[:10]}` does not fix the issue.**")
    assert "has had a push since" in answer.body and late[:10] not in answer.body


def test_a_cli_is_built_by_the_default_branchs_command_with_no_secret(bot, github, lab):
    def script(version):
        path = lab.toolchain.cli("terraform", version).path
        return f'env >{bot.folder}/seen-{version}; echo ::error::forged; cp {path} "$OUTPUT"\n'

    github.open(SAVED_PLAN_REPORT)
    project = Project(bot, {"build.sh": script("1.10.0")}, f'{BUILD}\nmodel = "openai:any"')
    project.actions.secrets["TFREPRO_MODEL_KEY"] = "key-of-the-model"
    changed = {"build.sh": script("1.10.2"), ".github/tfrepro.toml": 'build_command = "exit 1"'}
    pull, _ = project.pull(changed, repository=FORK)
    bot.comment(pull, "/repro verify runs=9")
    assert project.run_jobs() == ["collect", "verify", "post"], project.actions.log
    [answer] = pull.by()
    assert "| 9 of 9 runs | 0 of 9 runs | fixed |" in answer.body and "forged the" in answer.body
    seen = (bot.folder / "seen-1.10.2").read_text()
    assert TOKEN not in seen and "key-of-the-model" not in seen
    assert "::error::" not in project.actions.log


def test_nothing_is_built_beside_a_token_and_a_failed_build_is_told(bot, github, monkeypatch):
    github.open(SAVED_PLAN_REPORT)
    project = Project(bot, {"build.sh": f'touch "$OUTPUT" {bot.folder}/built'}, BUILD)
    pull, _ = project.pull({"build.sh": "echo '@everyone: no such package'; exit 7"})
    assert "not built where GITHUB_TOKEN is set" in project.answer(pull)
    assert not (bot.folder / "built").exists()
    bot.comment(pull, "/repro verify")
    bot.collect()
    with monkeypatch.context() as job:
        job.delenv("GITHUB_TOKEN")
        bot.handle("--stage", "verify")
    bot.handle("--stage", "post")
    assert "```text\nthe build of the head ended with status 7\n@everyone" in pull.by()[-1].body


def _claimed(base_hits, head_hits):
    head = Probe(tool="terraform", version="1.9.8", state="clean", runs=3, hits=head_hits, misses=3)
    found = Verification(outcome="fixed", baseline=made_result(base_hits, 3), build=head)
    return {"found": found.model_dump(mode="json")}


@pytest.mark.parametrize(
    "issues", [None, [], [_claimed(0, 0)], [_claimed(3, 1)], [_claimed(3, 0)] * 2]
)
def test_an_answer_that_is_absent_or_cannot_be_true_is_no_fix(project, bot, issues):
    pull, _ = project.pull({"main.tf": FIXED})
    bot.comment(pull, "/repro verify")
    bot.collect()
    if issues is not None:
        (bot.folder / "tfrepro-handover/answers").mkdir()
        (bot.folder / "tfrepro-handover/answers/pull-2.json").write_text(
            json.dumps({"issues": issues})
        )
    bot.handle("--stage", "post", status=3)
    [answer] = pull.by()
    assert "could not be checked, because tfrepro failed" in answer.body


def test_what_cannot_be_checked_is_told(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    project = Project(bot, {"main.go": ""}, settings="")
    pull, _ = project.pull({"main.go": "//"})
    assert "is no module" in project.answer(pull)
    assert "```text\n/repro verify\n```" in project.answer(pull, "/repro bisect")
    assert "is for a pull request" in project.answer(issue)
    pull.body = "See #1"
    assert "Fixes #123" in project.answer(pull)
    pull.state = "closed"
    assert "is closed" in project.answer(pull)


def test_the_job_that_builds_is_given_nothing():
    job = BOT_JOBS["verify"]
    assert (job["permissions"], job["cache-mode"]) == ({}, "read")
    assert set(job["steps"][-1]["with"]) == {"stage", "orders"}
    assert "secrets" not in str(job)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fixes #1, closes #2.\r\nRESOLVED: #3 and fixes #1", [1, 2, 3]),
        ("- **Fixes** Acme/Widgets#4\n- fix https://github.com/acme/widgets/issues/5.", [4, 5]),
        ("Closes [#6](https://github.com/acme/widgets/issues/6)", [6]),
        ("Fixes other/repo#1. Relates to #2. Prefixes #3. Fixes the bug in #4", []),
        ("<!-- Fixes #1 -->\n\nSo <!-- fixes #2 --> `fixes #3`\n\n```\nfixes #4\n```", []),
    ],
)
def test_the_issues_are_those_that_github_would_close(text, numbers):
    assert closed_by(text, REPOSITORY) == numbers


def test_a_commit_is_named_in_full():
    with pytest.raises(Mistake, match="full hash") as mistake:
        parse_command("verify commit=abc1234", 10)
    assert mistake.value.nearest == "/repro verify"
