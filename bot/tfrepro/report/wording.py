"""A result in plain sentences. They may hold a reporter's text, so each target escapes them."""

from collections.abc import Mapping

from tfrepro.judge.statistics import ruled_out
from tfrepro.model.result import Result
from tfrepro.output.text import one_line
from tfrepro.templating import render

_TOOL_NAMES = {"terraform": "Terraform", "opentofu": "OpenTofu"}


def versions_text(tool: str, version: str | None, providers: Mapping[str, str]) -> str:
    cli = f"{_TOOL_NAMES[tool]} {version or '(version not stated)'}"
    return ", ".join([cli, *(f"{name} {number}" for name, number in providers.items())])


def headline(result: Result) -> str:
    versions = versions_text(result.tool, result.version, result.providers)
    if result.emulators:
        versions += ", with " + " and ".join(f"{e.name} {e.version}" for e in result.emulators)
    sentence = one_line(render("headline.j2", result=result, versions=versions))
    return f"{sentence[0].upper()}{sentence[1:]}."


def explanation(result: Result) -> list[str]:
    sentences = [render("reasons.j2", code=r.code, subject=r.subject) for r in result.reasons]
    sentences.append(render("statistics.j2", result=result, ruled_out=ruled_out))
    sentences += [
        render("weak_signature.j2", program=p) for p in result.programs if p.weak_signature
    ]
    return [one_line(sentence) for sentence in sentences if sentence.strip()]
