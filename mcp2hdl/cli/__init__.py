"""The command line. Each public module here has one `command`, which imports its work when it runs."""

import errno
import gc
import importlib
import io
import logging
import os
import pkgutil
import signal
import sys
from typing import Any

import click

from ..diagnostics import HardwareError, InputError, Problem, log

_UTF8 = {"PYTHONUTF8": "1"}


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "note: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.rstrip("_") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        return importlib.import_module(f".{module}", __name__).command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe gets what a file would, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
        notes = _Notes()
        log.addHandler(notes)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except (InputError, HardwareError) as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:  # standard output or the temporary folder is full
            if error.errno == errno.EPIPE:
                raise
            click.echo(f"error: {Problem(error.strerror or str(error), error.filename)}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(128 + signal.SIGINT)
        finally:
            log.removeHandler(notes)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mcp2hdl")
def main() -> None:
    """Compile threshold neurons to small, proved Verilog.

    Exit status: 0 fine, 1 the hardware or a stated expectation is wrong, 2 bad input.
    """


def run() -> None:
    """The entry point, which may change what belongs to the whole process."""
    if sys.getfilesystemencoding() == "ascii":  # or a name with an accent would match no file or column
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | _UTF8)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    gc.set_threshold(100_000)  # the usual 700 takes a fifth of a short command's time
    main(prog_name="mcp2hdl")
