"""Expressions of any type. Each is parenthesised or primary."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable

from model import (BOOL, FLOATS, FUNC, INT, INTEGERS, INTERFACE, MOST_COST, OBJECT, ULONG, Form, Function, Lines, Scope,
                   Type, Variable)
from vectors import Vectors


class Expressions(Vectors):
    """Methods call only earlier ones, and `cost` limits how often, so that every program ends soon."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.cost = 0  # of the method that is being written
        self.step_cost = 1  # of the dearest virtual call
        self.functions: list[Function] = []
        self.leaves: list[Function] = []  # those that make no virtual or delegate calls

    @abstractmethod
    def statements(self, scope: Scope, count: int) -> Lines:
        """Adds what it declares to the scope."""

    def varying(self, type_: Type, scope: Scope, depth: int) -> str:
        name = type_.name
        if type_.kind == "span":
            return self.span(type_, scope)
        if depth <= 0:
            for _ in range(4):
                if found := self.place(type_, scope, 0):
                    return found
            return f"Same<{name}>({self.made(type_, 'Same(3)')})"
        depth -= 1

        def one() -> str:
            return self.value(type_, scope, depth)

        def assigned() -> str | None:
            target = self.place(type_, scope, depth, "write")
            return target and f"({target} = {one()})"

        def chosen() -> str | None:
            if not self.affordable(scope, 2):
                return None
            return f"{self.varying(self.pick(self.classes), scope, depth)}.Choose<{name}>({one()}, {one()})"

        by_kind: dict[str, Callable[[Type, Scope, int], str]] = {
            "int": self.integer, "float": self.floating, "bool": self.condition, "vector": self.vector}
        return self.first_of([
            (4, lambda: self.place(type_, scope, depth)),
            (8 if type_.kind in by_kind else 3, lambda: by_kind.get(type_.kind, self.composite)(type_, scope, depth)),
            (1, lambda: f"({self.varying(BOOL, scope, depth)} ? ({name}){one()} : ({name}){one()})"),
            (2, lambda: result.name if (result := self.call("value", type_, scope, depth)) else None),
            (1, lambda: f"Wait({task.name})" if (task := self.call("async", type_, scope, depth)) else None),
            (0.5, assigned),
            (0.3 * scope.calls, lambda: f"{self.pick(['Same', 'Hidden'])}<{name}>({one()})"),
            (0.4 * scope.calls, lambda: self.unboxed(type_, scope, depth)),
            (0.3 * (f"{name}?" in self.derived),
             lambda: f"({self.varying(self.container('nullable', type_), scope, depth)} ?? {one()})"),
            (0.3 * scope.dispatches, chosen),
        ])

    def unboxed(self, type_: Type, scope: Scope, depth: int) -> str:
        if type_.kind == "nullable":
            return f"({self.varying(OBJECT, scope, depth)} as {type_.name})"
        if self.chance(self.risk * 3):
            return f"(({type_.name}){self.varying(OBJECT, scope, depth)})"
        if self.chance(0.4):
            return f"(({type_.name})(object){self.varying(type_, scope, depth)})"
        name = self.fresh_name("m")
        return f"({self.varying(OBJECT, scope, depth)} is {type_.name} {name} ? {name} : {self.value(type_, scope, 0)})"

    def pair(self, type_: Type, scope: Scope, depth: int) -> list[str]:
        operands = [self.varying(type_, scope, depth), self.value(type_, scope, depth)]
        return operands[::-1] if self.chance(0.2) else operands

    def divisor(self, type_: Type, scope: Scope, depth: int) -> str:
        if self.chance(0.5):
            return f"(({type_.name})({self.pick([1, 2, 3, 4, 7, 8, 10, 64, 127] + [-1, -2, -5] * type_.signed)}))"
        value = self.varying(type_, scope, depth)
        return value if self.chance(self.risk * 3) else f"(({type_.name})({value} | 1))"

    def integer(self, type_: Type, scope: Scope, depth: int) -> str:
        name = type_.name

        def one() -> str:
            return self.varying(type_, scope, depth)

        def converted() -> str:
            source = self.pick([*INTEGERS, *self.scalars, *self.scalars])
            value = self.varying(source, scope, depth)
            if source is BOOL:
                return f"({value} ? 1 : 0)"
            return f"(int){value}" if source.kind == "float" and type_.bits < 32 else value

        def stepped() -> str | None:
            target = self.place(type_, scope, depth, "write")
            return target and self.pick([f"{target}++", f"--{target}"])

        def interlocked() -> str | None:
            target = self.place(type_, scope, depth, "ref")
            return target and f"Interlocked.{self.pick(['Add', 'Exchange', 'Or'])}(ref {target}, {one()})"

        text = self.first_of([
            (8, lambda: f" {self.pick('++--**&|^^')} ".join(self.pair(type_, scope, depth))),
            (2, lambda: f"{one()} {self.pick('/%')} {self.divisor(type_, scope, depth)}"),
            (2, lambda: f"{one()} {self.pick(['<<', '>>', '>>>'])} {self.value(INT, scope, depth)}"),
            (1, lambda: f"{'~' if type_ is ULONG else self.pick('-~')}{one()}"),
            (4, converted),
            (0.2, lambda: f"Math.{self.pick(['Min', 'Max'])}({', '.join(self.pair(type_, scope, depth))})"),
            (0.2, lambda: f"{name}.{self.pick(['PopCount', 'LeadingZeroCount', 'TrailingZeroCount'])}({one()})"),
            (0.2, lambda: f"{name}.Rotate{self.pick(['Left', 'Right'])}({one()}, {self.value(INT, scope, depth)})"),
            (0.2, lambda: f"{name}.CreateSaturating({self.varying(self.number_type(), scope, depth)})"),
            (0.2, lambda: f"Math.Sign({one()}.CompareTo({self.value(type_, scope, depth)}))"),
            (0.7, stepped),
            (0.2 * (type_.bits >= 32), interlocked),
            (0.7, lambda: f"{self.varying(self.pick(self.arrays), scope, 0)}.Length"),
            (bool(self.vectors), lambda: self.number_of_vector(scope, depth)),
            (3, lambda: self.dispatch(scope, depth)),
        ])
        return f"{'checked' if self.chance(self.risk) else 'unchecked'}(({name})({text}))"

    def floating(self, type_: Type, scope: Scope, depth: int) -> str:
        name = type_.name
        unary, binary = ["Abs", "Sqrt", "Floor", "Ceiling", "Round", "Truncate"], ["Min", "Max", "MaxMagnitude"]
        text = self.first_of([
            (6, lambda: f" {self.pick('++--**/%')} ".join(self.pair(type_, scope, depth))),
            (3, lambda: self.varying(self.pick([*INTEGERS, *FLOATS]), scope, depth)),
            (1, lambda: f"-{self.varying(type_, scope, depth)}"),
            (1, lambda: f"{name}.{self.pick(unary)}({self.varying(type_, scope, depth)})"),
            (1, lambda: f"{name}.{self.pick(binary)}({', '.join(self.pair(type_, scope, depth))})"),
        ])
        return f"(({name})({text}))"

    def condition(self, _: Type, scope: Scope, depth: int) -> str:
        def of(type_: Type) -> str:
            return self.varying(type_, scope, depth)

        def joined(type_: Type, operators: str) -> str:
            return f" {self.pick(operators.split())} ".join(self.pair(type_, scope, depth))

        reference, low = self.pick([*self.classes, OBJECT, INTERFACE, self.arrays[0]]), self.upto(10, -3)
        return "(" + self.first_of([
            (8, lambda: joined(self.number_type(), "< <= > >= == !=")),
            (3, lambda: joined(BOOL, "&& || & | ^ ==")),
            (1, lambda: f"!{of(BOOL)}"),
            (1, lambda: f"{of(INT)} is >= {low} and < {low + self.upto(40, 1)}"),
            (1, lambda: f"(uint){of(INT)} < (uint){of(INT)}"),
            (1, lambda: f"(object){of(reference)} is {self.pick([*self.classes, *self.structs, INTERFACE, INT]).name}"),
            (0.5, lambda: f"(object){of(reference)} {self.pick(['==', '!='])} null"),
            (0.5, lambda: f"(object){of(self.pick(self.classes))} == (object){of(self.pick(self.classes))}"),
            (0.5, lambda: f"{of(self.classes[0])}.GetType() == typeof({self.pick(self.classes).name})"),
        ]) + ")"

    def composite(self, type_: Type, scope: Scope, depth: int) -> str:
        name, kind, seed = type_.name, type_.kind, self.place(INT, scope, 0) or "Same(1)"

        def of(source: Type) -> str:
            return self.varying(source, scope, depth)

        def changed() -> str:
            part = self.pick(type_.fields)
            return f"({of(type_)} with {{ {part.name} = {self.value(part.type, scope, depth)} }})"

        return self.first_of([
            (2, lambda: f"(({name}){self.made(type_, seed)})"),
            (self.risk * 3, lambda: f"default({name})"),
            (2 * (kind == "struct"), changed),
            (1 * (kind == "class"), lambda: f"(({name}){of(self.subclass(type_))})"),
            (0.3 * (kind == "class"), lambda: f"(({of(self.classes[0])} as {name}) ?? {of(type_)})"),
            (self.risk * 4 * (kind == "class"), lambda: f"(({name}){of(self.classes[0])})"),
            (3 * (kind == "object"), lambda: f"(({name}){of(self.any_type())})"),
            (3 * (kind == "interface"), lambda: f"(({name}){of(self.pick([*self.structs, *self.classes]))})"),
            (2 * (kind == "nullable"), lambda: f"(({name}){of(type_.element)})"),
            (4 * (kind == "func") * scope.dispatches, lambda: self.closure(scope)),
            (1 * (kind == "func"),
             lambda: f"new {name}({of(self.pick([*self.classes, *self.structs, INTERFACE]))}.Step)"),
        ])

    def closure(self, scope: Scope) -> str:
        argument = Variable(self.fresh_name("k"), INT)
        captured = [variable for variable in scope.variables if variable.capturable]
        inner = Scope([*captured, argument], INT, depth=2, repeats=MOST_COST // 30)
        cost = self.cost
        text = " ".join([*self.statements(inner, self.upto(2)), f"return {self.value(INT, inner, 2)};"])
        self.cost = cost
        return f"(({FUNC.name})({argument.name} => {{ {text} }}))"

    def affordable(self, scope: Scope, cost: int) -> bool:
        """Charges the cost of a call to the method, if it is within the limit."""
        if not scope.calls or self.cost + cost * scope.repeats > MOST_COST:
            return False
        self.cost += cost * scope.repeats
        return True

    def dispatch(self, scope: Scope, depth: int) -> str | None:
        if not scope.dispatches or not self.affordable(scope, self.step_cost):
            return None
        type_ = self.pick([*self.structs, *self.classes * 2, INTERFACE, INTERFACE])
        argument = self.value(INT, scope, depth)
        return self.first_of([
            (4, lambda: f"{self.varying(type_, scope, depth)}.Step({argument})"),
            (2, lambda: f"{self.varying(FUNC, scope, depth)}({argument})"),
            (1, lambda: f"{self.varying(INTERFACE, scope, depth)}.Twice({argument})"),
            (1, lambda: f"StepOf({self.varying(type_, scope, depth)}, {argument})"),
            (1, lambda: f"StepIn(ref {self.reference(type_, scope, depth)}, {argument})"),
        ])

    def call(self, form: Form, result: Type | None, scope: Scope, depth: int) -> Variable | None:
        fitting = [function for function in (self.functions if scope.dispatches else self.leaves)
                   if function.form == form and result in (None, function.result)]
        if not fitting or not self.affordable(scope, (function := self.pick(fitting)).cost):
            return None
        arguments = []
        for modifier, type_ in function.parameters:
            if modifier == "ref ":
                arguments.append("ref " + self.reference(type_, scope, depth))
            elif type_.is_scalar and self.chance(0.4):
                arguments.append(self.literal(type_))
            else:
                arguments.append(self.varying(type_, scope, depth))
        is_ref = form == "ref"
        return Variable(f"{function.name}({', '.join(arguments)})", function.result, is_ref, is_lasting=is_ref)
