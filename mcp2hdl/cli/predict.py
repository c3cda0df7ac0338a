import json
from pathlib import Path

import click

from ..options import DEFAULT_BAUD
from ._shared import PATH, json_option
from ._tables import header_option, port_option, running, timeout_option


@click.command()
@click.argument("spec", type=PATH)
@click.argument("data", type=PATH)
@header_option
@port_option
@click.option("--baud", default=DEFAULT_BAUD, show_default=True, help="The serial port's bits a second.")
@timeout_option
@json_option
def command(
    spec: Path, data: Path, header: bool | None, port: str | None, baud: int, timeout: float, as_json: bool
) -> None:
    """Print one label for each row of raw data.

    Example: mcp2hdl predict diagnosis.toml new_patients.csv
    """
    from ..prediction import format_labels, predict
    from ..reference import evaluate

    with running(port, baud, timeout, evaluate) as run:
        labels = predict(spec, data, header=header, run=run)
    click.echo(json.dumps(labels) if as_json else format_labels(labels))
