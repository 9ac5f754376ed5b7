"""The topics `size` and `build`, with both compilers at their default settings."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from comparing import ILC, NATIVEAOT, fastest_runs
from processes import Run, progress, run
from programs import APPLICATIONS, HELLO, ROSLYN_COMPILE, SMALL_PROGRAMS, enum_maps
from settings import Settings
from tables import Row, mean_ratio, table, two_digits
from toolchains import Built, Toolchains, empty_folder, stripped_kib

PROGRAMS = [HELLO, *SMALL_PROGRAMS, *APPLICATIONS]
ENUM_MAPS = Path("enum_maps")  # generated, in two sizes
FEW_CLASSES, MANY_CLASSES = 20, 200
RUNS_PER_ROUND = 10  # of programs that take milliseconds, where one run is mostly noise

# For each program, ilc's figure and NativeAOT's.
Figures = Mapping[Path, tuple[float, float]]


def summary(hello: str, *columns: Figures) -> list[Row]:
    """A row for each group of programs that was measured, with a mean ratio for each column."""
    rows: list[Row] = []
    for label, group in ((f"hello: {hello}", [HELLO]),
                         ("Small programs, geometric mean of {}", SMALL_PROGRAMS),
                         ("Applications, geometric mean of {}", APPLICATIONS)):
        if measured := [program for program in group if program in columns[0]]:
            rows.append([label.format(len(measured)),
                         *(mean_ratio(column[program] for program in measured) for column in columns)])
    return rows


def size_tables(kib: Figures, seconds: Figures) -> list[str]:
    hello = f"{kib[HELLO][0]:.0f} KiB, {seconds[HELLO][0] * 1000:.1f} ms" if HELLO in kib else ""
    applications = [[program.stem, f"{ours:,.0f} / {theirs:,.0f}"]
                    for program, (ours, theirs) in kib.items() if program in APPLICATIONS]
    return [table(["Programs", "Stripped size", "Whole run"], summary(hello, kib, seconds)),
            table(["Application", "Stripped KiB, ilc / NativeAOT"], applications)]


def build_tables(seconds: Figures, cases: list[Row]) -> list[str]:
    hello = f"{seconds[HELLO][0]:.1f} s" if HELLO in seconds else ""
    applications = [[program.stem, f"{ours:.1f} / {theirs:.1f}"]
                    for program, (ours, theirs) in seconds.items() if program in APPLICATIONS]
    return [table(["Programs", "First build"], summary(hello, seconds)),
            table(["Application", "First build in seconds, ilc / NativeAOT"], applications),
            table(["Case", "ilc"], cases)]


def short_runs(tools: Toolchains, settings: Settings, program: Path, executables: Mapping[str, Path]) -> dict[str, Run]:
    commands = {build: [executable] for build, executable in executables.items()}
    return fastest_runs(program.stem, commands, settings.rounds * RUNS_PER_ROUND, run, run(tools.with_jit(program)))


def size(tools: Toolchains, settings: Settings) -> list[str]:
    kib, seconds = {}, {}
    for program in settings.choose(PROGRAMS):
        theirs, ours = tools.with_nativeaot(program), tools.with_ilc(program).executable
        runs = short_runs(tools, settings, program, {ILC: ours, NATIVEAOT: theirs})
        kib[program] = stripped_kib(ours), stripped_kib(theirs)
        seconds[program] = runs[ILC].seconds, runs[NATIVEAOT].seconds
    return size_tables(kib, seconds)


def first_build(tools: Toolchains, settings: Settings, program: Path) -> Built:
    """The fastest of the rounds, each with an empty cache."""
    builds = [tools.with_ilc(program, cache=empty_folder(tools.folder / "cache")) for _ in range(settings.rounds)]
    return min(builds, key=lambda built: built.cost.seconds)


def growth(tools: Toolchains, settings: Settings) -> list[Row]:
    building, running = [], []
    for classes in (MANY_CLASSES, FEW_CLASSES):
        program = tools.folder / f"{ENUM_MAPS}_{classes}.cs"
        program.write_text(enum_maps(classes))
        built = first_build(tools, settings, program)
        building.append(built.cost.processor_seconds)
        running.append(short_runs(tools, settings, program, {ILC: built.executable})[ILC].seconds)
    label = f"{ENUM_MAPS} with {MANY_CLASSES} classes over {FEW_CLASSES}"
    return [[f"{label}, processor time to build", two_digits(building[0] / building[1])],
            [f"{label}, time to run", two_digits(running[0] / running[1])]]


def build(tools: Toolchains, settings: Settings) -> list[str]:
    seconds, cases = {}, []
    for program in settings.choose([*PROGRAMS, ENUM_MAPS]):
        if program == ENUM_MAPS:
            cases += growth(tools, settings)
            continue
        # The cached build is not timed. It downloads NativeAOT's packages, so that the timed ones need not.
        tools.with_nativeaot(program)
        theirs = min(tools.build_with_nativeaot(program, empty_folder(tools.folder / "nativeaot"))
                     for _ in range(settings.rounds))
        ours = first_build(tools, settings, program).cost
        progress(f"{program.stem}: {ILC} {ours.seconds:.1f} s, {NATIVEAOT} {theirs:.1f} s")
        seconds[program] = ours.seconds, theirs
        if program == ROSLYN_COMPILE:
            cases.append([f"Building {program.stem}, peak memory", f"{ours.peak_kib * 1024 / 1e9:.1f} GB"])
    return build_tables(seconds, cases)
