"""Runs several builds of one program, and accepts their figures only if they all do what the JIT does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import zip_longest

from processes import Command, Failure, Run, progress

ILC, PROFILED, NATIVEAOT, JIT = "ilc", "ilc with a profile", "NativeAOT", "JIT"


def check(name: str, expected: Run, actual: Run) -> None:
    if actual.status != expected.status:
        raise Failure(f"{name}: exit status {actual.status}, but {expected.status} on the JIT\n{actual.errors[:2000]}")
    for number, (wanted, got) in enumerate(zip_longest(expected.output.split("\n"), actual.output.split("\n")), 1):
        if got != wanted:
            raise Failure(f"{name}: line {number} is {got!r:.200}, but {wanted!r:.200} on the JIT")


def fastest_runs(name: str, commands: Mapping[str, Command], rounds: int, run: Callable[[Command], Run],
                 expected: Run | None = None) -> dict[str, Run]:
    """The builds take turns, so that a noisy moment falls on all alike. The JIT is one, unless `expected` is given."""
    turns = []
    for _ in range(rounds):
        turn = {build: run(command) for build, command in commands.items()}
        reference = expected or turn[JIT]
        if reference.status != 0:
            raise Failure(f"{name}: exit status {reference.status} on the JIT\n{reference.errors[:2000]}")
        for build, result in turn.items():
            check(f"{name} ({build})", reference, result)
        turns.append(turn)
    fastest = {build: min((turn[build] for turn in turns), key=lambda result: result.seconds) for build in commands}
    progress(f"{name}: " + ", ".join(f"{build} {result.seconds:.3g} s" for build, result in fastest.items()))
    return fastest
