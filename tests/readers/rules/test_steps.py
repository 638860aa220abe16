import pytest

from tests.support.extraction import PET, doubts, fenced, read, report, steps_of

ERROR = fenced("Error: Invalid pet", "")
LONGER = "[-length = 2 +length = 3]"
RANDOM = "Terraform v1.9.8\n+ provider registry.terraform.io/hashicorp/random v3.6.0"


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("1. `terraform init`\n1. `terraform plan`", "init; plan"),
        ("- terraform plan\n- terraform apply", "init; plan; apply"),
        ("terraform init; terraform plan", "init; plan"),
        ("`terraform init && terraform apply`", "init; apply"),
        ("Run 'Terraform Plan' and see it fail", "init; plan"),
        ("1. terrafrom init\n2. terraform aplly", "init; apply"),
        ("init, plan, then apply", "init; plan; apply"),
        ("Apply twice", "init; apply; apply"),
        ("1. terraform apply\n2. Observe that terraform apply fails", "init; apply"),
        ("1. `terraform apply` (fails)\n2. `terraform plan` fails too", "init; apply?; plan"),
        (
            "terraform plan -out tfplan and then terraform apply tfplan",
            "init; plan -out tfplan; apply tfplan",
        ),
        ("1. terraform plan -out=p\n2. Apply the saved plan", "init; plan -out=p; apply p"),
        ("`terraform plan –var-file=a-<env>.tfvars`", "init; plan -var-file=a-env.tfvars"),
        ("terraform destroy", "init; apply; destroy"),
        (
            f"1. Apply\n2. Change it to:\n{fenced('length = 3')}3. Plan",
            f"init; apply; {LONGER}; plan",
        ),
        (
            "Applied it. Then removed `prefix` and ran a plan.",
            'init; apply; [-prefix = "web"]; plan',
        ),
        (
            "<!--\nPlease list the steps:\n1. terraform plan -lock=false\n-->",
            "init; plan -lock=false",
        ),
        ("terraform state show random_pet.host", "init; apply; state show random_pet.host"),
        (
            "terraform import random_pet.host abc, then plan",
            "init; import random_pet.host abc; plan",
        ),
        ("1. terraform console\n2. Type `upper(var.a)`", "init; console < upper(var.a)"),
        ("Open `terraform console` and enter `max(1, 2)`", "init; console < max(1, 2)"),
        (fenced("echo 'max(1, 2)' | terraform console", "sh"), "init; console < max(1, 2)"),
        (
            fenced("$ terraform console\n> max(1)\n1\n> min(2)", ""),
            "init; console < max(1)?; console < min(2)",
        ),
        (
            fenced("terraform plan \\\n  -refresh=false 2>&1 | tee log", "sh"),
            "init; plan -refresh=false",
        ),
        (fenced("terraform show -json | jq .", "sh"), "init; apply; terraform show -json | jq ."),
        (fenced("for i in 1 2; do terraform plan; done", "sh"), "init; plan"),
        (
            fenced("terraform apply\nsed -i 's/= 2/= 3/' main.tf\nterraform plan", ""),
            "init; apply; sed -i 's/= 2/= 3/' main.tf; plan",
        ),
        (fenced("1. terraform init\n2. terraform plan", ""), "init; plan"),
        (fenced("cat <<E | terraform console\nmax(1)\nE", "sh"), "init; console < max(1)"),
        ("See below", "init; validate; plan; apply; plan"),
    ],
)
def test_commands(text: str, steps: str) -> None:
    assert steps_of(read(report(actual=ERROR, steps=text))) == steps


def test_environment_is_kept_but_for_logging() -> None:
    script = fenced("export TF_VAR_a='[\"b\"]'\nTF_LOG=trace X=1 terraform plan", "sh")
    assert read(report(steps=script)).steps[-1].env == {"TF_VAR_a": '["b"]', "X": "1"}


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        ("Change `length` to 3", LONGER),
        ("change the length from 2 to 3", LONGER),
        ("Set `length = 3`", LONGER),
        ("In main.tf, bump length to 3", LONGER),
        ("Edit the pet: `length = 2` -> `length = 3`", LONGER),
        ("Increase the length", LONGER),
        ("Replace `web` with `db`", '[-prefix = "web" +prefix = "db"]'),
        ('Modify the prefix (e.g. to "db")', '[-prefix = "web" +prefix = "db"]'),
        ("Use a different prefix", '[-prefix = "web" +prefix = "web2"]'),
        ("Remove `prefix`", '[-prefix = "web"]'),
        ("Comment out the prefix line", '[-prefix = "web"]'),
        ('Add `separator = "_"` to the resource', '[+separator = "_"]'),
        ('Add `prefix = "web"`', '[+prefix = "web"]'),
        (
            "Delete the resource from the config",
            '[-resource "random_pet" "host" { -length = 2 -prefix = "web" -}]',
        ),
    ],
)
def test_edits(text: str, edit: str) -> None:
    repro = read(report(actual=ERROR, steps=f"1. terraform apply\n2. {text}\n3. terraform plan"))
    assert steps_of(repro) == f"init; apply; {edit}; plan"
    assert repro.symptom.step == 4


@pytest.mark.parametrize(
    "text",
    [
        "1. Change length to 3\n2. terraform apply",
        "Apply, set length to 3, apply again.",
        "1. Apply with `length = 2`\n2. Apply with `length = 3`",
        "1. Create the pet\n2. Change length to 3\n3. Apply",
    ],
)
def test_an_edit_follows_a_first_apply(text: str) -> None:
    assert steps_of(read(report(actual=ERROR, steps=text))) == f"init; apply; {LONGER}; apply"


def test_an_edit_in_a_block_on_one_line() -> None:
    config = 'variable "n" { default = 1 }\n'
    repro = read(
        report(config=config, steps="Run terraform apply, increase n to 2, and apply again")
    )
    assert "default = 2" in repro.files_at(3)["main.tf"]


@pytest.mark.parametrize("comment", ["# then change to 3", '\n  # separator = "_"'])
def test_an_edit_that_a_comment_hints_at_casts_doubt(comment):
    config = PET.replace("= 2", f"= 2 {comment}")
    repro = read(report(config=config, actual=ERROR, steps="terraform apply"))
    assert (steps_of(repro), doubts(repro)) == ("init; apply", {"hinted-edit"})


def test_an_invented_value_is_disclosed() -> None:
    repro = read(report(steps="1. apply\n2. Use another prefix\n3. apply"))
    assert [note.invented for note in repro.notes if note.invented] == [("web2",)]


@pytest.mark.parametrize(
    "text",
    [
        "Change the colour",
        "Press Ctrl-C",
        "Unplug the cable",
        "Reboot",
        "Wait a day",
        "`az group delete`",
        "`git checkout next`",
        "`kubectl delete pod a`",
        "Create a workspace named blue",
        "Rename `host` to `node`",
        "Remove one element from `prefix`",
        "Delete the pet manually",
        "In the web console, set `length` to 9",
        "Repeat steps 1 and 2",
        "Import it",
        "Uncomment `prefix`",
        "`tfenv use latest`",
        f"Next:\n{fenced('vim main.tf', 'sh')}",
        f"Next:\n{fenced('if true; then terraform destroy; fi', 'sh')}",
    ],
)
def test_a_step_that_is_not_read_casts_doubt_and_changes_nothing(text):
    repro = read(report(actual=ERROR, steps=f"1. terraform apply\n2. {text}\n3. terraform plan"))
    assert "unread-step" in doubts(repro)
    assert steps_of(repro) == "init; apply; plan"


@pytest.mark.parametrize(
    ("aside", "step", "is_doubted"),
    [
        ("Our image sets `TF_CLI_ARGS_plan` to something.", "terraform plan", True),
        ("A job drops night.auto.tfvars beside it.", "terraform plan", True),
        ("There is a dev_override.tf too.", "terraform plan", True),
        ("It takes TF_VAR_size.", "TF_VAR_size=2 terraform plan", False),
        ("TF_LOG and TF_IN_AUTOMATION make no difference.", "terraform plan", False),
    ],
)
def test_a_setting_that_is_named_and_not_used_is_a_doubt(aside, step, is_doubted):
    text = report(actual=ERROR, steps=f"1. `{step}`") + f"\n### Additional Context\n\n{aside}\n"
    assert ("unused-setting" in doubts(read(text))) == is_doubted


@pytest.mark.parametrize(
    "text",
    [
        "`terraform apply` while another is running",
        "terraform apply as root",
        "terraform apply with the second config",
        "Apply with length 2, then 3",
        "`terraform apply`, answering `a`",
        "On a slow disk:\n1. terraform apply",
        "1. Log in as a second user\n2. terraform apply",
        "1. terraform apply\n2. It takes a while to show",
        "1. Set `length = 3`\n2. terraform apply\n3. Set `length = 4`",
        "Bitte zweimal: `terraform apply`",
    ],
)
def test_so_does_any_remark(text):
    assert doubts(read(report(actual=ERROR, steps=text))) & {
        "unread-step",
        "unread-remark",
        "told-edit",
    }


@pytest.mark.parametrize(
    "text",
    [
        "1. terraform init\n2. terraform plan",
        "1. Save the code above as main.tf\n2. Run `terraform plan`\n3. See the error",
        "1. `terraform apply` (fails)",
        "Run terraform plan over and over until it breaks",
        f"1. terraform plan\n2. Out comes:\n{ERROR}",
        fenced("mkdir a && cd a\nterraform plan # here", "sh"),
    ],
)
def test_steps_that_are_read_in_full_cast_no_doubt(text):
    assert not doubts(read(report(actual=ERROR, steps=text)))


@pytest.mark.parametrize(
    ("text", "context", "old"),
    [
        (
            "1. `terraform apply` with provider 3.1.0\n2. Upgrade to 3.6.0\n3. terraform plan",
            "",
            "3.1.0",
        ),
        ("1. Pin 3.1.0\n2. Apply\n3. Pin 3.6.0\n4. Plan", "", "3.1.0"),
        ("1. Apply\n2. Upgrade the provider from 3.1.0 to 3.6.0\n3. Plan", "", "3.1.0"),
        ("1. Apply\n2. Upgrade the provider\n3. Plan", "3.1.0 was fine", "3.1.0"),
        ("terraform plan", "The pet was created on 3.1.0, and then we upgraded.", "3.1.0"),
        ("1. Apply using Terraform 1.5.7\n2. Plan using Terraform 1.9.8", "", "1.5.7"),
    ],
)
def test_upgrades(text: str, context: str, old: str) -> None:
    repro = read(report(version=RANDOM, actual=ERROR, steps=text, context=context))
    assert steps_of(repro) == f"@{old}; init; apply; @reported; init -upgrade; plan"
    assert (repro.versions.version, *repro.versions.providers.values()) == ("1.9.8", "3.6.0")


def test_a_regression_is_no_upgrade() -> None:
    context = "This began after we upgraded from 1.5.7 to 1.9.8."
    repro = read(report(actual=ERROR, steps="terraform apply", context=context))
    assert (steps_of(repro), doubts(repro)) == ("init; apply", {"unused-remark", "unused-version"})


QUEUE = 'resource "aws_sqs_queue" "jobs" {\n  name = "jobs"\n  delay_seconds = 5\n}'


def test_what_is_imported_is_made_first():
    repro = read(
        report(config=QUEUE, actual=ERROR, steps="terraform import aws_sqs_queue.jobs jobs")
    )
    assert steps_of(repro) == "init; outside Terraform: apply; import aws_sqs_queue.jobs jobs"


def test_output_that_shows_earlier_state_brings_an_apply() -> None:
    actual = fenced("random_pet.host: Refreshing state... [id=a]\n\nError: Invalid pet", "")
    repro = read(report(actual=actual, steps="terraform plan"))
    assert (steps_of(repro), repro.symptom.step) == ("init; apply; plan", None)


def test_a_pasted_diff_is_an_edit():
    config = (
        f"{fenced(PET)}\nThe change:\n{fenced('-  length = 2' + chr(10) + '+  length = 3', '')}"
    )
    repro = read(report(config=config, actual=ERROR, steps="terraform plan"))
    assert steps_of(repro) == f"init; apply; {LONGER}; plan"


def test_an_error_that_only_an_apply_gives_brings_one():
    actual = fenced("Error: Provider produced inconsistent final plan", "")
    repro = read(report(actual=actual, steps="terraform plan"))
    assert (steps_of(repro), repro.symptom.step) == ("init; plan; apply", 3)


def test_a_report_about_an_empty_state_gets_no_first_apply():
    repro = read(report(actual=f"With an empty state:\n{ERROR}", steps="terraform output"))
    assert steps_of(repro) == "init; output"


def test_the_upgrade_flag_ends_the_old_version():
    text = "1. apply with random 3.1.0\n2. `terraform init -upgrade`\n3. terraform plan"
    repro = read(report(version=RANDOM, actual=ERROR, steps=text))
    assert steps_of(repro) == "@3.1.0; init; apply; @reported; init -upgrade; plan"
    assert repro.versions.providers == {"hashicorp/random": "3.6.0"}


def test_steps_that_only_expected_tells():
    expected = (
        "Running `terraform import random_pet.host x` and then `terraform apply` should work."
    )
    repro = read(report(expected=expected, actual=ERROR, steps="See above"))
    assert steps_of(repro) == "init; import random_pet.host x; apply"


def test_a_whole_block_that_is_added():
    text = '1. Apply\n2. Add `output "a" { value = 1 }`\n3. Plan'
    assert steps_of(read(report(steps=text))) == 'init; apply; [+output "a" { value = 1 }]; plan'


def test_of_two_arguments_the_marked_one_is_edited():
    config = PET + PET.replace("host", "spare").replace("= 2", "= 2 # this one")
    repro = read(report(config=config, steps="1. Apply\n2. Change the length to 3\n3. Plan"))
    assert steps_of(repro) == "init; apply; [-length = 2 # this one +length = 3]; plan"


@pytest.mark.parametrize("names", ["[]", '"a"'])
def test_a_version_in_passing_is_written_into_no_argument(names):
    said = "After bumping the module to 2.1.0 plan blows up if I don't pass any names."
    config = f"locals {{\n  names = {names}\n}}"
    repro = read(report(config=config, context=said, actual=ERROR, steps="terraform plan"))
    assert steps_of(repro) == "init; plan"


@pytest.mark.parametrize(
    ("first", "second", "steps"),
    [
        ("### Configuration 1", "### Configuration 2", "Apply configuration 1\nApply config 2"),
        (
            "**Config A**",
            "**Config B**",
            "1. `terraform apply` config A\n2. Use config B\n3. Apply",
        ),
        ("Rev 1:", "Rev 2:", "Apply rev 1, then apply rev 2"),
    ],
)
def test_numbered_configurations_are_applied_in_turn(first, second, steps):
    other = 'output "a" { value = 1 }\n'
    config = f"{first}\n{fenced(PET)}{second}\n{fenced(other)}"
    repro = read(report(config=config, actual=ERROR, steps=steps))
    assert [getattr(step, "name", "edit") for step in repro.steps] == [
        "init",
        "apply",
        "edit",
        "apply",
    ]
    assert (repro.files, repro.files_at(3)) == ({"main.tf": PET}, {"main.tf": other})
    assert not repro.variants and not doubts(repro)


def test_the_steps_may_go_back_to_an_earlier_configuration():
    config = f"Config 1\n{fenced(PET)}Config 2\n{fenced(PET.replace('2', '3'))}"
    repro = read(report(config=config, steps="Apply config 1\nApply config 2\nPlan config 1"))
    assert steps_of(repro) == f"init; apply; {LONGER}; apply; [-length = 3 +length = 2]; plan"


@pytest.mark.parametrize(
    "sections",
    [
        {"config": "N/A", "steps": "Call `terraform output a` in any empty directory"},
        {"config": "None needed", "steps": "terraform output a"},
        {"config": "N/A", "steps": fenced("cd $(mktemp -d)\nterraform output a", "sh")},
    ],
)
def test_a_report_that_needs_no_configuration_gets_no_other_step(sections):
    repro = read(report(actual=ERROR, **sections))
    assert (steps_of(repro), repro.missing, doubts(repro)) == ("output a", (), set())


def test_an_empty_folder_is_not_assumed():
    assert read(report(config="N/A", actual=ERROR, steps="terraform output a")).missing


def test_an_unknown_program_in_a_script_is_not_taken_for_output():
    script = fenced("terraform apply\nmake clean\nterraform plan", "sh")
    assert doubts(read(report(actual=ERROR, steps=script))) == {"unread-step"}


@pytest.mark.parametrize("step", ["Remove the bundle.zip", "Delete the new file `bundle.zip`"])
def test_a_file_that_the_configuration_writes_is_deleted_and_its_resource_stays(step):
    config = 'resource "archive_file" "bundle" {\n  output_path = "${path.module}/bundle.zip"\n}\n'
    repro = read(report(config=config, steps=f"1. Apply\n2. {step}\n3. Plan"))
    assert steps_of(repro) == "init; apply; rm ./bundle.zip; plan"


def test_a_command_after_a_prompt_of_any_shape_is_a_step():
    typed = fenced("kim@orchard: ~/work/pears > terraform_1_5_7 plan -lock=false", "sh")
    assert steps_of(read(report(steps=typed))) == "init; plan -lock=false"


def test_a_console_that_crashes_with_no_expression_is_given_each_value():
    config = 'variable "size" {\n  default = 1\n}\nlocals {\n  twice = 2 * var.size\n}\n'
    crashing = read(report(config=config, actual="It crashes.", steps="`terraform console`"))
    assert steps_of(crashing) == "init; console < var.size?; console < local.twice"
    assert not crashing.missing
    assert read(report(config=config, actual=ERROR, steps="`terraform console`")).missing


@pytest.mark.parametrize(
    ("called", "target"),
    [("", "random_pet.host"), ('module "web" { source = "./w" }', "module.web.random_pet.host")],
)
def test_an_address_loses_a_module_whose_inside_is_all_that_was_pasted(called, target):
    config = f'resource "random_pet" "host" {{}}\n{called}\n'
    repro = read(report(config=config, steps="terraform plan -target=module.web.random_pet.host"))
    assert steps_of(repro) == f"init; plan -target={target}"


def test_a_reporter_who_needs_no_configuration_file_is_not_asked_for_one():
    repro = read(report(config="No configuration file needed.", steps="`terraform output -raw a`"))
    assert (repro.missing, steps_of(repro)) == ((), "output -raw a")


@pytest.mark.parametrize("either", ["plan/apply", "plan | apply", "plan or apply"])
def test_commands_that_are_offered_as_a_choice_run_in_turn(either):
    repro = read(report(actual=ERROR, steps=f"1. `terraform init`\n2. `terraform {either} -lock`"))
    assert steps_of(repro) == "init; plan -lock; apply -lock"


@pytest.mark.parametrize(
    ("variable", "step", "steps"),
    [
        ("", "plan", "init; plan -var-file=sizes.tfvars"),
        ("default = 1", "plan", "init; plan"),
        ("", "plan -var size=2", "init; plan -var size=2"),
    ],
)
def test_a_pasted_file_of_values_is_passed_where_nothing_runs_without_it(variable, step, steps):
    config = fenced(f'variable "size" {{\n{variable}\n}}') + fenced("# sizes.tfvars\nsize = 3")
    assert steps_of(read(report(config=config, actual=ERROR, steps=f"`terraform {step}`"))) == steps


@pytest.mark.parametrize(
    ("title", "steps"),
    [("Init fails", "init"), ("No install", "init"), ("A definition", "init; plan; apply")],
)
def test_a_lone_init_is_all_the_steps_only_if_the_report_is_about_it(title, steps):
    assert steps_of(read(report(title, actual=ERROR, steps="terraform init"))) == steps


def test_an_error_in_a_data_source_needs_no_apply():
    error = 'Error: Failed\n\n  on main.tf line 1, in data "a" "b":\n\nerror creating archive'
    assert steps_of(read(report(actual=fenced(error, ""), steps="terraform plan"))) == "init; plan"


def test_a_title_may_tell_of_an_upgrade_by_two_versions_of_the_provider_in_use():
    listed = "\n+ provider hashicorp/aws v3.9.0\n+ provider hashicorp/random v4.0.1"
    plan = fenced("  # random_pet.host will be updated in-place", "")
    text = report("New plan, 3.1.0 to 4.0.1", version=f"Terraform v1.9.8{listed}", actual=plan)
    assert read(text).steps[0].providers == {"hashicorp/random": "3.1.0"}


def test_a_comparison_of_files_after_a_prompt_that_is_a_path_is_a_step():
    typed = fenced("~/pears > terraform fmt\n~/pears > diff old.txt main.tf", "")
    assert steps_of(read(report(actual=typed))) == "fmt; diff old.txt main.tf"


def test_each_call_of_a_fence_is_typed_into_a_console_that_crashes():
    config = f"None, just `terraform console`:\n{fenced('log(-1, 10)' + chr(10) + 'pow(-2, 0.5)')}"
    repro = read(report("log() panics", config=config, actual=fenced("panic: NaN", "")))
    assert [step.stdin for step in repro.steps] == ["log(-1, 10)\n", "pow(-2, 0.5)\n"]
