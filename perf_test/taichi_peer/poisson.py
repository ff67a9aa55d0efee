"""Conjugate gradients with a multigrid V-cycle, in double, for the box of perf_test/solver_bench.cpp."""

# Taichi 1.7 rejects "-> None" on a kernel.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections.abc import Iterator
from functools import partial
from typing import Any

from .support import Case, Template, Trial, func, kernel, ti

TOLERANCE = 1e-6


@func
def around(u: Template, c: Template) -> Any:
    i, j, k = c
    return u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k] + u[i, j, k - 1] + u[i, j, k + 1]


def trial_of(n: int, block: int, block_dim: int, sweeps: int) -> Trial:
    """Solves on n^3 cells in the middle of (2n)^3. `sweeps` is of red-black smoothing, before and after."""

    def fields(side: int, count: int) -> list[Any]:
        made = [ti.field(ti.f64) for _ in range(count)]
        width = min(block, side // 2)  # So that whole blocks make up the box.
        blocks = ti.root.pointer(ti.ijk, 2 * side // width)
        for field in made:
            blocks.dense(ti.ijk, width).place(field)
        return made

    x, b, p, q, *finest = fields(n, 6)
    r, z = zip(finest, *(fields(n >> level, 2) for level in range(1, n.bit_length() - 2)))

    @kernel
    def set_box(u: Template):
        for i, j, k in ti.ndrange(*[(u.shape[0] // 4, u.shape[0] * 3 // 4)] * 3):
            u[i, j, k] = (i + 3 * j + 5 * k) & 15

    @kernel
    def start() -> ti.f64:
        squares = ti.f64(0.0)
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(x):
            x[c], p[c], r[0][c] = 0, 0, b[c]
            squares += b[c] ** 2
        return squares

    @kernel
    def start_smoothing(z: Template, r: Template):
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(z):
            z[c] = r[c] / 6 if c.sum() & 1 == 0 else 0

    @kernel
    def smooth(z: Template, r: Template, colour: ti.i32):
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(z):
            if c.sum() & 1 == colour:
                z[c] = (r[c] + around(z, c)) / 6

    @kernel
    def restrict(coarse: Template, z: Template, r: Template):
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(coarse):
            total = ti.f64(0.0)
            # The colour that was smoothed last has no residual.
            for o in ti.static([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]):
                child = 2 * c + ti.Vector(o)
                total += r[child] - 6 * z[child] + around(z, child)
            coarse[c] = total / 2

    @kernel
    def prolong(z: Template, coarse: Template):
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(z):
            z[c] = z[c] + coarse[c // 2]

    @kernel
    def dot(u: Template, v: Template) -> ti.f64:
        total = ti.f64(0.0)
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(u):
            total += u[c] * v[c]
        return total

    @kernel
    def advance(beta: ti.f64, rz: ti.f64) -> ti.f64:
        pq, squares = ti.f64(0.0), ti.f64(0.0)
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(p):
            p[c] = z[0][c] + beta * p[c]
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(p):
            q[c] = 6 * p[c] - around(p, c)
            pq += p[c] * q[c]
        alpha = rz / pq
        ti.loop_config(block_dim=block_dim)
        for c in ti.grouped(p):
            x[c], r[0][c] = x[c] + alpha * p[c], r[0][c] - alpha * q[c]
            squares += r[0][c] ** 2
        return squares

    def v_cycle(level: int) -> None:
        is_last = level == len(z) - 1
        colours = [0, 1] * (4 if is_last else sweeps)
        start_smoothing(z[level], r[level])
        for colour in colours[1:]:
            smooth(z[level], r[level], colour)
        if not is_last:
            restrict(r[level + 1], z[level], r[level])
            v_cycle(level + 1)
            prolong(z[level], z[level + 1])
        for colour in reversed(colours):
            smooth(z[level], r[level], colour)

    def solve() -> None:
        squares = start()
        enough, last = TOLERANCE**2 * squares, float("inf")
        for _ in range(100):
            v_cycle(0)
            rz = dot(r[0], z[0])
            squares, last = advance(rz / last, rz), rz
            if squares <= enough:
                return
        raise ArithmeticError("the Poisson solve did not converge")

    for field in (b, *r):
        set_box(field)
    return Trial(solve, lambda: [dot(x, x) ** 0.5], n**3)


def cases(tiny: bool) -> Iterator[Case]:
    best = {"block": 32, "block_dim": 32768, "sweeps": 2}
    choices: dict[str, list[Any]] = {
        "block": [4, 8, 16, 32],
        "block_dim": [512, 4096, 32768],
        "sweeps": [1, 2, 3],
    }
    yield Case("poisson 128", "taichi", partial(trial_of, 16 if tiny else 128), best, choices)
