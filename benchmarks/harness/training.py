"""Measures where the class library and ASP.NET usually work, and rewrites the tables of ilc's built-in profile."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from processes import progress, succeed
from programs import ROOT, TRAINING, WEB
from speed import ILC_TUNING
from toolchains import Toolchains
from web import PATHS, serving

LIBRARY_TABLE = ROOT / "ilc/optimize/profile/library_counts.inc"
SERVICE_TABLE = ROOT / "ilc/optimize/profile/service_counts.inc"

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


def train(tools: Toolchains) -> None:
    tables = {LIBRARY_TABLE: count(tools, TRAINING, LEAST_LIBRARY_CALLS),
              SERVICE_TABLE: count(tools, WEB, LEAST_SERVICE_CALLS)}
    for file, text in tables.items():
        file.write_text(text)
        progress(f"Wrote {file.relative_to(ROOT)}")
