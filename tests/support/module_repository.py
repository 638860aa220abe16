"""A module's git repository, with a bug that comes and goes, and reports of that bug."""

import os
import subprocess
from pathlib import Path

ADDRESS = "your-org/your-module/aws"
_MODULE = """variable "name" {
  type = string
}
variable "subnets" {
  type    = list(string)
  default = []
}

locals {
  first = FIRST
}
output "first" { value = local.first }
"""
SOUND = _MODULE.replace("FIRST", "one(var.subnets)")
BROKEN = _MODULE.replace("FIRST", "var.subnets[0]")
FIXED = _MODULE.replace("FIRST", "try(var.subnets[0], null)")
EXAMPLE = 'module "net" {\n  source = "../../"\n  name   = "demo"\n}\n'


class ModuleRepository:
    def __init__(self, path: Path, origin=None):
        self.path = path
        # The hash of each commit, by its subject.
        self.commits = {}
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "master")
        if origin:
            self.git("remote", "add", "origin", origin)

    def git(self, *words, **variables):
        environment = {name: v for name, v in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **variables}
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", "-C", self.path, *who, *words]
        done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, files):
        """A `Path` makes a link to it."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, subject, files, tag=None, day=None):
        self.write(files)
        self.git("add", "-A")
        when = {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z"} if day else {}
        self.git("commit", "-q", "--allow-empty", "-m", subject, **when)
        if tag:
            self.git("tag", "-a", "-m", tag, tag)
        self.commits[subject] = self.git("rev-parse", "HEAD")
        return self.commits[subject]

    def flag(self, ref=None):
        return f"{ADDRESS}={self.path}" + (f"@{ref}" if ref else "")


def module_repository(path, *, fixed=True, origin=None):
    """v2.0.0 is sound, v2.1.0 and v2.2.0 are broken, and v2.3.0, if it is there, is fixed."""
    made = ModuleRepository(path, origin)
    made.commit("Start", {"main.tf": SOUND, "examples/minimal/main.tf": EXAMPLE}, "v2.0.0")
    made.commit("Add a README", {"README.md": "A network.\n"})
    made.commit("Take the first subnet", {"main.tf": BROKEN})
    made.commit("Release 2.1.0", {"CHANGELOG.md": "2.1.0\n"}, "v2.1.0")
    made.commit("Release 2.2.0", {"CHANGELOG.md": "2.2.0\n"}, "v2.2.0")
    if fixed:
        made.commit("Allow no subnets", {"main.tf": FIXED})
        made.commit("Release 2.3.0", {"CHANGELOG.md": "2.3.0\n"}, "v2.3.0")
    return made


def call(source, version=None):
    pinned = f'  version = "{version}"\n' if version else ""
    body = f'  source  = "{source}"\n{pinned}\n  name    = "demo"\n  subnets = []\n'
    return f'```hcl\nmodule "net" {{\n{body}}}\n```'


def report(code, version="2.1.0", steps="terraform init && terraform plan"):
    return f"""# Invalid index when `subnets` is empty

## Versions

- Module version [Required]: {version}
- Terraform version: 1.9.8

## Reproduction Code [Required]

{code}

Steps to reproduce the behavior:

{steps}

## Actual behavior

```
│ Error: Invalid index
│
│   on ../../main.tf line 10, in locals:
│   10:   first = var.subnets[0]
│
│ The given key does not identify an element in this collection value: the collection has no
│ elements.
```
"""


REPORTS = {
    "registry": report(call(ADDRESS, "2.1.0")),
    "relative": report(call("../../")),
    "example": report(
        "Just your own `examples/minimal`, unchanged.",
        "master",
        "```\ncd examples/minimal\nterraform init\nterraform plan\n```",
    ),
}
