"""The third stage: writes to GitHub. Whatever the run stage says is checked and kept as text."""

from contextlib import suppress

from pydantic import ValidationError

from tfrepro.errors import BadInput, Failure, TfreproError
from tfrepro.github import runner
from tfrepro.github.conversation import followups
from tfrepro.github.handover import (
    Answer,
    FolderRerun,
    Handover,
    IssueRerun,
    Orders,
    Question,
    Reply,
)
from tfrepro.github.logs import uploads_as_folder
from tfrepro.github.posting import (
    edit_record,
    post_note,
    post_record,
    post_reply,
    set_label,
    still_true,
    stored_memory,
    stored_record,
    verdict_comment,
)
from tfrepro.github.pulls.answering import answer_pull
from tfrepro.model.history import History
from tfrepro.model.result import Verdict
from tfrepro.report import markdown, wording
from tfrepro.report.comment import comment
from tfrepro.report.fixed import fixed
from tfrepro.report.record import Record, fix_in, section_of, trimmed
from tfrepro.report.summary import sweep_summary
from tfrepro.searches import sweep
from tfrepro.searches.news import news_between
from tfrepro.searches.reruns import Rerun
from tfrepro.searches.sweep import Row
from tfrepro.settings import Settings
from tfrepro.tracker.client import Client
from tfrepro.tracker.payloads import Comment
from tfrepro.tracker.retries import Refused

# Nobody asked, so there is no point in saying that we cannot tell.
_WORTH_SAYING = {
    Verdict.REPRODUCED,
    Verdict.FLAKY,
    Verdict.NOT_REPRODUCED,
    Verdict.DIFFERENT_FAILURE,
}
# As action.yml names it, for a run of one shard.
_LOGS_ARTIFACT = "tfrepro-logs-1"
_NO_RESULT = "the run ended without a result"
_IMPOSSIBLE = "the run gave a result that cannot be true"


def _reply(client: Client, question: Question, body: str) -> None:
    if question.comment:
        post_reply(client, Reply(issue=question.issue, comment=question.comment, body=body))


def _no_verdict(client: Client, question: Question, problem: str, *, ours: bool) -> None:
    _reply(
        client,
        question,
        markdown.render("problem", problem=problem, ours=ours, logs=runner.run_url()),
    )
    if question.followup:
        followups.conclude(client, question.issue, question.followup, problem=problem)


def _is_worth_saying(question: Question, verdict: Verdict, settings: Settings) -> bool:
    asks = settings.ask_on_open and verdict == Verdict.NEEDS_INFO
    return bool(not question.unasked or question.followup or asks or verdict in _WORTH_SAYING)


def _overtaken(client: Client, question: Question, comments: list[Comment]) -> str:
    """Why the result is out of date, if it is."""
    if question.followup:
        if not followups.is_current(client, comments, question.followup):
            return "a later run has answered meanwhile."
    elif question.unasked and verdict_comment(client, comments):
        return "a maintainer's command has been answered meanwhile."
    with suppress(BadInput):
        now = stored_memory(client, comments)
        # The second, should this job be run again. With the answer deleted, nothing can be lost.
        is_known = now.agrees_with(question.remembered) or now.agrees_with(question.memory)
        if not is_known and verdict_comment(client, comments):
            again = "" if question.unasked else " Give this command again."
            return f"another command changed the corrections while this one ran.{again}"
    return ""


def _usable(answer: Answer) -> Answer:
    if answer.exit_status:
        raise (BadInput if answer.exit_status == BadInput.exit_status else Failure)(answer.problem)
    return answer


def _record(client: Client, settings: Settings, question: Question, answer: Answer) -> Record:
    if answer.baseline is None:
        if question.earlier and answer.finding:
            return question.earlier
        raise Failure(_NO_RESULT)
    shown, request = answer.asked or answer.baseline, question.request
    record = Record(
        result=trimmed(shown),
        request=request,
        elsewhere=answer.asked is not None,
        history=answer.added_to(History()),
        newest_problem=markdown.one_line(answer.newest_problem),
        source=f"{client.repository}#{question.issue}",
        corrections=question.memory.parts,
        logs=runner.run_url(),
    )
    if any(correction.parts for correction in question.memory.corrections):
        record = record.replace(origin="corrected")
        if (run := runner.run_id()) and uploads_as_folder(record.result.repro):
            fetch = ("gh", "run", "download", run, "-R", client.repository, "-n", _LOGS_ARTIFACT)
            return record.replace(fetch=fetch, source=f"{question.key}/repro")
    elif question.saved:
        return record.replace(origin="saved", source=str(settings.repros_dir / str(question.issue)))
    return record


def _answer(client: Client, settings: Settings, question: Question, handover: Handover) -> None:
    try:
        answer = _usable(handover.read_answer(question))
        record = _record(client, settings, question, answer)
        found = [section_of(question.command.action, answer.finding)] if answer.finding else []
        fix = answer.fix or fix_in(answer.finding, record.result)
        summary = comment(record.with_sections(*found).with_fix(fix))
    except Exception as error:
        # Whatever a forged result makes go wrong, the maintainer is told that there is no verdict.
        ours = not isinstance(error, BadInput)
        problem = str(error) if isinstance(error, TfreproError) else _IMPOSSIBLE
        _no_verdict(client, question, problem, ours=ours)
        raise (Failure if ours else BadInput)(problem) from error
    reported = record.history.baseline
    if not _is_worth_saying(question, record.result.verdict, settings):
        runner.log(f"{question.name} is {record.result.verdict}, which is not worth a comment")
        return
    runner.add_summary(summary)
    issue = client.issue_to_answer(question.issue)
    if issue is None:
        runner.log(f"{question.name} has been deleted, transferred or locked")
        return
    comments = client.comments(issue.number)
    if why := _overtaken(client, question, comments):
        runner.log(f"{question.name} is left as it is: {why}")
        _no_verdict(client, question, why, ours=False)
        return
    known = still_true(client, comments, record.result)
    if answer.baseline:
        record = record.replace(history=answer.added_to(known.history))
    record = record.with_sections(*known.sections, *found).with_fix(fix, known.fix)
    follows_up = not question.saved and followups.will_follow_up(client, settings, comments)
    record = record.replace(follows_up=follows_up)
    address = post_record(client, issue.number, comments, record, question.memory).html_url
    if note := question.followup:
        said: dict[str, object] = {
            "result": record.result,
            "headline": wording.headline(record.result),
        }
        said["fixed"] = fixed(record.history, record.fix)
        followups.conclude(client, issue.number, note, answer=address, **said)
    try:
        if reported:
            set_label(client, issue, reported.verdict)
    except Failure as error:
        _reply(client, question, markdown.render("unlabelled", answer=address, problem=str(error)))
        raise Failure(f"posted {address}, but its label was not set. {error}") from error
    if question.comment:
        # An edit notifies nobody, and the comment may be far up the page.
        client.react(question.comment, "rocket")
    runner.log(f"{question.name} is {record.result.verdict}")


def _issue_rerun(client: Client, task: IssueRerun, answer: Answer) -> Row:
    if answer.newest is None:
        raise Failure(_NO_RESULT)
    before = task.history
    after = Rerun(newest=answer.newest).added_to(before)
    change = news_between(before, after)
    comments = client.comments(task.issue)
    if stored_record(client, comments) != task.record:
        return Row(name=task.name, problem="its comment was replaced or deleted during the run")
    if change:
        issue = client.issue_to_answer(task.issue)
        if issue is None or issue.state != "open":
            return Row(name=task.name, problem="it was closed, locked or moved during the run")
        # News goes first, under a key that a second attempt would arrive at too. Were the state
        # saved first, a failure in between would lose the news for good.
        text = markdown.render("news", change=change, before=before, after=after)
        post_note(client, task.issue, comments, f"{change}-{before.last_checked:.0f}", text)
    record = task.record.replace(history=after, newest_problem="").with_fix()
    if not edit_record(client, task.issue, comments, record):
        return Row(name=task.name, problem="its comment was deleted or moved during the run")
    return Row(name=task.name, history=after, change=change)


def _rerun(client: Client, task: IssueRerun | FolderRerun, handover: Handover) -> Row:
    try:
        answer = _usable(handover.read_answer(task))
        if answer.postponed:
            return Row(name=task.name, history=task.history, postponed=True)
        if isinstance(task, FolderRerun):
            return sweep.record(task.folder, answer)
        return _issue_rerun(client, task, answer)
    except ValidationError:
        return Row.failed(task.name, Failure(_IMPOSSIBLE))
    except Exception as error:
        if isinstance(error, Refused) and (error.is_absent or "locked" in str(error)):
            return Row(name=task.name, problem="it was deleted or locked during the run")
        return Row.failed(task.name, error)


def post(client: Client, orders: Orders, handover: Handover, settings: Settings) -> None:
    if orders.reply:
        post_reply(client, orders.reply)
    if orders.pull:
        answer_pull(client, orders.pull, handover)
    rows = list(orders.left_out)
    for task in orders.tasks:
        if isinstance(task, Question):
            _answer(client, settings, task, handover)
        else:
            rows.append(_rerun(client, task, handover))
    for row in rows:
        outcome = row.problem or row.change or ("postponed" if row.postponed else "no news")
        runner.log(f"{row.name}: {outcome}")
    if rows:
        runner.add_summary(sweep_summary(rows))
    if settings.commit_history and any(isinstance(task, FolderRerun) for task in orders.tasks):
        runner.set_output("history", str(settings.repros_dir))
    if failed := sum(row.exit_status == Failure.exit_status for row in rows):
        raise Failure(f"{failed} of {len(rows)} repros could not be checked")
