"""Times one subject after its kernels have compiled, and writes JSON as Google Benchmark does."""

import argparse
import json
import os
import re
import statistics
import time
from pathlib import Path
from typing import Any

from . import mpm3d, poisson, sparse
from .support import Case, Trial, ti

SUBJECTS = {
    "stencil": sparse.stencil_cases,
    "overhead": sparse.overhead_cases,
    "mpm3d": mpm3d.cases,
    "solver": poisson.cases,
}


def seconds_per_pass(trial: Trial, min_time: float) -> float:
    total, passes = 0.0, 0
    while passes == 0 or total < min_time:
        trial.prepare()
        start = time.perf_counter()
        trial.work()  # On the CPU a kernel has finished when its call returns.
        total += time.perf_counter() - start
        passes += 1
    return total / passes


def measure(
    case: Case, settings: dict[str, Any], options: argparse.Namespace
) -> tuple[Trial, list[float], list[float]]:
    """Returns the trial, its result, and its times."""
    ti.init(arch=ti.cpu, cpu_max_num_threads=options.threads, offline_cache=False, log_level=ti.ERROR)
    trial = case.make(**settings)
    trial.prepare()
    trial.work()
    result = [] if options.sweep else trial.result()
    return trial, result, [seconds_per_pass(trial, options.min_time) for _ in range(options.repetitions)]


def rows_of(case: Case, options: argparse.Namespace) -> list[dict[str, Any]]:
    trial, result, times = measure(case, case.best, options)
    shared = {"name": f"{case.workload}/{case.contender}/real_time", "run_type": "iteration", "time_unit": "us"}
    label = " ".join(["result", *(repr(float(number)) for number in result)])
    return [shared | {"real_time": t * 1e6, "items_per_second": trial.items / t, "label": label} for t in times]


def sweep(case: Case, options: argparse.Namespace) -> None:
    """Tries the choices for one setting at a time, and keeps the fastest."""

    def time_of(settings: dict[str, Any]) -> float:
        seconds = statistics.median(measure(case, settings, options)[2])
        print(f"{case.workload}/{case.contender} {settings}: {seconds * 1e6:.0f} us", flush=True)
        return seconds

    best = (time_of(case.best), case.best)
    for name, values in case.choices.items():
        others = [best[1] | {name: value} for value in values if value != best[1][name]]
        best = min([best, *((time_of(settings), settings) for settings in others)], key=lambda pair: pair[0])
    print(f"{case.workload}/{case.contender} is fastest with {best[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m taichi_peer", description=__doc__)
    parser.add_argument("subject", choices=SUBJECTS)
    parser.add_argument("--out", type=Path, default=Path("taichi.json"))
    parser.add_argument("--filter", default="", help="a regular expression for workload/contender")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--min-time", type=float, default=0.1, help="seconds in each repetition")
    parser.add_argument("--tiny", action="store_true", help="shrink every size")
    parser.add_argument("--sweep", action="store_true", help="print the times of other layouts and block_dims instead")
    options = parser.parse_args()

    cases = [
        c for c in SUBJECTS[options.subject](options.tiny) if re.search(options.filter, f"{c.workload}/{c.contender}")
    ]
    if options.sweep:
        for case in cases:
            sweep(case, options)
        return
    context = {"Taichi": ".".join(map(str, ti.__version__)), "threads": str(options.threads)}
    rows = [row for case in cases for row in rows_of(case, options)]
    options.out.write_text(json.dumps({"context": context, "benchmarks": rows}, indent=1))


main()
