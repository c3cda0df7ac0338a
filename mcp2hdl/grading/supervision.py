"""Submissions are marked in other processes, which are ended when one takes too much time or memory."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import psutil

from ..diagnostics import InputError
from ..progress import progress
from ..readback import read_verilog
from .exercise import Exercise
from .limits import Limits
from .marks import Mark
from .submissions import VERILOG, Submission, suffix_of

_MOST_WORKERS = 4
_SUBMISSIONS_PER_WORKER = 4
_WATCH_SECONDS = 0.1
_PATIENCE = 10
_CAUSES = "it is too large, or has a loop that never ends"
# Setting a parameter takes both Yosys programs, where the `fpga` extra has brought the second.
_WARM_UP = "module m #(parameter P = 0) (output y); assign y = P; endmodule\n"
_WARM_UP += "module top (output y); m #(.P(1)) one (y); endmodule\n"


class _Stopped(Exception):
    """The worker has ended. The text says why."""


class _Worker:
    def __init__(self, setup: object, scratch: str, cancelled: threading.Event) -> None:
        # With -P and a working folder of its own, no student's file can be taken for a Python module.
        paths = os.pathsep.join(each for each in sys.path if Path(each).is_absolute())
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mcp2hdl.grading.marking"],
            cwd=scratch,
            env=os.environ | {"TMPDIR": scratch, "OMP_NUM_THREADS": "1", "PYTHONPATH": paths},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._watched, self._cancelled = psutil.Process(self._process.pid), cancelled
        self._messenger = ThreadPoolExecutor(1)
        self._setup, self._is_ready = setup, False

    def mark(self, submission: Submission, limits: Limits) -> Mark:
        if not self._is_ready:
            try:
                self._ask(self._setup, Limits(seconds=600, megabytes=1_000_000))
            except _Stopped as error:
                raise InputError(f"the process that marks submissions did not start: {error}") from None
            self._is_ready = True
        return self._ask(submission, limits)

    def _exchange(self, request: object) -> Any:
        assert self._process.stdin is not None and self._process.stdout is not None
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _Stopped("the check crashed") from None

    def _ask(self, request: object, limits: Limits) -> Any:
        """Time is the processor's, so that nobody fails because the teacher's machine is busy."""
        deadline, before = time.monotonic() + _PATIENCE * limits.seconds, self._usage()
        reply = self._messenger.submit(self._exchange, request)
        while not wait([reply], _WATCH_SECONDS).done:
            seconds, megabytes = (now - then for now, then in zip(self._usage(), before, strict=True))
            if seconds > limits.seconds or time.monotonic() > deadline or self._cancelled.is_set():
                raise _Stopped(f"it took over {limits.seconds:g} s; {_CAUSES}")
            if megabytes > limits.megabytes:
                raise _Stopped(f"it took over {limits.megabytes:,} MB; {_CAUSES}")
        return reply.result()

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._watched, *self._watched.children(recursive=True)]
        return []

    def _usage(self) -> tuple[float, float]:
        seconds = megabytes = 0.0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
                megabytes += process.memory_info().rss / 1e6
        return seconds, megabytes

    def end(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._watched.suspend()  # or it could start a Yosys that is not on the list
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._messenger.shutdown()
        with contextlib.suppress(OSError), self._process:
            pass


def mark_all(
    exercise: Exercise, submissions: Sequence[Submission], limits: Limits, allow_verilog: bool
) -> list[Mark]:
    if expects_verilog := any(map(_may_be_verilog, submissions)):
        with contextlib.suppress(InputError):
            read_verilog(_WARM_UP, "top")  # Yosys is compiled on first use, which is no student's time
    setup = exercise, limits, allow_verilog, expects_verilog
    waiting, marks, cancelled = deque(enumerate(submissions)), {}, threading.Event()
    count = min(_MOST_WORKERS, os.cpu_count() or 1, -(-len(submissions) // _SUBMISSIONS_PER_WORKER))

    def work(scratch: str) -> None:
        worker = None
        try:
            while not cancelled.is_set():
                try:
                    index, submission = waiting.popleft()
                except IndexError:
                    return
                worker = worker or _Worker(setup, scratch, cancelled)
                try:
                    marks[index] = worker.mark(submission, limits)
                except _Stopped as error:
                    marks[index] = Mark(submission.name, False, f"it could not be checked: {error}")
                    worker.end()
                    worker = None
                bar.update()
        finally:
            if worker is not None:
                worker.end()

    with (
        tempfile.TemporaryDirectory(prefix="mcp2hdl-", ignore_cleanup_errors=True) as scratch,
        progress("marking", len(submissions), "submission") as bar,
        ThreadPoolExecutor(count) as pool,
    ):
        try:
            for each in [pool.submit(work, scratch) for _ in range(count)]:
                each.result()
        finally:
            cancelled.set()
    return [marks[index] for index in range(len(submissions))]


def _may_be_verilog(submission: Submission) -> bool:
    try:
        return bool(submission.archive()) or suffix_of(submission.files()[0]) in VERILOG
    except (InputError, OSError):
        return False
