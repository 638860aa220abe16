"""`tfrepro schema`: say what `repro.toml` may hold."""

import json

import typer


def schema() -> None:
    """Print the JSON Schema of repro.toml, which describes every key."""
    from tfrepro.model.manifest.schema import manifest_schema

    typer.echo(json.dumps(manifest_schema(), indent=2))
