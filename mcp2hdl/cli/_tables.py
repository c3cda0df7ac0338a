"""Options of the commands that read tables of data."""

import click

header_option = click.option(
    "--header/--no-header", default=None, help="Whether the first row names the columns; by default, judged."
)
