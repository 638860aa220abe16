from tests.support.bot import SAVED_PLAN_REPORT
from tfrepro.github.state import read_state

CONFIG = """\
output "unrelated" {
  value = "@someone"
}

locals {
  a = local.b
  b = local.a
}
"""


def test_the_smaller_configuration_is_shown_and_the_whole_one_is_kept_for_reruns(bot, github):
    issue = github.open(SAVED_PLAN_REPORT)
    bot.comment(issue, f'/repro shrink runs=3 expect="Error: Cycle"\n\n```hcl\n{CONFIG}```')
    bot.handle()
    [comment] = issue.by()
    record = read_state(comment.body)
    assert record.result.repro.files == {"main.tf": CONFIG}
    assert "**`/repro shrink`** It shrank from 8 lines to 4" in comment.body
    assert "```hcl\nlocals {\n  a = local.b\n  b = local.a\n}\n```" in comment.body
