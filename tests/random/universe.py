"""Invents the types of a program."""

from __future__ import annotations

from collections.abc import Sequence

from choices import Choices
from model import BOOL, FLOATS, FUNC, INT, INTEGERS, INTERFACE, OBJECT, Kind, Type, Variable

CONTAINER_NAMES = {"array": "{}[]", "grid": "{}[,]", "list": "List<{}>", "span": "Span<{}>", "inline": "Four<{}>",
                   "nullable": "{}?"}


class Universe(Choices):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.derived: dict[str, Type] = {}
        self.scalars = [INT, INT, BOOL, *self.random.sample(INTEGERS, 3), *self.random.sample(FLOATS, self.upto(1))]
        self.vectors = [self.vector_type(self.pick([64, 128, 128, 128, 256, 256, 512]), self.number_type())
                        for _ in range(self.pick([0, 0, 1, 2]))]
        self.arrays = [self.container("array", INT), self.container("array", self.number_type())]
        self.structs: list[Type] = []
        for _ in range(self.upto(4, 2)):
            self.invent_struct()
        self.arrays.append(self.container("array", self.pick(self.structs)))
        self.containers = [*self.arrays, self.container("grid" if self.chance(0.5) else "list", self.number_type()),
                           self.container("nullable", self.pick([*self.scalars, *self.structs])),
                           self.container("array", self.arrays[0])]
        self.classes: list[Type] = []  # all derive from the first
        for _ in range(self.upto(6, 2)):
            self.invent_class()
        # An `object` is made only of classes that hold no `object`, so that making one always ends.
        self.plain_classes = [class_ for class_ in self.classes if not any(
            other.derives_from(class_) and other.reaches(OBJECT, 1) for other in self.classes)]
        self.classes[0].fields.append(Variable("next", self.classes[0]))
        self.containers.append(self.container("array", self.pick(self.classes)))

    def container(self, kind: Kind, element: Type) -> Type:
        name = CONTAINER_NAMES[kind].format(element.name)
        return self.derived.setdefault(name, Type(name, kind, arguments=[element]))

    def vector_type(self, bits: int, element: Type) -> Type:
        name = f"Vector{bits}<{element.name}>"
        return self.derived.setdefault(name, Type(name, "vector", bits, arguments=[element]))

    def number_type(self) -> Type:
        return self.pick([type_ for type_ in self.scalars if type_ is not BOOL])

    def integer_type(self) -> Type:
        return self.pick([type_ for type_ in self.scalars if type_.kind == "int"])

    def any_type(self) -> Type:
        pools = [self.scalars] * 5 + [self.structs, self.classes, self.containers, self.vectors] * 2
        return self.pick(self.pick([pool for pool in [*pools, [OBJECT, INTERFACE, FUNC]] if pool]))

    def new_field(self, types: Sequence[Type], may_be_rare: bool) -> Variable:
        type_ = self.pick(types)
        return Variable(self.fresh_name("f"), type_, is_rare=may_be_rare and type_.is_scalar and self.chance(0.4))

    def new_fields(self, types: Sequence[Type], count: int, may_be_rare: bool, has_slot: bool) -> list[Variable]:
        fields = [self.new_field(types, may_be_rare) for _ in range(count - has_slot)]
        if has_slot:
            fields.insert(self.upto(len(fields)), Variable("slot", INT))
        return fields

    def invent_struct(self) -> None:
        types = [*self.scalars * 2, *self.structs * 2, *self.arrays, *self.vectors,
                 self.container("inline", self.number_type())]
        is_union = self.chance(0.2)
        fields = self.new_fields(INTEGERS if is_union else types, self.pick([1, 2, 2, 3, 4, 6]), False, True)
        self.structs.append(Type(self.fresh_name("Union" if is_union else "S"), "struct", fields=fields))

    def invent_class(self) -> None:
        base = self.pick(self.classes) if self.classes else None
        types = [*self.scalars * 2, *self.structs, *self.containers, *self.arrays, *self.vectors, OBJECT, FUNC]
        fields = self.new_fields(types, self.upto(4, 2), True, base is None)
        self.classes.append(Type(self.fresh_name("C"), "class", base=base, fields=fields))
