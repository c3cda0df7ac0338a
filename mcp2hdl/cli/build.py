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
@hardware_options
def command(specs: tuple[Path, ...], folder: Path | None, no_verify: bool, options: Options) -> None:
    """Write Verilog and a testbench, and check the Verilog against the spec.

    \b
    Example:
      mcp2hdl build movie --textbook
    """
    from ..building import build
    from ..loading import load

    passed = True
    for spec in [load(path) for path in specs]:
        result = build(spec, folder, options, verify=not no_verify)
        click.echo(
            f"{result.files[0] if result.files else spec.circuit.name}: {result.verdict or 'not checked'}"
        )
        passed &= result.passed
    if not passed:
        raise SystemExit(1)
