"""What the command line chooses."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from processes import Failure


@dataclass(frozen=True)
class Settings:
    only: list[str]
    skip: list[str]
    scale: int
    rounds: int
    seconds: int
    live: list[int]

    def choose(self, programs: list[Path]) -> list[Path]:
        names = [program.stem for program in programs]
        for name in self.only + self.skip:
            if name not in names:
                raise Failure(f"this topic has no program {name}; it has {', '.join(names)}")
        chosen = [program for program in programs
                  if program.stem in (self.only or names) and program.stem not in self.skip]
        if not chosen:
            raise Failure("--only and --skip leave no program")
        return chosen
