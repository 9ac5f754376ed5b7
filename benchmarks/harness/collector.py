"""The topic `collector`: the pauses and the memory of benchmarks/cache_stalls.cs and benchmarks/churn.cs."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Callable

from comparing import ILC, JIT, NATIVEAOT
from processes import Command, Failure, progress, succeed
from programs import CACHE_STALLS, CHURN
from settings import Settings
from tables import Row, table
from toolchains import Toolchains

STALLS_SUMMARY = re.compile(r"^longest-ms=([\d.]+) .*requests=(\d+) peak-mib=(\d+) sound=True$", re.MULTILINE)
STALLS_HEADING = ["Build", "Live", "Longest stall, ms", "Peak MiB", "Requests, millions"]
CHURN_SUMMARY = re.compile(r"^longest pause ([\d.]+) ms, most held (\d+) MB, .* (\d+) records a second$", re.MULTILINE)
CHURN_HEADING = ["Build", "Live", "Longest pause, ms", "Most held, MB", "Records/s"]


def figures(summary: re.Pattern[str], report: str) -> list[float]:
    found = summary.search(report)
    if not found:
        raise Failure(f"the program printed no summary:\n{report}")
    return [float(figure) for figure in found.groups()]


def stalls_cells(report: str) -> Row:
    longest, requests, peak = figures(STALLS_SUMMARY, report)
    return [f"{longest:.1f}", f"{peak:,.0f}", f"{requests / 1e6:.1f}"]


def churn_cells(report: str) -> Row:
    longest, held, rate = figures(CHURN_SUMMARY, report)
    return [f"{longest:.1f}", f"{held:,.0f}", f"{round(rate, -3):,.0f}"]


def size_of(live: int) -> str:
    return f"{live} MB" if live % 1024 else f"{live // 1024} GB"


def measure(tools: Toolchains, settings: Settings, program: Path, cells: Callable[[str], Row]) -> list[Row]:
    commands: dict[str, Command] = {ILC: [tools.with_ilc(program).executable],
                                    NATIVEAOT: [tools.with_nativeaot(program)], JIT: tools.with_jit(program)}
    rows: list[Row] = []
    for live in settings.live:
        for build, command in commands.items():
            progress(f"{program.stem}: running {build} with {live} MB alive")
            rows.append([build, size_of(live), *cells(succeed([*command, str(live), str(settings.seconds)]).output)])
    return rows


def collector(tools: Toolchains, settings: Settings) -> list[str]:
    kinds = {CACHE_STALLS: (STALLS_HEADING, stalls_cells), CHURN: (CHURN_HEADING, churn_cells)}
    return [table(kinds[program][0], measure(tools, settings, program, kinds[program][1]))
            for program in settings.choose(list(kinds))]
