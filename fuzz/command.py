"""Fuzzes the command parser: python fuzz/command.py -max_total_time=120 (needs atheris)."""

import sys

import atheris

with atheris.instrument_imports(include=["tfrepro.github.commands", "tfrepro.tracker", "shlex"]):
    from tfrepro.github import commands
    from tfrepro.tracker.command_lines import find_command, without_commands

WORDS = ["/repro ", "\n", " ", "=", ",", '"', "a/b", "1.9.8", *commands.ACTIONS, *commands.OPTIONS]


def check(data: bytes) -> None:
    # Control characters stand for whole words, which the fuzzer would be slow to spell.
    body = data.decode(errors="replace").translate(dict(enumerate(WORDS, 11)))
    without_commands(body)
    options = find_command(body) or find_command(f"/repro {body}") or ""
    try:
        commands.parse_command(options, 1000)
    except commands.Mistake as mistake:
        # What is suggested must itself be a valid command.
        suggested = find_command(mistake.nearest)
        assert suggested is not None
        commands.parse_command(suggested, 1000)


atheris.Setup(sys.argv, check)
atheris.Fuzz()
