import pytest

from tests.support.extraction import PET, doubts, fenced, read, report, steps_of
from tfrepro.model.thread import Attachment
from tfrepro.readers.rules.links import links_in
from tfrepro.readers.rules.pipeline import extract
from tfrepro.readers.rules.threads import read_thread

CALLER = 'module "kid" {\n  source = "./kid"\n  size   = 1\n}\n'
CHILD = 'variable "size" {}\n'
LONGER = PET.replace("2", "3")
GIST = "https://gist.github.com/example-user/0a1b2c"


@pytest.mark.parametrize(
    "text",
    [
        fenced(PET, ""),
        fenced(PET, "bash"),
        f"```hcl\n{PET.rstrip()}```",
        f"```hcl\n{PET}``",
        f"```{PET}```",
        f"```terraform\n{fenced(PET)}```",
        f"~~~tf\n{PET}~~~",
        f"```hcl\n{PET}\n### Expected Behavior\n\nIt works",
        f"<details><summary>Config</summary>\n{fenced(PET)}</details>",
        f"<pre>\n{PET}</pre>",
        f"Like so:\n\n{PET}\nThat is all of it, thanks.",
        "Like so:\n\n" + "".join(f"    {line}\n" for line in PET.splitlines()),
        "".join(f"> {line}\n" for line in fenced(PET).splitlines()),
        fenced(f"$ cat main.tf\n{PET}$ terraform plan", "console"),
        fenced(f"cat > main.tf <<'EOF'\n{PET}EOF\nterraform plan", "sh"),
        fenced(f"{PET}\nError: Invalid thing"),
        fenced("...terraform config...", "terraform") + f"### Actual Behavior\n{fenced(PET)}",
        f'<!--\nresource "a_b" "c" {{}}\n-->\n{fenced(PET)}',
    ],
)
def test_config_is_found_however_it_is_fenced(text: str) -> None:
    assert read(f"# A bug\n\n{text}").files == {"main.tf": PET}


@pytest.mark.parametrize(
    "text",
    [
        f"net.tf\n{fenced(PET)}",
        f"**net.tf**\n\n{fenced(PET)}",
        *(f"{m}net.tf{m}\n{fenced(PET)}" for m in ("*", "_", "__", "***")),
        f"The root is **_net.tf_** (abridged):\n{fenced(PET)}",
        f"<b>net.tf</b>\n{fenced(PET)}",
        fenced(f"# *net.tf*\n{PET}"),
        f"- `net.tf`:\n{fenced(PET)}",
        f"#### /net.tf\n{fenced(PET)}",
        f"This goes in net.tf:\n{fenced(PET)}",
        f"{fenced(PET)}Save this as `net.tf`.",
        fenced(f"# ./net.tf\n{PET}"),
        fenced(f"// File: net.tf\n{PET}"),
        fenced(f"net.tf\n{PET}"),
        fenced(PET, 'hcl title="net.tf"'),
    ],
)
def test_names(text: str) -> None:
    assert read(report(config=text)).files == {"net.tf": PET}


@pytest.mark.parametrize(
    "text",
    [
        f"Child\n{fenced(CHILD)}Caller\n{fenced(CALLER)}",
        fenced(CALLER) + fenced(CHILD),
        f"main.tf\n{fenced(CALLER)}main.tf\n{fenced(CHILD)}",
        f"main.tf\n{fenced(CALLER)}modules/kid/main.tf\n{fenced(CHILD)}",
        fenced(f"# main.tf\n{CALLER}\n# kid/main.tf\n{CHILD}"),
        fenced(f"# Root module\n{CALLER}\n# Child module\n{CHILD}"),
    ],
)
def test_child_modules(text: str) -> None:
    assert read(report(config=text)).files == {"main.tf": CALLER, "kid/main.tf": CHILD}


def test_a_module_above_the_root_moves_the_root_down() -> None:
    repro = read(report(config=fenced(CALLER.replace("./", "../")) + fenced(CHILD)))
    assert repro.files.keys() == {"root/main.tf", "kid/main.tf"}
    assert {step.directory for step in repro.steps} == {"root"}


@pytest.mark.parametrize(
    ("text", "steps", "name"),
    [
        (fenced("size = 3"), "terraform plan", "terraform.tfvars"),
        (fenced("size = 3"), "terraform plan -var-file=big.tfvars", "big.tfvars"),
        (fenced('run "a" {}'), "terraform test", "main.tftest.hcl"),
        (fenced('{"output": {"a": {"value": 1}}}', "json"), "terraform plan", "main.tf.json"),
    ],
)
def test_unnamed_files_are_named_by_their_content(text: str, steps: str, name: str) -> None:
    assert read(report(config=fenced(CHILD) + text, steps=steps)).files.keys() == {"main.tf", name}


@pytest.mark.parametrize(
    "text",
    [
        f"Before\n{fenced(PET)}After\n{fenced(LONGER)}",
        f"Rev 1:\n{fenced(PET)}Rev 2:\n{fenced(LONGER)}",
        f"Now:\n{fenced(LONGER)}Originally it was:\n{fenced(PET)}",
        f"This applies fine:\n{fenced(PET)}Then change it to:\n{fenced(LONGER)}",
        fenced(f"# Before\n{PET}\n# After\n{LONGER}"),
        fenced(PET.replace("  length = 2", "-  length = 2\n+  length = 3"), "diff"),
        fenced(PET.replace("  length = 2", "  # - length = 2\n  # + length = 3")),
    ],
)
def test_stages_replace_each_other(text: str) -> None:
    repro = read(report(config=text, steps="terraform apply"))
    assert steps_of(repro) == "init; apply; [-length = 2 +length = 3]; apply"


def test_a_stage_that_shows_one_block_keeps_the_others() -> None:
    steps = f"1. `terraform apply`\n2. Change the pet to this:\n{fenced(LONGER)}3. `terraform plan`"
    repro = read(report(config=PET + 'resource "null_resource" "other" {}', steps=steps))
    assert "null_resource" in repro.files_at(3)["main.tf"]
    assert LONGER in repro.files_at(3)["main.tf"]


def test_variants_run_apart() -> None:
    repro = read(report(config=f"Case X\n{fenced(PET)}Case Y\n{fenced(LONGER)}"))
    assert (repro.files, repro.variants) == ({"main.tf": PET}, ({"main.tf": LONGER},))


@pytest.mark.parametrize(
    "text",
    [
        f"{fenced(PET)}As a workaround:\n{fenced(LONGER)}",
        f"{fenced(PET)}This one does not fail:\n{fenced(LONGER)}",
        f"Works:\n{fenced(LONGER)}Fails:\n{fenced(PET)}",
        f"Doesn't work:\n{fenced(PET)}Works:\n{fenced(LONGER)}",
    ],
)
def test_what_works_is_left_out(text: str) -> None:
    repro = read(report(config=text, steps="terraform plan"))
    assert (repro.files, repro.variants, steps_of(repro)) == ({"main.tf": PET}, (), "init; plan")


def test_config_is_rebuilt_from_a_plan() -> None:
    plan = """  # random_pet.host must be replaced
-/+ resource "random_pet" "host" {
      ~ id     = "a-b" -> (known after apply)
      ~ length = 1 -> 2 # forces replacement
      - separator = "-" -> null
        prefix = "web"
    }"""
    repro = read(report(config="See below", actual=fenced(plan, "")))
    assert repro.files == {"main.tf": PET}
    assert "rebuilt-from-plan" in doubts(repro)


@pytest.mark.parametrize(
    ("config", "request_"),
    [
        ("_No response_", "a configuration that shows the problem"),
        (fenced("It is all private, sorry"), "holds only prose"),
        (fenced("lifecycle {\n  ignore_changes = all\n}"), "holds only a fragment"),
        (fenced('run "a" {}'), "only a test file is given"),
    ],
)
def test_what_is_missing_is_named(config: str, request_: str) -> None:
    (missing,) = read(report(config=config)).missing
    assert request_ in missing


@pytest.mark.parametrize(
    "name", ["../../../../../../../../x.tf", ".git/x.tf", "/etc/x.tf", ".terraform/x.tf"]
)
def test_names_stay_inside_the_folder(name: str) -> None:
    files = read(report(config=fenced(f"# {name}\n{PET}"))).files
    assert not any(path.startswith((".", "/")) or "/../" in path for path in files)


def test_links_worth_fetching() -> None:
    example = "https://github.com/example-user/pet-bug"
    context = "See https://github.com/hashicorp/terraform/blob/main/a.go and https://example.com/x"
    thread = read_thread(report(config=f"[here]({example}).", debug=GIST, context=context))
    assert links_in(thread) == (example, GIST)


def test_attachments_are_files_or_output() -> None:
    thread = read_thread(report(config=f"{GIST}1", debug=f"{GIST}2"))
    fetched = (
        Attachment(url=f"{GIST}1", files={"demo/pet.tf": PET}),
        Attachment(url=f"{GIST}2", files={"log.txt": "Error: Invalid pet\n"}),
    )
    repro = extract(thread.replace(attachments=fetched))
    assert repro.files == {"demo/pet.tf": PET}
    assert (repro.steps[0].directory, repro.symptom.summary) == ("demo", "Invalid pet")


def test_a_failed_link_is_named() -> None:
    thread = read_thread(report(debug=GIST)).replace(
        attachments=(Attachment(url=GIST, problem="404"),)
    )
    assert f"{GIST} could not be fetched: 404" in [note.text for note in extract(thread).notes]


def test_a_test_in_the_fence_of_its_configuration_gets_a_file_of_its_own():
    files = read(report(config=f'{PET}run "a" {{\n  command = plan\n}}')).files
    assert files == {"main.tf": PET, "main.tftest.hcl": 'run "a" {\n  command = plan\n}\n'}


def test_a_comment_may_name_the_module_that_follows():
    config = f'module "kid" {{\n  source = "./kid"\n}}\n# module kid\n{PET}'
    assert read(report(config=config)).files["kid/main.tf"] == PET


def test_a_child_that_is_shown_alone_casts_doubt():
    error = fenced(
        "Error: Bad\n\n  with module.pets.random_pet.host,\n  on kid/main.tf line 1:", ""
    )
    repro = read(report(config=f"kid/main.tf:\n{fenced(PET)}", actual=error))
    assert repro.steps[0].directory == "kid" and "no-caller" in doubts(repro)


def test_json_that_a_program_printed_is_no_configuration():
    assert not read(report(config="none", actual=fenced('{"data": [1]}', ""))).files


def test_a_rule_across_a_fence_parts_two_files():
    config = f'{PET}---\nmodule "kid" {{\n  source = "./kid"\n}}'
    assert read(report(config=config)).files["kid/main.tf"] == PET


@pytest.mark.parametrize(
    "sketch", ["run {\n  module {}\n}", "resource {\n}", 'resource "a_b" "c" {\n  ...\n}']
)
def test_a_sketch_among_the_afterthoughts_is_no_file(sketch):
    assert read(report(context=f"Ours look like:\n{fenced(sketch)}")).files == {"main.tf": PET}


def test_a_comment_may_give_only_the_folder_of_a_module():
    config = f"{CALLER}### ./kid, all of it ###\n{CHILD}"
    assert read(report(config=config)).files == {"main.tf": CALLER, "kid/main.tf": CHILD}


def test_a_diff_is_two_stages_though_it_holds_a_heredoc():
    diff = " locals {\n-  size = 2\n+  size = 3\n   text = <<EOF\n hello\n EOF\n }"
    repro = read(report(config=fenced(diff, "diff"), steps="terraform apply"))
    assert steps_of(repro) == "init; apply; [-size = 2 +size = 3]; apply"


def test_a_paste_that_stops_in_an_arguments_name_loses_that_line():
    assert read(report(config=PET.replace("}", "  sepa"))).files == {"main.tf": PET}


@pytest.mark.parametrize(
    ("actual", "is_stubbed"),
    [
        ("panic: no size\n\ngoroutine 1 [running]:", True),
        ("Error: Invalid index\n\n  on main.tf line 3:\n   3:   size   = 1", True),
        ("Error: Unsupported argument\n\n  on main.tf line 3:\n   3:   size   = 1", False),
    ],
)
def test_an_empty_module_stands_in_unless_the_symptom_is_about_its_inside(actual, is_stubbed):
    assert (
        "kid/main.tf" in read(report(config=CALLER, actual=fenced(actual, ""))).files
    ) is is_stubbed


def test_an_override_file_stands_beside_the_block_that_it_repeats():
    config = f"main.tf\n{fenced(PET)}main_override.tf\n{fenced(PET.replace('2', '3'))}"
    repro = read(report(config=config))
    assert (list(repro.files), repro.variants) == (["main.tf", "main_override.tf"], ())


def test_a_listing_that_is_applied_in_advance_comes_first():
    config = f"{fenced(PET)}This one is applied in advance.\n{fenced(PET.replace('2', '3'))}"
    assert "length = 3" in read(report(config=config, steps="terraform apply")).files["main.tf"]


def test_an_entry_of_the_lock_file_is_no_configuration():
    entry = 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.6.0"\n}'
    assert read(report(version=fenced(entry))).files == {"main.tf": PET}
