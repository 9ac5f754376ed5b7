"""Seeded choices, on which every other layer of the generator builds."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Choices:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def upto(self, most: int, least: int = 0) -> int:
        return self.random.randint(least, most)

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def first_of(self, makers: Sequence[tuple[float, Callable[[], Item | None]]]) -> Item:
        """Tries makers, chosen by their weights, until one gives something."""
        while True:
            made = self.random.choices([maker for _, maker in makers], [weight for weight, _ in makers])[0]()
            if made:
                return made

    def fresh_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"
