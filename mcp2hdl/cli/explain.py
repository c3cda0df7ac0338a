from pathlib import Path

import click

from ._shared import PATH


@click.command("explain")
@click.argument("spec")
@click.option("-o", "--output", type=PATH, metavar="PAGE.html", required=True, help="The page to write.")
@click.option("--neuron", metavar="NAME", help="Open the page at this neuron, such as go or hidden[3].")
def command(spec: str, output: Path, neuron: str | None) -> None:
    """Write a page on which the circuit can be tried and changed.

    It shows each neuron as a drawing, as gates and as Verilog. It is one file, and works offline.

    \b
    Example:
      mcp2hdl explain xor -o xor.html
    """
    from ..teaching import explain

    explain(spec, output, neuron=neuron)
    click.echo(f"wrote {output}", err=True)
