import datetime
from pathlib import Path

import pytest

from tests.support.building import repro_of
from tests.support.module_repository import (
    ADDRESS,
    BROKEN,
    EXAMPLE,
    FIXED,
    REPORTS,
    SOUND,
    ModuleRepository,
    call,
    module_repository,
    report,
)
from tfrepro.errors import BadInput, Unavailable
from tfrepro.fetch.checkout.parcel import pack, unpacked
from tfrepro.lab.module.serving import ModuleServer, sparing_module
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.modules import AS_REPORTED, HOME, NEWEST, OwnModule
from tfrepro.model.steps import Edit
from tfrepro.readers.rules.threads import read_thread
from tfrepro.settings import Settings

GITHUB = "github.com/your-org/terraform-aws-your-module"
MAIN = f"{HOME}/main.tf"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = module_repository(tmp_path_factory.mktemp("module"), origin=f"https://{GITHUB}.git")
    made.commit("Add a submodule", {"modules/dns/main.tf": FIXED}, "v3.0.0")
    made.commit("Go on", {})
    return made


def server(setting=None):
    return ModuleServer(Settings(module=setting, fetch=False))


def adopted(modules, text, draft=None, date=None):
    repro, told = with_parsed_report(read_thread(text), draft)
    return modules.adopted(repro.replace(date=date), told)


def doubts(repro):
    return {note.rule for note in repro.notes if note.doubt and "module" in note.rule}


@pytest.mark.parametrize(
    ("text", "ref", "folder", "is_guess"),
    [
        (report(call(ADDRESS, "2.0.0")), "v2.0.0", "", False),
        (report(call(f"registry.opentofu.org/{ADDRESS.upper()}", "= 2.2.0")), "v2.2.0", "", False),
        (report(call(ADDRESS, "~> 2.0")), "v2.1.0", "", False),
        (report(call(ADDRESS, "~> 2.0"), "n/a"), "v2.3.0", "", True),
        (report(call(ADDRESS), "`v2.2.0` (latest)"), "v2.2.0", "", False),
        (report(call(f"{ADDRESS}//modules/dns", "3.0.0")), "v3.0.0", "/modules/dns", False),
        (report(call(f"{GITHUB}?ref=v2.2.0")), "v2.2.0", "", False),
        (report(call(f"git::https://{GITHUB}.git?depth=1&ref=2.0.0")), "v2.0.0", "", False),
        (report(call(f"git@{GITHUB.replace('/', ':', 1)}.git")), "v2.1.0", "", False),
        (report(call("../..")), "v2.1.0", "", False),
        (report(call("../../"), "2.2"), "v2.2.0", "", True),
        (report(call("../../"), "latest"), "v3.0.0", "", True),
        (report(call("../../modules/dns"), "3.0.0"), "v3.0.0", "/modules/dns", False),
        (report(call("./modules/dns"), "3.0.0"), "v3.0.0", "/modules/dns", True),
        (report(call("a-fork/your-module/aws", "2.1.0")), "v2.1.0", "", True),
        (report("See `examples/minimal`.").replace("\n", "\r\n"), "v2.1.0", "", False),
        (report("I ran the minimal example."), "v2.1.0", "", False),
        (report(call("../../"), ""), "master", "", True),
        ("### Module version\n\n2.2.0\n\n" + report(call("../../"), "-"), "v2.2.0", "", False),
    ],
)
def test_each_way_of_naming_it_leads_to_the_checkout(
    repository, monkeypatch, text, ref, folder, is_guess
):
    monkeypatch.chdir(repository.path / "examples")
    modules = server()
    served = modules.served(adopted(modules, text))
    assert (served.revision.ref, served.repro.missing) == (ref, ())
    assert f"{HOME}{folder}/main.tf" in served.files
    assert bool(doubts(served.repro)) == is_guess


@pytest.mark.parametrize("code", [call(ADDRESS, "~> 2.0"), call(ADDRESS), call("../..")])
@pytest.mark.parametrize(
    ("said", "ref"),
    [
        ("This is broken since v2.1.0.", "v2.1.0"),
        ("v2.0.0 works, but 2.2.0 fails.", "v2.2.0"),
        ("It began when we upgraded the module from 2.0.0 to 2.1.0.", "v2.1.0"),
        ("The module 2.0.0 works fine. The regression came with `v2.2.0`.", "v2.2.0"),
        ("Before 2.1.0 it worked.", "v2.1.0"),
        ("It fails with the AWS provider 2.1.0.", None),
        ("It fails with Helm chart 2.1.0.", None),
        ("It worked in v2.0.0.", None),
        ("This is broken since 2.1.7.", None),
    ],
)
def test_the_tag_that_a_report_blames_comes_before_the_newest(repository, code, said, ref):
    modules = server(repository.flag())
    usual = adopted(modules, report(code, "")).module.ref
    repro, told = with_parsed_report(read_thread(report(f"{said}\n\n{code}", "")))
    repro, others = modules.adopted_with_older(repro, told)
    assert repro.module.ref == (ref or usual)
    assert not ref or others == (usual,)


def test_the_notes_name_the_tag_that_was_asked_for_and_not_our_guess(repository):
    modules = server(repository.flag("v2.2.0"))
    served = modules.served(adopted(modules, report(call(ADDRESS, "~> 2.0"), "")))
    [note] = served.repro.notes_about("module-ref")
    assert "v2.2.0" in note.text and "v2.3.0" not in note.text


@pytest.mark.parametrize(
    "code",
    [call("others/vpc/aws", "2.1.0"), call("github.com/others/vpc"), call("../shared"), "None."],
)
def test_other_modules_are_left_alone(repository, monkeypatch, code):
    monkeypatch.chdir(repository.path)
    assert adopted(server(), report(code)).module is None


def test_with_no_remote_only_a_call_that_fits_is_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(module_repository(tmp_path).path)
    assert doubts(adopted(server(), REPORTS["registry"])) == {"module-address"}
    assert not adopted(server(), REPORTS["registry"].replace("subnets =", "cidr =")).module
    assert not adopted(server(), report(call(ADDRESS, "9.0.0"))).module
    assert not adopted(server("none"), REPORTS["registry"]).module


def test_a_module_in_a_folder_of_a_repository_on_another_host(tmp_path):
    made = ModuleRepository(tmp_path, "ssh://git@git.example.com:2222/team/infra.git")
    made.commit("Start", {"net/main.tf": BROKEN}, "2.1.0")
    modules = server(f"app.example.com/{ADDRESS}={tmp_path}/net")
    for source in (f"app.example.com/{ADDRESS}", "git::https://git.example.com/team/infra//net"):
        served = modules.served(adopted(modules, report(call(source))))
        assert served.files == {f"{HOME}/net/main.tf": BROKEN}


def test_a_branch_is_taken_as_it_stood_on_the_day_of_the_report(tmp_path):
    made = ModuleRepository(tmp_path)
    made.commit("Break", {"main.tf": BROKEN, "examples/minimal/main.tf": EXAMPLE}, day="2024-01-01")
    made.commit("Fix", {"main.tf": FIXED}, day="2024-03-01")
    repro = adopted(server(made.flag()), REPORTS["example"], date=datetime.date(2024, 2, 1))
    assert repro.module.ref == made.commits["Break"]


def test_an_upgrade_starts_from_a_ref_that_stays(repository):
    old, new = (
        call(ADDRESS, version).strip("`").removeprefix("hcl") for version in ("2.0.0", "2.1.0")
    )
    modules = server(repository.flag())
    repro = modules.adopted(repro_of(old, "apply", Edit(files={"main.tf": new}), "plan"))
    assert modules.served(repro).files == {MAIN: BROKEN, f"{HOME}-1/main.tf": SOUND}
    assert modules.served(repro, NEWEST).files == {MAIN: FIXED, f"{HOME}-1/main.tf": SOUND}


@pytest.mark.parametrize(
    ("flag", "asked", "ref"),
    [
        (None, NEWEST, "master"),
        ("v2.2.0", None, "v2.2.0"),
        ("v2.2.0", AS_REPORTED, "v2.1.0"),
        ("HEAD@{0}", NEWEST, "HEAD@{0}"),
    ],
)
def test_which_ref_runs(repository, flag, asked, ref):
    modules = server(repository.flag(flag))
    assert modules.served(adopted(modules, REPORTS["registry"]), asked).revision.ref == ref


def test_newest_is_the_default_branch_whatever_is_checked_out(repository, tmp_path):
    repository.git("clone", "-q", ".", tmp_path / "clone")
    repository.git("-C", tmp_path / "clone", "checkout", "-qb", "work", "v2.1.0")
    modules = server(f"{ADDRESS}={tmp_path}/clone")
    served = modules.served(adopted(modules, REPORTS["registry"]), NEWEST)
    assert served.revision.commit == repository.commits["Go on"]


def test_nothing_untracked_or_secret_is_served(tmp_path):
    made = ModuleRepository(tmp_path / "repository")
    (tmp_path / "host.tf").write_text("# private")
    reads = 'locals { a = file("${path.module}/tls.pem"), b = filemd5("${path.module}/code.zip") }'
    safe = {"main.tf": BROKEN, "reads.tf": reads, "templates/a.tpl": "x"}
    secret = ("terraform.tfstate", "files/.env", "files/id_rsa", "deploy.key", "prod.tfvars")
    links = {"out.tf": Path("../host.tf"), "in.tpl": Path("templates/a.tpl")}
    links["state.txt"] = Path("terraform.tfstate")
    key = {"tls.pem": "-----BEGIN RSA PRIVATE" + " KEY-----\nbm90IGEga2V5\n", "code.zip": b"\0\1"}
    made.commit("Start", safe | dict.fromkeys(secret, "private") | links | key, "v2.1.0")
    made.write({"main.tf": "# private", "untracked.tf": "# private"})
    modules = server(made.flag())
    served = modules.served(adopted(modules, REPORTS["registry"]))
    assert served.files == {f"{HOME}/{p}": text for p, text in (safe | {"in.tpl": "x"}).items()}
    assert served.binaries == {f"{HOME}/code.zip": "AAE="}
    assert served.repro.notes[-1].doubt
    assert served.repro.notes[-1].text.endswith(": out.tf, tls.pem")


def test_a_report_can_name_only_what_is_published(tmp_path):
    made = module_repository(tmp_path / "repository", origin=f"https://{GITHUB}")
    made.git("update-ref", "refs/remotes/origin/master", "HEAD")
    made.git("checkout", "-qb", "unpushed")
    unpushed = made.commit("Private work", {"main.tf": "# private"})
    made.write({"main.tf": "# stashed"})
    made.git("stash")
    modules, written = server(made.flag()), tmp_path / "written"
    for ref in ("unpushed", unpushed, "stash", "refs/stash", "master~1", f"--output={written}"):
        with pytest.raises(Unavailable, match="no such tag, branch or commit"):
            modules.served(adopted(modules, report(call(f"{GITHUB}?ref={ref}"))))
    assert not written.exists()
    start = made.commits["Start"]
    pinned = adopted(modules, report(call(f"{GITHUB}?ref={start[:8]}")))
    assert modules.served(pinned).revision.commit == start


def test_a_draft_does_not_choose_the_ref(repository):
    modules, text = server(repository.flag()), report(call(ADDRESS, "2.0.0"), "2.0.0")
    draft = adopted(modules, REPORTS["registry"])
    assert (draft.module.ref, adopted(modules, text, draft).module.ref) == ("v2.1.0", "v2.0.0")


def test_a_repair_may_not_touch_the_module():
    before = repro_of({"main.tf": "", MAIN: BROKEN}, "plan", module=OwnModule())
    harmless = before.replace(files=before.files | {"terraform.tfvars": "a = 1"})
    assert sparing_module(before, harmless) == harmless
    assert sparing_module(before, before.replace(files=before.files | {MAIN: FIXED})) is None


def test_a_saved_repro_is_not_run_on_another_module(repository, monkeypatch):
    monkeypatch.chdir(repository.path)
    repro = adopted(server(), REPORTS["registry"])
    with pytest.raises(Unavailable, match=f"this is a checkout of {ADDRESS}"):
        server().served(repro.replace(module=OwnModule(address="others/vpc/aws")))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("{path}", "take ADDRESS=PATH"),
        ("no address={path}", "take ADDRESS=PATH"),
        ("a/b/c={path}/absent", "is not a folder"),
        ("a/b/c={empty}", "is no checkout"),
        ("a/b/c={path}@v9", "has no tag, branch or commit 'v9'"),
        ("a/b/c={path}@--all", "has no tag, branch or commit '--all'"),
    ],
)
def test_a_wrong_setting_is_named(repository, tmp_path, setting, message):
    with pytest.raises(BadInput, match=message):
        adopted(server(setting.format(path=repository.path, empty=tmp_path)), REPORTS["registry"])


def test_a_checkout_is_handed_to_a_job_without_one(repository, tmp_path):
    pack(repository.flag(), tmp_path)
    with unpacked(tmp_path, None) as setting:
        modules = server(setting)
        repro = adopted(modules, REPORTS["relative"])
        assert modules.served(repro).files == {MAIN: BROKEN}
        assert modules.served(repro, NEWEST).revision.ref == "master"


def test_a_shallow_checkout_says_what_it_lacks_and_leaves_downloads_be(
    repository, tmp_path, monkeypatch
):
    repository.git("clone", "-q", "--depth=1", repository.path.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    pack(None, tmp_path / "parcel")
    with unpacked(tmp_path / "parcel", None) as setting:
        modules = server(setting)
        assert adopted(modules, REPORTS["registry"]).module is None
        with pytest.raises(Unavailable, match="fetch-depth: 0"):
            modules.served(adopted(modules, REPORTS["relative"]))


def test_a_repaired_example_does_not_hide_a_fix_to_it(tmp_path):
    made, path = module_repository(tmp_path), "examples/minimal/main.tf"
    modules = server(made.flag())
    repro = adopted(modules, report("`examples/minimal`")).replace(
        files={f"{HOME}/{path}": "# ours"}
    )
    assert modules.served(repro, NEWEST).repro.files[f"{HOME}/{path}"] == "# ours"
    made.commit("Mend the example", {path: f"{EXAMPLE}# mended"})
    assert (
        server(made.flag()).served(repro, NEWEST).repro.files[f"{HOME}/{path}"].endswith("mended")
    )
