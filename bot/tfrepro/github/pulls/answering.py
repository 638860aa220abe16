"""Answers on a pull request. The orders name commits and issues. The rest is a stranger's."""

from contextlib import suppress

from tfrepro.errors import Failure, TfreproError
from tfrepro.github import runner
from tfrepro.github.handover import Handover, PullAnswer, PullCheck, Reply
from tfrepro.github.posting import post_reply
from tfrepro.report import findings, markdown, wording
from tfrepro.tracker.client import Client


def _body(check: PullCheck, answer: PullAnswer, moved: bool) -> str:
    is_whole = not answer.problem
    return markdown.render(
        "pull",
        check=check,
        answer=answer,
        rows=list(zip(check.questions if is_whole else (), answer.issues, strict=True)),
        moved=moved,
        gist=findings.gist,
        headline=wording.headline,
        logs=runner.run_url(),
    )


def answer_pull(client: Client, check: PullCheck, handover: Handover) -> None:
    moved = False
    with suppress(Failure):
        moved = client.pull(check.number).head.sha != check.head
    try:
        answer = handover.read_pull_answer(check)
        body = _body(check, answer, moved)
    except Exception as error:
        # Whatever a forged result makes go wrong, the maintainer is told that there is no answer.
        known = isinstance(error, TfreproError)
        problem = str(error) if known else "the run gave a result that cannot be true"
        answer = PullAnswer(problem=problem, is_ours=True)
        body = _body(check, answer, moved)
    runner.add_summary(body)
    post_reply(client, Reply(issue=check.number, comment=check.comment, body=body))
    if answer.is_ours:
        raise Failure(answer.problem)
