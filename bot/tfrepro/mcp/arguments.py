"""The tools' arguments, as an agent is told of them."""

from typing import Annotated

from pydantic import Field

# Some clients give up on a call after 60 s.
SECONDS = 45
_MAX_SECONDS = 3600

Seconds = Annotated[
    float,
    Field(gt=0, le=_MAX_SECONDS, description="Stop after this long, and reply with what is known."),
]
Report = Annotated[
    str | None, Field(description="The report: an issue URL, owner/repo#123, or a file's path.")
]
ReportText = Annotated[str | None, Field(description="Or the report's own text, unedited.")]
Repro = Annotated[str | None, Field(description="The path of a repro folder.")]
Manifest = Annotated[str | None, Field(description="Or the text of a repro.toml, with `files`.")]
Files = Annotated[
    dict[str, str] | None, Field(description="The text of each file beside it, by relative path.")
]
Terraform = Annotated[
    str | None, Field(description="Run this Terraform version: 1.9.8, 1.9 or latest.")
]
Tofu = Annotated[str | None, Field(description="Or this OpenTofu version.")]
Providers = Annotated[
    dict[str, str] | None, Field(description='Provider versions: {"hashicorp/aws": "5.80.0"}.')
]
MaxRuns = Annotated[
    int | None, Field(ge=1, description="Use 1 while drafting, and leave it out for the verdict.")
]
SaveTo = Annotated[
    str | None,
    Field(description="Write the repro as a new folder of this name, in the server's --folder."),
]
Axis = Annotated[
    str | None,
    Field(description="terraform, opentofu or NAMESPACE/NAME. By default, whichever decides."),
]
Binary = Annotated[
    str | None, Field(description="The path of a Linux build of Terraform or OpenTofu.")
]
ProviderBinaries = Annotated[
    dict[str, str] | None, Field(description="The paths of providers' builds, by NAMESPACE/NAME.")
]
CallId = Annotated[str, Field(description="The `id` in an earlier reply.")]
File = Annotated[
    str | None,
    Field(description="Such as 1-miss/run.log, 1-hit/plan.json or repro/main.tf."),
]
Find = Annotated[
    str | None, Field(max_length=200, description="Show only the places that have this text.")
]
Offset = Annotated[
    int, Field(description="The character to start at. Below 0, it counts from the end.")
]
