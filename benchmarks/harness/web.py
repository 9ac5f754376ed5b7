"""The topic `web`: a minimal ASP.NET service under wrk, on loopback."""

from __future__ import annotations

import re
import select
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from comparing import ILC, JIT, NATIVEAOT
from processes import Command, Environment, Failure, inherit, progress, succeed
from programs import WEB
from settings import Settings
from speed import ILC_TUNING
from tables import table, two_digits
from toolchains import Toolchains

PATHS = {"Text": "/text", "JSON": "/items/7?name=lamp"}
PATIENCE = 60  # seconds for the service to start, and to stop
MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


@dataclass(frozen=True)
class Load:
    rate: float  # requests a second
    latency: float  # the 99th percentile, in milliseconds


@dataclass(frozen=True)
class Round:
    loads: Mapping[str, Load]  # by the keys of PATHS
    peak_kib: int


def read_load(report: str) -> Load:
    rate = re.search(r"^Requests/sec: +([\d.]+)$", report, re.MULTILINE)
    latency = re.search(r"^ +99% +([\d.]+)(us|ms|s) *$", report, re.MULTILINE)
    if not rate or not latency or not float(rate[1]) or re.search("Non-2xx|Socket errors", report):
        raise Failure(f"not every request had a good answer:\n{report}")
    return Load(float(rate[1]), float(latency[1]) * MILLISECONDS[latency[2]])


@dataclass(frozen=True)
class Service:
    process: int
    address: str

    def load(self, path: str, seconds: int) -> Load:
        return read_load(succeed(["wrk", "--threads", "1", "--connections", "32", "--duration", str(seconds),
                                  "--latency", self.address + path]).output)

    def peak_kib(self) -> int:
        return int(Path(f"/proc/{self.process}/status").read_text().partition("VmHWM:")[2].split()[0])


@contextmanager
def serving(command: Command, environment: Environment = {}, errors: int | None = None) -> Iterator[Service]:
    """The service prints its address. It is ended by SIGTERM, on which a counting build writes its profile."""
    # ASP.NET watches its working folder for new settings, so that is one where nothing changes.
    with subprocess.Popen(command, cwd=WEB, env=inherit(environment), stdout=subprocess.PIPE, stderr=errors,
                          text=True) as child:
        try:
            assert child.stdout
            ready, _, _ = select.select([child.stdout], [], [], PATIENCE)
            address = child.stdout.readline().strip() if ready else ""
            if not re.fullmatch(r"https?://127\.0\.0\.1:\d+", address):
                raise Failure(f"{command[-1]} did not start on loopback; it printed {address!r}")
            yield Service(child.pid, address)
            child.terminate()
            child.wait(PATIENCE)
        finally:
            child.kill()


def measure(command: Command, seconds: int) -> Round:
    with serving(command) as service:
        loads = {}
        for kind, path in PATHS.items():
            service.load(path, seconds)  # warms up the JIT
            loads[kind] = service.load(path, seconds)
        return Round(loads, service.peak_kib())


def tabulate(results: Mapping[str, Sequence[Round]]) -> str:
    rows = []
    for build, rounds in results.items():
        rates = [two_digits(mean(each.loads[kind].rate for each in rounds)) for kind in PATHS]
        latencies = [load.latency for each in rounds for load in each.loads.values()]
        peak = max(each.peak_kib for each in rounds) / 1024
        rows.append([build, *rates, f"{min(latencies):.1f} to {max(latencies):.1f}", f"{peak:.0f}"])
    return table(["Build", *(f"{kind}, requests/s" for kind in PATHS), "99th percentile, ms", "Peak MiB"], rows)


def web(tools: Toolchains, settings: Settings) -> list[str]:
    commands: dict[str, Command] = {ILC: [tools.with_ilc(WEB, ILC_TUNING, "tuned").executable],
                                    NATIVEAOT: [tools.with_nativeaot(WEB)], JIT: tools.with_jit(WEB)}
    results: dict[str, list[Round]] = {build: [] for build in commands}
    for _ in range(settings.rounds):
        for build, command in commands.items():
            progress(f"web: loading {build}")
            results[build].append(measure(command, settings.seconds))
    return [tabulate(results)]
