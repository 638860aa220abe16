import json
import subprocess
import sys

import pytest

from tests.support.site import RATE_LIMITED, Page, dead_address
from tfrepro.errors import Failure
from tfrepro.fetch.addresses import InRegistry, OnGitHub, address_of
from tfrepro.fetch.modules import vendor_if_possible, vendor_modules
from tfrepro.fetch.packages import MAX_PACKAGES
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit
from tfrepro.model.symptoms import ErrorSymptom
from tfrepro.model.versions import Versions
from tfrepro.settings import Settings

BODY = 'output "name" { value = "net" }\n'
NET = "github.com/acme/net?ref=v1.0.0"


def call(source, version=None):
    pin = f'  version = "{version}"\n' if version else ""
    return f'module "m" {{\n  source = "{source}"\n{pin}}}\n'


@pytest.fixture
def vendor(hosts):
    def vendored(main, sources="official", **fields):
        files = main if isinstance(main, dict) else {"main.tf": main}
        return vendor_modules(Repro(files=files, **fields), Settings(sources=sources), hosts)

    return vendored


@pytest.fixture(autouse=True)
def registries(site, push):
    """acme/net/aws in both registries, each of which gives its location in its own way."""
    versions = ["1.0.0", "1.10.0", "1.2.0", "2.0.0-beta1"]
    for host in ("terraform_registry", "opentofu_registry"):
        site.pages[f"/{host}/.well-known/terraform.json"] = {"modules.v1": f"/{host}/m/"}
        listed = [{"version": version} for version in versions]
        site.pages[f"/{host}/m/acme/net/aws/versions"] = {"modules": [{"versions": listed}]}
    for version in versions:
        location = f"git::https://github.com/acme/net?ref=v{version}"
        path = f"m/acme/net/aws/{version}/download"
        site.pages[f"/terraform_registry/{path}"] = Page(b"", 204, {"X-Terraform-Get": location})
        site.pages[f"/opentofu_registry/{path}"] = {"location": location}
        files = {
            "main.tf": BODY,
            "files/init.sh": "true",
            "README.md": "",
            "examples/a/main.tf": "",
        }
        files |= {"modules/a/main.tf": call("../b"), "modules/b/main.tf": BODY}
        push("acme/net", f"v{version}", files)


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("acme/net/aws", InRegistry("acme/net/aws", "")),
        ("registry.terraform.io/acme/net/aws//modules/a", InRegistry("acme/net/aws", "modules/a")),
        ("github.com/acme/net", OnGitHub("acme/net", "", "")),
        ("github.com/acme/net/sub", OnGitHub("acme/net", "", "sub")),
        ("git::https://github.com/a/b.git//x/y?depth=1&ref=f/1", OnGitHub("a/b", "f/1", "x/y")),
        ("git@github.com:a/b.git?ref=v1", OnGitHub("a/b", "v1", "")),
        ("git::ssh://git@github.com/a/b.js.git//x", OnGitHub("a/b.js", "", "x")),
        ("https://github.com/a/b/archive/v1.zip//b-1/x", OnGitHub("a/b", "v1", "x")),
        ("https://api.github.com/repos/a/b/tarball/v1//*?archive=tgz", OnGitHub("a/b", "v1", "")),
    ],
)
def test_spellings_of_a_source(source, address):
    assert address_of(source) == address


@pytest.mark.parametrize("tool", ["terraform", "opentofu"])
def test_a_registry_module_is_copied_and_disclosed(site, vendor, tool):
    repro = vendor(call("acme/net/aws", "1.2.0"), versions=Versions(tool=tool))
    home = "vendor/acme-net-aws-1.2.0"
    assert repro.files == {
        "main.tf": f'module "m" {{\n  source = "./{home}"\n  \n}}\n',
        f"{home}/main.tf": BODY,
        f"{home}/files/init.sh": "true",
    }
    (note,) = repro.notes
    assert (note.kind, note.doubt) == ("repair", False)
    assert '-  version = "1.2.0"' in note.diff
    assert all(path.startswith(f"/{tool}_") for path in site.asked if "_registry" in path)


def test_a_range_takes_the_newest_stable_version_and_casts_doubt(vendor):
    (note,) = vendor(call("acme/net/aws", ">= 1")).notes
    assert "acme/net/aws 1.10.0" in note.text and note.doubt


def test_a_symptom_in_init_casts_doubt(vendor):
    repro = vendor(call(NET), steps=(Command(args=("init",)),), symptom=ErrorSymptom(step=1))
    assert repro.notes[0].doubt


def test_a_subfolder_brings_the_modules_beside_it(vendor):
    repro = vendor({"envs/dev/main.tf": call("acme/net/aws//modules/a", "1.0.0")})
    home = "vendor/acme-net-aws-1.0.0/modules"
    assert f'"../../{home}/a"' in repro.files["envs/dev/main.tf"]
    assert repro.files.keys() == {"envs/dev/main.tf", f"{home}/a/main.tf", f"{home}/b/main.tf"}


def test_a_submodule_brings_the_files_that_it_reads_from_outside(push, vendor):
    main = """locals {
      a = file("${path.module}/../../policy.json")
      b = templatefile("${path.module}/../../templates/${var.os}.tpl", {})
      c = file(format("%s/../b/data.txt", path.module))
    }
    """
    wanted = {"m/a/main.tf": main, "policy.json": "", "templates/x.tpl": "", "m/b/data.txt": ""}
    unused = dict.fromkeys(("main.tf", "other.json", "m/b/main.tf", "templates/README.md"), "")
    push("acme/eks", "v1", wanted | unused)
    files = vendor(call("github.com/acme/eks//m/a?ref=v1")).files
    assert files.keys() == {"main.tf", *(f"vendor/acme-eks-v1/{path}" for path in wanted)}


@pytest.mark.parametrize(
    ("constraint", "version"),
    [("~> 1", "3.0.0"), ("~>1, < 3", "1.10.0"), ("~> 1.0", "1.10.0"), ("~> 1.2.0", "1.2.0")],
)
def test_a_modules_constraint_is_read_as_terraform_reads_it(site, vendor, constraint, version):
    home = "/terraform_registry/m/acme/net/aws"
    site.pages[f"{home}/versions"]["modules"][0]["versions"].append({"version": "3.0.0"})
    site.pages[f"{home}/3.0.0/download"] = site.pages[f"{home}/1.0.0/download"]
    assert f"acme/net/aws {version}," in vendor(call("acme/net/aws", constraint)).notes[0].text


@pytest.mark.parametrize("page", [RATE_LIMITED, Page(status=429), Page(status=502)])
@pytest.mark.parametrize(
    "paths",
    [
        ["/terraform_registry/m/acme/net/aws/versions"],
        ["/api/repos/acme/net/tarball/v1.0.0", "/github/acme/net/archive/v1.0.0.tar.gz"],
    ],
)
def test_passing_trouble_is_a_failure_of_ours(site, vendor, paths, page):
    site.pages |= dict.fromkeys(paths, page)
    with pytest.raises(Failure, match=r"^the module acme/net/aws could not be fetched just now"):
        vendor(call("acme/net/aws", "1.0.0"))


def test_with_no_network_a_module_fails_a_run_and_is_left_by_extract(monkeypatch):
    repro = Repro(files={"main.tf": call(NET)})
    with dead_address() as nowhere:
        monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
        monkeypatch.setenv("GITHUB_API_URL", nowhere)
        assert vendor_if_possible(repro, Settings()) == repro
        with pytest.raises(Failure, match="cannot be reached"):
            vendor_modules(repro, Settings())


def test_fetching_can_be_turned_off(site, hosts):
    repro = vendor_modules(Repro(files={"main.tf": call(NET)}), Settings(fetch=False), hosts)
    assert "turned off by the setting `fetch`" in repro.unavailable[0]
    assert site.asked == []


def test_modules_that_call_each_other_are_fetched_once(site, push, vendor):
    push("acme/a", "", {"main.tf": call("github.com/acme/b")})
    push("acme/b", "", {"main.tf": call("github.com/acme/a")})
    repro = vendor(call("github.com/acme/a"))
    assert repro.files["vendor/acme-b-default/main.tf"] == call("../acme-a-default")
    assert site.asked.count("/api/repos/acme/a/tarball") == 1
    assert vendor(repro.files).files == repro.files


def test_an_endless_chain_stops_at_the_limit(push, vendor):
    for number in range(MAX_PACKAGES + 1):
        push(f"acme/m{number}", "", {"main.tf": call(f"github.com/acme/m{number + 1}")})
    assert "the limit is 20 packages" in vendor(call("github.com/acme/m0")).unavailable[0]


def test_edits_and_variants_bring_their_own_modules(vendor):
    repro = vendor(
        call("acme/net/aws", "1.0.0"),
        steps=(Edit(files={"main.tf": call("acme/net/aws", "1.2.0")}),),
        variants=({"main.tf": call("acme/net/aws", "1.0.0")}, {"main.tf": call("acme/no/aws")}),
    )
    assert "vendor/acme-net-aws-1.2.0/main.tf" in repro.steps[0].files.keys() - repro.files.keys()
    assert repro.variants[0] == {"main.tf": repro.files["main.tf"]}
    assert repro.unavailable == ()


def test_json_syntax_and_test_files(vendor):
    document = {"module": [{"m": {"source": "acme/net/aws", "version": "1.0.0"}}]}
    test = f'run "setup" {{\n{call("acme/net/aws", "1.0.0")}}}\n'
    files = vendor({"main.tf.json": json.dumps(document), "tests/a.tftest.hcl": test}).files
    home = "./vendor/acme-net-aws-1.0.0"
    assert json.loads(files["main.tf.json"]) == {"module": [{"m": {"source": home}}]}
    assert f'"{home}"' in files["tests/a.tftest.hcl"]


def test_a_version_on_a_git_module_stays_the_reporters_mistake(vendor):
    assert vendor(call(NET, "1.0.0")).files["main.tf"] == call("./vendor/acme-net-v1.0.0", "1.0.0")


@pytest.mark.parametrize(
    ("main", "why"),
    [
        (call("acme/net/aws", "9.0.0"), "the registry has no version 9.0.0"),
        (call("acme/net/aws//absent"), "no configuration in absent"),
        (call("acme/net/aws//../.."), "outside the package"),
        (call("git::https://me:secret@github.com/acme/private"), "or it is private"),
        (call("registry.example/acme/net/aws"), "only from the public registry and from GitHub"),
        (call("s3::https://bucket.example/m.zip"), "only from the public registry and from GitHub"),
    ],
)
def test_a_module_that_cannot_be_had_is_named(vendor, main, why):
    repro = vendor(main)
    (entry,) = repro.unavailable
    assert why in entry and "secret" not in entry
    assert repro.files == {"main.tf": main}


def test_a_module_too_large_for_a_repro_is_named(push, vendor):
    push("acme/big", "", {f"{number}.tf": "" for number in range(500)})
    assert "limit of 500" in vendor(call("github.com/acme/big")).unavailable[0]


def test_the_registry_is_one_of_the_official_sources(site, vendor):
    assert "`sources` lacks" in vendor(call("acme/net/aws"), "conda-forge").unavailable[0]
    assert site.asked == []
    assert vendor(call(NET), "conda-forge").unavailable == ()


@pytest.mark.parametrize(
    "source", ["./child", "modules/x", "/home/me/x", "modules/aws/vpc", "${a}/b/c"]
)
def test_what_is_not_remote_is_left_to_terraform(site, vendor, source):
    files = {"main.tf": call(source), "modules/aws/vpc/main.tf": BODY}
    assert vendor(files) == Repro(files=files)
    assert site.asked == []


def test_nothing_is_imported_for_a_repro_without_remote_modules():
    script = f"""if True:
        import sys
        from tfrepro.fetch.modules import Repro, Settings, vendor_modules
        vendor_modules(Repro(files={{"main.tf": {call("./a/b")!r}}}), Settings())
        print(*{{"requests", "tfrepro.fetch.vendor"}} & sys.modules.keys())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
