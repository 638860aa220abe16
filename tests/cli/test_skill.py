"""The skill names only what exists."""

import re
import shlex
import tomllib

import pytest
import typer
import yaml
from typer.testing import CliRunner

from tests.support.building import PROJECT, result_of
from tfrepro.cli.main import app
from tfrepro.model.result import Verdict
from tfrepro.model.symptoms import QuerySymptom

SKILL = CliRunner().invoke(app, ["skill"]).stdout
COMMANDS = typer.main.get_command(app).commands
LINES = re.findall(r"(?m)^tfrepro .*", "".join(re.findall(r"(?s)```sh\n(.*?)```", SKILL)))


def flags_of(command):
    return {flag for parameter in command.params for flag in parameter.opts}


def test_it_has_the_front_matter_of_a_skill():
    before, front, _ = SKILL.split("---\n", 2)
    about = yaml.safe_load(front)
    assert (before, list(about), about["name"]) == ("", ["name", "description"], "tfrepro")
    assert 0 < len(about["description"]) <= 1024


@pytest.mark.parametrize("line", LINES)
def test_each_example_is_taken_by_its_command(line):
    _, name, *words = shlex.split(line.partition(" #")[0])
    COMMANDS[name].make_context(name, words)


def test_the_commands_and_flags_in_its_sentences_exist():
    assert len(LINES) > 5
    assert set(re.findall(r"`tfrepro (\w+)", SKILL)) <= COMMANDS.keys()
    assert set(re.findall(r"--\w[\w-]*", SKILL)) <= flags_of(COMMANDS["run"]) | flags_of(
        COMMANDS["triage"]
    )


def test_it_has_every_verdict_and_names_real_keys_of_a_result():
    section = SKILL.partition("## One report")[2].partition("\n## ")[0]
    named = set(re.findall(r"`([a-z_-]+)`", section))
    assert set(Verdict) <= named
    result = result_of(PROJECT / "examples/saved-plan.md", "--runs=1")
    assert named - set(Verdict) <= result.keys()


def test_its_example_of_a_check_is_one():
    [example] = re.findall(r"(?s)```toml\n(.*?)```", SKILL)
    assert QuerySymptom.model_validate(tomllib.loads(example)["symptom"]).jq == ".size == 0"
