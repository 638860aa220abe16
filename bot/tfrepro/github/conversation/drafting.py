"""The repro that a question is about, with the corrections that stand."""

from tfrepro.api.reading import parse_saved, read_corrected, read_report, with_links
from tfrepro.github.handover import Question
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.settings import Settings


def _uncorrected(question: Question, settings: Settings) -> tuple[Repro, Request]:
    if question.saved:
        held_to = parse_saved(question.saved_report, question.saved)
        return question.saved, question.request.replace(parsed_report=held_to)
    repro, parsed_report = read_report(with_links(question.thread, settings))
    if not question.may_ask_model(settings):
        parsed_report = parsed_report.replace(thread=None)
    return repro, question.request.replace(parsed_report=parsed_report)


def drafted(question: Question, settings: Settings) -> tuple[Repro, Request]:
    if earlier := question.earlier:
        return earlier.result.repro, question.command.request.replace(pins=earlier.request.pins)
    corrections = [one for one in question.memory.corrections if one.parts]
    if not corrections:
        return _uncorrected(question, settings)
    if question.saved:
        repro, _ = read_corrected(question.thread, corrections, question.saved)
        return repro, question.request
    thread = with_links(question.thread, settings)
    repro, parsed_report = read_corrected(thread, corrections, question.draft)
    # A maintainer answers for the configuration that they give, but not for a later edit to it.
    is_vouched = any(one.files for one in corrections) and not question.unasked
    return repro, question.request.replace(parsed_report=parsed_report.replace(vouched=is_vouched))
