"""The liquid and the snow of mpm3d_bench, with atomic adds to a dense or a sparse grid."""

# Taichi 1.7 rejects "-> None" on a kernel.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .support import Case, Template, Trial, func, kernel, np, ti

STIFFNESS = 400
GRAVITY = 9.8
WALL = 3


def make_solver(snow: bool, n: int, block: int, block_dim: int, presorted: bool) -> tuple[Callable[[], None], Any]:
    """Returns the step and the positions. A block of 0 makes the grid dense."""
    count = n**3 // 4
    dx = 1 / n
    dt = (0.0128 if n <= 64 else 0.01024) / n
    mass = (dx / 2) ** 2

    x, v = ti.Vector.field(3, ti.f32, count), ti.Vector.field(3, ti.f32, count)
    gradient, volume = ti.Matrix.field(3, 3, ti.f32, count), ti.field(ti.f32, count)
    deformation = ti.Matrix.field(3, 3, ti.f32, count)
    nodes = ti.Vector.field(4, ti.f32)  # Momentum and mass, and later velocity.
    grid = ti.root.pointer(ti.ijk, n // block) if block else ti.root
    grid.dense(ti.ijk, block or n).place(nodes)

    positions = np.random.default_rng(1).uniform(0.15, 0.55, (count, 3)).astype(np.float32)
    if presorted:
        positions = positions[np.lexsort((positions * n // 8).T[::-1])]
    x.from_numpy(positions)
    volume.fill(1)
    deformation.from_numpy(np.tile(np.eye(3, dtype=np.float32), (count, 1, 1)))

    @func
    def snow_stress(p: Template) -> Any:
        unit = ti.Matrix.identity(ti.f32, 3)
        left, sigma, right = ti.svd((unit + dt * gradient[p]) @ deformation[p])
        for a in ti.static(range(3)):
            sigma[a, a] = ti.math.clamp(sigma[a, a], 0.975, 1.0075)
        kept = left @ sigma @ right.transpose()
        deformation[p] = kept
        ratio = kept.determinant()
        return 320 * (kept - left @ right.transpose()) @ kept.transpose() + 110 * ratio * (ratio - 1) * unit

    @func
    def liquid_stress(p: Template) -> Any:
        return STIFFNESS * (volume[p] - 1) * ti.Matrix.identity(ti.f32, 3)

    stress = snow_stress if snow else liquid_stress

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
            affine = mass * gradient[p] - 4 * dt * mass / dx**2 * stress(p)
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
            if ti.static(not snow):
                volume[p] = volume[p] * (1 + dt * 4 / dx * moment.trace())

    def step() -> None:
        if block:
            grid.deactivate_all()
        substep()

    return step, x


def centre_of_mass(snow: bool, block: int, block_dim: int) -> list[float]:
    """After 1,000 steps on grid 32."""
    step, x = make_solver(snow, 32, block, block_dim, True)
    for _ in range(1000):
        step()
    return list(x.to_numpy().mean(axis=0, dtype=np.float64))


# For each material and kind of grid, since they take longer than the timing does.
CENTRES: dict[tuple[bool, bool], list[float]] = {}


def trial_of(snow: bool, n: int, presorted: bool, block: int, block_dim: int) -> Trial:
    def result() -> list[float]:
        if (snow, bool(block)) not in CENTRES:
            CENTRES[snow, bool(block)] = centre_of_mass(snow, block, block_dim)
        return CENTRES[snow, bool(block)]

    return Trial(make_solver(snow, n, block, block_dim, presorted)[0], result, n**3 // 4)


def cases(tiny: bool) -> Iterator[Case]:
    for n in (64, 128):
        for workload, name, block, blocks in (
            ("mpm3d", "dense", 0, [0]),
            ("mpm3d", "sparse", 8, [4, 8, 16]),
            ("mpm3d", "dense presorted", 0, [0]),
            ("snow", "dense", 0, [0]),
        ):
            make = partial(trial_of, workload == "snow", n // 4 if tiny else n, name.endswith("presorted"))
            choices = {"block": blocks, "block_dim": [32, 512, 4096, 32768]}
            yield Case(f"{workload} {n}", f"taichi {name}", make, {"block": block, "block_dim": 4096}, choices)
