"""What `shrink` costs on a large project with state: `python -m bench.shrinking [RESOURCES]`."""

import json
import resource
import sys
import time

from tfrepro.lab.lab import Lab
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Versions
from tfrepro.searches.shrinking.shrink import shrink
from tfrepro.settings import Settings

_CHAIN = 20


def project(resources: int) -> Repro:
    """Ten lines for each resource, in chains. An output fails on what the last one has stored."""
    blocks, entries = [], []
    for n in range(resources):
        before = f"terraform_data.r{n - 1}" if n % _CHAIN else None
        blocks.append(
            f'variable "v{n}" {{\n  default = "secret-{n}"\n}}\n\n'
            f'resource "terraform_data" "r{n}" {{\n  input = var.v{n}\n\n'
            f"  triggers_replace = {f'{before}.id' if before else 'null'}\n}}\n"
        )
        stored = {"value": f"secret-{n}", "type": "string"}
        trigger = {"value": f"id-{n - 1}", "type": "string"} if before else None
        attributes = {"id": f"id-{n}", "input": stored, "output": stored}
        instance = {
            "schema_version": 0,
            "attributes": {**attributes, "triggers_replace": trigger},
            "dependencies": [before] if before else [],
        }
        names = {"mode": "managed", "type": "terraform_data", "name": f"r{n}"}
        provider = 'provider["terraform.io/builtin/terraform"]'
        entries.append({**names, "provider": provider, "instances": [instance]})
    blocks.append(
        f'output "n" {{\n  value = tonumber(terraform_data.r{resources - 1}.output)\n}}\n'
    )
    state = {"version": 4, "terraform_version": "1.9.8", "serial": 1, "resources": entries}
    return Repro(
        files={"main.tf": "\n".join(blocks), "terraform.tfstate": json.dumps(state)},
        steps=(Command(args=("plan", "-refresh=false")),),
        versions=Versions(version="1.9.8"),
        symptom=ErrorSymptom(summary="Invalid function argument"),
    )


def main() -> None:
    print("| Resources | Lines | Tried | Runs | Seconds | Own CPU seconds | Own peak MB |")
    print("|---|---|---|---|---|---|---|")
    for resources in map(int, sys.argv[1:] or (200, 2000)):
        started = time.process_time()
        with Lab(Settings()) as lab:
            found = shrink(lab, project(resources), Request())
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(
            f"| {resources} | {found.before.lines} to {found.after.lines} | {found.tried} "
            f"| {found.runs} | {found.seconds:.0f} | {time.process_time() - started:.1f} "
            f"| {megabytes} |"
        )


if __name__ == "__main__":
    main()
