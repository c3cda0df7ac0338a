from pathlib import Path

import click

from ._shared import PATH


@click.command("draw")
@click.argument("spec")
@click.option("-o", "--output", type=PATH, metavar="PICTURE.svg", required=True, help="The picture to write.")
@click.option(
    "--level",
    type=click.Choice(("neuron", "gate", "layer")),
    default="neuron",
    show_default=True,
    help="What a box of the picture is.",
)
@click.option("--neuron", metavar="NAME", help="Draw only this neuron, such as go or hidden[3].")
def command(spec: str, output: Path, level: str, neuron: str | None) -> None:
    """Draw the circuit as an SVG picture, for slides.

    \b
    Example:
      mcp2hdl draw full_adder --level gate -o adder.svg
    """
    from ..teaching import draw

    draw(spec, output, level=level, neuron=neuron)
    click.echo(f"wrote {output}", err=True)
