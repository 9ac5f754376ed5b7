"""The topics `workloads` and `kernels`: the time and peak memory of whole runs."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from comparing import ILC, JIT, NATIVEAOT, PROFILED, fastest_runs
from processes import Command, Run, run_with_usage, succeed
from programs import KERNELS, WORKLOADS
from settings import Settings
from tables import mean_ratio, table
from toolchains import NATIVEAOT_TUNING, Toolchains

TRAINING_SCALE = "3"

# Each column holds the time of one build over that of another.
COLUMNS = {"Time to NativeAOT": (ILC, NATIVEAOT), "With a profile": (PROFILED, NATIVEAOT),
           "Time to the JIT": (ILC, JIT)}


def tabulate(title: str, results: Mapping[str, Mapping[str, Run]]) -> str:
    def ratios(*programs: Mapping[str, Run]) -> list[str]:
        return [mean_ratio((runs[ours].seconds, runs[theirs].seconds) for runs in programs)
                for ours, theirs in COLUMNS.values()]

    rows = [[name, *ratios(runs), f"{runs[ILC].peak_kib / 1024:.0f} / {runs[NATIVEAOT].peak_kib / 1024:.0f}"]
            for name, runs in results.items()]
    memory = mean_ratio((runs[ILC].peak_kib, runs[NATIVEAOT].peak_kib) for runs in results.values())
    rows.append([f"**{cell}**" for cell in ("Geometric mean", *ratios(*results.values()), memory)])
    return table([title, *COLUMNS, "Peak MiB, ilc / NativeAOT"], rows)


def with_profile(tools: Toolchains, program: Path) -> Path:
    counting = tools.with_ilc(program, ["--profile-generate"], "counting").executable
    profile = counting.with_suffix(".profile")
    succeed([counting, TRAINING_SCALE], {"ILC_PROFILE_FILE": profile})
    return tools.with_ilc(program, ["--profile-use", profile], "profiled").executable


def race(tools: Toolchains, settings: Settings, program: Path) -> dict[str, Run]:
    commands: dict[str, Command] = {NATIVEAOT: [tools.with_nativeaot(program, NATIVEAOT_TUNING)],
                                    ILC: [tools.with_ilc(program).executable],
                                    PROFILED: [with_profile(tools, program)], JIT: tools.with_jit(program)}
    return fastest_runs(program.stem, commands, settings.rounds,
                        lambda command: run_with_usage([*command, str(settings.scale)]))


def workloads(tools: Toolchains, settings: Settings) -> list[str]:
    return [tabulate("Workload", {each.stem: race(tools, settings, each) for each in settings.choose(WORKLOADS)})]


def kernels(tools: Toolchains, settings: Settings) -> list[str]:
    return [tabulate("Kernel", {each.stem: race(tools, settings, each) for each in settings.choose(KERNELS)})]
