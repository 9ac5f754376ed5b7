"""Fits the weights of ilc's forecast to what `ilc --dump-forecast` printed for each program of the corpus.

ilc/optimize/forecast/forecast.c describes the model. The loss is the cross-entropy between a program's forecast and the
square roots of its counted work; the root keeps one hot loop from drowning out the rest of its program.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

STEPS = 120
STEP_SIZE = 0.07
DECAY = 0.01  # pulls each weight towards zero, so that it does not follow a single program
ROUNDS_IN_STEP = 8  # each step goes on from the flows of the last one
ROUNDS_AT_END = 24
LEAST_SHARE = 1e-5  # of a program's work. Below it lies start-up
WORK_ABOVE_UNIT_HEAT = 0.95
COVERED_SIZES = (0.02, 0.1, 0.3)  # as shares of the program


class Program:
    def __init__(self, dump: Path) -> None:
        lines = [line.partition(" ") for line in dump.read_text().splitlines()]
        self.trait_names, self.edge_names = lines[0][2].split(), lines[1][2].split()
        nodes, edges = (np.loadtxt([rest for word, _, rest in lines if word == kind]) for kind in ("node", "edge"))
        self.outside, self.power, self.size, work = nodes[:, :4].T.copy()
        self.sources, self.targets = edges[:, :2].T.astype(int)
        self.traits, self.edge_features = nodes[:, 4:].astype(np.float32), edges[:, 2:].astype(np.float32)
        self.work: Vector = work * (self.size > 0) / work[self.size > 0].sum()
        self.wanted: Vector = np.sqrt(self.work * (self.work > LEAST_SHARE))
        self.wanted /= self.wanted.sum()
        self.flows: Vector = np.ones(len(nodes))
        self.adjoint: Vector = np.zeros(len(nodes))  # of the logarithm of each flow

    def split(self, weights: Vector) -> list[NDArray[np.float32]]:
        """Gives the weights for edges, for flow, for work, and the power of the flow."""
        counts = [len(self.edge_names), len(self.trait_names), len(self.trait_names)]
        return np.split(weights.astype(np.float32), np.cumsum(counts))

    def sum_at(self, nodes: NDArray[np.int64], values: Vector) -> Vector:
        return np.bincount(nodes, values, len(self.flows)).astype(np.float64)

    def forecast(self, weights: Vector, rounds: int) -> tuple[Vector, Vector]:
        """Gives each method's work, and each edge's share of what arrives at its target."""
        for_edge, for_flow, for_work, power = self.split(weights)
        factors, gains = np.exp(self.edge_features @ for_edge), np.exp(self.traits @ for_flow)
        for _ in range(rounds):
            carried = factors * (self.flows ** self.power)[self.sources]
            arriving = self.sum_at(self.targets, carried) + self.outside
            self.flows = gains * arriving
        work = self.flows ** power * np.exp(self.traits @ for_work) * (self.size > 0)
        return work, carried / arriving[self.targets]

    def gradient(self, weights: Vector) -> Vector:
        """The flows are a fixed point, so their adjoint is one too, along the edges backwards."""
        work, edge_shares = self.forecast(weights, ROUNDS_IN_STEP)
        error = work / work.sum() - self.wanted
        for _ in range(ROUNDS_IN_STEP):
            by_edge = edge_shares * self.adjoint[self.targets]
            self.adjoint = weights[-1] * error + self.power * self.sum_at(self.sources, by_edge)
        return np.concatenate([by_edge.astype(np.float32) @ self.edge_features,
                               self.adjoint.astype(np.float32) @ self.traits, error.astype(np.float32) @ self.traits,
                               [error @ np.log(self.flows)]])

    def heats(self, weights: Vector) -> Vector:
        heats: Vector = self.forecast(weights, ROUNDS_AT_END)[0] / np.maximum(self.size, 1)
        return heats

    def heat_that_covers(self, weights: Vector, work: float) -> float:
        heats = self.heats(weights)
        order = np.argsort(-heats)
        return float(heats[order[np.searchsorted(np.cumsum(self.work[order]), work)]])

    def coverage(self, weights: Vector) -> Vector:
        """How much of the work lies in the methods that come first, for each of COVERED_SIZES."""
        order = np.argsort(-self.heats(weights))
        ends = np.searchsorted(np.cumsum(self.size[order]), np.multiply(COVERED_SIZES, self.size.sum()))
        covered: Vector = np.cumsum(self.work[order])[ends]
        return covered


def fit(programs: Sequence[Program]) -> Vector:
    """By Adam, on half of the programs in each step."""
    first = programs[0]
    weights = np.zeros(len(first.edge_names) + 2 * len(first.trait_names) + 1)
    weights[[first.edge_names.index("CALLS_OF_CALLER"), first.edge_names.index("TARGETS_OF_LIST"), -1]] = -0.5, -1, 0.5
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(STEPS):
        gradient = np.mean([program.gradient(weights) for program in programs[step % 2::2]], 0)
        gradient[:-1] += DECAY * weights[:-1]
        mean += (gradient - mean) / min(step + 1, 5)
        square += (gradient ** 2 - square) / min(step + 1, 50)
        weights -= STEP_SIZE * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-4)
    # The loss leaves the scale of the work open.
    unit = np.median([program.heat_that_covers(weights, WORK_ABOVE_UNIT_HEAT) for program in programs])
    weights[len(first.edge_names) + len(first.trait_names) + first.trait_names.index("ALWAYS")] -= np.log(unit)
    return weights


def spell(program: Program, weights: Vector) -> str:
    for_edge, for_flow, for_work, power = program.split(weights)
    rows = [f".edge[EDGE_{name}] = {weight:.2f}F," for name, weight in zip(program.edge_names, for_edge)]
    rows += [f".flow[TRAIT_{name}] = {flow:.2f}F, .work[TRAIT_{name}] = {work:.2f}F,"
             for name, flow, work in zip(program.trait_names, for_flow, for_work)]
    return "\n".join(["// Written by ./dev train.", *rows, f".work_by_flow = {power[0]:.2f}F,"])


def main() -> None:
    """Prints the weights. Standard error gets how well each half of the programs is foreseen from the other."""
    programs = [Program(Path(dump)) for dump in sys.argv[1:]]
    halves = programs[::2], programs[1::2]
    covered = [program.coverage(weights) for half, weights in zip(halves, map(fit, halves[::-1])) for program in half]
    for size, work in zip(COVERED_SIZES, np.mean(covered, 0)):
        print(f"The first {size:.0%} of a program that was left out holds {work:.0%} of its work.", file=sys.stderr)
    print(spell(programs[0], fit(programs)))


if __name__ == "__main__":
    main()
