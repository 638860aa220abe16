import pytest

from tfrepro.capture.command import parse_command, spelled
from tfrepro.errors import BadInput


def test_flags_that_would_write_or_lock_are_dropped(tmp_path):
    (tmp_path / "prod").mkdir()
    words = (
        "bin/tofu -chdir=prod apply --var a=1 -out x -lock=true -auto-approve -backup=b -destroy"
    )
    environment = {"TF_CLI_ARGS": "-var 'a=b c'", "TF_CLI_ARGS_apply": "-state-out=y -target=z.z"}
    found = parse_command(words.split(), environment, tmp_path)
    assert (found.program, found.folder) == (f"{tmp_path}/bin/tofu", tmp_path / "prod")
    assert spelled(found.flags) == ["-target=z.z", "-var=a=b c", "-var=a=1", "-destroy"]


@pytest.mark.parametrize(
    ("line", "environment", "said"),
    [
        ("terraform", {}, "give your command"),
        ("terragrunt plan", {}, "has to start with terraform or tofu"),
        ("terraform import a.b c", {}, "and not 'import'"),
        ("terraform -chdir=nowhere plan", {}, "is not a folder"),
        ("terraform apply saved.plan", {}, "no saved plan"),
        ("terraform plan -brand-new", {}, "cannot tell what -brand-new would change"),
        ("terraform plan -var", {}, "-var needs a value"),
        ("terraform init -from-module=x", {}, "cannot tell"),
        ("terraform init --migrate-state", {}, "migrates your state"),
        ("terraform init", {"TF_CLI_ARGS_init": "-force-copy"}, "migrates your state"),
        ("terraform plan", {"TF_CLI_ARGS": "'"}, "cannot be split"),
    ],
)
def test_refusals(tmp_path, line, environment, said):
    with pytest.raises(BadInput, match=said):
        parse_command(line.split(), environment, tmp_path)
