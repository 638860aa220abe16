"""The repro that a question is about, with the corrections that stand."""

from tfrepro.github.handover import Question
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.reproduce.correcting import corrected, corrected_testimony
from tfrepro.reproduce.lab import Lab
from tfrepro.reproduce.testimony import testimony_of
from tfrepro.reproduce.threads import with_attachments


def _uncorrected(lab: Lab, question: Question, request: Request) -> tuple[Repro, Request]:
    if question.saved:
        return question.saved, request
    thread = with_attachments(question.thread, lab.settings)
    told = testimony_of(thread)
    told = told.replace(thread=thread) if question.may_ask_model(lab.settings) else told
    return lab.reader.draft(thread), request.replace(testimony=told)


def drafted(lab: Lab, question: Question) -> tuple[Repro, Request]:
    if earlier := question.earlier:
        return earlier.result.repro, question.command.request.replace(pins=earlier.request.pins)
    request = question.request
    corrections = [one for one in question.memory.corrections if one.parts]
    if not corrections:
        return _uncorrected(lab, question, request)
    if question.saved:
        return corrected(question.saved, corrections, testimony_of(question.thread)), request
    told = testimony_of(with_attachments(question.thread, lab.settings))
    repro = corrected(question.draft or told.read, corrections, told)
    # A maintainer answers for the configuration that they give, but not for a later edit to it.
    is_vouched = any(one.files for one in corrections) and not question.unasked
    held = corrected_testimony(told, corrections).replace(vouched=is_vouched)
    return repro, request.replace(testimony=held)
