"""The liquid of example/mpm3d, with atomic adds to a dense or a sparse grid."""

# Taichi 1.7 rejects "-> None" on a kernel.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .support import Case, Template, Trial, func, kernel, np, ti

STIFFNESS = 400
GRAVITY = 9.8
WALL = 3


def make_solver(n: int, block: int, block_dim: int, presorted: bool) -> tuple[Callable[[], None], Any]:
    """Returns the step and the positions. A block of 0 makes the grid dense."""
    count = n**3 // 4
    dx = 1 / n
    dt = (0.0128 if n <= 64 else 0.01024) / n
    mass = (dx / 2) ** 2

    x, v = ti.Vector.field(3, ti.f32, count), ti.Vector.field(3, ti.f32, count)
    gradient, volume = ti.Matrix.field(3, 3, ti.f32, count), ti.field(ti.f32, count)
    nodes = ti.Vector.field(4, ti.f32)  # Momentum and mass, and later velocity.
    grid = ti.root.pointer(ti.ijk, n // block) if block else ti.root
    grid.dense(ti.ijk, block or n).place(nodes)

    positions = np.random.default_rng(1).uniform(0.15, 0.55, (count, 3)).astype(np.float32)
    if presorted:
        positions = positions[np.lexsort((positions * n // 8).T[::-1])]
    x.from_numpy(positions)
    volume.fill(1)

    @func
    def spline(p: Template) -> Any:
        base = int(x[p] * n - 0.5)
        f = x[p] * n - base
        return base, f, 0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2

    @kernel
    def substep():
        if ti.static(block == 0):
            for node in ti.grouped(nodes):
                nodes[node] = ti.Vector.zero(ti.f32, 4)

        ti.loop_config(block_dim=block_dim)
        for p in range(count):
            base, f, low, mid, high = spline(p)
            w = [low, mid, high]
            stress = -4 * dt * STIFFNESS * mass / dx**2 * (volume[p] - 1)
            affine = mass * gradient[p] + stress * ti.Matrix.identity(ti.f32, 3)
            momentum = mass * v[p]
            for o in ti.static(ti.grouped(ti.ndrange(3, 3, 3))):
                share = momentum + affine @ ((o - f) * dx)
                nodes[base + o] += w[o[0]][0] * w[o[1]][1] * w[o[2]][2] * ti.math.vec4(share, mass)

        ti.loop_config(block_dim=block_dim)
        for node in ti.grouped(nodes):
            if nodes[node].w > 0:
                u = nodes[node].xyz / nodes[node].w
                u.y -= GRAVITY * dt
                blocked = ((node < WALL) & (u < 0)) | ((node > n - WALL) & (u > 0))
                nodes[node] = ti.math.vec4(ti.select(blocked, 0, u), 0)

        ti.loop_config(block_dim=block_dim)
        for p in range(count):
            base, f, low, mid, high = spline(p)
            w = [low, mid, high]
            velocity = ti.Vector.zero(ti.f32, 3)
            moment = ti.Matrix.zero(ti.f32, 3, 3)
            for o in ti.static(ti.grouped(ti.ndrange(3, 3, 3))):
                share = w[o[0]][0] * w[o[1]][1] * w[o[2]][2] * nodes[base + o].xyz
                velocity += share
                moment += share.outer_product(o - f)
            v[p] = velocity
            gradient[p] = 4 / dx * moment
            x[p] = x[p] + dt * velocity
            volume[p] = volume[p] * (1 + dt * 4 / dx * moment.trace())

    def step() -> None:
        if block:
            grid.deactivate_all()
        substep()

    return step, x


def centre_of_mass(block: int, block_dim: int, presorted: bool) -> list[float]:
    """After 1,000 steps on grid 32."""
    step, x = make_solver(32, block, block_dim, presorted)
    for _ in range(1000):
        step()
    return list(x.to_numpy().mean(axis=0, dtype=np.float64))


def trial_of(n: int, presorted: bool, known: dict[bool, list[float]], block: int, block_dim: int) -> Trial:
    def result() -> list[float]:
        if bool(block) not in known:
            known[bool(block)] = centre_of_mass(block, block_dim, True)
        return known[bool(block)]

    return Trial(make_solver(n, block, block_dim, presorted)[0], result, n**3 // 4)


def cases(tiny: bool) -> Iterator[Case]:
    known: dict[bool, list[float]] = {}  # For each kind of grid, since it takes longer than the timing does.
    for n in (64, 128):
        for name, block, blocks in (("dense", 0, [0]), ("sparse", 8, [4, 8, 16]), ("dense presorted", 0, [0])):
            make = partial(trial_of, n // 4 if tiny else n, name.endswith("presorted"), known)
            choices = {"block": blocks, "block_dim": [32, 512, 4096, 32768]}
            yield Case(f"mpm3d {n}", f"taichi {name}", make, {"block": block, "block_dim": 4096}, choices)
