import json
from pathlib import Path
from typing import Any

import click

from ..diagnostics import log
from ..options import TARGET_NAMES
from ._shared import PATH, json_option
from ._tables import header_option


def _hidden(context: click.Context, parameter: click.Parameter, text: str) -> int | str:
    if text != "auto" and not text.isdecimal():
        raise click.BadParameter("give auto, or a number of neurons; 0 for none")
    return text if text == "auto" else int(text)


def _class_weight(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> Any:
    if texts in ((), ("balanced",)):
        return texts[0] if texts else None
    try:
        return {label: float(weight) for label, weight in (text.rsplit("=", 1) for text in texts)}
    except ValueError:
        raise click.BadParameter("give balanced, or a label and its weight, as in fraud=10") from None


@click.command()
@click.argument("data", type=PATH)
@click.option("--label", required=True, metavar="COLUMN", help="The answers: a name, or a position from 1.")
@click.option(
    "-o", "--output", type=PATH, metavar="SPEC", help="Save the spec here; without it, only report."
)
@click.option(
    "--method",
    type=click.Choice(("integer", "ternary", "perceptron", "classic")),
    default="integer",
    show_default=True,
    help="Small whole weights; -1, 0 and 1 on bits; or a textbook procedure.",
)
@click.option("--test", type=PATH, help="Score on this table, and learn from all of DATA.")
@click.option("--test-fraction", type=float, help="Else hold out this part of DATA.  [default: 0.2]")
@click.option("--seed", default=0, show_default=True, help="For the split and the training.")
@header_option
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave this column out. Repeatable.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Use this column though it looks like an ID.")
@click.option(
    "--hidden",
    default="auto",
    show_default=True,
    metavar="N",
    callback=_hidden,
    help="Neurons in a hidden layer; 0 for none.",
)
@click.option(
    "--class-weight",
    multiple=True,
    metavar="balanced|LABEL=WEIGHT",
    callback=_class_weight,
    help="Make rare labels count for more.",
)
@click.option("--max-luts", type=int, metavar="N", help="Give the most accurate model that fits.")
@click.option(
    "--target",
    type=click.Choice(TARGET_NAMES, case_sensitive=False),
    default="generic",
    show_default=True,
    help="Count the LUTs of this FPGA family.",
)
@click.option("--raw-inputs", is_flag=True, help="Fixed-point inputs, with the cuts as comparators.")
@click.option("--input-bits", type=int, metavar="N", help="Bits of each fixed-point number; 8 as a rule.")
@click.option("--sweep", is_flag=True, help="List the accuracy and area of every size that was tried.")
@click.option("--plot", type=PATH, metavar="PICTURE", help="Plot loss and the sweep: .svg, .png or .pdf.")
@click.option("--force", is_flag=True, help="Replace a spec that a person wrote or edited.")
@json_option
def command(output: Path | None, as_json: bool, **arguments: Any) -> None:
    """Learn a spec from a table of data.

    Example: mcp2hdl learn patients.csv --label diagnosis -o diagnosis.toml
    """
    from ..learning import learn

    learned = learn(output=output, **arguments)
    click.echo(json.dumps(learned.as_dict(), indent=2) if as_json else learned)
    if output:
        log.info(f"wrote {output}")
    else:
        log.warning("nothing was saved; give -o SPEC to keep the model")
