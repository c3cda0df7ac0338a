import click


@click.command("table")
@click.argument("spec")
def command(spec: str) -> None:
    """Print the truth table, or the state table, as CSV.

    Rows count upwards, the first input most significant. A state table also has each stored signal and,
    as NAME_next, its value after the clock edge.

    \b
    Example:
      mcp2hdl table full_adder
    """
    from ..tabulation import table_chunks
    from ..trace_files import format_csv

    for index, chunk in enumerate(table_chunks(spec)):
        click.echo(format_csv(chunk, header=index == 0), nl=False)
