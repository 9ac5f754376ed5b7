"""Measures where the class library and ASP.NET usually work, and rewrites the tables of ilc's built-in profile."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

from processes import progress, succeed
from programs import ROOT, TOUR, TRAINING, WEB
from speed import ILC_TUNING
from toolchains import Toolchains
from web import PATHS, serving

LIBRARY_TABLE = ROOT / "ilc/optimize/profile/library_counts.inc"
SERVICE_TABLE = ROOT / "ilc/optimize/profile/service_counts.inc"
RUN_TABLE = ROOT / "ilc/optimize/profile/run_methods.inc"

# Calls and work are scaled to a run of a billion instructions.
LEAST_LIBRARY_CALLS = 2
LEAST_SERVICE_CALLS = 2000  # which leaves out start-up
# To keep the tables short, a method of fewer than SMALL instructions a call is listed only if its work reaches BUSY.
SMALL, BUSY = 10, 10_000
LOAD_SECONDS = 4


def tabulate(dump: str, own_assembly: str, least_calls: int) -> str:
    """Turns what --dump-profile prints into rows for C, in the order of their names."""
    calls: Counter[str] = Counter()
    work: Counter[str] = Counter()
    billions = 0.0
    for line in dump.splitlines():
        its_calls, its_work, assembly, name = line.split("\t")
        billions += int(its_work) / 1e9
        if assembly != own_assembly:
            calls[name] += int(its_calls)
            work[name] += int(its_work)

    def scaled(count: int) -> str:
        return f"{count / billions:.1g}".replace("e+0", "e")

    rows = [f'ROW({scaled(calls[name])}, {scaled(work[name])}, "{name}")\n' for name in sorted(work)
            if calls[name] / billions >= least_calls
            and (work[name] >= SMALL * calls[name] or work[name] / billions >= BUSY)]
    return "// Written by ./dev train: calls, work and name.\n" + "".join(rows)


def count(tools: Toolchains, program: Path, least_calls: int) -> str:
    counting = tools.with_ilc(program, [*ILC_TUNING, "--profile-generate"], "counting").executable
    profile = counting.with_suffix(".profile")
    progress(f"{program.stem}: counting")
    if program == WEB:
        with serving([counting], {"ILC_PROFILE_FILE": profile}) as service:
            for path in PATHS.values():
                service.load(path, LOAD_SECONDS)
    else:
        succeed([counting], {"ILC_PROFILE_FILE": profile})
    dump = succeed([tools.ilc, tools.assembly(program), *ILC_TUNING, "--profile-use", profile, "--dump-profile"])
    return tabulate(dump.output, program.stem, least_calls)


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


def record_runs(tools: Toolchains, program: Path) -> str:
    """With everything deferred, the engine compiles exactly the methods that run."""
    executable = tools.with_ilc(program, ["--defer", "all"], "recording").executable
    record = executable.with_suffix(".xml")
    progress(f"{program.stem}: recording")
    succeed([executable], {"ILC_RECORD_MISSING": record}, executable.parent)
    return record.read_text()


def train(tools: Toolchains) -> None:
    tourists = [TRAINING, TOUR]
    runs = tabulate_runs([record_runs(tools, program) for program in tourists], [program.stem for program in tourists])
    tables = {RUN_TABLE: runs,
              LIBRARY_TABLE: count(tools, TRAINING, LEAST_LIBRARY_CALLS),
              SERVICE_TABLE: count(tools, WEB, LEAST_SERVICE_CALLS)}
    for file, text in tables.items():
        file.write_text(text)
        progress(f"Wrote {file.relative_to(ROOT)}")
