"""Sends events to `tfrepro github`, as the Actions runner would, with the stand-in behind it."""

import json

from typer.testing import CliRunner

from tests.support.github_objects import ACTIONS, REPOSITORY
from tests.support.github_server import TOKEN
from tfrepro.cli.main import app
from tfrepro.github.handover import Handover
from tfrepro.github.posting import comment_body
from tfrepro.model.history import History
from tfrepro.report.record import Record
from tfrepro.searches.news import with_baseline, with_newest

# A real bug: 1.10.0 refuses its own saved plan. 1.9.8 and 1.10.2 do not.
SAVED_PLAN_REPORT = """### Terraform Version

```shell
Terraform v1.10.0
```

### Terraform Configuration Files

```terraform
variable "zones" {
  type    = list(string)
  default = []
}
```

### Actual Behavior

```
Error: Can't change variable when applying a saved plan
```

### Steps to Reproduce

```
export TF_VAR_zones='["north"]'
terraform plan -input=false -out=next.plan
terraform apply next.plan
```
"""


class Bot:
    def __init__(self, github, folder, monkeypatch):
        self.github, self.folder, self.setenv = github, folder, monkeypatch.setenv
        self.handover = Handover(folder / "tfrepro-handover")
        monkeypatch.chdir(folder)
        for name in ("GH_TOKEN", "GITHUB_RUN_ID", "GITHUB_SERVER_URL"):
            monkeypatch.delenv(name, raising=False)
        environment = {
            "GITHUB_API_URL": github.api,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_EVENT_PATH": folder / "event.json",
            "GITHUB_OUTPUT": folder / "outputs",
            "GITHUB_STEP_SUMMARY": folder / "summary.md",
            "RUNNER_TEMP": folder,
            "TFREPRO_GITHUB_PAUSE": 0,
            "TFREPRO_RUNS": 3,
            "TFREPRO_JOBS": 1,
        }
        for name, value in environment.items():
            self.setenv(name, str(value))

    def configure(self, text):
        (self.folder / ".github").mkdir(exist_ok=True)
        (self.folder / ".github/tfrepro.toml").write_text(f"format = 1\n{text}\n")

    def cli(self, *words, status=0):
        outcome = CliRunner().invoke(app, words, catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome.output

    def event(self, name, **payload):
        self.setenv("GITHUB_EVENT_NAME", name)
        (self.folder / "event.json").write_text(json.dumps(payload))

    def comment(self, issue, body, author="maintainer", action="created"):
        """Somebody comments. The event waits to be handled."""
        comment = self.github.say(issue, author, body)
        api = self.github.api
        self.event(
            "issue_comment", action=action, issue=issue.json(api), comment=comment.json(api, issue)
        )
        return comment

    def handle(self, *words, status=0):
        return self.cli("github", *words, status=status)

    def collect(self, *words):
        self.handle("--stage", "collect", *words)
        return self.handover.read_orders()

    def post(self, answer, status=0):
        """Post what a run stage handed over. `answer` is one for every task, or makes one."""
        for task in self.handover.read_orders().tasks:
            self.handover.write_answer(task, answer(task) if callable(answer) else answer)
        return self.handle("--stage", "post", status=status)

    def answered_issue(self, baseline, *newest, **fields):
        """An issue as an earlier `/repro` and its reruns left it."""
        history = with_baseline(History(), baseline)
        for result in newest:
            history = with_newest(history, result)
        issue = self.github.open("A report", labels=[f"repro:{baseline.verdict}"], **fields)
        self.github.say(issue, ACTIONS, comment_body(Record(result=baseline, history=history)))
        return issue

    @property
    def outputs(self):
        lines = (self.folder / "outputs").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines)

    @property
    def summary(self):
        return (self.folder / "summary.md").read_text()
