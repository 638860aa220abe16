"""The user's own command, run for real, and what is made of it for the sandbox."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.own_machine import SERVED, snapshot, write
from tfrepro.capture.command import parse_command
from tfrepro.capture.confirming import NotCaptured, confirmed, failure_of_apply
from tfrepro.capture.gathering import gather
from tfrepro.capture.symptom import symptom_of
from tfrepro.errors import BadInput

pytestmark = pytest.mark.sandbox

GUARDED = """
variable "size" { default = "small" }
resource "terraform_data" "disk" {
  triggers_replace = [var.size, terraform.workspace]
  lifecycle { prevent_destroy = true }
}
"""


def gathered(machine, folder, *words, env=None, typed=""):
    """Checks, whatever the end, that nothing in or beside the project has changed."""
    environment = os.environ | machine.env | (env or {})
    before = snapshot(folder.parent)
    machine.take_calls()
    try:
        return gather(parse_command(words, environment, folder), typed, environment)
    finally:
        assert snapshot(folder.parent) == before
        assert not machine.working_copies


def replayed(lab, found, expect=None):
    return confirmed(lab, found, symptom_of(found, expect, None, None), 1).repro


def test_a_tangled_project_is_replayed_and_left_as_it_was(machine, lab, tmp_path):
    root = tmp_path / "envs/prod"
    write(
        tmp_path,
        {
            "envs/prod/main.tf": f"""
terraform {{
  backend "local" {{ workspace_dir = "{tmp_path}/states" }}
}}
variable "a" {{}}
variable "b" {{ type = list(number) }}
variable "c" {{}}
variable "d" {{}}
variable "e" {{ type = any }}
module "near" {{ source = "../../linked/near" }}
module "far" {{ source = "{tmp_path}/far" }}
resource "terraform_data" "kept" {{ input = "stored" }}
output "all" {{
  value = join(" ", [
    var.a, var.b[1], var.c, var.d, var.e.k, local.shared, terraform.workspace,
    terraform_data.kept.output, module.near.text, module.far.text,
    file("{root}/own.txt"), file("../../notes/${{var.d}}.txt"),
  ])
}}
""",
            "envs/prod/own.txt": "own",
            "envs/prod/terraform.tfvars": 'c = "lost"\r\nd = "lost"\r\nundeclared = 1\r\n',
            "envs/prod/z.auto.tfvars.json": '{"c": "auto"}',
            "envs/prod.tfvars": 'd = "file"\ne = { k = "lost" }\n',
            "shared.tf": 'locals { shared = "linked" }\n',
            "notes/file.txt": "computed",
            "real/near/main.tf": 'output "text" { value = file("${path.module}/../up.txt") }\n',
            "real/up.txt": "up",
            "far/main.tf": 'output "text" { value = "far" }\n',
        },
    )
    (root / "shared.tf").symlink_to(tmp_path / "shared.tf")
    (root / "loop").symlink_to(root)
    (tmp_path / "linked").symlink_to("real")
    env = {"TF_DATA_DIR": str(tmp_path / "data"), "TF_VAR_a": "old", "TF_VAR_b": "[1, 2]"}
    setting_up = "terraform init && terraform workspace new blue && terraform apply -auto-approve"
    machine.run(root, f"{setting_up} -var-file=../prod.tfvars", env)
    env |= {
        "TF_VAR_a": "env",
        "TF_CLI_ARGS_plan": f"-var-file=../prod.tfvars -out={root}/saved",
        "TF_LOG": "trace",
        "TF_LOG_PATH": str(root / "log"),
    }
    words = ("terraform", "-chdir=prod", "plan", "-var", 'e={k="flag"}', "-out", "mine")
    before = snapshot(tmp_path)
    found = gathered(machine, root.parent, *words, env=env)

    assert snapshot(tmp_path) == before
    text = "env 2 auto file flag linked blue stored up far own computed"
    assert text in found.printed.output
    assert [call.split()[0] for call in machine.take_calls()] == ["plan", "version"]
    repro = replayed(lab, found, text)
    assert str(repro.steps[-1]) == "terraform plan -refresh=false"
    assert str(tmp_path) not in repro.model_dump_json()


@pytest.fixture
def backend(machine):
    """An `http` backend. Gives the methods of its requests."""
    methods, stored = [], [b""]

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            methods.append(self.command)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            stored[0] = body if self.command == "POST" else stored[0]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(stored[0] if self.command == "GET" else b"")

        do_GET = do_POST = do_LOCK = do_UNLOCK = answer

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = machine.listener
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield methods
    server.shutdown()


def test_a_remote_state_is_only_read_even_for_apply_and_console(machine, lab, backend, tmp_path):
    settings = " ".join(f"-backend-config={n}address={SERVED}" for n in ("", "lock_", "unlock_"))
    root = write(tmp_path / "p", {"main.tf": 'terraform {\n backend "http" {}\n}' + GUARDED})
    machine.run(root, f"terraform init {settings} && terraform apply -auto-approve")
    backend.clear()

    found = gathered(machine, root, "terraform", "apply", "-auto-approve", "-var=size=big")
    assert replayed(lab, found).symptom.summary == "Instance cannot be destroyed"
    assert not any(call.startswith("apply") for call in machine.take_calls())
    typed = "terraform_data.disk.triggers_replace[0]\n"
    found = gathered(machine, root, "terraform", "console", typed=typed)
    assert replayed(lab, found, '"small"').steps[-1].stdin == typed
    assert set(backend) == {"GET"}


def test_data_sources_are_frozen_for_each_instance_with_their_types(machine, lab, tmp_path):
    def state(*names):
        value = {"value": names, "type": ["set", "string"]}
        return json.dumps({"version": 4, "serial": 1, "outputs": {"names": value}})

    root = write(
        tmp_path / "p",
        {
            "main.tf": """
module "zone" {
  for_each = toset(["east", "west"])
  source   = "./zone"
  name     = each.key
}
output "all" { value = join(",", [for zone in module.zone : zone.names]) }
""",
            "zone/main.tf": """
variable "name" {}
module "inner" {
  source = "./inner"
  name   = var.name
}
output "names" { value = module.inner.names }
""",
            "zone/inner/main.tf": """
variable "name" {}
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "${var.name}.state" }
}
data "terraform_remote_state" "west" {
  count   = var.name == "west" ? 1 : 0
  backend = "local"
  config  = { path = "${var.name}.state" }
}
resource "terraform_data" "each" {
  for_each   = data.terraform_remote_state.net.outputs.names
  depends_on = [data.terraform_remote_state.net]
}
output "names" {
  value = "${join("+", keys(terraform_data.each))}${length(data.terraform_remote_state.west[*])}"
}
""",
            "east.state": state("a", "${b}"),
            "west.state": state("c"),
        },
    )
    repro = replayed(lab, gathered(machine, root, "terraform", "plan"), '"${b}+a0,c1"'[3:])
    assert "terraform_remote_state" not in "".join(repro.files.values()).replace("data_terr", "")
    assert not repro.notes


def test_an_apply_happens_only_in_the_sandbox(machine, lab, tmp_path):
    config = f"""
resource "terraform_data" "a" {{
  provisioner "local-exec" {{ command = "touch {tmp_path}/applied; true" }}
  lifecycle {{
    postcondition {{
      condition     = self.id == ""
      error_message = "No id."
    }}
  }}
}}
"""
    found = gathered(machine, write(tmp_path / "p", {"main.tf": config}), "terraform", "apply")
    assert symptom_of(found, None, None, None) is None
    assert failure_of_apply(lab, found).summary == "Resource postcondition failed"
    assert not (tmp_path / "applied").exists()


def test_a_symptom_that_needs_the_users_machine_is_explained(machine, lab, tmp_path):
    (tmp_path / "elsewhere").write_text("not a number")
    config = f'output "n" {{ value = tonumber(file("{tmp_path}/elsewhere")) }}'
    found = gathered(machine, write(tmp_path / "p", {"main.tf": config}), "terraform", "plan")
    with pytest.raises(NotCaptured, match=r"(?s)does not show in the sandbox.*Nothing was written"):
        replayed(lab, found)


def test_init_neither_migrates_nor_writes_a_lock_file(machine, tmp_path):
    machine.install("1.9.8", {"hashicorp/null": "3.2.3"})
    root = write(tmp_path / "p", {"main.tf": GUARDED})
    machine.run(root, "terraform apply -auto-approve")
    write(root, {"more.tf": 'resource "null_resource" "a" {}'})
    found = gathered(machine, root, "terraform", "init", "-upgrade")
    assert found.versions.providers == {"hashicorp/null": "3.2.3"}

    moved = f'terraform {{\n backend "local" {{ path = "{tmp_path}/moved.tfstate" }}\n}}'
    with pytest.raises(BadInput, match="would migrate your state"):
        gathered(machine, write(root, {"backend.tf": moved}), "terraform", "init")


@pytest.mark.parametrize("block", ["cloud {}", 'backend "remote" {}'])
def test_remote_execution_is_refused_before_anything_runs(machine, tmp_path, block):
    root = write(tmp_path / "p", {"main.tf": f"terraform {{\n  {block}\n}}\n"})
    with pytest.raises(BadInput, match="remote execution"):
        gathered(machine, root, "terraform", "plan")
    assert not machine.take_calls()


def test_a_missing_value_is_no_bug(machine, tmp_path):
    root = write(tmp_path / "p", {"main.tf": 'variable "a" {}'})
    with pytest.raises(BadInput, match="needs a value"):
        symptom_of(gathered(machine, root, "terraform", "plan"), None, None, None)


def test_the_state_is_refreshed_although_no_plan_is_saved(machine, tmp_path):
    def network(name):
        outputs = {"name": {"value": name, "type": "string"}}
        return {"net.state": json.dumps({"version": 4, "serial": 1, "outputs": outputs})}

    config = """
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.state" }
}
"""
    root = write(tmp_path / "p", {"main.tf": config, **network("stale")})
    machine.run(root, "terraform apply -auto-approve -state=../kept.tfstate")
    write(root, {"bad.tf": 'output "a" { value = 1 + "a" }', **network("fresh")})
    found = gathered(machine, root, "terraform", "plan", "-state=../kept.tfstate")
    assert any("-refresh-only" in call for call in machine.take_calls())
    assert "stale" in json.dumps(found.stored)
    assert "fresh" in json.dumps(found.refreshed)


@pytest.mark.slow
def test_a_data_source_writes_only_into_the_copy(machine, tmp_path):
    machine.install("1.9.8", {"hashicorp/archive": "2.4.2"})
    root = tmp_path / "p"
    blocks = (
        f'data "archive_file" "z{n}" {{\n type = "zip"\n source_file = "main.tf"\n'
        f' output_path = "{path}"\n}}\n'
        for n, path in enumerate([f"{root}/a.zip", "out/b.zip", "../c.zip", "${var.to}/d.zip"])
    )
    write(root, {"main.tf": 'variable "to" {}\n' + "".join(blocks)})
    (tmp_path / "built").mkdir()
    (root / "out").symlink_to(tmp_path / "built")
    machine.run(root, "terraform init")
    found = gathered(machine, root, "terraform", "plan", f"-var=to={root}")
    assert (found.printed.status, len(found.refreshed["resources"])) == (0, 4)


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "version"), [("terraform", "0.13.7"), ("opentofu", "1.11.5")])
def test_other_releases(machine, lab, tmp_path, tool, version):
    machine.install(version, tool=tool)
    program = "tofu" if tool == "opentofu" else tool
    config = 'variable "n" { default = 0 }\noutput "a" { value = ["x"][var.n] }\n'
    root = write(tmp_path / "p", {"main.tf": config})
    machine.run(root, f"{program} apply -auto-approve")
    repro = replayed(lab, gathered(machine, root, program, "plan", "-var=n=1"))
    assert (repro.versions.tool, repro.versions.version) == (tool, version)
    assert repro.symptom.summary == "Invalid index"
