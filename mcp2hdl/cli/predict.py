import json
from pathlib import Path

import click

from ._shared import PATH, json_option
from ._tables import header_option


@click.command()
@click.argument("spec", type=PATH)
@click.argument("data", type=PATH)
@header_option
@json_option
def command(spec: Path, data: Path, header: bool | None, as_json: bool) -> None:
    """Print one label for each row of raw data.

    Example: mcp2hdl predict diagnosis.toml new_patients.csv
    """
    from ..prediction import format_labels, predict

    labels = predict(spec, data, header=header)
    click.echo(json.dumps(labels) if as_json else format_labels(labels))
