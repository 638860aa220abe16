"""The manual's links lead somewhere, and the product accepts its examples. Nothing is run here."""

import tomllib

import pytest
import typer

from tests.support.manual import PAGES, PROJECT, anchors, arguments_of, blocks, inline
from tfrepro.cli import main
from tfrepro.emulators.store.profile import profiles
from tfrepro.github.commands import parse_command
from tfrepro.github.conversation.corrections import correction_in
from tfrepro.model.manifest.reading import read_correction
from tfrepro.settings import Settings


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_a_heading(page):
    links = [link.attrs["href"] for link in inline(page, "link_open")]
    links += [image.attrs["src"] for image in inline(page, "image")]
    for link in (link for link in links if not link.startswith("https://")):
        name, _, anchor = link.partition("#")
        target = (PROJECT / page).parent / name if name else PROJECT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    links = {link.attrs["href"] for link in inline("README.md", "link_open")}
    assert {page for page in PAGES if page.startswith("docs/")} <= links


def test_each_command_of_an_example_exists_and_takes_its_flags():
    commands = typer.main.get_command(main.app).commands
    texts = [text for page in PAGES for text in blocks(page, "sh", "console")]
    lines = [line for text in texts for line in text.splitlines()]
    examples = [arguments_of(line) for line in lines if line.startswith(("tfrepro ", "$ tfrepro "))]
    assert examples
    for name, *words in examples:
        known = {flag for one in commands[name].params for flag in one.opts + one.secondary_opts}
        own_words = words[: [*words, "--"].index("--")]
        assert {word for word in own_words if word.startswith("-")} <= known, (name, words)


def test_the_first_pages_correction_gives_a_file_the_steps_and_the_symptom():
    [comment] = blocks("docs/start.md", "markdown")
    correction = correction_in(parse_command("", max_runs=10), comment)
    assert list(correction.files) == ["main.tf"]
    assert [step.args for step in correction.steps] == [("init",), ("plan", "-refresh=false")]
    assert correction.symptom.summary == "Invalid index"


def test_the_providers_page_has_a_profile_and_a_reply():
    profile, reply = blocks("docs/providers.md", "toml")
    assert profiles({"toy": profile})["toy"].providers == ("acme/toy",)
    assert [one.edit for one in read_correction(reply).replies] == ['.domain_record.name = "@"']


@pytest.mark.parametrize("page", ["docs/commands.md", "docs/github.md"])
def test_the_examples_of_settings_are_settings(page):
    [written] = map(tomllib.loads, blocks(page, "toml"))
    assert Settings(**written).model_dump(include=set(written)) == written
