"""AWS, as moto behind the proxy, where it answers for AWS's own host names.

Providers keep their usual endpoints, so one recipe serves every generation, every alias and
module, and the `aws` command. Overrides only take back what would lead a provider elsewhere.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tfrepro.emulators.aws import state
from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.needs import names_command, used_stores
from tfrepro.emulators.overrides import Body, override_files, provider_blocks, unset
from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import PYTHON, Programs
from tfrepro.hcl.syntax import Block
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.symptoms import DiffSymptom, Symptom
from tfrepro.sandbox.backend import Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDERS = ("hashicorp/aws",)

_VERSION = "5.2.7"
# moto's `server` extra, less the CloudFormation linter, which is half of it.
_EXTRAS = "apigateway,appsync,awslambda,cognitoidp,dynamodb,events,glue,s3,stepfunctions,xray"
_REQUIREMENTS = (
    f"moto[{_EXTRAS}]=={_VERSION}",
    "flask-cors==6.0.5",
    "flask==3.1.3",
    "boto3==1.45.8",
    "botocore==1.45.8",
)
_AWS_COMMAND = ("awscli==1.45.11",)
_MOTO_SETTINGS = {
    "MOTO_IAM_LOAD_MANAGED_POLICIES": "true",
    "MOTO_DISABLE_GLOBAL_CORS": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
}

_OF_THE_REPORTERS_MACHINE = (
    "profile",
    "shared_credentials_file",
    "shared_credentials_files",
    "shared_config_files",
    "allowed_account_ids",
    "custom_ca_bundle",
    "http_proxy",
    "https_proxy",
    "no_proxy",
)


def _changes(block: Block, cli: Program) -> Body:
    changes: dict[str, str | Body] = {**unset(block, _OF_THE_REPORTERS_MACHINE, cli)}
    for endpoints in block.blocks("endpoints"):
        if emptied := unset(endpoints, endpoints.attributes, cli):
            changes["endpoints"] = emptied
    return changes


def _watched(symptom: Symptom) -> str:
    """The names of the attributes in a reported diff."""
    paths = symptom.attributes if isinstance(symptom, DiffSymptom) else ()
    names = {name for path in paths for name in re.findall(r"[a-z][a-z0-9_]+", path)[-1:]}
    return " ".join(sorted(names))


@dataclass(frozen=True, kw_only=True)
class Moto(Emulator):
    aws_command: Path | None = None
    profiles: tuple[str, ...] = ()

    programs = Programs(__name__)
    memory_mb = 300
    own_errors: ClassVar[Mapping[str, str]] = {
        r"S3 bucket must have been previously created": "the state's bucket",
        r"(?i)AWS account ID not allowed": "the reporter's account",
    }

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        has_command = names_command(repro, "aws")
        return cls.of(repro, toolchain.wheels(_AWS_COMMAND, PYTHON) if has_command else None)

    @classmethod
    def of(cls, repro: Repro, aws_command: Path | None = None) -> Self:
        endpoints = state.endpoints(repro)
        variables = {
            **_MOTO_SETTINGS,
            "TFREPRO_WATCHED_ATTRIBUTES": _watched(repro.symptom),
            "TFREPRO_STATE_OBJECTS": json.dumps(state.objects(repro)),
            "TFREPRO_STATE_ENDPOINTS": " ".join(endpoints),
        }
        return cls(
            program=Program(name="moto", version=_VERSION, origin="PyPI"),
            is_real=False,
            site=Site(f"{__name__}.programs.moto_site", _REQUIREMENTS, variables, endpoints),
            profiles=state.profiles(repro),
            aws_command=aws_command,
        )

    @property
    def mounts(self) -> Mounts:
        return {"/opt/awscli": self.aws_command} if self.aws_command else {}

    @property
    def environment(self) -> Mapping[str, str]:
        return {
            "AWS_ACCESS_KEY_ID": "emulated",
            "AWS_SECRET_ACCESS_KEY": "emulated",
            "AWS_PROFILE": "",
            "AWS_EC2_METADATA_DISABLED": "true",
            "PATH": str(self.programs.inside / "bin") if self.aws_command else "",
        }

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files("aws", blocks, lambda found: _changes(found.block, cli))

    def reset(self, sandbox: Sandbox) -> None:
        if self.profiles:
            sandbox.chore(self.programs.script("profiles.sh", *self.profiles))


DECLARATION = Declaration(
    providers=_PROVIDERS,
    placeholders={"AWS_DEFAULT_REGION": "us-east-1"},
    replays_schemas=True,
    is_also_needed=lambda repro: bool(used_stores(repro, "s3")),
    portable=Moto.of,
    fetch=Moto.fetch,
)
