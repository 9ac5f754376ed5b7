"""Measures where programs usually work, and rewrites the tables of ilc's built-in profile and of its forecast."""

from __future__ import annotations

import re
import subprocess
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import counts
from processes import Command, Environment, progress, succeed
from programs import CORPUS, LOOPS, ROOT, SERVERS, TOUR
from toolchains import Toolchains
from web import serving

COUNT_TABLE = ROOT / "ilc/optimize/profile/counts.inc"
RUN_TABLE = ROOT / "ilc/optimize/profile/run_methods.inc"
WEIGHT_TABLE = ROOT / "ilc/optimize/forecast/weights.inc"
SYSTEM_PYTHON = "/usr/bin/python3"  # which has Debian's numpy

# The background runs of SERVERS, with their weights. These bring code that runs once for each request or work item to
# about 16,000 calls, however long that takes, or to a quarter of that in the runs that fewer servers are like.
POOL_RUNS = {"tasks": 1 / 8, "channels": 1 / 4, "sockets": 1 / 8}
WEB_RUNS = {"plain": 1 / 2, "secure": 1 / 4, "minimal": 1, "controllers": 2.5, "gateway": 1}
RUNS = {LOOPS: ["all"], SERVERS: [*POOL_RUNS, *WEB_RUNS], TOUR: ["all"]}
TUNING = ["--cpu", "x86-64-v3"]  # as most processors run, and the same wherever this is done
BASE_LEVEL = ["--cpu", "x86-64-v2"]


def tabulate_runs(records: list[str], own_assemblies: list[str]) -> str:
    """Turns what ILC_RECORD_MISSING wrote into a row for each type of the framework, in the order of their names."""
    methods: defaultdict[str, set[str]] = defaultdict(set)
    for line in (line for record in records for line in record.splitlines() if line.startswith("<Code")):
        code = ElementTree.fromstring(line)
        spelling = code.get("Type", "")
        if not code.get("Kind") and spelling.rpartition(", ")[2] not in own_assemblies:
            definition = re.split(r"(?<!\\)[\[,]", spelling)[0].replace("\\", "")
            parameters = code.get("Parameters", "()")
            methods[definition].add(f'{code.get("Name")}/{parameters.count(", ") + (parameters != "()")}')
    rows = [f'{{"{name}", " {" ".join(sorted(methods[name]))} "}},\n' for name in sorted(methods)]
    return "// Written by ./dev train: each type, and its methods that ran, by count of parameters.\n" + "".join(rows)


def perform(tools: Toolchains, executable: Path, run: str, environment: Environment) -> None:
    progress(f"{executable.name}: running {run}")
    if run in WEB_RUNS:
        with serving([executable, run], environment, subprocess.DEVNULL) as service:
            succeed([*tools.with_jit(SERVERS), run, service.address])
    else:
        succeed([executable, run], environment)


def record(tools: Toolchains, program: Path, level: Command = TUNING) -> Path:
    """With everything deferred, the engine compiles exactly the methods that run."""
    executable = tools.with_ilc(program, [*level, "--defer", "all"], f"recording-{level[-1]}").executable
    file = executable.with_suffix(".xml")
    for run in RUNS[program]:
        perform(tools, executable, run, {"ILC_RECORD_MISSING": file})
    return file


def count(tools: Toolchains, program: Path, flags: Command) -> list[str]:
    executable = tools.with_ilc(program, [*flags, "--profile-generate"], "counting").executable
    dumps = []
    for run in RUNS[program]:
        profile = executable.with_name(f"{run}.profile")
        perform(tools, executable, run, {"ILC_PROFILE_FILE": profile})
        dumps.append(succeed([tools.ilc, tools.assembly(program), *flags, "--profile-use", profile, "--dump-profile",
                              "-v"]).output)
    return dumps


def train_profile(tools: Toolchains) -> None:
    records = {program: record(tools, program) for program in RUNS}
    [loops] = count(tools, LOOPS, TUNING)
    # The engine's code counts nothing, so all that ran is kept. Deferring the rest makes the build quick.
    background = count(tools, SERVERS, [*TUNING, "--defer", "all", "--keep", records[SERVERS]])
    # Cold methods of the class library take the base level's ways on any processor.
    files = [*records.values(), *(record(tools, program, BASE_LEVEL) for program in (LOOPS, TOUR))]
    runs = tabulate_runs([file.read_text() for file in files], [program.stem for program in RUNS])
    weights = [*POOL_RUNS.values(), *WEB_RUNS.values()]
    tables = {RUN_TABLE: runs, COUNT_TABLE: counts.tabulate(loops, background, weights)}
    for file, text in tables.items():
        file.write_text(text)
        progress(f"Wrote {file.relative_to(ROOT)}")


def dump_forecast(tools: Toolchains, program: Path) -> Path:
    counting = tools.with_ilc(program, ["--profile-generate"], "counting").executable
    profile, dump = counting.with_suffix(".profile"), counting.with_suffix(".forecast")
    succeed([counting], {"ILC_PROFILE_FILE": profile})
    dump.write_text(succeed([tools.ilc, tools.assembly(program), "--dump-forecast", profile]).output)
    return dump


def train_forecast(tools: Toolchains) -> None:
    dumps = [dump_forecast(tools, program) for program in CORPUS]
    fitting = succeed([SYSTEM_PYTHON, Path(__file__).with_name("forecast.py"), *dumps])
    WEIGHT_TABLE.write_text(fitting.output)
    progress(f"{fitting.errors}Wrote {WEIGHT_TABLE.relative_to(ROOT)}")


TRAINERS = {"profile": train_profile, "forecast": train_forecast}
