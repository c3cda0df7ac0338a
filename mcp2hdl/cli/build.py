import json
from pathlib import Path

import click

from ..options import Options
from ._shared import PATH, hardware_options


@click.command("build")
@click.argument("specs", metavar="SPEC...", type=PATH, nargs=-1, required=True)
@click.option(
    "-o", "--output", "folder", type=PATH, metavar="DIR", help="Where to write.  [default: build/NAME]"
)
@click.option("--no-verify", is_flag=True, help="Only write the files.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each spec.")
@hardware_options
def command(
    specs: tuple[Path, ...], folder: Path | None, no_verify: bool, as_json: bool, options: Options
) -> None:
    """Write Verilog and a testbench, and check the Verilog against the spec.

    \b
    Example:
      mcp2hdl build movie --textbook
    """
    from ..building import build_each

    passed = True
    for result in build_each(specs, folder, options, verify=not no_verify):
        click.echo(json.dumps(result.as_dict()) if as_json else str(result))
        passed &= result.passed
    if not passed:
        raise SystemExit(1)
