"""Writes tables as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

Row = Sequence[str]


def table(heading: Row, rows: Iterable[Row]) -> str:
    """A table without rows is empty."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(heading)} |", "|---" * len(heading) + "|", *lines]) if lines else ""


def mean_ratio(pairs: Iterable[tuple[float, float]]) -> str:
    return f"{geometric_mean(ours / theirs for ours, theirs in pairs):.2f}"


def two_digits(number: float) -> str:
    """Rounds to two significant digits, and writes no exponent."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"
