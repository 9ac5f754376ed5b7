"""What the generator knows of the C# that it writes: types, variables, methods and scopes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

MOST_COST = 3000  # statements that one call of a method may run, roughly

Lines = list[str]
Kind = Literal["int", "float", "bool", "vector", "struct", "class", "array", "grid", "list", "span", "inline",
               "nullable", "func", "object", "interface"]
# How a method gives its result. A stream is an async iterator.
Form = Literal["value", "ref", "iterator", "async", "stream"]


@dataclass(eq=False)
class Type:
    name: str
    kind: Kind
    bits: int = 0
    signed: bool = False
    arguments: list[Type] = field(default_factory=list)
    base: Type | None = None
    fields: list[Variable] = field(default_factory=list)

    @property
    def element(self) -> Type:
        return self.arguments[0]

    @property
    def is_scalar(self) -> bool:
        return self.kind in ("int", "float", "bool")

    @property
    def is_indexed(self) -> bool:
        return self.kind in ("array", "grid", "list", "span", "inline")

    def all_fields(self) -> list[Variable]:
        return (self.base.all_fields() if self.base else []) + self.fields

    def parts(self) -> list[Variable]:
        """The fields, or one part without a name that stands for every element."""
        return [Variable("", self.element)] if self.is_indexed else self.all_fields()

    def reaches(self, goal: Type, steps: int) -> bool:
        return self is goal or (steps > 0 and any(part.type.reaches(goal, steps - 1) for part in self.parts()))

    def derives_from(self, other: Type) -> bool:
        return self is other or (self.base is not None and self.base.derives_from(other))


@dataclass(frozen=True)
class Variable:
    name: str  # or any expression from which a path may start
    type: Type
    writable: bool = True
    capturable: bool = True
    is_counter: bool = False
    is_rare: bool = False  # only ever given constants, and its address is never taken
    is_lasting: bool = False  # outlives the method, so a reference to it may be returned


@dataclass(frozen=True)
class Function:
    name: str
    form: Form
    result: Type
    parameters: list[tuple[str, Type]]  # each with its modifier
    cost: int


@dataclass(frozen=True)
class Scope:
    variables: list[Variable]
    result: Type | None = None  # None where `return` is not allowed
    returns_ref: bool = False
    yields: Type | None = None  # None where `yield return` is not allowed
    awaits: bool = False
    depth: int = 0
    repeats: int = 1
    in_loop: bool = False
    in_handler: bool = False
    dispatches: bool = False  # may make virtual and delegate calls, whose targets may not
    calls: bool = True
    logs: bool = True

    @property
    def suspends(self) -> bool:
        return self.awaits or self.yields is not None

    def nested(self, *more: Variable, **changes: Any) -> Scope:
        return replace(self, variables=[*self.variables, *more], depth=self.depth + 1, **changes)


INTEGERS = [Type(name, "int", bits, signed) for name, bits, signed in [
    ("sbyte", 8, True), ("byte", 8, False), ("short", 16, True), ("ushort", 16, False),
    ("int", 32, True), ("uint", 32, False), ("long", 64, True), ("ulong", 64, False)]]
SHORT, USHORT, INT, UINT, LONG, ULONG = INTEGERS[2:]
FLOATS = [Type("float", "float", 32), Type("double", "float", 64)]
BOOL = Type("bool", "bool")
OBJECT = Type("object", "object")
# `Slot` is a property that returns a reference into the object or the box, so it serves as a field.
INTERFACE = Type("IStep", "interface", fields=[Variable("Slot", INT)])
FUNC = Type("Func<int, int>", "func")


def braced(head: str, lines: Lines) -> Lines:
    return [f"{head} {{".lstrip(), *("    " + line for line in lines), "}"]
