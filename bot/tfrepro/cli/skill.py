"""`tfrepro skill`: tell an agent how to use tfrepro."""

import typer


def skill() -> None:
    """Print a SKILL.md that tells a triage agent how to use tfrepro."""
    from tfrepro.templating import render

    typer.echo(render("skills/tfrepro/SKILL.md"), nl=False)
