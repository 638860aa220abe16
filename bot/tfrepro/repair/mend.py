"""The repairs that Terraform's own diagnostics call for."""

from tfrepro.model.observation import StepRecord
from tfrepro.model.repro import Repro


def mend(repro: Repro, record: StepRecord, cli_version: str) -> Repro | None:
    return None
