"""The repro that a question is about, with the corrections that stand."""

from tfrepro.github.handover import Question
from tfrepro.lab.correcting import corrected, corrected_parsed_report
from tfrepro.lab.lab import Lab
from tfrepro.lab.parsed_report import parse_report
from tfrepro.lab.threads import with_attachments
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.readers.rules.reader import Rules


def _uncorrected(lab: Lab, question: Question, request: Request) -> tuple[Repro, Request]:
    if question.saved:
        return question.saved, request
    thread = with_attachments(question.thread, lab.settings)
    told = parse_report(thread)
    told = told.replace(thread=thread) if question.may_ask_model(lab.settings) else told
    return Rules().draft(thread), request.replace(parsed_report=told)


def drafted(lab: Lab, question: Question) -> tuple[Repro, Request]:
    if earlier := question.earlier:
        return earlier.result.repro, question.command.request.replace(pins=earlier.request.pins)
    request = question.request
    corrections = [one for one in question.memory.corrections if one.parts]
    if not corrections:
        return _uncorrected(lab, question, request)
    if question.saved:
        return corrected(question.saved, corrections, parse_report(question.thread)), request
    told = parse_report(with_attachments(question.thread, lab.settings))
    repro = corrected(question.draft or told.read, corrections, told)
    # A maintainer answers for the configuration that they give, but not for a later edit to it.
    is_vouched = any(one.files for one in corrections) and not question.unasked
    held = corrected_parsed_report(told, corrections).replace(vouched=is_vouched)
    return repro, request.replace(parsed_report=held)
