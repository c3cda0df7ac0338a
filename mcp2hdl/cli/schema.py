import json

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of specs, for an editor.

    \b
    Example:
      mcp2hdl schema > spec.schema.json
    """
    from ..spec import spec_schema

    click.echo(json.dumps(spec_schema(), indent=2))
