"""A repro with private words planted all over it, and a search for them in every form."""

import base64
import hashlib
import json
import re

from tests.searches.shrinking.projects import entry, state_of
from tests.support.building import repro_of
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import DiffSymptom


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


def planted(a, b, c):
    """Its one change is from `old-B` to `new-B`. All else agrees with the state."""
    made = [
        a.upper(),
        in_base64(f"user={b}"),
        hashlib.sha1(f"{a}-{c}".encode()).hexdigest(),
        hashlib.sha256(b.upper().encode()).hexdigest()[:12],
        json.dumps(
            {"Owner": c.title(), "arn": f"arn:aws:iam::731942865013:role/{a}"}, separators=",:"
        ),
        "10.77.3.0/24",
        f"{a}{c}1",
        f"{a}_007",
        f"hello\n{b}\n",
    ]
    module = f'''# Written for {a.title()} Ltd.
variable "{a}_name" {{}}
resource "terraform_data" "{c}" {{
  input = join("|", [
    upper(var.{a}_name),
    base64encode("user={b}"),
    sha1("${{var.{a}_name}}-{c}"),
    substr(sha256(upper("{b}")), 0, 12),
    jsonencode({{ Owner = "{c.title()}", arn = "arn:aws:iam::731942865013:role/{a}" }}),
    cidrsubnet("10.77.0.0/16", 8, 3),
    "${{var.{a}_name}}{c}${{1}}",
    format("%s_%03d", regex("^[a-z0-9]+\\\\b", var.{a}_name), 7),
    <<-{c.upper()}
      hello
      {b}
    {c.upper()}
  ])
}}
resource "terraform_data" "{b}" {{
  input = "new-{b}"
}}
'''
    entries = [
        entry(c, "|".join(made), module=f"module.{a}"),
        entry(b, f"old-{b}", module=f"module.{a}"),
    ]
    entries[0]["instances"][0]["private"] = in_base64(json.dumps({"token": c}))
    files = {
        "main.tf": f'variable "{b}" {{}}\nvariable "{c}" {{}}\n'
        f'module "{a}" {{\n  source = "./{b}/{c}"\n  {a}_name = var.{b}\n}}\n',
        f"{b}/{c}/{a}.tf": module,
        f"{c}.tfvars": f'{b} = "{a}"\n',
        f"terraform.tfstate.d/{c}/terraform.tfstate": state_of(*entries, lineage=b.encode().hex()),
    }
    env = {"TF_WORKSPACE": c, f"TF_VAR_{c}": a}
    steps = [Command(args=args, env=env) for args in (["init"], ["plan", f"-var-file={c}.tfvars"])]
    symptom = DiffSymptom(address=f"module.{a}.terraform_data.{b}", action="update", quote=a)
    binaries = {f"{a}.zip": in_base64(b)}
    return repro_of(files, *steps, symptom=symptom, title=a, source=b, binaries=binaries)


def leaks(repro, *words):
    """Those that it holds in any case, in hex, hashed, or in base64 at any offset."""
    text = repro.model_dump_json()
    blobs = [blob[at:] for blob in re.findall(r"[A-Za-z0-9+/]{6,}", text) for at in range(4)]
    decoded = b" ".join(base64.b64decode(blob[: len(blob) // 4 * 4]) for blob in blobs)
    everything = (text.encode() + decoded).lower()

    def forms(word):
        for raw in (word.encode(), word.upper().encode()):
            yield from (raw.lower(), raw.hex().encode())
            yield from (hashlib.new(n, raw).hexdigest()[:12].encode() for n in ("sha1", "sha256"))

    return [word for word in words if any(form in everything for form in forms(word))]
