"""The ratios that Sporos aims for. Contenders are patterns, and the fastest match counts."""

from collections.abc import Iterator
from dataclasses import dataclass

MOST_MEMORY_OVERHEAD = 0.10


@dataclass(frozen=True)
class Target:
    workload: str
    ours: str
    theirs: str
    # The least that their time over ours may be; or against a limit, the most that our time over theirs may be.
    ratio: float
    is_limit: bool = False


def targets() -> Iterator[Target]:
    ratio: float
    for workload in ("mpm3d 64", "mpm3d 128"):
        for peer, ratio in (("taichi dense", 25), ("taichi sparse", 25), ("slabs", 3.5), ("dense atomic", 10)):
            yield Target(workload, "sporos", peer, ratio)
    yield Target("mpm3d splash", "sporos", "slabs", 3.5)
    for workload in ("snow 64", "snow 128"):
        yield Target(workload, "sporos", "taichi dense", 20)
    for workload in ("snow 64", "snow 128", "snow impact"):
        yield Target(workload, "sporos", "slabs", 5)
    for workload in ("sample 48", "sample 160", "sample faces 48", "sample faces 160"):
        for ours in ("sporos from_grid", "sporos sample_linear"):
            yield Target(workload, ours, "dense loop", 1)
    for workload in ("d3q19 192", "d3q19 float 192"):
        yield Target(workload, "sporos", "list", 1.5)
        yield Target(workload, "sporos stencil", "list", 1)
    yield Target("poisson 128", "sporos with setup", "taichi", 5)

    for shape, by_loop, by_transform, over_spmv in (("shell", 6, 10, 3), ("ball", 15, 20, 8)):
        ways = {"sporos": by_loop, "sporos transform": by_transform, "sporos whole rows": by_transform}
        for ours, ratio in ways.items():
            for peer in ("openvdb accessor", "nanovdb accessor", "taichi"):
                yield Target(f"stencil {shape}", ours, peer, ratio)
        for ours in ("sporos transform", "sporos whole rows"):
            yield Target(f"stencil {shape}", ours, "kokkos spmv", over_spmv)
            yield Target(f"stencil {shape}", ours, "flat copy", 1.4, is_limit=True)

    for workload in ("axpy shell", "axpy ball", "dot shell", "dot ball"):
        yield Target(workload, "sporos", "flat loop", 1.1, is_limit=True)
    yield Target("axpy shell", "sporos parallel_for", "openvdb", 1.5)

    for work, peer, ratio in (
        ("read shuffled", "nanovdb*", 2),
        ("read scan", "nanovdb*", 1.2),
    ):
        for shape in ("shell", "ball"):
            yield Target(f"{work} {shape}", "sporos*", peer, ratio)

    for work, ratio in (
        ("activate shuffled", 4),
        ("activate scan", 1.5),
        ("dilate", 3),
        ("dilate by cube", 3),
        ("erode", 3),
        ("erode by cube", 3),
    ):
        for shape in ("shell", "ball", "sheet"):
            yield Target(f"{work} {shape}", "sporos*", "openvdb", ratio)
    yield Target("activate scan cube of 1000", "sporos*", "openvdb", 0.5)
    for shape in ("shell", "ball"):
        yield Target(f"pack {shape}", "sporos", "user scan", 1.5)
    for shape in ("10 x 1000000", "4096 x 4096"):
        yield Target(f"transpose {shape}", "sporos", "blocked loop", 1.5)

    yield Target("cycle small shell", "sporos", "taichi", 5)
    for work, ratio in (("cycle", 5), ("loop unchanged", 10), ("loop changed", 3)):
        for shape in ("cube of 1000", "line of 1000"):
            yield Target(f"{work} {shape}", "sporos", "taichi", ratio)

    for workload in ("triad", "triad in cache", "launch"):
        yield Target(workload, "sporos", "hand-written", 0.95)
    for workload in ("box stencil 64", "box stencil 256"):
        yield Target(workload, "sporos", "kokkos", 2.5)
        yield Target(workload, "sporos", "hand-written", 0.9)
    yield Target("dot in cache", "sporos", "kokkos", 4)

    yield Target("compile", "sporos", "kokkos", 2)
    yield Target("compile", "sporos sparse example", "kokkos", 1)
