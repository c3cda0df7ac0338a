"""What Yosys and nextpnr are doing, read from their logs and shown as progress."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..diagnostics import log
from ..progress import progress
from ..tools import OnLine

_STEPS = {
    re.compile(r"\d+\.\d+\. Executing (\w+)"): r"\1",
    re.compile(r"Info: (Packing|Routing)"): r"\1",
    re.compile(r"Info: Creating initial"): "placing",
    re.compile(r"Info: +\d+ \|[ \d]+\|[ \d]+\| +(\d+)\|"): r"routing, \1 connections left",
}


@contextmanager
def following(what: str) -> Iterator[OnLine]:
    """Says `what` is being done, and yields the listener for the tool's lines."""
    log.info(what)
    with progress(what.split()[0]) as bar:

        def on_line(line: str) -> None:
            for pattern, step in _STEPS.items():
                if found := pattern.match(line):
                    bar.set_postfix_str(found.expand(step).lower(), refresh=False)
                    bar.update()

        yield on_line
