"""The topic `collector`: the pauses and the memory of benchmarks/churn.cs."""

from __future__ import annotations

import re

from comparing import ILC, JIT, NATIVEAOT
from processes import Command, Failure, progress, succeed
from programs import CHURN
from settings import Settings
from tables import Row, table
from toolchains import Toolchains

SUMMARY = re.compile(r"^longest pause ([\d.]+) ms, most held (\d+) MB, .* (\d+) records a second$", re.MULTILINE)
HEADING = ["Build", "Live", "Longest pause, ms", "Most held, MB", "Records/s"]


def row(build: str, live: int, report: str) -> Row:
    found = SUMMARY.search(report)
    if not found:
        raise Failure(f"{CHURN.stem} ({build}) printed no summary:\n{report}")
    size = f"{live} MB" if live % 1024 else f"{live // 1024} GB"
    return [build, size, f"{float(found[1]):.0f}", f"{int(found[2]):,}", f"{round(int(found[3]), -3):,}"]


def collector(tools: Toolchains, settings: Settings) -> list[str]:
    commands: dict[str, Command] = {ILC: [tools.with_ilc(CHURN).executable], NATIVEAOT: [tools.with_nativeaot(CHURN)],
                                    JIT: tools.with_jit(CHURN)}
    rows = []
    for live in settings.live:
        for build, command in commands.items():
            progress(f"{CHURN.stem}: running {build} with {live} MB alive")
            rows.append(row(build, live, succeed([*command, str(live), str(settings.seconds)]).output))
    return [table(HEADING, rows)]
