"""Runs commands, and measures what they cost."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Command = Sequence[str | Path]
Environment = Mapping[str, str | Path]

TIME_LIMIT = 3600  # seconds for one command; only a hang comes near it


class Failure(Exception):
    """Says why there is no figure."""


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str
    seconds: float
    peak_kib: int = 0
    processor_seconds: float = 0.0


def progress(text: str) -> None:
    """Standard output is kept for the tables."""
    print(text, file=sys.stderr, flush=True)


def inherit(environment: Environment) -> dict[str, str]:
    return os.environ | {name: str(value) for name, value in environment.items()}


def run(command: Command, environment: Environment = {}, folder: Path | None = None) -> Run:
    """Runs in an empty folder, unless given one. A command that is interrupted is killed with its children."""
    with (tempfile.TemporaryDirectory() as empty,
          tempfile.TemporaryFile("w+", errors="backslashreplace") as output,
          tempfile.TemporaryFile("w+", errors="backslashreplace") as errors):
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder or empty, env=inherit(environment),
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=errors, process_group=0)
        # Popen.wait polls when it has a timeout, which would blur a run of a millisecond.
        timer = threading.Timer(TIME_LIMIT, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        try:
            status = child.wait()
            seconds = time.perf_counter() - start
        finally:
            timer.cancel()
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
        output.seek(0)
        errors.seek(0)
        return Run(status, output.read(), errors.read(), seconds)


def run_with_usage(command: Command, environment: Environment = {}, folder: Path | None = None) -> Run:
    """Adds peak memory and processor time, by GNU time: a direct child would inherit this interpreter's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        result = run(["time", "--quiet", "--format=%M %U %S", f"--output={report.name}", *command], environment, folder)
        peak, user, system = (report.read() or "0 0 0").split()
        return replace(result, peak_kib=int(peak), processor_seconds=float(user) + float(system))


def succeed(command: Command, environment: Environment = {}, folder: Path | None = None) -> Run:
    result = run_with_usage(command, environment, folder)
    if result.status != 0:
        last_words = (result.output + result.errors).strip()[-2000:]
        raise Failure(f"{shlex.join(map(str, command))}: exit status {result.status}\n{last_words}")
    return result
