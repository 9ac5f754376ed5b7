"""Writes a random C# program that ends, and that prints the same wherever it runs: one checksum for each test method.

The generator is a chain of classes, each in the module of its name and each built on the one before: Choices,
Universe, Values, Places, Vectors, Expressions, Actions, Statements, Probes and Program. Sweeps needs only Values.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from model import INT, MOST_COST, OBJECT, Form, Function, Lines, Scope, Type, Variable, braced
from probes import Probes
from sweeps import Sweeps

MIXED_TESTS, PROBES, SWEEPS = 2, 12, 6
ROUND = Variable("round", INT, writable=False)
RESULT_NAMES = {"value": ["{}"], "ref": ["ref {}"], "iterator": ["IEnumerable<{}>"],
                "async": ["async Task<{}>", "async ValueTask<{}>"], "stream": ["async IAsyncEnumerable<{}>"]}


class Program(Probes, Sweeps):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.statics: list[Variable] = []

    def attribute(self, hot: float) -> str:
        """AggressiveOptimization gives a method all of ilc's passes, however seldom it runs."""
        options = ["AggressiveOptimization"] * self.chance(hot)
        options += self.pick([[], [], ["NoInlining"], ["AggressiveInlining"]])
        listed = " | ".join("MethodImplOptions." + option for option in options)
        return f"[MethodImpl({listed})] " if options else ""

    def body(self, scope: Scope, count: int) -> Lines:
        self.cost = 1
        lines = self.statements(scope, count) + self.logged_from(len(self.statics), scope, 0.7 * (count > 3))
        if scope.result:
            return [*lines, self.returned(scope.result, scope, 2)]
        return lines + self.suspension(replace(scope, awaits=False))

    def parameter(self, by_value: bool) -> tuple[str, Variable]:
        name = self.fresh_name("p")
        if not by_value and self.chance(0.1):
            return "", Variable(name, self.container("span", self.number_type()), writable=False, capturable=False)
        modifier = "" if by_value else self.pick(["", "", "", "ref ", "ref ", "in "])
        return modifier, Variable(name, self.any_type(), writable=modifier != "in ", capturable=not modifier)

    def function(self, form: Form, dispatches: bool, count: int) -> Lines:
        name, result = self.fresh_name("F"), INT if form != "value" and self.chance(0.5) else self.any_type()
        if form == "value" and self.chance(0.15):
            result = self.container("span", self.number_type())
        # C# would not let a reference or a span escape that might have come in through a parameter.
        parameters = [self.parameter(form != "value" or result.kind == "span") for _ in range(self.upto(4, 1))]
        yields = form in ("iterator", "stream")
        lines = self.body(Scope([*self.statics, *(variable for _, variable in parameters)],
                                result=None if yields else result, yields=result if yields else None,
                                returns_ref=form == "ref", awaits=form in ("async", "stream"), depth=int(yields),
                                dispatches=dispatches), count)
        self.functions.append(Function(name, form, result, [(m, p.type) for m, p in parameters], self.cost))
        self.leaves += [] if dispatches else self.functions[-1:]
        listed = ", ".join(f"{m}{p.type.name} {p.name}" for m, p in parameters)
        result_name = self.pick(RESULT_NAMES[form]).format(result.name)
        return braced(f"{self.attribute(0.4)}public static {result_name} {name}({listed})", lines)

    def static_class(self) -> Lines:
        """Only a class with an explicit constructor starts it at a known time, so only such a one has effects."""
        name, lines, own = self.fresh_name("Statics"), [], []
        for _ in range(self.upto(6, 3)):
            member = self.new_field([self.any_type()], True)
            is_fixed = self.chance(0.15 if member.type.is_scalar else 0.6)
            lines.append(f"public static {'readonly ' * is_fixed}{member.type.name} {member.name} = "
                         f"{self.made(member.type, f'Same({self.upto(9)})')};")
            own.append(replace(member, name=f"{name}.{member.name}", writable=not is_fixed, is_lasting=True))
        if self.chance(0.5):
            self.cost = 1
            work = self.statements(Scope(list(own), depth=1, logs=self.chance(0.25)), self.upto(5, 1))
            lines += braced(f"static {name}()", [*braced("try", work), "catch (Exception) { }"])
        self.statics += own
        return braced(f"static class {name}", lines)

    def step_method(self, type_: Type) -> Lines:
        is_class = type_.kind == "class"
        own = [replace(field, capturable=is_class) for field in type_.all_fields()]
        variables = [*self.statics, *own, Variable("this", type_, not is_class, is_class), Variable("x", INT)]
        scope = Scope(variables, INT, depth=1, repeats=MOST_COST // 100)
        lines = ["x += base.Step(x);"] * (bool(type_.base) and self.chance(0.2)) + self.body(scope, self.upto(3))
        self.step_cost = max(self.step_cost, self.cost // scope.repeats)
        return lines

    def data_type(self, type_: Type) -> Lines:
        is_class, is_union = type_.kind == "class", type_.name.startswith("Union")
        virtual = "override " if type_.base else "virtual " if is_class else ""
        lines: Lines = []
        for field in type_.fields:
            offset = f"[FieldOffset({self.upto(3) * self.pick([1, 4, 8])})] " if is_union else ""
            lines.append(f"{offset}public {field.type.name} {field.name};")
        if not type_.base:
            lines.append("[UnscopedRef] " * (not is_class) + "public ref int Slot => ref slot;")
        first = " : base(seed + 1)" if type_.base else "" if is_class else " : this()"
        lines += braced(f"public {type_.name}(int seed){first}", [
            f"{field.name} = {'this' if field.name == 'next' else self.made(field.type, 'seed')};"
            for field in type_.fields if not field.type.is_scalar or self.chance(0.8)])
        lines += braced(f"public {virtual}void Dump()", ["base.Dump();"] * bool(type_.base) + [
            line for field in type_.fields if field.name != "next" and self.chance(0.8)
            for line in self.logged(field.name, field.type)])
        if not type_.base or self.chance(0.8):
            lines += braced(f"public {virtual}int Step(int x)", self.step_method(type_))
        if is_class and (not type_.base or self.chance(0.5)):
            choice = self.pick(["a", "b", "a is IStep ? a : b", "typeof(T) == typeof(int) ? b : a"])
            lines.append(f"public {virtual}T Choose<T>(T a, T b) => {choice};")
        head = f"{type_.kind} {type_.name} : {type_.base.name if type_.base else 'IStep'}"
        return braced("[StructLayout(LayoutKind.Explicit)] " * is_union + head, lines)

    def mixed_test(self) -> Lines:
        types = [*self.scalars, *self.arrays, *self.vectors, self.pick(self.structs), self.pick(self.classes), OBJECT,
                 self.any_type()]
        scope = Scope([*self.statics, ROUND], INT, dispatches=True)
        lines = [line for type_ in types for line in self.declared(scope, type_, self.made(type_, "round"))]
        return lines + self.body(scope, self.upto(10, 5))

    def probe_test(self) -> Lines:
        self.cost = 1
        scope = Scope([ROUND], INT, depth=1, dispatches=True)
        types = [INT, self.arrays[0], self.any_type(), self.pick(self.structs)]
        lines: Lines = []
        for type_ in types:
            seed = self.fresh_name("k")
            lines += self.declared(scope, type_, f"Made<{type_.name}>(round, {seed} => {self.made(type_, seed)})")
        return [*lines, *self.probe(scope), *self.logged_from(1, scope, 0.3), "return 0;"]

    def tests(self) -> Lines:
        lines: Lines = []
        main: Lines = []
        for kind, count, hot, write in [("Probe", PROBES, 0.8, self.probe_test), ("Sweep", SWEEPS, 0.8, self.sweep),
                                        ("Mixed", MIXED_TESTS, 0.6, self.mixed_test)]:
            for name in (f"{kind}{number}" for number in range(count)):
                lines += braced(f"{self.attribute(hot)}static int {name}(int round)", write())
                main.append(f'Run("{name}", {name}, Dump, isLong: {str(kind == "Sweep").lower()});')
        dump = self.logged_from(0, Scope(self.statics), 0.8)
        return lines + braced("static void Dump()", dump) + braced("static void Main(string[] arguments)",
                                                                   ["Collects = arguments is [\"collect\"];", *main])

    def text(self) -> str:
        declarations = [line for _ in range(self.upto(3, 2)) for line in self.static_class()]
        plain: list[Form] = ["value", "value", "ref", "value", "ref", "value", "ref", "value"]
        code = [line for form in plain
                for line in self.function(form, False, self.pick([0, 0, 1] if form == "ref" else [0, 1, 1, 2, 4]))]
        declarations += [line for type_ in [*self.structs, *self.classes] for line in self.data_type(type_)]
        # Tasks bring in much of the class library, which takes time to compile, so most programs have none.
        later: list[Form] = ["iterator", "value", "value", "iterator", "value"]
        if self.chance(0.3):
            later = ["iterator", "async", "stream", "value", "async", "async"]
        code += [line for form in later for line in self.function(form, True, self.pick([2, 3, 4, 6]))]
        code += self.tests()
        prelude = Path(__file__).with_name("prelude.cs").read_text(encoding="utf-8")
        return "\n".join([prelude, *declarations, *braced("static class Code", code), ""])
