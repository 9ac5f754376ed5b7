"""Counted loops of up to hundreds of thousands of rounds, which the compiler versions, vectorises and polls in.

A sweep walks over the `n` items of `source`, and `at` is the index of the item of this round. A head decides how the
loop counts, and the statements of the body reduce, store and leave early. None of it allocates in every round.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from model import FLOATS, INT, INTEGERS, LONG, SHORT, UINT, ULONG, USHORT, Lines, Type, Variable, braced
from values import Values

COUNTERS = [INT] * 6 + [LONG] * 3 + [UINT, ULONG] * 2 + [SHORT, USHORT, Type("nint", "int", 64, True),
                                                         Type("nuint", "int", 64)]


@dataclass
class Head:
    before: Lines
    start: str
    first: Lines  # opens the body, and declares `at`
    item: str = "source[at]"
    end: str = ""  # follows the body's closing brace
    counters: list[str] = field(default_factory=list)  # declared in `before`, so that their last values can be logged
    around: str = ""  # a statement that must enclose all of it


class Sweeps(Values):
    def stride(self) -> str:
        if self.chance(0.15):
            return f"Hidden({self.pick([1, 2, 5])})"
        return str(self.pick([1] * 12 + [2, 2, 3, 4, 7, 16, 100, 1024, 2049]))

    def rounds(self) -> int:
        """Near a multiple of a power of two, where a compiler might cut a loop."""
        return self.pick([1, 1, 1, 2, 3]) * (1 << self.upto(16, 9)) + self.pick([-2, -1, 0, 0, 1, 2, self.upto(500)])

    def counter_head(self) -> Head:
        """Counts from `low` to `high`, which may be as near to the ends of the counter's range as the test allows."""
        type_ = self.pick(COUNTERS)
        name, half = type_.name, f"({type_.name})(n / 2)"
        least, most = f"Same({name}.MinValue)", f"Same({name}.MaxValue)"
        middle = [f"0 - {half}" if type_.signed else f"{most} / 2 - {half} + 1", f"({name})Hidden(3000)"]
        if type_.bits == 64:
            middle += [f"({name})Same(1L << {self.pick([31, 32])}) - {half}"]
        anywhere = ["0"] * 5 + [*middle, least, f"{most} - ({name})n"]
        rising = ["0"] * 5 + [*middle, least, f"{most} - ({name})n - step + 1"]
        falling = ["0"] * 5 * type_.signed + [*middle, f"{least} + step", f"{most} - ({name})n"]
        wrapping = [*anywhere, f"{most} - {half}"]
        last, stop = f"({name})(high - 1)", f"({name})(low + ({name})(n / (int)step * (int)step))"
        lows, start, back = self.pick([
            (rising, "for (i = low; i < high; i += step)", 0),
            (rising, "for (i = low; i < high; i += step)", 0),
            (rising, f"for (i = low; i <= {last}; i += step)", 0),
            (rising, "for (i = low; ; i += step)", 0),
            (rising, "do", 0),
            (wrapping, f"for (i = low; i != {stop}; i += step)", 0),
            (wrapping, "for (int left = n; left > 0; left -= (int)step, i += step)", 0),
            ([f"{most} - ({name})n + 1"], "for (i = low; i >= low; i += step)", 0),
            (falling, f"for (i = {last}; i >= low; i -= step)", 0),
            (falling, "for (i = high; i > low; i -= step)", 1),
            (anywhere, "for (i = high; i-- > low;)", 0),
            (wrapping, f"for (i = {stop}; i != low; i -= step)", 1),
            ([least], f"for (i = {last}; i < high; i -= step)", 0),
            (anywhere, f"for ({name} j = {last}; i < j; i++, j--)", 0),
        ])
        before = ["n = n % 20000 + 1;"] * (type_.bits == 16)
        before.append(f"{name} step = ({name}){self.stride()}, low = ({name})({self.pick(lows)}), "
                      f"high = ({name})(low + ({name})n), i = low;")
        first = ["if (i >= high) break;"] * ("; ;" in start) + [f"int at = (int)({name})(i - low){' - 1' * back};"]
        end = " while ((i += step) < high);" if start == "do" else ""
        return Head(before, start, first, end=end, counters=["i"])

    def head(self, element: Type) -> Head:
        name, step = element.name, f"int step = {self.stride()};"
        pinned, distance = f"fixed ({name}* first = source)", ["int at = (int)(p - first);"]
        counted = ["int at = count++;"]
        references = [f"ref {name} p = ref MemoryMarshal.GetArrayDataReference(source);",
                      f"ref {name} end = ref Unsafe.Add(ref p, n);", "int count = 0;"]
        return self.first_of([
            (14, self.counter_head),
            (3, lambda: Head([step, "int i;"], "for (i = 0; i < source.Length; i += step)", ["int at = i;"])),
            (1, lambda: Head([step], "for (int at = source.Length - 1; at >= 0; at -= step)", [])),
            (1, lambda: Head([step], f"for ({name}* p = first; p < first + n; p += step)", distance, "(*p)",
                             around=pinned)),
            (1, lambda: Head([step], f"for ({name}* p = first + n - 1; p >= first; p -= step)", distance, "(*p)",
                             around=pinned)),
            (1, lambda: Head([], f"for ({name}* p = first, end = p + n; p != end; p++)", distance, "(*p)",
                             around=pinned)),
            (1, lambda: Head(references, "for (; Unsafe.IsAddressLessThan(ref p, ref end); "
                                         "p = ref Unsafe.Add(ref p, 1))", counted, "p", counters=["count"])),
            (1, lambda: Head([step], f"for (Span<{name}> rest = source; rest.Length >= step; rest = rest[step..])",
                             ["int at = n - rest.Length;"], "rest[0]")),
            (1, lambda: Head(["int count = 0;"], "foreach (ref var item in source.AsSpan())", counted, "item",
                             counters=["count"])),
        ])

    def term(self, type_: Type, operands: list[str], depth: int) -> str:
        name = type_.name
        if depth == 0:
            through = "(long)" if type_.kind == "int" and type_.bits < 32 else ""
            return f"(({name}){through}{self.pick(operands)})"
        left = self.term(type_, operands, depth - 1)
        right = self.term(type_, operands, self.upto(depth - 1)) if self.chance(0.6) else self.literal(type_)
        return self.first_of([
            (6, lambda: f"(({name})({left} {self.pick('++-*^&|' if type_.kind == 'int' else '+-*')} {right}))"),
            (type_.kind == "int", lambda: f"(({name})({left} {self.pick(['>>', '/', '%'])} {self.upto(9, 1)}))"),
            (1, lambda: f"Math.{self.pick(['Min', 'Max'])}({left}, {right})"),
        ])

    def sweep_statement(self, operands: list[str], totals: list[Variable], target: Type) -> str:
        total = self.pick(totals)
        name, type_ = total.name, total.type

        def term(of: Type = type_) -> str:
            return self.term(of, operands, self.upto(2))

        def seldom() -> str:
            return self.pick(["at == stop", "at == stop", f"at > stop && {self.term(INT, operands, 0)} % 997 == 5"])

        def often() -> str:
            return f"{self.term(type_, operands, 0)} {self.pick(['<', '>', '!='])} {term()}"

        exits = ["break;", "break;", "goto done;", f"return (int){name} + at;", "throw new Raised(at);"]
        places = ["at"] * 5 + ["at + 1", "n - 1 - at", "at & 255", "at >> 1"]
        return self.first_of([
            (8, lambda: f"{name} {self.pick('+++-^|' if type_.kind == 'int' else '+-')}= {term()};"),
            (2, lambda: f"{name} = Math.{self.pick(['Min', 'Max'])}({name}, {term()});"),
            (2, lambda: f"{name} = ({type_.name})({name} * 31 + {term()});"),
            (2, lambda: f"if ({often()}) {self.pick([f'{name}++;', f'{name} = ({type_.name})at;', 'continue;'])}"),
            (5, lambda: f"target[{self.pick(places)}] {self.pick(['=', '=', '+=', '^='])} {term(target)};"),
            (1, lambda: f"target[at + {self.pick([1, 2])}] = ({target.name})(target[at] + {term(target)});"),
            (1, lambda: f"cell.Value += {term(LONG)};"),
            (0.5, lambda: f"{name} = checked(({type_.name})({name} + ({type_.name})(at & 127)));"),
            (3, lambda: f"if ({seldom()}) {self.pick(exits)}"),
            (1, lambda: f"if (at % {self.pick([8191, 16384, 30011])} == 100) "
                        + self.pick(["Collect();", "cell = new(cell.Value + at);", "Log(at);"])),
        ])

    def sweep(self) -> Lines:
        """The body of a test."""
        element, target = self.pick([INT, *INTEGERS, *FLOATS]), self.pick([INT, *INTEGERS])
        totals = [Variable(self.fresh_name("total"), self.pick([INT, LONG, ULONG, element]))
                  for _ in range(self.upto(3, 1))]
        head = self.head(element)
        operands = [head.item] * 5 + ["at", "round", "target[at]", *head.counters, self.pick(totals).name]
        body = [self.sweep_statement(operands, totals, target) for _ in range(self.pick([1, 1, 2, 2, 3, 5]))]
        if self.chance(0.1):
            body = braced(f"for (int inner = 0; inner < {self.pick(['2', '(at & 3)'])}; inner++)", body)
        loop = braced(head.start, head.first + body)
        loop[-1] += head.end
        if self.chance(0.3):
            loop = [*braced("try", loop), "catch (Exception e) { Log(e); }"]
        loop = braced(head.around, [*head.before, *loop, "done: ;", *(f"Log((long){c});" for c in head.counters
                                                                      if self.chance(0.5))])
        if self.chance(0.15):
            loop = braced("for (int outer = 0; outer < 2; outer++)", loop)
        counts = [self.rounds() for _ in range(6)] + [self.upto(3, 1), self.upto(70, 4)]
        count = f"OneOf(round, {', '.join(map(str, counts))})" if self.chance(0.85) else str(counts[0])
        return braced("unsafe", braced("unchecked", [
            f"int n = {count}, stop = OneOf(round, -1, n - 1, {self.rounds()}, n / 2, int.MaxValue);",
            f"var source = Noise<{element.name}>(n, round);",
            f"var target = Noise<{target.name}>(n + {self.pick([2, 2, 2, 0, -1])}, round + 8);",
            "var cell = Hidden(new StrongBox<long>());",
            *(f"{total.type.name} {total.name} = 0;" for total in totals),
            *loop,
            *(f"Log({'(long)' * (total.type.kind == 'int')}{total.name});" for total in totals),
            "Log(cell.Value);",
            *["LogBytes(MemoryMarshal.AsBytes(target.AsSpan()));"] * any(" target[" in " " + line for line in body),
            "return 0;"]))
