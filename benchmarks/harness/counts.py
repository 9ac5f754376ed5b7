"""Turns what `ilc -v --dump-profile` prints for the training runs into ilc/optimize/profile/counts.inc.

The table has a TYPE for each type, and in it a ROW for each method, with its calls and work. A method that did much
work, or any in the background, is a BUSY instead, with three more strings. A ratio in them is one letter from A to z:
`A` is zero, `a` is one, and each step is a factor of the root of two. Odds of `z` mean always.

    instances   "PATTERN:LETTERS ..."   a letter for the calls in each background run, where `B` is about LEAST_CALLS
    blocks      "0a12Xc..."             the distance from the last IL offset, how often the block runs in a call, and
                                        for a branch the odds of its nearer side
    targets     "OFFSET:PATTERN:ODDS..."
"""

from __future__ import annotations

import math
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

LETTERS = string.ascii_uppercase + string.ascii_lowercase
EVEN = LETTERS.index("a")

# Counts are scaled to runs of a billion instructions.
LEAST_LISTED_CALLS = 2
LEAST_CALLS = 256  # for background work, which leaves out start-up; background.c has it too
BACKGROUND_WEIGHT = 1 / 30  # of a background run in the calls and work: about that of one topic among the loops
# To keep the table short, a method of fewer than SMALL instructions a call is listed only if its work reaches BUSY,
# and an instantiation only if its own work does.
SMALL, BUSY = 10, 10_000
MOST_TURNS = 32  # a longer loop counts as several calls, since that of a thread is entered only once
LEAST_TARGET_SHARE = 0.12

Name = tuple[str, str]  # of the type, and of the method in it
Block = tuple[int, bool]  # its IL offset, and whether it has odds


@dataclass
class Instance:
    """What one run counted in one instantiation."""
    name: Name
    pattern: str
    calls: float
    work: float
    blocks: dict[Block, tuple[float, float]] = field(default_factory=dict)  # entered, and taken to the nearer side
    targets: list[tuple[int, str, float]] = field(default_factory=list)


@dataclass
class Definition:
    calls: float = 0
    work: float = 0
    instances: list[Instance] = field(default_factory=list)  # from all runs
    background: list[tuple[int, Instance]] = field(default_factory=list)  # with the number of the run


def read_run(dump: str) -> list[Instance]:
    lines = [line.split("\t") for line in dump.splitlines()]
    billions = sum(int(line[1]) for line in lines if line[0]) / 1e9
    instances: list[Instance] = []
    calls = work = 0.0
    for line in lines:
        match line:
            case ["", "row", owner, method, pattern]:
                instances.append(Instance((owner, method), pattern, calls, work))
            case ["", "block", offset, entered, *taken]:
                # Where several blocks end at one offset, the busiest stands for all.
                block, counts = (int(offset), bool(taken)), (int(entered) / billions, sum(map(int, taken)) / billions)
                instances[-1].blocks[block] = max(counts, instances[-1].blocks.get(block, counts))
            case ["", "target", offset, pattern, count]:
                instances[-1].targets.append((int(offset), pattern, int(count) / billions))
            case _:
                calls, work = int(line[0]) / billions, int(line[1]) / billions
    return instances


def ratio_letter(ratio: float) -> str:
    return LETTERS[min(max(round(2 * math.log2(ratio)) + EVEN, 1), len(LETTERS) - 2)] if ratio > 0 else LETTERS[0]


def odds_letter(part: float, whole: float) -> str:
    return ratio_letter(part / (whole - part)) if part < whole else LETTERS[-1]


def entries(instance: Instance) -> float:
    return max([instance.calls, *(entered / MOST_TURNS for entered, _ in instance.blocks.values())])


def spell_instances(definition: Definition, weights: Sequence[float]) -> str:
    # The blocks are those of an average call, so a run whose calls were longer counts as making more.
    usual_work = sum(each.work for each in definition.instances) / sum(map(entries, definition.instances))
    calls: defaultdict[str, list[float]] = defaultdict(lambda: [0.0] * len(weights))
    work: defaultdict[tuple[str, int], float] = defaultdict(float)
    for run, instance in definition.background:
        calls[instance.pattern][run] += max(instance.calls, instance.work / usual_work)
        work[instance.pattern, run] += instance.work
    words = []
    for pattern, counts in sorted(calls.items()):
        counts = [count * weight if min(count, count * weight) >= LEAST_CALLS else 0
                  for count, weight in zip(counts, weights)]
        if any(count and (pattern == "0" or work[pattern, run] * weights[run] >= BUSY)
               for run, count in enumerate(counts)):
            letters = "".join(ratio_letter(count / LEAST_CALLS / 2 ** (EVEN / 2)) for count in counts)
            words.append(f"{pattern}:{letters}")
    return " ".join(words)


def spell_blocks(definition: Definition) -> Iterator[str]:
    totals: defaultdict[Block, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for instance in definition.instances:
        calls = entries(instance)
        for block, counts in instance.blocks.items():
            totals[block] = [total + count for total, count in zip(totals[block], (calls, *counts))]
    last = 0
    for (offset, has_odds), (calls, entered, taken) in sorted(totals.items()):
        odds = odds_letter(taken, entered) if entered else LETTERS[EVEN]
        yield f"{offset - last}{ratio_letter(entered / calls)}{odds * has_odds}"
        last = offset


def spell_targets(definition: Definition) -> Iterator[str]:
    sites: defaultdict[int, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for _, instance in definition.background:
        for offset, pattern, count in instance.targets:
            sites[offset][pattern] += count
    for offset, targets in sorted(sites.items()):
        total = sum(targets.values())
        for pattern, count in sorted(targets.items()):
            if pattern != "0" and total >= LEAST_CALLS and count >= LEAST_TARGET_SHARE * total:
                yield f"{offset}:{pattern}:{odds_letter(count, total)}"


def spell_row(method: str, definition: Definition, weights: Sequence[float]) -> str:
    """Gives nothing for a method that is not worth a row."""
    start = f'"{method}", ' + f"{definition.calls:.1g}, {definition.work:.1g}".replace("e+0", "e")
    instances = spell_instances(definition, weights)
    background_calls = sum(instance.calls * weights[run] for run, instance in definition.background)
    if instances or background_calls >= 4 * LEAST_CALLS or definition.work >= BUSY:
        blocks, targets = list(spell_blocks(definition)), "".join(spell_targets(definition))
        is_small = all(instance.work < SMALL * instance.calls for _, instance in definition.background)
        if len(blocks) > 1 or targets or not is_small:
            return f'BUSY({start}, "{instances}", "{"".join(blocks)}", "{targets}")\n'
    is_listed = definition.calls >= LEAST_LISTED_CALLS and definition.work >= min(SMALL * definition.calls, BUSY)
    return f"ROW({start})\n" if is_listed else ""


def tabulate(loops: str, background: Sequence[str], weights: Sequence[float]) -> str:
    definitions: defaultdict[Name, Definition] = defaultdict(Definition)
    for run, dump in enumerate([loops, *background], -1):
        for instance in read_run(dump):
            definition = definitions[instance.name]
            definition.instances.append(instance)
            if run >= 0:
                definition.background.append((run, instance))
            # What a background run calls seldom is its start-up.
            weight = 1 if run < 0 else BACKGROUND_WEIGHT if instance.calls >= LEAST_CALLS else 0
            definition.calls += instance.calls * weight
            definition.work += instance.work * weight
    rows: defaultdict[str, str] = defaultdict(str)
    for (owner, method), definition in sorted(definitions.items()):
        rows[owner] += spell_row(method, definition, weights)
    types = [f'TYPE("{owner}",\n{text})\n' for owner, text in rows.items() if text]
    return "// Written by ./dev train. benchmarks/harness/counts.py gives the format.\n" + "".join(types)
