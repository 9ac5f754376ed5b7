"""The topic `web`: a minimal ASP.NET service and one on MVC, under wrk, on loopback."""

from __future__ import annotations

import os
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
from programs import MVC, WEB
from settings import Settings
from tables import table, two_digits
from toolchains import Toolchains

Requests = Mapping[str, Sequence[str]]  # by their names: a path, and any further options for wrk

WEB_REQUESTS: Requests = {"Text": ["/text"], "JSON": ["/items/7?name=lamp"]}
MVC_REQUESTS: Requests = {"Get one": ["/shipments/8"], "Get five": ["/shipments?stage=1&take=5"],
                          "Post": ["/shipments/quote", f"--script={MVC / 'quote.lua'}"]}
PATIENCE = 60  # seconds for the service to start, and to stop
MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


@dataclass(frozen=True)
class Load:
    rate: float  # requests a second
    latency: float  # the 99th percentile, in milliseconds
    user_microseconds: float  # of the service's processor time, for each request


@dataclass(frozen=True)
class Round:
    loads: Mapping[str, Load]  # by the names of the requests
    peak_kib: int


def read_load(report: str, user_seconds: float) -> Load:
    count = re.search(r"^ +(\d+) requests in", report, re.MULTILINE)
    rate = re.search(r"^Requests/sec: +([\d.]+)$", report, re.MULTILINE)
    latency = re.search(r"^ +99% +([\d.]+)(us|ms|s) *$", report, re.MULTILINE)
    if not count or not rate or not latency or not float(rate[1]) or re.search("Non-2xx|Socket errors", report):
        raise Failure(f"not every request had a good answer:\n{report}")
    return Load(float(rate[1]), float(latency[1]) * MILLISECONDS[latency[2]], user_seconds * 1e6 / int(count[1]))


@dataclass(frozen=True)
class Service:
    process: int
    address: str

    def load(self, seconds: int, path: str, *options: str) -> Load:
        before = self.user_seconds()
        report = succeed(["wrk", "--threads", "1", "--connections", "32", "--duration", str(seconds), "--latency",
                          *options, self.address + path]).output
        return read_load(report, self.user_seconds() - before)

    def user_seconds(self) -> float:
        fields = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) / os.sysconf("SC_CLK_TCK")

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


def measure(command: Command, requests: Requests, seconds: int) -> Round:
    with serving(command) as service:
        for request in requests.values():
            service.load(seconds, *request)  # warms up the JIT
        return Round({name: service.load(seconds, *request) for name, request in requests.items()}, service.peak_kib())


def tabulate(results: Mapping[str, Sequence[Round]]) -> str:
    rows = []
    for name in results[JIT][0].loads:
        times = {build: mean(each.loads[name].user_microseconds for each in results[build]) for build in results}
        for build, rounds in results.items():
            rows.append([name, build, two_digits(mean(each.loads[name].rate for each in rounds)),
                         f"{times[build]:.1f}", f"{times[build] / times[JIT]:.2f}",
                         f"{max(each.loads[name].latency for each in rounds):.1f}",
                         f"{max(each.peak_kib for each in rounds) / 1024:.0f}"])
    return table(["Request", "Build", "Requests/s", "User µs a request", "To the JIT", "99th percentile, ms",
                  "Peak MiB"], rows)


def compare(commands: Mapping[str, Command], requests: Requests, settings: Settings) -> str:
    results: dict[str, list[Round]] = {build: [] for build in commands}
    for _ in range(settings.rounds):
        for build, command in commands.items():
            progress(f"web: loading {build}")
            results[build].append(measure(command, requests, settings.seconds))
    return tabulate(results)


def web(tools: Toolchains, settings: Settings) -> list[str]:
    """NativeAOT cannot run MVC."""
    mvc: dict[str, Command] = {ILC: [tools.with_ilc(MVC).executable], JIT: tools.with_jit(MVC)}
    minimal: dict[str, Command] = {ILC: [tools.with_ilc(WEB).executable],
                                   NATIVEAOT: [tools.with_nativeaot(WEB)], JIT: tools.with_jit(WEB)}
    return [compare(mvc, MVC_REQUESTS, settings), compare(minimal, WEB_REQUESTS, settings)]
