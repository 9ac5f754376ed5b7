"""Values that need no variables."""

from __future__ import annotations

from model import BOOL, FUNC, INT, INTERFACE, OBJECT, Type
from universe import Universe


class Values(Universe):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.risk = self.pick([0.002, 0.01, 0.04])  # of an operation that is likely to throw

    def literal(self, type_: Type) -> str:
        if type_ is BOOL:
            return self.pick(["true", "false"])
        if type_.kind == "float":
            special = [f"{type_.name}.{name}" for name in ("NaN", "MaxValue", "NegativeInfinity", "Epsilon")]
            real = self.pick([0.0, -0.0, 1.0, 0.5, -2.5, 2.0 ** 31, 2.0 ** 63, self.random.uniform(-300, 300)])
            return self.pick(special) if self.chance(0.08) else f"({real!r}{type_.name[0]})"
        low = -(1 << type_.bits - 1) if type_.signed else 0
        power = 1 << self.upto(type_.bits - 1)
        number = self.pick([0, 1, 2, self.upto(9), self.upto(9), self.upto(100, -100), -1, power, power - 1, low,
                            low - 1, self.random.getrandbits(type_.bits)])
        return f"(({type_.name})({(number - low) % (1 << type_.bits) + low}))"

    def length(self) -> int:
        return self.upto(3) if self.chance(self.risk) else self.pick([5, 8, 9, 12, 12, 12, 16, 19, 35])

    def subclass(self, type_: Type) -> Type:
        return self.pick([class_ for class_ in self.classes if class_.derives_from(type_)])

    def made(self, type_: Type, seed: str) -> str:
        """A new value, made without throwing. `seed` is an int that is not a constant."""
        name = type_.name
        if type_.is_scalar and self.chance(0.5):
            return self.literal(type_)
        if type_ is BOOL:
            return f"({seed} % 3 == 1)"
        if type_.is_scalar:
            return f"(({name})({seed} * {self.upto(40, -9)} + {self.upto(5)}))"
        if type_.kind == "vector":
            first, step = self.made(type_.element, seed), self.made(type_.element, seed)
            return f"(Vector{type_.bits}.Create({first}) + {name}.Indices * {step})"
        if type_.kind == "struct":
            return f"new {name}({seed})"
        if type_.kind == "class":
            return f"new {self.subclass(type_).name}({seed})"
        if type_.kind == "array":
            return self.made_array(type_.element, self.length(), seed)
        if type_.kind == "grid":
            return f"new {type_.element.name}[{self.length()}, {self.length()}]"
        if type_.kind in ("list", "span"):
            return f"new {name}({self.made_array(type_.element, self.length(), seed)})"
        if type_.kind == "nullable" and self.chance(0.7):
            return f"(({name}){self.made(type_.element, seed)})"
        if type_ is FUNC:
            argument = self.fresh_name("k")
            return f"(({name})({argument} => {self.made(INT, argument)}))"
        if type_ is OBJECT:
            return f"((object){self.made(self.pick([*self.scalars, *self.structs, *self.plain_classes * 3]), seed)})"
        if type_ is INTERFACE:
            return f"((IStep){self.made(self.pick([*self.structs, *self.classes]), seed)})"
        return f"default({name})"

    def made_array(self, element: Type, length: int, seed: str) -> str:
        if element.is_scalar and length <= 12 and self.chance(0.5):
            return f"(new {element.name}[] {{ {', '.join(self.made(element, seed) for _ in range(length))} }})"
        index = self.fresh_name("k")
        actual = self.subclass(element) if element.kind == "class" and self.chance(0.2) else element
        return f"(({element.name}[])Filled<{actual.name}>({length}, {index} => {self.made(actual, index)}))"
