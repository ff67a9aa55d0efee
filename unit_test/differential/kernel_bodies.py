"""The statements that kernels are made of. They use the views of data.hpp, and these parameters:

p  the item's place in a, b, key, id, left and right: a Cell or an index
n  its index in the other views
c  its coordinate, if it is a cell
u  a stencil of `field`, if the launch has one

Every value is a whole number of at most LIMIT in magnitude. So each product, and each sum over a launch, is exact even
in float, and neither fused multiply-adds nor the grouping of a reduction can change a bit.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

LIMIT = 900  # Times the 17,955 cells of the domain, it is under 2^24.
INPUT = 8


class Value(NamedTuple):
    text: str
    bound: int


@dataclass
class Body:
    """A kernel while it is being written."""

    random: Random
    has_coord: bool
    shape: str  # Of the stencil: "Star", "Cube" or nothing.
    knows_activity: bool
    lines: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)

    def name(self, stem: str) -> str:
        """A name that no other statement has."""
        return f"{stem}{len(self.values)}"

    def operands(self) -> tuple[Value, Value]:
        first, second = self.random.sample([Value("a(p)", INPUT), Value("b(p)", INPUT), *self.values], 2)
        return first, second

    def define(self, text: str, bound: int) -> None:
        value = Value(self.name("v"), bound if bound <= LIMIT else 60)
        self.lines.append(f"const T {value.text} = {text if bound <= LIMIT else f'T(int({text}) % 61)'};")
        self.values.append(value)


def arithmetic(body: Body) -> None:
    x, y = body.operands()
    factor = body.random.randint(2, 5)
    body.define(f"{x.text} * {y.text} - {factor} * {y.text}", (x.bound + factor) * y.bound)


def branch(body: Body) -> None:
    x, y = body.operands()
    w = body.name("w")
    body.lines += [
        f"T {w} = {x.text};",
        f"if ({x.text} > {y.text}) {w} = {y.text} * 2;",
        f"else if (key(p) < {body.random.randint(3, 12)}) {w} -= table(key(p));",
    ]
    body.define(w, max(2 * y.bound, x.bound + INPUT))


def conditional_load(body: Body) -> None:
    body.define("a(p) < 0 ? b(p) : 0", INPUT)


def early_return(body: Body) -> None:
    x, y = body.operands()
    body.lines.append(f"if (key(p) == {body.random.randint(1, 15)}) return {x.text};")
    body.define(f"{x.text} < 0 ? {y.text} : -{y.text}", y.bound)


def sorted_pair(body: Body) -> None:
    x, y = body.operands()
    t = body.name("t")
    body.lines += [f"T {t}[2];", f"{t}[{x.text} > {y.text}] = {x.text};", f"{t}[!({x.text} > {y.text})] = {y.text};"]
    body.define(f"{t}[1] - {t}[0]", x.bound + y.bound)


def rotated_axes(body: Body) -> None:
    x, y = body.operands()
    t, axis = body.name("t"), body.name("axis")
    body.lines += [
        body.random.choice([f"T {t}[3];", f"sp::Vec<T, 3> {t};"]),
        f"const int {axis} = key(p) % 3;",
        f"{t}[{axis}] = {x.text};",
        f"{t}[({axis} + 1) % 3] = {y.text};",
        f"{t}[({axis} + 2) % 3] = 1;",
    ]
    body.define(f"{t}[0] + 2 * {t}[1] - {t}[2]", 4 * max(x.bound, y.bound))


def local_table(body: Body) -> None:
    x, y = body.operands()
    t = body.name("t")
    body.lines.append(f"const T {t}[4] = {{{x.text}, {y.text}, -{x.text}, 1}};")
    body.define(f"{t}[key(p) & 3]", max(x.bound, y.bound))


def local_histogram(body: Body) -> None:
    x, _ = body.operands()
    t, trips = body.name("t"), body.random.randint(2, 4)
    body.lines += [f"T {t}[4] = {{}};", f"for (int m = 0; m < {trips}; ++m) {t}[id(p) >> m & 3] += {x.text};"]
    body.define(f"{t}[0] - {t}[key(p) & 3]", 2 * trips * x.bound)


def inner_loop(body: Body) -> None:
    x, _ = body.operands()
    w, trips = body.name("w"), body.random.choice(["3", "5", "key(p)"])
    body.lines += [f"T {w} = {x.text};", f"for (int m = 0; m < {trips}; ++m) {w} = table(m + key(p)) - {w};"]
    body.define(w, x.bound + 15 * INPUT)


def gather(body: Body) -> None:
    """May read far outside `table` on an inactive cell."""
    if body.has_coord and body.random.random() < 0.5:
        body.define("field(c + Coord(key(p) - 8, 1, -id(p) / 8))", INPUT)
    else:
        body.define("table(id(p)) - table((id(p) + key(p)) & 63)", 2 * INPUT)


def division(body: Body) -> None:
    """Traps on an inactive cell."""
    body.define("T(120 / key(p))", 120)


def doubling(body: Body) -> None:
    """Never ends on an inactive cell."""
    w = body.name("w")
    body.lines += [f"T {w} = T(key(p));", f"while ({w} < 16) {w} *= 2;"]
    body.define(w, 30)


def taps(body: Body) -> None:
    def offset() -> str:
        steps = ["-1", "1", "key(p) % 3 - 1"]
        parts = [body.random.choice(["0", *steps]) if body.shape == "Cube" else "0" for _ in range(3)]
        parts[body.random.randrange(3)] = body.random.choice(steps)
        return ", ".join(parts)

    last = f"(u.active({offset()}) ? 1 : b(p))" if body.knows_activity else "b(p)"
    body.define(f"u({offset()}) + u({offset()}) - 2 * u(0, 0, 0) + {last}", 5 * INPUT)


Statement = Callable[[Body], None]
LOCAL_ARRAYS: list[Statement] = [sorted_pair, rotated_axes, local_table, local_histogram]
NEED_ACTIVE_CELLS: list[Statement] = [gather, division, doubling]
OTHERS: list[Statement] = [arithmetic, branch, early_return, inner_loop, *NEED_ACTIVE_CELLS]


class Effect(NamedTuple):
    """What a kernel does besides returning `v`."""

    name: str
    code: str
    needs_one_thread: bool = False
    needs_order: bool = False


PURE = Effect("pure", "")
VISITS = Effect("visits", "visits(n) += 1;")
TWICE = Effect("twice", "left(p) = v; right(p) += 1; left(p) *= 2;")
OWN_HISTOGRAM = Effect("own_histogram", "own_counts[key(p)] += 1;")
HISTOGRAM = Effect("histogram", "counts(key(p)) += 1;", True)
TALLY = Effect("tally", "behind(0) += v;", True)
CARRIED = Effect("carried", "ahead(n) = behind(n) + v;", True, True)
# The one inexact sum. Its terms come from integers, which cannot alias it, so a compiler may keep it in a register.
RUNNING_SUM = Effect("running_sum", "running(0) += float(noise(n));", True, True)
EFFECTS = [
    VISITS,
    TWICE,
    OWN_HISTOGRAM,
    Effect("atomic_histogram", "sp::atomic_add(&counts(key(p)), 1);"),
    HISTOGRAM,
    TALLY,
    CARRIED,
    Effect("shifted", "behind(n) = ahead(n) - v; ahead(n) += 1;", True, True),
    Effect("recurrence", "behind(n + 1) = v - behind(n);", True, True),
    RUNNING_SUM,
    Effect("journal", "journal(cursor(0)++) = n;", True, True),
]


def write(body: Body, statements: list[Statement], effect: Effect) -> list[str]:
    """The lines of a kernel. Its result uses every statement's, so that none is dead."""
    for statement in [*statements, taps] if body.shape else statements:
        statement(body)
    terms = body.values or [Value("a(p)", INPUT)]
    body.define(" - ".join(term.text for term in terms), sum(term.bound for term in terms))
    body.lines.append(f"const T v = {body.values[-1].text};")
    if effect.code:
        body.lines.append(f"if (is_final) {{ {effect.code} }}")
    return [*body.lines, "return v;"]
