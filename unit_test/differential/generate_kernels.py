"""Writes the differential test's C++ for a seed. Usage: generate_kernels.py SEED FOLDER

Each build gets <build>.cpp, which launches its kernels. reference.cpp calls all the same kernels in plain loops.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

from kernel_bodies import Body, write
from kernel_launches import launch_lines
from kernel_plan import Case, plan

VIEWS = [
    *("a", "b", "table", "key", "id", "noise", "field", "left", "right", "behind", "ahead"),
    *("counts", "visits", "journal", "cursor", "running"),
]


class Source(NamedTuple):
    kernel: str
    launched: str
    plain: str
    entry: str


def indented(lines: list[str], depth: int = 1) -> str:
    return "\n".join("  " * depth + line for line in lines)


def kernel_of(case: Case, random: Random) -> str:
    """A functor that holds only the views that it uses, as a lambda would."""
    policy = case.policy
    # Binning activates cells, which the reference does not follow.
    body = Body(random, policy.has_cells, policy.shape, knows_activity=policy.items != "particles")
    lines = write(body, case.statements, case.effect)
    views = [view for view in VIEWS if re.search(rf"\b{view}\(", " ".join(lines))]
    parameters = "auto p, int n" + ", Coord c" * policy.has_cells + ", const auto& u" * bool(policy.shape)
    return f"""using T = {case.world.number};
template <class Data>
struct Kernel {{
{indented([f"decltype(Data::{view}) {view};" for view in views])}
  explicit Kernel(const Data& data) : {", ".join(f"{view}(data.{view})" for view in views)} {{}}
  T operator()({parameters}, bool is_final) const {{
{indented(lines, 2)}
  }}
}};
"""


def launch_of(case: Case) -> str:
    policy, world = case.policy, case.world
    lines = [f"using Space = sp::{world.space};", "const Dense<T> data(setup);"]
    if policy.has_grid():
        lines[1:] = [
            f"using Grid = sp::SparseGrid<{world.tree.cpp()}, Space>;",
            "using Field = sp::SparseView<T, Grid>;",
            "const Sparse<T, Grid> data(setup);",
        ]
    lines.append(f"const Kernel f({'data.dense()' if policy.has_grid() and not policy.has_cells else 'data'});")
    lines += launch_lines(policy, case.pattern, case.batch, case.block_dim)
    return f"Outcome launched(const Setup& setup) {{\n{indented(lines)}\n}}\n"


def source_of(name: str, case: Case, random: Random) -> Source:
    tree = case.world.tree
    flags = f"{str(tree.is_column_major).lower()}, {str(tree.leaf == 'Dense').lower()}"
    kernel = kernel_of(case, random)
    launched = f"constexpr Leaf leaf{{{{{tree.extents}}}, {flags}}};\n{launch_of(case)}"
    arguments = case.policy.arguments().replace("p,", "n,").replace(", u", ", PlainStencil<T>{data.field, c}")
    plain = f"""Outcome plain(const Setup& setup) {{
  const Dense<T> data(setup);
  const Kernel f(data);
  std::vector<double> values;
  for (const auto& [n, c] : sites(setup)) values.push_back(f({arguments}, true));
  return with_results(setup, values, data.outcome());
}}
"""
    setup = f"{{{random.getrandbits(32)}, {name}::leaf, Items::{case.policy.items}, Result::{case.pattern.result}}}"
    entry = f'{{"{name}", {setup}, {name}::launched, {name}::plain, R"({kernel}{launched})"}},'
    # Internal linkage keeps the linker from taking the optimised kernel for the reference, or the reverse.
    return Source(f"namespace {{\n{kernel}}}\n", launched, plain, entry)


def scope(name: str, code: str) -> str:
    return f"namespace {name} {{\n{code}}}\n\n"


def main() -> None:
    seed, folder = int(sys.argv[1]), Path(sys.argv[2])
    reference = ""
    for build, cases in plan(seed).items():
        definitions, entries, plain = "", "", ""
        for n, case in enumerate(cases):
            name = f"{case.policy.name}_{case.pattern.name}_{case.effect.name}_{n}"
            source = source_of(name, case, Random(name if case.is_fixed else f"{seed} {build} {n}"))
            definitions += scope(name, f"{source.kernel}{source.launched}Outcome plain(const Setup&);\n")
            plain += scope(name, source.kernel + source.plain)
            entries += f"{source.entry}\n"
        space = "inline namespace " + build.replace("-", "_")
        program = f"{space} {{\n{definitions}}}\n\nSuite suite() {{ return {{{seed}, {{\n{entries}}}}}; }}\n"
        includes = '#include <sporos/sporos.hpp>\n\n#include "data.hpp"\n\n'
        (folder / f"{build}.cpp").write_text(includes + scope("differential", program), encoding="utf-8")
        reference += f"{space} {{\n{plain}}}\n\n"
    (folder / "reference.cpp").write_text(
        '#include "plain.hpp"\n\n' + scope("differential", reference), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
