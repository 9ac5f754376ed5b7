"""The topic `service`: examples/library, compiled by ilc and published as its owners would without ilc."""

from __future__ import annotations

import http.client
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from comparing import ILC
from processes import Failure, progress
from programs import LIBRARY
from settings import Settings
from tables import table, two_digits
from toolchains import Toolchains, once
from web import PATIENCE, Service

READY_TO_RUN = "ReadyToRun"
BOOKS = 20


@dataclass(frozen=True)
class Round:
    first_seconds: float  # from the start of the process to the first answer from the database
    first_kib: int  # the peak until then
    rate: float
    peak_kib: int


def ask(service: Service, method: str, body: str | None = None) -> None:
    connection = http.client.HTTPConnection(service.address.removeprefix("http://"), timeout=PATIENCE)
    connection.request(method, "/books", body, {"Content-Type": "application/json"})
    status = connection.getresponse().status
    connection.close()
    if status != 200:
        raise Failure(f"{method} /books: status {status}")


@contextmanager
def serving(executable: Path, folder: Path) -> Iterator[Service]:
    """The service logs its address, and makes its database in the working folder."""
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen([executable, "--urls", "http://127.0.0.1:0"], cwd=folder,
                                                   stdout=output) as child:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\n", log.read_text())):
                if child.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"{executable} did not start on loopback; it printed {log.read_text()!r}")
                time.sleep(0.002)
            yield Service(child.pid, found[1])
        finally:
            child.kill()


def measure(executable: Path, seconds: int) -> Round:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(LIBRARY / "appsettings.json", folder)
        start = time.monotonic()
        with serving(executable, Path(folder)) as service:
            ask(service, "GET")
            first_seconds, first_kib = time.monotonic() - start, service.peak_kib()
            for number in range(BOOKS):
                ask(service, "POST", f'{{"title": "Volume {number}"}}')
            service.load(seconds, "/books")  # lets both optimise their hot code
            return Round(first_seconds, first_kib, service.load(seconds, "/books").rate, service.peak_kib())


def tabulate(results: Mapping[str, Sequence[Round]], sizes: Mapping[str, int]) -> str:
    rows = [[build, f"{sizes[build] / 2**20:.0f}", f"{min(each.first_seconds for each in rounds) * 1000:,.0f}",
             f"{max(each.first_kib for each in rounds) / 1024:.0f}", two_digits(mean(each.rate for each in rounds)),
             f"{max(each.peak_kib for each in rounds) / 1024:.0f}"] for build, rounds in results.items()]
    return table(["Build", "Folder, MiB", "First response, ms", "MiB by then", "Requests/s", "Peak MiB"], rows)


def service(tools: Toolchains, settings: Settings) -> list[str]:
    published = once(tools.cached(LIBRARY, "readytorun"), lambda folder: tools.run_sdk(
        LIBRARY, "publish", "-r", "linux-x64", "--self-contained", "-p:PublishReadyToRun=true", "-o", folder))
    executables = {ILC: tools.with_ilc(LIBRARY, ["--strip"]).executable, READY_TO_RUN: published / LIBRARY.stem}
    sizes = {build: sum(file.stat().st_size for file in executable.parent.rglob("*") if file.is_file())
             for build, executable in executables.items()}
    results: dict[str, list[Round]] = {build: [] for build in executables}
    for _ in range(settings.rounds):
        for build, executable in executables.items():
            progress(f"service: loading {build}")
            results[build].append(measure(executable, settings.seconds))
    return [tabulate(results, sizes)]
