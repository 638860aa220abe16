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
        ("Create a workspace named blue, then apply", "init; workspace new blue; apply"),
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
            f"init; apply; {LONGER}; plan",
        ),
        (fenced("1. terraform init\n2. terraform plan", ""), "init; plan"),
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
            "Rename `host` to `node`",
            '[-resource "random_pet" "host" { +resource "random_pet" "node" {]',
        ),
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
        "Apply with length 2, then 3",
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


@pytest.mark.parametrize(
    ("config", "edit"),
    [
        (PET.replace("= 2", "= 2 # then change to 3"), "+length = 3]"),
        (
            PET.replace("}", '  # uncomment after the first apply\n  # separator = "_"\n}'),
            '+separator = "_"]',
        ),
    ],
)
def test_an_edit_told_in_a_comment(config: str, edit: str) -> None:
    assert steps_of(read(report(config=config, actual=ERROR, steps="terraform apply"))).endswith(
        f"{edit}; apply"
    )


def test_an_invented_value_is_disclosed() -> None:
    repro = read(report(steps="1. apply\n2. Use another prefix\n3. apply"))
    assert [note.invented for note in repro.notes if note.invented] == [("web2",)]


@pytest.mark.parametrize("text", ["Change the colour", "Press Ctrl-C", "`az group delete`"])
def test_a_step_that_cannot_be_done_casts_doubt(text: str) -> None:
    repro = read(report(actual=ERROR, steps=f"1. terraform apply\n2. {text}\n3. terraform plan"))
    assert "unread-step" in doubts(repro)


def test_steps_as_written_cast_no_doubt() -> None:
    assert not doubts(read(report(actual=ERROR, steps="1. terraform init\n2. terraform plan")))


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
    assert (steps_of(repro), doubts(repro)) == ("init; apply", {"hinted-upgrade"})


QUEUE = 'resource "aws_sqs_queue" "jobs" {\n  name = "jobs"\n  delay_seconds = 5\n}'


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (
            "1. Create the queue by hand\n2. terraform import aws_sqs_queue.jobs jobs",
            "init; outside Terraform: apply; import aws_sqs_queue.jobs jobs",
        ),
        (
            "1. Apply\n2. Delete the queue manually\n3. Plan",
            "init; apply; outside Terraform: destroy -target=aws_sqs_queue.jobs; plan",
        ),
        (
            "1. Apply\n2. In the AWS console, set `delay_seconds` to 9\n3. Plan",
            "init; apply; outside Terraform: apply; plan",
        ),
    ],
)
def test_what_is_done_by_hand(text: str, steps: str) -> None:
    assert steps_of(read(report(config=QUEUE, actual=ERROR, steps=text))) == steps


def test_output_that_shows_earlier_state_brings_an_apply() -> None:
    actual = fenced("random_pet.host: Refreshing state... [id=a]\n\nError: Invalid pet", "")
    repro = read(report(actual=actual, steps="terraform plan"))
    assert (steps_of(repro), repro.symptom.step) == ("init; apply; plan", None)


def test_an_import_that_is_only_named_takes_its_operands_from_elsewhere():
    expected = "After `terraform import random_pet.host x` nothing is pending."
    repro = read(report(expected=expected, actual=ERROR, steps="1. Import a value\n2. Plan"))
    assert steps_of(repro) == "init; import random_pet.host x; plan"


def test_a_step_that_no_rule_reads_leaves_a_doubt():
    repro = read(report(actual=ERROR, steps="1. Apply\n2. Unplug the cable\n3. Plan"))
    assert doubts(repro) == {"unread-step"}


def test_a_pasted_diff_is_an_edit():
    config = (
        f"{fenced(PET)}\nThe change:\n{fenced('-  length = 2' + chr(10) + '+  length = 3', '')}"
    )
    repro = read(report(config=config, actual=ERROR, steps="terraform plan"))
    assert steps_of(repro) == f"init; apply; {LONGER}; plan"


def test_code_that_is_commented_out_for_a_second_run_is_an_edit():
    config = PET.replace("}", '  # Second run:\n  #separator = "_"\n}')
    repro = read(report(config=config, actual=ERROR, steps="terraform plan"))
    assert steps_of(repro) == 'init; apply; [-#separator = "_" +separator = "_"]; plan'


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


def test_what_is_typed_at_a_prompt_sets_the_variable():
    text = "1. `terraform apply`, answering `a`\n2. `terraform apply` again, this time with `b`"
    repro = read(report(config='variable "v" {}', actual=ERROR, steps=text))
    assert steps_of(repro) == "init; apply -var=v=a; apply -var=v=b"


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


def test_a_history_in_the_past_tense():
    text = "I created the pet with the file above. Later I set `length = 3` and ran terraform plan."
    assert steps_of(read(report(steps=text))) == f"init; apply; {LONGER}; plan"
