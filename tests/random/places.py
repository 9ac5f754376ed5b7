"""Paths from a variable in scope to a field or an element of a wanted type, and spans over them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Literal

from model import INT, INTERFACE, OBJECT, Form, Scope, Type, Variable
from values import Values

# A lasting reference may be returned, and a rare place takes only constants.
Use = Literal["read", "write", "ref", "lasting", "rare"]


class Places(Values, ABC):
    @abstractmethod
    def varying(self, type_: Type, scope: Scope, depth: int) -> str:
        """An expression that C# does not take for a constant, and so cannot refuse for overflowing."""

    @abstractmethod
    def call(self, form: Form, result: Type | None, scope: Scope, depth: int) -> Variable | None:
        """A call of a method that was written earlier, if one fits."""

    def value(self, type_: Type, scope: Scope, depth: int) -> str:
        return self.literal(type_) if type_.is_scalar and self.chance(0.25) else self.varying(type_, scope, depth)

    def index(self, scope: Scope, depth: int) -> str:
        counters = [variable.name for variable in scope.variables if variable.is_counter]
        if counters and self.chance(0.6):
            counter = self.pick(counters[-2:])
            if self.chance(0.7 if scope.calls else 0.3):
                return self.pick([f"{counter} & 3", f"{counter} % 4", f"{counter} >> 2"])
            other = self.pick([*counters, str(self.upto(3)), f"({self.varying(INT, scope, 0)} & 1)"])
            return self.pick([counter, counter, f"{counter} + {other}", f"{counter} - {other}", f"{counter} * 2",
                              f"{self.upto(8, 3)} - {counter}", f"({counter} << 1) + {other}", f"{counter} * {other}"])
        if depth <= 0 or self.chance(0.5):
            return str(self.upto(3))
        value = self.varying(INT, scope, depth - 1)
        if self.chance(self.risk):
            return value
        return self.pick([f"{value} & 3", f"(int)((uint){value} % 4u)", f"4 - ({value} & 3)"])

    def cast(self, scope: Scope) -> list[Variable]:
        """A variable seen through a cast, which may fail."""
        sources = [v for v in scope.variables if v.type in (OBJECT, INTERFACE, self.classes[0])]
        if not sources:
            return []
        target = self.pick([*self.classes * 2, *self.structs, *self.arrays])
        return [Variable(f"(({target.name})(object){self.pick(sources).name})", target, writable=False)]

    def temporary(self, scope: Scope, depth: int) -> Variable:
        """Storage that no variable names: a new box or object, or what a method refers to."""
        struct = self.pick(self.structs)
        owner = self.pick([*self.classes, *self.arrays])
        return self.first_of([
            (2, lambda: Variable(f"((IStep){self.varying(struct, scope, depth)})", INTERFACE, writable=False)),
            (1, lambda: Variable(f"Unsafe.Unbox<{struct.name}>({self.varying(struct, scope, depth)})", struct,
                                 is_lasting=True)),
            (1, lambda: Variable(f"({self.varying(owner, scope, depth)})", owner, writable=False)),
            (3, lambda: self.call("ref", None, scope, depth)),
        ])

    def place(self, goal: Type, scope: Scope, depth: int, use: Use = "read") -> str | None:
        roots = [*scope.variables, *(self.cast(scope) if self.chance(self.risk * (2 if scope.calls else 8)) else [])]
        if scope.calls and depth > 0 and self.chance(0.6 if use == "lasting" else 0.08):
            roots = [self.temporary(scope, depth - 1)]
        steps = self.pick([0, 1, 1, 2, 3])
        roots = [root for root in roots if root.type.reaches(goal, steps)]
        if not roots:
            return None
        return self.path(self.pick(roots[-5:] if self.chance(0.6) else roots), goal, steps, scope, depth, use)

    def path(self, root: Variable, goal: Type, steps: int, scope: Scope, depth: int, use: Use) -> str | None:
        current, text, writable, lasting, addressable = root, root.name, root.writable, root.is_lasting, True
        while current.type is not goal:
            steps -= 1
            outer = current.type
            current = self.pick([part for part in outer.parts() if part.type.reaches(goal, steps)])
            if outer.kind not in ("struct", "inline"):
                writable, lasting, addressable = True, outer.kind != "span", outer.kind != "list"
            if current.name:
                text += "." + current.name
            elif outer.kind == "inline":
                text += f"[{self.varying(INT, scope, 0)} & 3]" if self.chance(0.5) else f"[{self.upto(3)}]"
            else:
                text += f"[{', '.join(self.index(scope, depth) for _ in range(2 if outer.kind == 'grid' else 1))}]"
        ordinary = writable and not current.is_rare
        allowed = {"read": True, "rare": writable and current.is_rare, "write": ordinary,
                   "ref": ordinary and addressable, "lasting": ordinary and addressable and lasting}
        return text if allowed[use] else None

    def reference(self, type_: Type, scope: Scope, depth: int, use: Use = "ref") -> str:
        """Something to put after `ref`. If no place turns up, it is the element of a new array."""
        for _ in range(6):
            if found := self.place(type_, scope, depth, use):
                return found
        return f"(new[] {{ ({type_.name}){self.value(type_, scope, 0)} }})[0]"

    def span(self, type_: Type, scope: Scope, use: Use = "ref") -> str:
        name, element, other = type_.name, type_.element, self.integer_type()

        def inline_array() -> str | None:
            four = self.place(self.container("inline", element), scope, 0, use)
            return four and f"(({name}){four})"

        return self.first_of([
            (3 * (use != "lasting"), lambda: self.place(type_, scope, 0)),
            (3, lambda: f"new {name}({self.varying(self.container('array', element), scope, 0)})"),
            (1, lambda: f"{self.span(type_, scope, use)}.Slice({self.upto(1)})"),
            (1, inline_array),
            (3 if use == "lasting" else 0.3, lambda: f"new {name}(ref {self.reference(element, scope, 1, use)})"),
            (0.5, lambda: result.name if (result := self.call("value", type_, scope, 0)) else None),
            (element.kind == "int" and other.bits >= element.bits,
             lambda: f"MemoryMarshal.Cast<{other.name}, {element.name}>("
                     f"{self.span(self.container('span', other), scope, use)})"),
        ])
