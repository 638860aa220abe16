"""The stage `verify`: runs each issue's repro on the base and on the head. It has no token."""

import tempfile
from contextlib import chdir
from pathlib import Path

from tfrepro.api.workbench import Workbench
from tfrepro.errors import BadInput, TfreproError
from tfrepro.github import runner
from tfrepro.github.conversation.drafting import drafted
from tfrepro.github.handover import Handover, IssueCheck, PullAnswer, PullCheck, Question
from tfrepro.github.logs import Logs
from tfrepro.github.pulls.building import built, refuse_secrets
from tfrepro.github.pulls.commits import check_out
from tfrepro.model.request import Request
from tfrepro.settings import Settings


def _checked(
    workbench: Workbench, question: Question, base: Request, head: Request, logs: Logs
) -> IssueCheck:
    repro, request = drafted(question, workbench.settings)
    request = request.replace(runs=request.runs or workbench.settings.runs)
    found = workbench.verify(repro, request.replace(**head.build), base)
    logs.save(found.baseline.repro)
    return IssueCheck(found=found)


def _attempted(
    question: Question, sides: list[Request], settings: Settings, folder: Path
) -> IssueCheck:
    try:
        logs = Logs(folder / question.key)
        with Workbench(settings, watcher=logs) as workbench:
            return _checked(workbench, question, sides[0], sides[1], logs)
    except TfreproError as error:
        return IssueCheck(problem=str(error))


def _answer(
    check: PullCheck, store: Path, logs: Path, settings: Settings, work: Path
) -> PullAnswer:
    commits = {"base": check.base, "head": check.head}
    sides = [Request(module_ref=commit) for commit in commits.values()]
    check_out(check, store, check.base, work / "base")
    if (command := settings.build_command) and (name := settings.build_program):
        refuse_secrets()
        check_out(check, store, check.head, work / "head")
        logs.mkdir(parents=True, exist_ok=True)
        sides = [built(command, name, work / side, logs / f"build-{side}.log") for side in commits]
    # The setting `module` names a path in the repository, and the head is only read from git.
    with chdir(work / "base"):
        if not check.is_built and not Workbench(settings).checkout:
            raise BadInput(
                "this repository is no module, and its settings have no `build_command` and "
                "`build_program` to build a provider or a CLI with"
            )
        issues = [_attempted(question, sides, settings, logs) for question in check.questions]
    return PullAnswer(issues=issues)


def check_pull(check: PullCheck, handover: Handover, settings: Settings) -> None:
    store, logs = handover.commits.absolute(), handover.logs.absolute()
    with tempfile.TemporaryDirectory(prefix="tfrepro-", ignore_cleanup_errors=True) as work:
        try:
            answer = _answer(
                check, store, logs, settings.model_copy(update={"model": None}), Path(work)
            )
        except TfreproError as error:
            answer = PullAnswer(problem=str(error), is_ours=not isinstance(error, BadInput))
    runner.log(f"checked #{check.number} at {check.head}")
    handover.write_answer(check, answer)
