"""The cells of perf_test/shapes.cpp, in scan order. They are moved by 1024, which leaves value_at as it is."""

from functools import cache
from typing import Any

from .support import np

SHELLS = {"shell": (497, 503), "ball": (0, 160), "small shell": (97, 103)}
TINY_SHELLS = {"shell": (17, 23), "ball": (0, 12), "small shell": (7, 13)}


def shell(inner: int, outer: int) -> Any:
    axis = np.arange(-outer, outer, dtype=np.int32)
    plane = axis[:, None] ** 2 + axis[None, :] ** 2
    slices = []
    for i in range(-outer, outer):
        j, k = np.nonzero((plane >= inner**2 - i * i) & (plane < outer**2 - i * i))
        slices.append(np.stack([np.full_like(axis[j], i), axis[j], axis[k]], axis=1))
    return np.concatenate(slices)


@cache
def points_of(name: str, tiny: bool) -> Any:
    n = np.arange(1000, dtype=np.int32)
    if name == "cube of 1000":
        points = np.stack([n // 100, n // 10 % 10, n % 10], axis=1)
    elif name == "line of 1000":
        points = np.stack([n - 500, 0 * n, 0 * n], axis=1)
    else:
        points = shell(*(TINY_SHELLS if tiny else SHELLS)[name])
    return points + 1024
