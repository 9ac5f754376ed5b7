"""Bodies for small tests with few variables, in which constructs meet that seldom do in a large method."""

from __future__ import annotations

from dataclasses import replace

from model import INT, OBJECT, Lines, Scope, Variable, braced
from statements import LOOP_COST, Statements


class Probes(Statements):
    def outliving(self, scope: Scope, first: int) -> Lines:
        """Collects, and then uses the variables from the one at `first` on."""
        inner = replace(scope, depth=3)
        return [*self.statements(inner, self.pick([0, 0, 1])), "Collect();",
                *self.statements(inner, self.pick([0, 0, 1])), *self.logged_from(first, scope, 1)]

    def element_alias(self, array: Variable, length: int, scope: Scope) -> Lines:
        """Refers to an element at an index that rises or falls with a variable, within the bounds."""
        k, scale, element = self.fresh_name("k"), self.pick([1, 1, 1, 2, 3]), array.type.element
        count = (length - 1) // scale + 1
        source = f"Hidden({self.varying(INT, scope, 0)} & 0xFFFF)"
        if self.chance(0.6):
            lines = [f"int {k} = Hidden({source} % {count});", f"if ((uint){k} >= {count}) return 0;"]
        else:
            lines = [f"int {k} = {self.pick([f'(int)((uint){source} % {count})', f'{source} & {count - 1}'])};"]
        index = self.pick([f"{k} * {scale}", f"{length - 1} - {k} * {scale}", f"{array.name}.Length - 1 - {k}",
                           f"^({k} + 1)"])
        if self.chance(0.3):
            return lines + self.aliased(scope, self.container("span", element), f"{array.name}.AsSpan({index})")
        return lines + self.aliased(scope, element, f"{array.name}[{index}]")

    def inside_array(self, scope: Scope) -> Lines:
        """A collection while only references to its elements keep an array."""
        element, length = self.pick([self.number_type(), self.pick(self.structs)]), self.pick([8, 12, 16, 32, 35])
        array = Variable(self.fresh_name("v"), self.container("array", element))
        lines = [f"var {array.name} = Hidden({self.made_array(element, length, 'round')});"]
        lines += [f"if ({array.name}.Length != {length}) return 0;"] * self.chance(0.8)
        first = len(scope.variables)
        for _ in range(self.pick([1, 1, 2])):
            lines += self.element_alias(array, length, scope)
        return lines + self.outliving(scope, first)

    def inside_temporaries(self, scope: Scope) -> Lines:
        """A collection while references to boxes and objects that have no name are held."""
        first = len(scope.variables)
        lines: Lines = []
        for _ in range(self.upto(4, 2)):
            type_ = self.pick([INT, self.any_type()])
            result = self.call("ref", None, scope, 1) if self.chance(0.6) else None
            if result:
                lines += self.aliased(scope, result.type, result.name)
            elif self.chance(0.3):
                span = self.container("span", self.number_type())
                lines += self.aliased(scope, span, self.span(span, scope, "lasting"))
            else:
                lines += self.aliased(scope, type_, self.reference(type_, scope, 2, "lasting"))
        return lines + self.outliving(scope, first)

    def carried_reference(self, scope: Scope) -> Lines:
        """A loop in which each round uses a reference that the round before it made."""
        type_, i = self.pick([INT, self.any_type()]), self.fresh_name("i")
        lines = self.aliased(scope, type_, self.reference(type_, scope, 2, "lasting"))
        carried = scope.variables[-1].name
        inner = scope.nested(Variable(i, INT, writable=False, is_counter=True), repeats=LOOP_COST)
        body = self.aliased(inner, type_, self.reference(type_, inner, 2, "lasting"))
        made = inner.variables[-1].name
        body += [f"{made} = {self.value(type_, inner, 1)};", *self.outliving(inner, len(scope.variables) - 1),
                 f"{carried} = ref {made};"]
        return lines + braced(self.loop_head(scope, i), body)

    def collecting_loop(self, scope: Scope) -> Lines:
        """Collections inside the last loop that uses an array."""
        type_, i = self.pick(self.arrays), self.fresh_name("i")
        array = Variable(self.fresh_name("v"), type_, writable=False)
        inner = scope.nested(Variable(i, INT, writable=False, is_counter=True), repeats=LOOP_COST)
        head = self.loop_head(replace(scope, variables=[*scope.variables[-1:], array]), i)
        index = self.pick([i, i, f"{array.name}.Length - 1 - {i}", f"{i} * 2", f"{i} + 1", f"11 - {i}"])
        first = len(inner.variables)
        body = self.aliased(inner, type_.element, f"{array.name}[{index}]") + self.outliving(inner, first)
        return [f"var {array.name} = Hidden({self.made(type_, 'round')});", *braced(head, body)]

    def casting_loop(self, scope: Scope) -> Lines:
        """A loop without calls that reaches through a cast, which fails in some rounds of the test."""
        source, target = self.fresh_name("v"), self.pick([*self.classes * 3, *self.structs, *self.arrays])
        others = [self.made(self.pick([OBJECT, *self.classes, *self.structs, *self.arrays]), "round") for _ in range(3)]
        lines = [f"object {source} = OneOf<object>(round, {', '.join([self.made(target, 'round'), *others])});"]
        view = Variable(f"(({target.name}){source})", target, writable=False)
        total, i = self.fresh_name("v"), self.fresh_name("i")
        inner = scope.nested(Variable(i, INT, writable=False, is_counter=True), in_loop=True, repeats=LOOP_COST,
                             calls=False, dispatches=False, logs=False)
        body: Lines = []
        for root in self.random.choices([view, view, *scope.variables], k=self.upto(2)) + [view, view]:
            goal = self.number_type()
            term = self.path(root, goal, 3, inner, 1, "read") if root.type.reaches(goal, 3) else None
            body.append(f"{total} {self.pick('+-^')}= (long)({term or self.varying(goal, inner, 1)})"
                        + self.pick(["", "", f" / ({i} + round | 1)", f" * {i}"]) + ";")
        if self.chance(0.4):
            body += self.statements(replace(inner, variables=[*inner.variables, view], depth=3), 1)
        return [*lines, f"long {total} = 0;", *braced(self.loop_head(scope, i), body), f"Log({total});"]

    def resumed(self, scope: Scope) -> Lines | None:
        """Runs an async method or an iterator."""
        task = self.call("async", None, scope, 1) if self.chance(0.6) else None
        return self.declared(scope, task.type, f"Wait({task.name})") if task else self.enumeration(scope)

    def probe(self, scope: Scope) -> Lines:
        return self.first_of([
            (3, lambda: self.inside_array(scope)),
            (2, lambda: self.inside_temporaries(scope)),
            (1, lambda: self.carried_reference(scope)),
            (1, lambda: self.collecting_loop(scope)),
            (3, lambda: self.casting_loop(scope)),
            (2, lambda: self.resumed(scope)),
        ])
