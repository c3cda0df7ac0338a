import json
from pathlib import Path

import click

from ._shared import PATH, json_option


@click.command("grade")
@click.argument("solution")
@click.argument("folder", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="CSV", help="Save the marks here.  [default: print them]")
@click.option("--max-neurons", type=int, metavar="N", help="Fail a spec that has more neurons.")
@click.option("--max-weight", type=int, metavar="W", help="Fail a spec that has a weight outside -W to W.")
@click.option(
    "--allow-verilog", is_flag=True, help="Waive those two limits for Verilog, which has no neurons."
)
@click.option("--outputs", metavar="NAMES", multiple=True, help="The outputs to mark, split by commas.")
@click.option("--seconds", type=float, default=10, show_default=True, help="CPU time for each submission.")
@click.option("--megabytes", type=int, default=1000, show_default=True, help="The memory for each.")
@json_option
def command(
    solution: str,
    folder: Path,
    output: Path | None,
    max_neurons: int | None,
    max_weight: int | None,
    allow_verilog: bool,
    outputs: tuple[str, ...],
    seconds: float,
    megabytes: int,
    as_json: bool,
) -> None:
    """Mark a folder of students' specs or Verilog against a spec or a table.

    Each file, zip file or subfolder of FOLDER is one submission, and gets pass or fail with the reason.
    FOLDER may also be one answer. Submissions are only read, and cannot reach other files. The exit
    status is 0 however many fail.

    \b
    Example:
      mcp2hdl grade xor handed_in --max-neurons 3 -o marks.csv
    """
    from ..grading import Limits, format_marks, grade

    marks = grade(
        solution,
        folder,
        output,
        limits=Limits(max_neurons, max_weight, seconds, megabytes),
        outputs=[name.strip() for names in outputs for name in names.split(",")],
        allow_verilog=allow_verilog,
    )
    if as_json:
        click.echo(json.dumps([mark.as_dict() for mark in marks], indent=2))
    else:
        click.echo("".join(f"{mark}\n" for mark in marks) if output else format_marks(marks), nl=False)
    click.echo(f"{sum(mark.passed for mark in marks)} of {len(marks)} passed", err=True)
