"""Short ways to write repros, and to start the command."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.forking import run_forked
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command
from tfrepro.model.versions import Versions

PROJECT = Path(__file__).parents[2]
RACE = PROJECT / "examples/race.md"
TFREPRO = str(Path(sys.executable).with_name("tfrepro"))
_AT_START = dict(os.environ)
_SECONDS = 600


def repro_of(config, *steps, version="1.9.8", providers=None, **fields):
    """A step that is a string is a Terraform command."""
    return Repro(
        files=config if isinstance(config, dict) else {"main.tf": config},
        steps=[Command(args=shlex.split(s)) if isinstance(s, str) else s for s in steps],
        versions=Versions(version=version, providers=providers or {}),
        **fields,
    )


def local_exec(script):
    return f"""
resource "terraform_data" "stranger" {{
  provisioner "local-exec" {{
    command = {json.dumps(script).replace("${", "$${")}
  }}
}}
"""


def until_interrupted(script):
    """A provisioner that runs the script and then waits for Terraform to stop it.

    One that died of the signal itself could end the apply before Terraform has seen its own.
    """
    return local_exec(f"trap '' INT; {script}; exec sleep 100")


def tfrepro(*args, env=None, program=TFREPRO, **options):
    """Runs the command in a process of its own."""
    command, environment = [program, *map(str, args)], os.environ | (env or {})
    # Python reads its own variables only as it starts.
    sets_up_python = any(
        name.startswith("PYTHON") and value != _AT_START.get(name)
        for name, value in environment.items()
    )
    if program == TFREPRO and options.keys() <= {"cwd", "input"} and not sets_up_python:
        return run_forked(command, env=environment, timeout=_SECONDS, **options)
    return subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=_SECONDS, **options
    )


def result_of(*args, **options):
    done = tfrepro("run", *args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
