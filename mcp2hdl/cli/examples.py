import json
from pathlib import Path

import click

from ._shared import PATH, json_option


@click.command("examples")
@click.argument("names", nargs=-1)
@click.option("-o", "--output", "folder", type=PATH, default=".", help="The folder to copy into.")
@json_option
def command(names: tuple[str, ...], folder: Path, as_json: bool) -> None:
    """List the example specs, or copy some out as a starting point.

    A copy comes with the files that it needs, and overwrites nothing. Any command that takes a SPEC
    also takes an example's name.

    \b
    Example:
      mcp2hdl examples ripple_adder -o my_adder
    """
    from ..examples import copy_example, list_examples

    if names:
        paths = list(dict.fromkeys(str(path) for name in names for path in copy_example(name, folder)))
        click.echo(json.dumps(paths) if as_json else "\n".join(paths))
        return
    examples = list_examples()
    width = max(map(len, examples), default=0)
    lines = (f"{name:{width}}  {summary}" for name, summary in examples.items())
    click.echo(json.dumps(examples, indent=2) if as_json else "\n".join(lines))
