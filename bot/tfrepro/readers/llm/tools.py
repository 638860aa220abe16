"""What a model can ask for. It reads these docstrings and descriptions."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tfrepro.model.value import about

Kind = Literal["crash", "error", "warning", "hang", "result"]
Finding = Literal["not-counted", "sandbox-limit", "behaves-well", "other"]


class StateSymptom(BaseModel):
    """Fix what the reporter saw and expected. Call it once, before the first draft."""

    kind: Annotated[
        Kind, about("`result` is a wrong plan, value, state, object, text or exit status.")
    ]
    seen: Annotated[str, about("One short passage of the reporter's, verbatim: what went wrong.")]
    expected: Annotated[
        str, about("One short passage of theirs, verbatim: what should happen. Empty if none.")
    ] = ""
    keywords: Annotated[
        list[str],
        Field(max_length=3),
        about(
            "For an error or a warning: up to three telling words or values that its message is "
            "likely to hold, going by the report or its screenshots. Every draft's check has to "
            "hold one of them."
        ),
    ] = []


class File(BaseModel):
    path: str
    content: str


class RunDraft(BaseModel):
    """Run a repro folder in the sandbox, and have it judged. Each call is a whole folder."""

    repro_toml: Annotated[str, about("The text of repro.toml.")]
    files: Annotated[list[File], about("The files beside it.")] = []
    keep: Annotated[
        list[str], about("Paths to take over unchanged from the draft before, or the rules'.")
    ] = []


class ProviderSchema(BaseModel):
    """Look up the real arguments of one resource or data source."""

    provider: Annotated[str, about("Such as hashicorp/aws.")]
    type: Annotated[str, about("Such as aws_s3_bucket, or `provider` for the provider's block.")]
    version: Annotated[
        str,
        Field(pattern=r"^(?:\d{1,4}\.\d{1,4}\.\d{1,4})?$"),
        about("One of the provider's releases. By default, the one that the rules' draft ran on."),
    ] = ""


class ListReleases(BaseModel):
    """List the releases of a program that can be had here, oldest first."""

    program: Annotated[
        str,
        Field(pattern=r"^(?:terraform|opentofu|[a-z0-9][a-z0-9-]{0,60}/[a-z0-9][a-z0-9-]{0,60})$"),
        about("`terraform`, `opentofu`, or a provider such as hashicorp/aws."),
    ]


class GiveUp(BaseModel):
    """Stop, since no faithful draft shows the symptom."""

    reason: Annotated[str, about("One sentence for the maintainer.")]
    finding: Annotated[
        Finding,
        about(
            "`not-counted`: a run showed the symptom, and the judge did not count it. "
            "`sandbox-limit`: it takes something that the sandbox lacks. "
            "`behaves-well`: a faithful draft does what the reporter expected."
        ),
    ] = "other"
    question: Annotated[
        str,
        Field(max_length=400),
        about(
            "Only if the report lacks something that it takes: the thing to ask the reporter "
            "for, as a noun phrase, such as `the value of var.zones`."
        ),
    ] = ""


TOOLS: dict[str, type[BaseModel]] = {
    "state_symptom": StateSymptom,
    "run_draft": RunDraft,
    "provider_schema": ProviderSchema,
    "list_releases": ListReleases,
    "give_up": GiveUp,
}
