"""Statements that hold others. Loops have counters that nothing else writes, so they end."""

from __future__ import annotations

from dataclasses import replace

from actions import Actions
from model import BOOL, INT, INTERFACE, MOST_COST, OBJECT, Form, Lines, Scope, Variable, braced

LOOP_COST = 10
EXCEPTIONS = ["Exception", "Exception", "ArithmeticException", "IndexOutOfRangeException", "Raised", "SystemException",
              "NullReferenceException", "InvalidCastException"]


class Statements(Actions):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.kernel_weight = self.pick([2, 2, 16])

    def statements(self, scope: Scope, count: int) -> Lines:
        lines: Lines = []
        for _ in range(count):
            declared = len(scope.variables)
            statement = self.statement(scope)
            may_shield = scope.depth == 0 and len(scope.variables) == declared
            if may_shield and self.chance(0.8 if len(statement) > 1 else 0.3):
                statement = self.shielded(statement, scope)
            lines += statement
        return lines

    def shielded(self, lines: Lines, scope: Scope) -> Lines:
        name = self.fresh_name("x")
        return [*braced("try", lines), *braced(f"catch (Exception {name})", [f"Log({name});"] * scope.logs)]

    def logged_from(self, first: int, scope: Scope, probability: float) -> Lines:
        """Logs some of the variables from the one at `first` on."""
        return [line for variable in scope.variables[first:] if scope.logs and self.chance(probability)
                for line in self.logged(variable.name, variable.type)]

    def block(self, scope: Scope, most: int = 3) -> Lines:
        first = len(scope.variables)
        return self.statements(scope, self.upto(most, 1)) + self.logged_from(first, scope, 0.6)

    def statement(self, scope: Scope) -> Lines:
        self.cost += scope.repeats
        nests = max(0.0, 1 - scope.depth / 4)
        loops = nests * (scope.repeats * LOOP_COST * 4 < MOST_COST) * (1 if scope.calls else 0.2)
        scalar = self.pick(self.scalars)
        return self.first_of([
            (8, lambda: self.assignment(scope)),
            (5, lambda: self.update(scope)),
            (4, lambda: self.declaration(scope)),
            (1.5 * (not scope.suspends), lambda: self.alias(scope)),
            (2 * scope.logs, lambda: self.logged(self.varying(scalar, scope, 3), scalar)),
            (2, lambda: [call.name + ";"] if (call := self.call("value", None, scope, 2)) else None),
            (0.7 * scope.calls, lambda: self.bulk(scope)),
            (1, lambda: self.collection(scope)),
            (14 * scope.suspends, lambda: self.suspension(scope)),
            (1.2, lambda: self.jump(scope)),
            (3 * nests, lambda: self.branch(scope)),
            (1 * nests, lambda: self.switch(scope)),
            (3 * loops, lambda: self.loop(scope)),
            (2 * loops, lambda: self.enumeration(scope)),
            (self.kernel_weight * loops, lambda: self.kernel(scope)),
            (0.3 * loops, lambda: self.tangle(scope)),
            (3 * nests * scope.calls, lambda: self.protected(scope)),
        ])

    def branch(self, scope: Scope) -> Lines:
        lines = braced(f"if ({self.varying(BOOL, scope, 3)})", self.block(scope.nested()))
        return lines + (braced("else", self.block(scope.nested())) if self.chance(0.5) else [])

    def switch(self, scope: Scope) -> Lines:
        def case(label: str, *bound: Variable) -> Lines:
            return braced(label, [*self.block(scope.nested(*bound), 2), "break;"])

        lines: Lines = []
        if self.chance(0.3):
            subject = f"(object){self.varying(self.pick([OBJECT, INTERFACE, self.classes[0]]), scope, 1)}"
            for type_ in [*self.structs, INT, *reversed(self.classes)]:
                if self.chance(0.4):
                    name = self.fresh_name("m")
                    lines += case(f"case {type_.name} {name}:", Variable(name, type_))
        else:
            subject = self.varying(INT, scope, 2) + self.pick(["", " & 7", " % 5"])
            for number in self.random.sample(range(-1, 8), self.upto(5, 1)):
                lines += case(f"case {number}:")
        return braced(f"switch ({subject})", lines + case("default:"))

    def loop_head(self, scope: Scope, i: str) -> str:
        outside = replace(scope, variables=[variable for variable in scope.variables if not variable.is_counter])
        array = self.place(self.pick(self.arrays), outside, 0)
        small = f"({self.varying(INT, scope, 0)} & 7)"
        limit = self.pick([str(self.upto(9, 2)), "4", small, *[f"{array}.Length"] * 3 * bool(array)])
        start = self.pick(["0", "0", "0", "1", small, "-1" if self.chance(self.risk * 3) else "0"])
        step = self.pick(["++", "++", "++", " += 2", " += 3"])
        return self.pick([
            f"for (int {i} = {start}; {i} < {limit}; {i}{step})",
            f"for (int {i} = {start}; {i} < {limit}; {i}{step})",
            f"for (int {i} = {start}, end{i} = {limit}; {i} < end{i}; {i}{step})",
            f"for (int {i} = {start}; {i} <= {limit} - {self.pick([1, 1, 1, 2, 0])}; {i}{step})",
            f"for (int {i} = {limit} - 1; {i} >= {start}; {i}{self.pick(['--', '--', ' -= 2'])})",
            f"for (int {i} = {limit}; {i}-- > 0;)",
            f"for (int {i} = 0; (uint){i} < (uint){limit}; {i}{step})",
            f"for (int {i} = 0, end{i} = {limit}; {i} != end{i}; {i}++)",
            f"for (int {i} = int.MaxValue - {small}; {i} > 0; {i}{step})" if self.chance(0.2) else
            f"for (int {i} = {start}, by{i} = {small} + 1; {i} < {limit}; {i} += by{i})"])

    def loop_body(self, scope: Scope, variable: Variable) -> Lines:
        return self.block(scope.nested(variable, in_loop=True, repeats=scope.repeats * LOOP_COST), 4)

    def loop(self, scope: Scope) -> Lines:
        name = self.fresh_name("i")
        if self.chance(0.2):
            type_ = self.pick([type_ for type_ in self.containers if type_.is_indexed])
            head = f"foreach (var {name} in {self.varying(type_, scope, 0)})"
            return braced(head, self.loop_body(scope, Variable(name, type_.element, writable=False)))
        head = self.loop_head(scope, name)
        return braced(head, self.loop_body(scope, Variable(name, INT, writable=False, is_counter=True)))

    def enumeration(self, scope: Scope) -> Lines | None:
        """A loop over an iterator, which it may leave unfinished."""
        form: Form = "stream" if scope.awaits and self.chance(0.5) else "iterator"
        source = self.call(form, None, scope, 1)
        if not source:
            return None
        item, fuel = Variable(self.fresh_name("i"), source.type, writable=False), self.fresh_name("fuel")
        body = [f"if (--{fuel} < 0) break;", *(self.logged(item.name, item.type) if scope.logs else []),
                *self.loop_body(scope, item)]
        head = f"{'await ' * (form == 'stream')}foreach (var {item.name} in {source.name})"
        return braced("", [f"int {fuel} = {self.upto(LOOP_COST, 1)};", *braced(head, body)])

    def kernel(self, scope: Scope) -> Lines:
        """A loop without calls, of the kind that is versioned and vectorised."""
        lines = self.loop(replace(scope, calls=False, dispatches=False, yields=None, awaits=False,
                                  depth=max(scope.depth, 2), logs=scope.logs and self.chance(0.2)))
        return lines if self.chance(0.5) else self.shielded(lines, scope)

    def tangle(self, scope: Scope) -> Lines:
        """A loop with two entries."""
        fuel, first, second = self.fresh_name("fuel"), self.fresh_name("A"), self.fresh_name("B")
        lines = [f"int {fuel} = {self.upto(4, 1)};", f"if ({self.varying(BOOL, scope, 1)}) goto {second};"]
        for label in (first, second):
            lines += braced(f"{label}:", self.block(scope.nested(repeats=scope.repeats * 4), 2))
        return braced("", [*lines, f"if (--{fuel} > 0) goto {first};"])

    def protected(self, scope: Scope) -> Lines:
        def body(inner: Scope) -> Lines:
            lines = self.block(inner.nested(), 5)
            return lines + self.throw(inner) + self.block(inner.nested(), 1) if self.chance(0.4) else lines

        if scope.logs and self.chance(0.06):
            return braced(f"using (new Closer({self.value(INT, scope, 1)}))", body(scope))
        if scope.logs and self.chance(0.06):
            return braced(f"lock ({self.varying(self.pick(self.classes), scope, 1)})",
                          body(replace(scope, yields=None, awaits=False)))
        catches = self.pick([0, 0, 0, 1] if scope.yields else [0, 1, 1, 1, 2])
        lines = braced("try", body(replace(scope, yields=None) if catches else scope))
        for number in range(catches):
            lines += self.catch(scope, has_filter=number < catches - 1 or self.chance(0.3))
        if not catches or self.chance(0.3):
            inner = scope.nested(in_handler=True, in_loop=False, result=None, yields=None)
            lines += braced("finally", self.block(inner, 2))
        return lines

    def catch(self, scope: Scope, has_filter: bool) -> Lines:
        name = self.fresh_name("x")
        head = f"catch ({self.pick(EXCEPTIONS)} {name})"
        if has_filter:
            head += f" when ({'Noted' * scope.logs}({self.varying(BOOL, scope, 2)}))"
        lines = [f"Log({name});"] * scope.logs + self.block(scope.nested(in_handler=True, yields=None), 2)
        return braced(head, lines + [f"if ({self.varying(BOOL, scope, 1)}) throw;"] * self.chance(0.15))
