"""Asks a provider in the sandbox for the schema of one type."""

import json
import re
from collections.abc import Callable
from importlib.resources import files

from tfrepro.errors import BadInput, TfreproError
from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.steps import Command, Shell
from tfrepro.model.versions import Versions
from tfrepro.output.text import plain

_PROVIDER = re.compile(r"(?:([a-z0-9][a-z0-9-]{0,60})/)?([a-z0-9][a-z0-9-]{0,60})")
_TYPE = re.compile(r"[a-z0-9_]{1,120}")
_SCRIPT = 'terraform providers schema -json >all && jq -r --arg type "$TYPE" -f schema.jq all'


def schema_job(like: Result, source: str, program: str, kind: str, release: str = "") -> Repro:
    """Its last step prints what a jq program makes of a provider's schemas, given `$type`."""
    name = source.partition("/")[2]
    version = release or (like.reported.providers | like.providers).get(source)
    requirement = f"{name} = {{ source = {json.dumps(source)} }}"
    config = f"terraform {{\n  required_providers {{\n    {requirement}\n  }}\n}}\n"
    if (like.version or like.reported.version or "").startswith("0.12."):
        # Its schemas cover only the providers that have a block, and most patches refuse `source`.
        config = f'provider "{name}" {{}}\n' + config * (not source.startswith("hashicorp/"))
    return Repro(
        date=like.repro.date,
        involves=("plugins",),
        versions=Versions(
            tool=like.tool,
            version=like.version or like.reported.version,
            providers={source: version} if version else {},
        ),
        files={"main.tf": config, "schema.jq": program},
        steps=(Command(args=("init",)), Shell(script=_SCRIPT, env={"TYPE": kind})),
    )


def schema_of(
    run: Callable[[Repro, Request], Facts],
    like: Result,
    provider: str,
    kind: str,
    release: str = "",
) -> str:
    """On the versions that `like` ran on, or else reports, unless a `release` is named."""
    named = _PROVIDER.fullmatch(provider.lower())
    if not named or not _TYPE.fullmatch(kind):
        raise BadInput("name a provider such as hashicorp/aws, and a type such as aws_s3_bucket")
    source = f"{named[1] or 'hashicorp'}/{named[2]}"
    program = files(__package__).joinpath("schema.jq").read_text()
    repro = schema_job(like, source, program, kind, release)
    try:
        facts = run(repro, Request(runs=1))
    except TfreproError as error:
        raise BadInput(str(error)) from error
    result, observation = result_of(facts), facts.runs.observation
    if not observation:
        raise BadInput("; ".join(reason.subject for reason in result.reasons))
    ran = result.providers.get(source, "")
    return f"{source} {ran}\n{plain(observation.steps[-1].output)}"
