"""One program in a process of its own."""

import os
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

DEFAULT_SECONDS = 3600

OnLine = Callable[[str], None]


def run_process(
    words: list[str],
    folder: Path,
    seconds: float,
    environment: Mapping[str, str],
    hear: OnLine,
) -> int:
    """The exit status. Raises `TimeoutError` after `seconds`."""
    late = threading.Event()
    with subprocess.Popen(
        words,
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:

        def give_up() -> None:
            late.set()
            _stop(process)

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            for line in process.stdout or ():
                hear(line)
            process.wait()
        finally:
            timer.cancel()
            _stop(process)
    if late.is_set():
        raise TimeoutError
    return process.returncode


def _stop(process: subprocess.Popen[str]) -> None:
    """With the programs that it has started, such as a compiler, which would keep its output open."""
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            for each in parent, *parent.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
