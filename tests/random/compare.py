"""Runs the random program of each seed on the JIT and as ilc compiles it, and reports the seeds that differ."""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from program import Program

LEVELS: dict[str, list[str]] = {"default": [], "O3": ["-O3", "--cpu", "native"],
                                "deferred": ["--defer", "all"], "deferred_half": ["--defer", "half"]}
# These run under the emulator, and only if they are asked for.
ARM64 = ["--target", "linux-arm64"]
ARM64_LEVELS: dict[str, list[str]] = {"arm64": ARM64, "arm64_O3": [*ARM64, "-O3", "--cpu", "neoverse-n1"],
                                      "arm64_deferred_half": [*ARM64, "--defer", "half"]}
EMULATOR = ["prlimit", "--as=8000000000", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
# The JIT's own optimiser is kept out of the reference.
JIT_SETTINGS = {"DOTNET_JITMinOpts": "1", "DOTNET_TieredCompilation": "0"}
# Under stress the collector overwrites what it frees, so a pointer that it missed shows. No allocation is inline then,
# which is why each executable also runs without. The second setting makes an engine optimise nearly all that it runs.
RUN_SETTINGS: list[dict[str, str]] = [{}, {"ILC_GC_STRESS": "500", "ILC_ENGINE_HOT": "1"}]
TIME_LIMIT = 300  # seconds for one command


class Failure(Exception):
    """Names the command that went wrong, and says how."""


@dataclass(frozen=True)
class Tools:
    ilc: str
    dotnet: str
    csc: list[str]
    runtime_config: Path
    folder: Path
    levels: list[str]


def run(command: list[str], settings: dict[str, str], expected: str | None = None) -> str:
    """Gives the standard output of a command that must succeed."""
    shown = shlex.join([*(f"{name}={value}" for name, value in settings.items()), *command])
    try:
        result = subprocess.run(command, env=os.environ | settings, stdin=subprocess.DEVNULL, capture_output=True,
                                encoding="utf-8", errors="replace", timeout=TIME_LIMIT, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"{shown}\n    did not end in {TIME_LIMIT} seconds") from None
    complaints = []
    if expected is not None and result.stdout != expected:
        pairs = zip_longest(expected.splitlines(), result.stdout.splitlines(), fillvalue="")
        complaints += [f"printed '{ours}' for '{theirs}'" for theirs, ours in pairs if ours != theirs][:1]
    if result.returncode != 0 or result.stderr:
        said = result.stderr or (result.stdout if expected is None else "")
        complaints += [f"exit status {result.returncode}"] + said.splitlines()[:5]
    if complaints:
        raise Failure("\n    ".join([shown, *complaints]))
    return result.stdout


def check_level(tools: Tools, assembly: Path, level: str, expected: str) -> None:
    executable = str(assembly.with_name(level))
    run([tools.ilc, str(assembly), "-o", executable, "--verify-ir", "-j1", *(LEVELS | ARM64_LEVELS)[level]], {})
    for settings in RUN_SETTINGS:
        run([*(EMULATOR if level in ARM64_LEVELS else []), executable, "collect"], settings, expected)


def check_seed(tools: Tools, seed: int) -> list[Failure]:
    """The files of a seed that fails stay in its folder."""
    folder = tools.folder / str(seed)
    folder.mkdir(parents=True, exist_ok=True)
    source, assembly = folder / "program.cs", folder / "program.dll"
    source.write_text(Program(seed).text(), encoding="utf-8")
    shutil.copyfile(tools.runtime_config, folder / "program.runtimeconfig.json")
    try:
        run([*tools.csc, f"-out:{assembly}", str(source)], {})
        expected = run([tools.dotnet, str(assembly)], JIT_SETTINGS)
    except Failure as failure:
        return [failure]
    failures = []
    for level in tools.levels:
        try:
            check_level(tools, assembly, level, expected)
        except Failure as failure:
            failures.append(failure)
    if not failures:
        shutil.rmtree(folder)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--ilc", required=True)
    parser.add_argument("--dotnet", required=True)
    parser.add_argument("--csc", required=True, action="append", help="the next word of the C# compiler's command")
    parser.add_argument("--runtime-config", required=True, type=Path)
    parser.add_argument("--folder", required=True, type=Path, help="gets a folder for each seed")
    parser.add_argument("--level", choices=LEVELS | ARM64_LEVELS, action="append",
                        help="compile only in this way; may be repeated")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("the numbers of seeds and jobs must be positive")
    tools = Tools(options.ilc, options.dotnet, options.csc, options.runtime_config, options.folder,
                  options.level or list(LEVELS))
    seeds, failed = range(options.first, options.first + options.count), []
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed, failures in zip(seeds, pool.map(lambda seed: check_seed(tools, seed), seeds)):
            print(f"seed {seed} {'FAILED' if failures else 'passed'}", *failures, sep="\n  ", flush=True)
            failed += [seed] * bool(failures)
    print(f"{len(failed)} of {len(seeds)} seeds failed" + (f": {failed}" if failed else ""))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
