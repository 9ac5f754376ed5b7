"""Statements that hold no other statements."""

from __future__ import annotations

from expressions import Expressions
from model import BOOL, INT, Lines, Scope, Type, Variable

COLLECTION_COST = 40


class Actions(Expressions):
    def logged(self, text: str, type_: Type) -> Lines:
        """Adds a value to the checksum."""
        if type_.is_scalar:
            return [{"int": f"Log((long){text});", "float": f"Log({text});", "bool": f"Noted({text});"}[type_.kind]]
        if type_.kind in ("struct", "class"):
            return [f"{text}{'?' if type_.kind == 'class' else ''}.Dump();"]
        if type_.kind == "nullable":
            return [f"Noted({text}.HasValue);", *self.logged(f"{text}.GetValueOrDefault()", type_.element)]
        item = self.fresh_name("e")
        if type_.kind == "vector":
            each = self.logged(f"{text}[{item}]", type_.element)[0]
            return [f"for (int {item} = 0; {item} < {type_.name}.Count; {item}++) {each}"]
        if type_.is_indexed:
            guard = f"if ({text} != null) " if type_.kind in ("array", "grid", "list") else ""
            return [f"{guard}foreach (var {item} in {text}) {{ {' '.join(self.logged(item, type_.element))} }}"]
        return [f"Log({text}?.Slot ?? -1);" if type_.kind == "interface" else f"Noted({text} == null);"]

    def assignment(self, scope: Scope) -> Lines | None:
        light = [*self.scalars * 3, *self.structs, *self.vectors * 3, self.arrays[0]]
        type_ = self.any_type() if scope.calls else self.pick(light)
        if self.chance(0.1) and (target := self.place(type_, scope, 1, "rare")):
            return [f"{target} = {self.literal(type_)};"]
        first, second = self.place(type_, scope, 0, "write"), self.place(type_, scope, 0, "write")
        if first and second and self.chance(0.08):
            return [f"({first}, {second}) = ({second}, {first});"]
        target = self.place(type_, scope, 2, "write")
        return [f"{target} = {self.value(type_, scope, 3 if scope.calls else 2)};"] if target else None

    def update(self, scope: Scope) -> Lines | None:
        type_ = self.number_type()
        target = self.place(type_, scope, 2, "write")
        operator = self.pick("++-*" if type_.kind == "float" else "+++--*^^|&")
        return [f"{target} {operator}= {self.value(type_, scope, 2)};"] if target else None

    def declared(self, scope: Scope, type_: Type, value: str) -> Lines:
        scope.variables.append(Variable(self.fresh_name("v"), type_))
        return [f"{type_.name} {scope.variables[-1].name} = {value};"]

    def declaration(self, scope: Scope) -> Lines:
        type_ = self.any_type() if scope.calls else self.pick(self.scalars)
        return self.declared(scope, type_, self.value(type_, scope, 2))

    def aliased(self, scope: Scope, type_: Type, target: str) -> Lines:
        """Declares a span, or else a reference."""
        name, is_span = self.fresh_name("r"), type_.kind == "span"
        scope.variables.append(Variable(name, type_, writable=not is_span, capturable=False))
        return [f"{type_.name} {name} = {target};" if is_span else f"ref {type_.name} {name} = ref {target};"]

    def alias(self, scope: Scope) -> Lines | None:
        if self.chance(0.4):
            type_ = self.container("span", self.number_type())
            on_stack = not scope.in_handler and self.chance(0.25)
            return self.aliased(scope, type_, f"stackalloc {type_.element.name}[{self.length()}]" if on_stack else
                                self.span(type_, scope))
        type_ = self.any_type()
        target, other = self.place(type_, scope, 1, "ref"), self.place(type_, scope, 1, "ref")
        if target and other and self.chance(0.4):
            target = f"Either({self.varying(BOOL, scope, 1)}, ref {target}, ref {other})"
        return self.aliased(scope, type_, target) if target else None

    def bulk(self, scope: Scope) -> Lines:
        span = self.container("span", self.number_type())
        array = self.pick([type_ for type_ in self.containers if type_.kind == "array"])
        return [self.first_of([
            (1, lambda: f"{self.span(span, scope)}.Slice(0, 1 + ({self.varying(INT, scope, 1)} & 1))"
                        f".CopyTo({self.span(span, scope)});"),
            (1, lambda: f"{self.span(span, scope)}.Fill({self.value(span.element, scope, 1)});"),
            (1, lambda: f"{self.span(span, scope)}.{self.pick(['Clear', 'Reverse'])}();"),
            (1, lambda: f"Array.Copy({self.varying(array, scope, 0)}, {self.upto(1)}, "
                        f"{self.varying(array, scope, 0)}, {self.upto(1)}, 3);"),
        ])]

    def collection(self, scope: Scope) -> Lines | None:
        return ["Collect();"] if self.affordable(scope, COLLECTION_COST) else None

    def suspension(self, scope: Scope) -> Lines:
        if scope.yields and (not scope.awaits or self.chance(0.5)):
            return [f"yield return {self.value(scope.yields, scope, 2)};"]
        if task := self.call("async", None, scope, 1):
            return self.declared(scope, task.type, f"await {task.name}")
        return [f"await new Pause({self.value(BOOL, scope, 1)});"]

    def returned(self, type_: Type, scope: Scope, depth: int) -> str:
        if scope.returns_ref:
            return f"return ref {self.reference(type_, scope, depth, 'lasting')};"
        if type_.kind == "span":
            return f"return {self.span(type_, scope, 'lasting')};"
        return f"return {self.value(type_, scope, depth)};"

    def jump(self, scope: Scope) -> Lines | None:
        if self.chance(self.risk * 4):
            return self.throw(scope)
        jumps = ["break;", "continue;"] * 2 * scope.in_loop + ["yield break;"] * bool(scope.yields)
        if scope.result and scope.depth > 1:
            jumps.append(self.returned(scope.result, scope, 1))
        return [f"if ({self.varying(BOOL, scope, 2)}) {self.pick(jumps)}"] if jumps else None

    def throw(self, scope: Scope) -> Lines:
        condition = self.varying(BOOL, scope, 1) + " && Seldom()" * scope.logs
        return [f"if ({condition}) throw new Raised({self.value(INT, scope, 1)});"]
