"""Projects with a bug, and with private words in every place that a project has for one."""

import base64
import random
import shlex
from dataclasses import dataclass, field

from tests.support.leaks import leaked
from tests.support.own_machine import MOTO, write

ROOT = "live"
_IN_A_FILE = 50


@dataclass
class Project:
    words: list[str]
    files: dict[str, str]
    # Shell lines that bring the project to where the bug shows.
    history: list[str]
    command: list[str]
    env: dict[str, str]
    # For `tfrepro capture`.
    flags: list[str] = field(default_factory=list)
    version: str = "1.9.8"
    providers: dict[str, str] = field(default_factory=dict)

    def set_up(self, machine, folder):
        """Gives the folder of the root module."""
        machine.install(self.version, self.providers)
        root = write(folder, self.files) / ROOT
        for line in self.history:
            machine.run(root, line, self.env)
        machine.take_calls()
        return root

    def leaks_in(self, data):
        """The words in any case, also as base64 or hex, however these are aligned."""
        cases = [case(word) for word in self.words for case in (str, str.upper, str.title)]
        spellings = [*cases, *(text.encode().hex() for text in cases)]
        for text in cases:
            shifted = (base64.b64encode(b"\0" * shift + text.encode()) for shift in range(3))
            spellings += [encoded[4:-4].decode() for encoded in shifted]
        return sorted({*leaked(data, spellings), *leaked(data.lower(), spellings)})


def _words(chance, count):
    def syllable():
        return chance.choice("bdfgklmnprstvz") + chance.choice("aeiou")

    return ["".join(syllable() for _ in range(6)) for _ in range(count)]


def _filler(chance, words, number):
    name, remark, key, value, secret = chance.sample(words, 5)
    earlier = f"terraform_data.part_{chance.randrange(number)}.id" if number else "null"
    wrapped = f'{chance.choice(["upper", "base64encode", "sha1"])}("{value}")'
    return f"""\
# Ask {remark.title()} before changing this.
resource "terraform_data" "part_{number}" {{
  input = {{
    name     = "${{local.prefix}}-{name}-{number}"
    {key} = {wrapped}
    password = "{secret}-{chance.getrandbits(48):x}"
    after    = {earlier}
  }}
}}

"""


def _base(seed, resources):
    """The first eight words are for the bug's own part to use too."""
    chance = random.Random(seed)
    words = _words(chance, 16)
    company, team, stage, owner, shared, note, *_ = words
    files = {
        f"{ROOT}/{company}.tf": f"""\
# Property of {company.upper()}.
variable "{team}" {{
  description = "As {owner} calls it."
  type        = string
}}

variable "{stage}" {{
  type = map(string)
}}

variable "{owner}" {{
  default = "nobody"
}}

locals {{
  prefix = "{company}-${{var.{team}}}-${{var.{owner}}}"
}}

module "{shared}" {{
  source = "../modules/{shared}"
  label  = var.{stage}["{note}"]
}}
""",
        f"{ROOT}/{stage}.tfvars": f'{team} = "{words[6]}"\n{stage} = {{ {note} = "{words[7]}" }}\n',
        f"modules/{shared}/{note}.txt": f"Written by {owner} of {company}.\n",
        f"modules/{shared}/main.tf": f"""\
variable "label" {{}}

resource "terraform_data" "{note}" {{
  input = "${{upper(var.label)}} ${{file("${{path.module}}/{note}.txt")}}"
}}

output "{note}" {{
  value = base64encode(var.label)
}}
""",
    }
    for number in range(resources):
        path = f"{ROOT}/{words[8 + number // _IN_A_FILE % 8]}_{number // _IN_A_FILE}.tf"
        files[path] = files.get(path, "") + _filler(chance, words, number)
    values = f"-var-file={stage}.tfvars"
    return Project(
        words=words,
        files=files,
        history=["terraform init", f"terraform apply -auto-approve {values}"],
        command=["terraform", "plan", values],
        env={f"TF_VAR_{owner}": words[8]},
    )


def _adding(project, name, text):
    project.history.append(f"printf %s {shlex.quote(text)} >{name}")


def error_that_needs_state(seed, resources):
    project = _base(seed, resources)
    company, team, _, _, shared, note, _, _, _, name, other, *_ = project.words
    project.files[f"{ROOT}/{name}.tf"] = f"""\
resource "terraform_data" "{name}" {{
  input            = {{ {other} = module.{shared}.{note} }}
  triggers_replace = [upper(var.{team}), sha1("{company}"), base64encode(local.prefix)]

  lifecycle {{
    prevent_destroy = true # {other} would never forgive us.
  }}
}}
"""
    project.command += ["-var", f"{team}={other}"]
    return project


def crash(seed, resources):
    project = _base(seed, resources)
    company, team, _, _, shared, note, _, _, _, name, other, *_ = project.words
    text = f"""\
locals {{
  {name} = {{
    (upper(var.{team})) = [sha1("{company}"), module.{shared}.{note}]
    {other} = ["{other}.{company}.example", terraform_data.part_0.output.after]
  }}
}}

output "{other}" {{
  value = transpose(local.{name})
}}
"""
    _adding(project, f"{name}.tf", text)
    return project


def aws_diff(seed, resources):
    """The stored state does not know of the drift, so only a refreshed one shows it."""
    project = _base(seed, resources)
    company, team, _, _, shared, note, _, _, _, name, other, *_ = project.words
    # It starts in a fifth of the time that today's releases take.
    project.providers = {"hashicorp/aws": "2.62.0"}
    project.files[f"{ROOT}/{name}.tf"] = f"""\
provider "aws" {{
  region = "us-east-1"

  endpoints {{
    cloudwatchlogs = "{MOTO}"
    iam            = "{MOTO}"
    sts            = "{MOTO}"
  }}

  skip_get_ec2_platforms = true
}}

variable "days" {{
  default = 7
}}

data "aws_caller_identity" "{company}" {{}}

resource "aws_cloudwatch_log_group" "{other}" {{
  name = "/{company}/{other}"
  tags = {{ Secret = base64encode("{other}") }}
}}

resource "aws_cloudwatch_log_group" "{name}" {{
  name              = "/{company}/${{data.aws_caller_identity.{company}.account_id}}/{name}"
  retention_in_days = var.days
  tags = {{
    Team    = upper(var.{team})
    {other} = sha1(module.{shared}.{note})
  }}
}}
"""
    drift = f"{project.history[-1]} -var days=14 -state-out=drifted && rm drifted"
    project.history.append(drift)
    project.flags = ["--change", f"aws_cloudwatch_log_group.{name}"]
    return project


def aws_read(seed):
    """No state shows drift by itself, so this needs what the API answered."""
    company, name = words = _words(random.Random(seed), 2)
    config = f"""\
provider "aws" {{
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_requesting_account_id  = true

  endpoints {{
    logs = "{MOTO}"
  }}
}}

resource "aws_cloudwatch_log_group" "{name}" {{
  name              = "/{company}/{name}"
  retention_in_days = 14
}}
"""
    forget = """sed -i 's/"retention_in_days": 14/"retention_in_days": 7/' terraform.tfstate"""
    return Project(
        words=words,
        files={f"{ROOT}/{company}.tf": config},
        history=["terraform init", "terraform apply -auto-approve", forget],
        command=["terraform", "plan", "-refresh-only"],
        env={},
        # There is little to cut, and each run of this provider is slow.
        flags=["--change", f"aws_cloudwatch_log_group.{name}", "--budget", "1"],
        providers={"hashicorp/aws": "5.31.0"},
    )


def race_in_modules(seed, resources):
    project = _base(seed, resources)
    company, team, _, _, _, _, _, _, _, name, other, outer, inner, *_ = project.words
    project.providers = {"hashicorp/null": "3.2.3"}
    project.files |= {
        f"{ROOT}/providers.tf": 'provider "null" {}\n',
        f"modules/{outer}/main.tf": f"""\
variable "{team}" {{}}

module "{inner}" {{
  source = "./{inner}"
  {name} = base64encode(var.{team})
}}
""",
        f"modules/{outer}/{inner}/{company}.tf": f"""\
variable "{name}" {{}}

resource "null_resource" "{other}" {{}}

data "null_data_source" "{name}" {{
  for_each = toset([for n in range(24) : "{name}-${{n}}"])
  inputs   = {{ {company} = sha1(var.{name}) }}

  lifecycle {{
    postcondition {{
      condition     = self.has_computed_default != ""
      error_message = "{company.title()} ${{null_resource.{other}.id}} is not ready."
    }}
  }}
}}
""",
    }
    call = (
        f'module "{outer}" {{\n  source = "../modules/{outer}"\n  {team} = upper(var.{team})\n}}\n'
    )
    _adding(project, f"{outer}.tf", call)
    project.history.append("terraform init")
    project.flags = ["--expect", "is marked as having a change pending"]
    return project
