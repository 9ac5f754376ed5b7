"""Portable vectors. No result depends on the processor, or shows the bits of a NaN."""

from __future__ import annotations

from model import INT, Scope, Type
from places import Places

COMPARISONS = ["Equals", "LessThan", "LessThanOrEqual", "GreaterThan", "GreaterThanOrEqual"]


class Vectors(Places):
    def lane_number(self, type_: Type, scope: Scope) -> str:
        last = type_.bits // type_.element.bits - 1
        return str(self.upto(last)) if self.chance(0.6) else f"{self.varying(INT, scope, 0)} & {last}"

    def vector(self, type_: Type, scope: Scope, depth: int) -> str:
        owner, element = f"Vector{type_.bits}", type_.element
        is_integer = element.kind == "int"

        def one() -> str:
            return self.varying(type_, scope, depth)

        def scalar() -> str:
            return self.value(element, scope, depth)

        def halves() -> str:
            half = self.vector_type(type_.bits // 2, element)
            return f"{owner}.Create({one()}.GetUpper(), {self.varying(half, scope, depth)})"

        def reinterpreted() -> str:
            other = self.vector_type(type_.bits, self.integer_type())
            return f"{self.varying(other, scope, depth)}.As<{other.element.name}, {element.name}>()"

        unary = ["Abs"] if is_integer else ["Abs", "Sqrt", "Floor", "Ceiling", "Truncate"]
        binary = ["Min", "Max", *["AndNot", "AddSaturate", "SubtractSaturate", *COMPARISONS] * is_integer]
        return "(" + self.first_of([
            (6, lambda: f"{one()} {self.pick('++--*&|^' if is_integer else '++--*/')} {one()}"),
            (1, lambda: f"{self.pick('-~' if is_integer else '-')}{one()}"),
            (1, lambda: f"{one()} * {scalar()}"),
            (1, lambda: f"{owner}.Create({scalar()})"),
            (1, lambda: f"{owner}.{self.pick(unary)}({one()})"),
            (3, lambda: f"{owner}.{self.pick(binary)}({one()}, {one()})"),
            (1, lambda: f"{owner}.ConditionalSelect({owner}.{self.pick(COMPARISONS)}({one()}, {one()}), "
                        f"{one()}, {one()})"),
            (1, lambda: f"{one()}.WithElement({self.lane_number(type_, scope)}, {scalar()})"),
            (type_.bits // element.bits <= 8,
             lambda: f"{owner}.Create({self.varying(self.container('array', element), scope, 0)}, {self.upto(1)})"),
            (element.bits < 64, lambda: f"{owner}.Narrow({owner}.WidenUpper({one()}), {owner}.WidenLower({one()}))"),
            (0.5 * (type_.bits > 64), halves),
            (is_integer, reinterpreted),
            (is_integer and type_.bits > element.bits, lambda: f"{owner}.Shuffle({one()}, {one()})"),
            (2 * is_integer, lambda: f"{one()} {self.pick(['<<', '>>', '>>>'])} {self.value(INT, scope, depth)}"),
        ]) + ")"

    def number_of_vector(self, scope: Scope, depth: int) -> str:
        """An integer, of any width, that sums up a vector."""
        type_ = self.pick(self.vectors)
        owner, is_integer = f"Vector{type_.bits}", type_.element.kind == "int"

        def one() -> str:
            return self.varying(type_, scope, depth)

        return self.first_of([
            (2, lambda: f"{'' if is_integer else '(long)'}{one()}[{self.lane_number(type_, scope)}]"),
            (1, lambda: f"{owner}.{self.pick(COMPARISONS)}({one()}, {one()}).ExtractMostSignificantBits()"),
            (1, lambda: f"{owner}.{self.pick(COMPARISONS)}{self.pick(['Any', 'All'])}({one()}, {one()}) ? 1 : 0"),
            (is_integer, lambda: f"{owner}.Sum({one()})"),
            (is_integer, lambda: f"{owner}.Dot({one()}, {one()})"),
        ])
