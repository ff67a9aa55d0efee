"""Stencils, loops and activation on a sparse grid over 2048^3."""

# Taichi 1.7 rejects "-> None" on a kernel.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections.abc import Iterator
from functools import partial
from typing import Any

from .shapes import points_of
from .support import Array, Case, Template, Trial, func, kernel, ti


class Volume:
    """Two levels of pointers over blocks. A dense block needs a mask of its own to tell which cells are in the set."""

    def __init__(self, points: Any, leaf: str, block: int, middle: int, block_dim: int) -> None:
        x, y = ti.field(ti.f32), ti.field(ti.f32)
        root = ti.root.pointer(ti.ijk, 2048 // middle // block)
        blocks = root.pointer(ti.ijk, middle)
        has_mask = leaf == "dense"
        mask: Any = ti.field(ti.i8) if has_mask else None
        if has_mask:
            for field in (x, y, mask):
                blocks.dense(ti.ijk, block).place(field)
        else:
            blocks.bitmasked(ti.ijk, block).place(x, y)
        cells = ti.ndarray(ti.i32, points.shape)
        cells.from_numpy(points)

        @func
        def is_in(i: Template, j: Template, k: Template) -> Any:
            inside = True
            if ti.static(has_mask):
                inside = mask[i, j, k] != 0
            return inside

        @kernel
        def activate(cells: Array):
            for n in range(cells.shape[0]):
                i, j, k = cells[n, 0], cells[n, 1], cells[n, 2]
                x[i, j, k] = (i + 3 * j + 5 * k) & 15
                if ti.static(has_mask):
                    mask[i, j, k] = ti.i8(1)

        @kernel
        def laplace():
            ti.loop_config(block_dim=block_dim)
            for i, j, k in x:
                if is_in(i, j, k):
                    around = x[i - 1, j, k] + x[i + 1, j, k] + x[i, j - 1, k] + x[i, j + 1, k]
                    y[i, j, k] = around + x[i, j, k - 1] + x[i, j, k + 1] - 6 * x[i, j, k]

        @kernel
        def axpy():
            ti.loop_config(block_dim=block_dim)
            for i, j, k in x:
                if is_in(i, j, k):
                    y[i, j, k] = y[i, j, k] + 2 * x[i, j, k]  # += would be atomic.

        @kernel
        def sum_of_powers(power: ti.i32) -> ti.f64:
            total = ti.f64(0.0)
            for i, j, k in y:
                total += y[i, j, k] ** power
            return total

        self.activate = partial(activate, cells)
        self.clear = root.deactivate_all
        self.laplace = laplace
        self.axpy = axpy
        self.sum_of_powers = sum_of_powers

    def refill(self) -> None:
        self.clear()
        self.activate()

    def cycle(self) -> None:
        self.refill()
        self.axpy()


def trial_of(verb: str, shape: str, tiny: bool, **settings: Any) -> Trial:
    points = points_of(shape, tiny)
    volume = Volume(points, **settings)
    volume.activate()
    work = {"stencil": volume.laplace, "cycle": volume.cycle}.get(verb, volume.axpy)
    trial = partial(Trial, work, lambda: [volume.sum_of_powers(2 if verb == "stencil" else 1)], len(points))
    return trial(prepare=volume.refill) if verb == "loop changed" else trial()


CHOICES: dict[str, list[Any]] = {
    "leaf": ["dense", "bitmasked"],
    "block": [4, 8, 16, 32],
    "middle": [8, 16, 32],
    "block_dim": [64, 512, 4096],
}


def case(verb: str, shape: str, tiny: bool, *best: Any) -> Case:
    return Case(f"{verb} {shape}", "taichi", partial(trial_of, verb, shape, tiny), dict(zip(CHOICES, best)), CHOICES)


def stencil_cases(tiny: bool) -> Iterator[Case]:
    yield case("stencil", "shell", tiny, "bitmasked", 8, 16, 512)
    yield case("stencil", "ball", tiny, "dense", 32, 8, 4096)
    yield case("stencil", "small shell", tiny, "bitmasked", 8, 16, 512)


def overhead_cases(tiny: bool) -> Iterator[Case]:
    yield case("cycle", "small shell", tiny, "dense", 8, 16, 512)
    yield case("cycle", "cube of 1000", tiny, "dense", 16, 16, 512)
    yield case("cycle", "line of 1000", tiny, "dense", 8, 16, 512)
    for verb in ("loop unchanged", "loop changed"):
        yield case(verb, "cube of 1000", tiny, "dense", 16, 8, 512)
        yield case(verb, "line of 1000", tiny, "bitmasked", 8, 16, 4096)
