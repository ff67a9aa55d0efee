"""The policies and patterns, and the C++ that launches a kernel `f` with each pair of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple


class Tree(NamedTuple):
    root: str
    leaf: str
    extents: str
    is_column_major: bool = False

    def cpp(self) -> str:
        leaf = f"sp::{self.leaf}<{self.extents}>"
        return f"sp::Tree<sp::{self.root}<>, {f'sp::ColumnMajor<{leaf}>' if self.is_column_major else leaf}>"


# The length of a row picks the library's loop: 8, 16, 4 and 32 divide a word of the mask, and 6 does not.
TREES = [
    Tree("Pointer", "Bitmasked", "8, 8, 8"),
    Tree("Hash", "Bitmasked", "4, 4, 16"),
    Tree("Pointer", "Dense", "4, 4, 8"),
    Tree("Pointer", "Bitmasked", "3, 5, 6"),
    Tree("Pointer", "Bitmasked", "4, 8, 8", is_column_major=True),
    Tree("Pointer", "Bitmasked", "2, 2, 32"),
]


@dataclass(frozen=True)
class Policy:
    name: str
    items: str  # A name of the C++ enum Items.
    expression: str  # TRAITS stands for the traits, each after a comma.
    parameters: str
    prologue: str  # Defines n, and p and c if the kernel's place is a Cell.
    has_cells: bool = False
    shape: str = ""
    runs_inactive_cells: bool = False
    nest: tuple[
        tuple[str, str], ...
    ] = ()  # For each range inside a team, its kind and length. Their indices are m0, m1.

    def has_grid(self) -> bool:
        return not self.items.startswith("indices")

    def arguments(self) -> str:
        return ("p, n, c" if self.has_cells else "n, n") + (", u" if self.shape else "")


def with_stencil(policy: Policy, shape: str) -> Policy:
    return replace(
        policy,
        name=f"{policy.name}_{shape.lower()}",
        expression=f"{policy.expression}.with(sp::stencil<sp::{shape}<1>>(data.field))",
        parameters=f"{policy.parameters}, sp::Stencil<Field, sp::{shape}<1>> u",
        shape=shape,
    )


def team(name: str, league: str, index: str, *nest: tuple[str, str]) -> Policy:
    expression = f"sp::TeamPolicy<Space TRAITS>({league}, sp::AUTO)"
    return Policy(name, "indices", expression, MEMBER, f"const int n = {index};", nest=nest)


def at_level(name: str, items: str, level: int) -> Policy:
    expression = f"sp::ActivePolicy<Grid, sp::AtLevel<{level}> TRAITS>(data.grid)"
    return Policy(name, items, expression, "Box box", "const int n = flat(box.lo);")


MEMBER = "const decltype(policy)::member_type& team"
AT_IJK = "const int n = (i * ny + j) * nz + k;"
RANGE = Policy("range", "indices", "sp::RangePolicy<Space TRAITS>(0, size)", "int n", "")
ROWS = Policy(
    "rows",
    "indices",
    "sp::MDRangePolicy<Space, sp::Rank<2> TRAITS>({0, 0}, {nx * ny, nz})",
    "int row, int k",
    "const int n = row * nz + k;",
)
BOX = Policy(
    "box",
    "indices_within",
    "sp::MDRangePolicy<Space, sp::Rank<3> TRAITS>({window.lo[0], window.lo[1], window.lo[2]}, "
    "{window.hi[0], window.hi[1], window.hi[2]})",
    "int i, int j, int k",
    AT_IJK,
)
LEFT_BOX = Policy(
    "left_box",
    "indices",
    "sp::MDRangePolicy<Space, sp::Rank<3, sp::Iterate::Left> TRAITS>({0, 0, 0}, {nz, ny, nx})",
    "int k, int j, int i",
    AT_IJK,
)
CELLS = Policy(
    "cells",
    "cells",
    "sp::ActivePolicy<Grid TRAITS>(data.grid)",
    "Grid::Cell p",
    "const Coord c = p.coord(); const int n = flat(c);",
    has_cells=True,
)
WITHIN = replace(CELLS, name="within", items="cells_within", expression=f"{CELLS.expression}.within(window)")
WHOLE_ROWS = replace(
    CELLS,
    name="whole_rows",
    expression="sp::ActivePolicy<Grid, sp::WholeRows TRAITS>(data.grid)",
    runs_inactive_cells=True,
)
STAR = with_stencil(CELLS, "Star")
TEAMS = [
    team("team_threads", "nx * ny", "team.league_rank() * nz + m0", ("TeamThreadRange", "nz")),
    team("team_vectors", "nx", "team.league_rank() * ny * nz + m0", ("TeamVectorRange", "ny * nz")),
    team(
        "team_nested",
        "nx",
        "(team.league_rank() * ny + m0) * nz + m1",
        ("TeamThreadRange", "ny"),
        ("ThreadVectorRange", "nz"),
    ),
    Policy(
        "active_team",
        "cells",
        "sp::ActiveTeamPolicy<Grid TRAITS>(data.grid)",
        MEMBER,
        "const Coord c = team.box().lo + leaf.offset(m0); const auto p = team.cell(c); if (!p) return; "
        "const int n = flat(c);",
        has_cells=True,
        nest=(("TeamVectorRange", "leaf.volume()"),),
    ),
]
BINS = Policy("bins", "particles", "sp::BinPolicy<decltype(bins) TRAITS>(bins)", "int n", "")
BINS_AND_STENCIL = replace(BINS, shape="Cube")


class Pattern(NamedTuple):
    name: str
    result: str  # A name of the C++ enum Result.
    code: str  # ITEM stands for the policy's parameters, PROLOGUE for its prologue, and CALL for the kernel's value.
    results: str = ""


FOR = Pattern("for", "store", "sp::parallel_for(policy, SPOROS_LAMBDA(ITEM) { PROLOGUE out(PLACE) = CALL; });")
REDUCE = Pattern(
    "reduce",
    "sum",
    "sp::parallel_reduce(policy, SPOROS_LAMBDA(ITEM, T& sum) { PROLOGUE sum += CALL; }, total);",
    "{double(total)}",
)
LOCATE = Pattern(
    "locate",
    "locate",
    """sp::ValLocScalar<T, int> top;
sp::parallel_reduce(policy, SPOROS_LAMBDA(ITEM, T& sum, sp::ValLocScalar<T, int>& high) {
  PROLOGUE const T v = CALL;
  sum += v;
  if (v > high.val) high = {v, n};
}, total, sp::MaxLoc(top));""",
    "{double(total), double(top.val), double(top.loc)}",
)
SCAN = Pattern(
    "scan",
    "scan",
    """sp::parallel_scan(policy, SPOROS_LAMBDA(ITEM, T& sum, bool is_final) {
  PROLOGUE if (is_final) out(PLACE) = sum;
  sum += CALL;
}, total);""",
    "{double(total)}",
)
TRANSFORM = Pattern("transform", "store", "sp::transform(policy, out, SPOROS_LAMBDA(ITEM) { PROLOGUE return CALL; });")
IN_PLACE = Pattern(
    "in_place", "store", "sp::transform(policy, out, SPOROS_LAMBDA(ITEM) { PROLOGUE return out(p) - unset + CALL; });"
)
DEACTIVATE = Pattern(
    "deactivate",
    "remove",
    "sp::deactivate_if(policy, SPOROS_LAMBDA(ITEM) { PROLOGUE return int(CALL) % 3 == 0; });",
    "data.activity()",
)
TILE = "sp::Tile<Field, sp::Cube<1>> tile"
DEPOSIT = "tile(0, 0, 0) += v; tile(v > 0 ? 1 : -1, 0, 1) -= 1;"
AROUND = "int n, sp::Stencil<Field, sp::Cube<1>> u"
SCATTER = Pattern(
    "scatter",
    "deposit",
    f'sp::scatter("", policy, data.out, SPOROS_LAMBDA(int n, {TILE}) {{ const T v = CALL; {DEPOSIT} }});',
)
GATHER = Pattern(
    "gather", "store", f'sp::gather("", policy, data.field, SPOROS_LAMBDA({AROUND}) {{ out(n) = CALL; }});'
)

Launch = tuple[Policy, Pattern]


def every_launch() -> list[Launch]:
    loops = [FOR, REDUCE, SCAN]
    cells = [CELLS, WITHIN, STAR, with_stencil(WITHIN, "Cube")]
    levels = [at_level("blocks", "blocks", 0), at_level("cell_boxes", "cells", 1)]
    products = [
        ([RANGE, ROWS, BOX, LEFT_BOX, *TEAMS], loops),
        (cells, [*loops, TRANSFORM, DEACTIVATE]),
        (levels, [*loops, DEACTIVATE]),
        ([RANGE, BOX, CELLS], [LOCATE]),
        ([CELLS, WHOLE_ROWS], [IN_PLACE]),
        ([with_stencil(WHOLE_ROWS, "Star")], [TRANSFORM]),
        ([BINS], [SCATTER]),
        ([BINS_AND_STENCIL], [GATHER]),
    ]
    return [(policy, pattern) for policies, patterns in products for policy in policies for pattern in patterns]


def nested(policy: Policy, pattern: Pattern) -> str:
    """The code of FOR, REDUCE or SCAN for a team, where each nested range takes the same pattern."""
    levels = range(len(policy.nest) + 1)
    sums = [f"sum{level}" for level in levels]
    code = {
        FOR: "PROLOGUE out(PLACE) = CALL;",
        REDUCE: f"PROLOGUE {sums[-1]} += CALL;",
        SCAN: f"PROLOGUE const bool is_final = {' && '.join(f'last{level}' for level in levels)}; "
        f"if (is_final) out(PLACE) = {' + '.join(sums)}; {sums[-1]} += CALL;",
    }[pattern]
    for level in reversed(levels):
        head, part = "policy, SPOROS_LAMBDA(ITEM", "total"
        if level > 0:
            kind, length = policy.nest[level - 1]
            head, part = f"sp::{kind}(team, {length}), [&](int m{level - 1}", f"part{level}"
        more = {FOR: "", REDUCE: f", T& sum{level}", SCAN: f", T& sum{level}, bool last{level}"}[pattern]
        inside = code.replace("\n", "\n  ")
        code = f"sp::parallel_{pattern.name}({head}{more}) {{\n  {inside}\n}}{'' if pattern == FOR else f', {part}'});"
        if level > 0 and pattern != FOR:
            code = f"T {part}{{}};\n{code}\nsum{level - 1} += {part};"
    return code


def launch_lines(policy: Policy, pattern: Pattern, batch: int, block_dim: int) -> list[str]:
    """What follows the definitions of T, Space, Grid, `data` and `f`."""
    expression = policy.expression.replace(" TRAITS", f", sp::StaticBatchSize<{batch}>" if batch > 1 else "")
    lines = []
    if policy.items == "particles":
        lines += [
            'sp::Bins<Grid, sp::Cube<1>> bins("bins", data.grid);',
            "bins.assign(particle_count, Home{data.home});",
        ]
    lines += [
        f"const auto policy = {expression}{f'.block_dim({block_dim})' if block_dim else ''};",
        f"const auto out = data{'.dense()' if policy.has_grid() and not policy.has_cells else ''}.out;",
        "T total{};",
    ]
    code = nested(policy, pattern) if policy.nest else pattern.code
    for word, text in {
        "ITEM": policy.parameters,
        "PROLOGUE ": f"{policy.prologue} ".lstrip(),
        "PLACE": "p" if policy.has_cells else "n",
        "CALL": f"f({policy.arguments()}, {'is_final' if pattern == SCAN else 'true'})",
    }.items():
        code = code.replace(word, text)
    return [*lines, *code.splitlines(), f"return data.outcome({pattern.results});"]
