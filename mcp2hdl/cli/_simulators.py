"""Options that sim and verify share."""

import click

from ._shared import PATH

simulator_option = click.option(
    "--simulator",
    type=click.Choice(["builtin", "amaranth", "icarus", "verilator"], case_sensitive=False),
    default="builtin",
    show_default=True,
    help="Amaranth's runs the Component; the others run the Verilog.",
)
verilog_option = click.option(
    "--verilog", type=PATH, metavar="FILE", help="Take this module, in place of what the spec compiles to."
)
