import json
import re
from pathlib import Path

import click

from ._shared import PATH, json_option


def _names(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _widths(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    pairs = [re.fullmatch(r"(.+)=([0-9]{1,9})", each) for each in _names(context, parameter, texts)]
    if not all(pairs):
        raise click.BadParameter("give a column and its width, as in A=4")
    return {pair[1]: int(pair[2]) for pair in pairs if pair}


@click.command("import")
@click.argument("source", metavar="FILE")
@click.option(
    "-o", "--output", "spec", type=PATH, metavar="SPEC", help="The spec to write; without it, only report."
)
@click.option("--format", metavar="NAME", help="expression, table, digital, pla, blif, bench or onnx.")
@click.option(
    "--outputs",
    multiple=True,
    callback=_names,
    metavar="A,B",
    help="A table's output columns, or the outputs or tensor to keep.",
)
@click.option(
    "--bits", multiple=True, callback=_widths, metavar="A=4", help="The width of a column of numbers."
)
@click.option("--input-format", metavar="Q6.10", help="Fixed point for a network's unquantised input.")
@click.option("--scores", is_flag=True, help="Give a network's integer scores, and not the winning class.")
@click.option("--explain", is_flag=True, help="Say of every output why one neuron will or will not do.")
@click.option("--force", is_flag=True, help="Replace a spec that a person wrote or edited.")
@json_option
def command(
    source: str,
    spec: Path | None,
    format: str | None,
    outputs: list[str],
    bits: dict[str, int],
    input_format: str | None,
    scores: bool,
    explain: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Make a spec from a truth table, an expression, a netlist or a trained network.

    FILE is a truth table (CSV, Logisim, Digital), PLA, BLIF, .bench or ONNX file, or a boolean expression
    in quotes. The spec is checked against it before it is written.

    \b
    Examples:
      mcp2hdl import "go = a & (b | !c)" -o go.toml
      mcp2hdl import adder.txt --outputs carry,sum -o adder.toml
      mcp2hdl import TFC_1W1A.onnx -o tfc.toml
    """
    from ..diagnostics import log
    from ..importers import import_expression, import_file, looks_like_expression

    if looks_like_expression(source):
        if bits or input_format or scores or format not in (None, "expression"):
            raise click.UsageError("--format, --bits, --input-format and --scores are for files")
        imported = import_expression(source, spec, outputs=outputs, force=force)
    else:
        imported = import_file(
            source,
            spec,
            format=format,
            outputs=outputs,
            bits=bits,
            input_format=input_format,
            scores=scores,
            force=force,
        )
    click.echo(json.dumps(imported.as_dict()) if as_json else imported.report(explain))
    if not imported.check.passed:
        raise SystemExit(1)
    log.info(f"wrote {imported.path}" if imported.path else "nothing was written; -o names the spec")
