"""AWS, as moto behind a proxy that answers for AWS's own host names.

Providers keep their usual endpoints, so one recipe serves every generation, every alias and
module, and the `aws` command. Overrides only take back what would lead a provider elsewhere.
"""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tfrepro.emulators.needs import names_command
from tfrepro.emulators.overrides import Body, override_files, provider_blocks, unset
from tfrepro.emulators.protocol import FOLDER
from tfrepro.hcl.syntax import Block
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.symptoms import DiffSymptom, Symptom
from tfrepro.sandbox.backend import Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.templating import render
from tfrepro.toolchain.toolchain import Toolchain

PROVIDERS = ("hashicorp/aws",)

_VERSION = "5.2.7"
# moto's `server` extra, less the CloudFormation linter, which is half of it.
_EXTRAS = "apigateway,appsync,awslambda,cognitoidp,dynamodb,events,glue,s3,stepfunctions,xray"
_REQUIREMENTS = (
    f"moto[{_EXTRAS}]=={_VERSION}",
    "flask-cors==6.0.5",
    "flask==3.1.3",
    "werkzeug==3.1.9",
    "boto3==1.45.8",
    "botocore==1.45.8",
)
_AWS_COMMAND = ("awscli==1.45.11",)
# pip writes bytecode for the Python that runs it, and none can be written in the sandbox.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_PORT = 4577
_CERTIFICATE = FOLDER / "aws.pem"
_MAX_GAPS = 5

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


def _watched(symptom: Symptom) -> dict[str, str]:
    """The attributes of a reported diff, each with its likely name in the API."""
    paths = symptom.attributes if isinstance(symptom, DiffSymptom) else ()
    names = (name for path in paths for name in re.findall(r"[a-z][a-z0-9_]+", path)[-1:])
    return {name: name.replace("_", "") for name in names}


@dataclass(frozen=True)
class Moto:
    python: Path
    packages: Path
    aws_command: Path | None
    watched: Mapping[str, str]

    program: ClassVar = Program(name="moto", version=_VERSION, origin="PyPI")
    memory_mb: ClassVar = 300
    is_real: ClassVar = False

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        return cls(
            toolchain.environment([f"python={PYTHON}"]),
            toolchain.wheels(_REQUIREMENTS, PYTHON),
            toolchain.wheels(_AWS_COMMAND, PYTHON) if names_command(repro, "aws") else None,
            _watched(repro.symptom),
        )

    @property
    def mounts(self) -> Mounts:
        command = {"/opt/awscli": self.aws_command} if self.aws_command else {}
        return {"/opt/python": self.python, "/opt/moto": self.packages, **command}

    @property
    def environment(self) -> Mapping[str, str]:
        return {
            "HTTPS_PROXY": f"http://127.0.0.1:{_PORT}",
            "SSL_CERT_FILE": str(_CERTIFICATE),
            "AWS_ACCESS_KEY_ID": "emulated",
            "AWS_SECRET_ACCESS_KEY": "emulated",
            "AWS_PROFILE": "",
            "AWS_EC2_METADATA_DISABLED": "true",
            "PATH": str(FOLDER),
        }

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), PROVIDERS)
        return override_files("aws", blocks, lambda found: _changes(found.block, cli))

    def start(self, sandbox: Sandbox) -> None:
        sandbox.serve(
            render(
                "emulators/aws/serve.sh.j2",
                port=_PORT,
                watched=self.watched,
                certificate=_CERTIFICATE,
                command=FOLDER / "aws" if self.aws_command else None,
            )
        )
        sandbox.chore(render("emulators/aws/await.sh.j2", port=_PORT), 180)

    def reset(self, sandbox: Sandbox) -> None:
        self._ask(sandbox, "RESET")

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        return tuple(self._ask(sandbox, "GAPS").splitlines()[:_MAX_GAPS])

    def _ask(self, sandbox: Sandbox, verb: str) -> str:
        return sandbox.chore(render("emulators/aws/ask.sh.j2", port=_PORT, verb=verb))
