"""Builds and runs the benchmarks beside the peers that are installed, and prints the ratios beside their targets."""

import argparse
import os
import re
import sys
import time
from pathlib import Path

from . import chart, tables
from .results import BenchError, Results, load
from .subjects import PERF_TEST, SUBJECTS, Settings, call, run

ROOT = PERF_TEST.parent


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=f"all by default: {', '.join(SUBJECTS)}")
    group = parser.add_argument_group("building")
    group.add_argument("-D", action="append", default=[], metavar="NAME=VALUE", help="for CMake, such as Kokkos_ROOT")
    group.add_argument("--build-dir", type=Path, default=ROOT / "build/bench", metavar="FOLDER")
    group.add_argument("--build-only", action="store_true")
    group.add_argument("--no-build", action="store_true")
    group = parser.add_argument_group("running", "OMP_NUM_THREADS sets the threads of every contender.")
    group.add_argument("--filter", default="", metavar="REGEX", help="run only the matching workloads")
    group.add_argument("--repetitions", type=int, metavar="N", help="instead of each subject's own number")
    group.add_argument("--tiny", action="store_true", help="shrink every size, to check the results quickly")
    group.add_argument("--out", type=Path, metavar="FILE", help="for the results; results.json in the build folder")
    group = parser.add_argument_group("reporting")
    group.add_argument("--show", type=Path, nargs="+", metavar="FILE", help="report saved results, and run nothing")
    group.add_argument("--compare", type=Path, nargs=2, metavar=("OLD", "NEW"), help="compare two result files")
    group.add_argument("--markdown", action="store_true")
    group.add_argument("--chart", type=Path, metavar="FILE", help="draw a .svg or .png; needs matplotlib")
    options = parser.parse_args()
    for name in set(options.subjects) - set(SUBJECTS):
        parser.error(f"there is no subject {name!r}; choose from {', '.join(SUBJECTS)}")
    if options.repetitions is not None and options.repetitions < 1:
        parser.error("--repetitions must be at least 1")
    options.subjects = list(dict.fromkeys(options.subjects or SUBJECTS))
    options.build_dir = options.build_dir.resolve()
    return options


def build(options: argparse.Namespace) -> None:
    print("Building", file=sys.stderr)
    folder = str(options.build_dir)
    call(["cmake", "-S", str(ROOT), "--preset", "bench", "-B", folder, *(f"-D{d}" for d in options.D)], Path.cwd())
    targets = ["sporos", *(f"{name}_bench" for name in options.subjects if name != "compile")]
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    call(["cmake", "--build", folder, "-j", jobs, "--target", *targets])


def describe_machine(folder: Path) -> dict[str, str]:
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (folder / "CMakeCache.txt").read_text(), re.MULTILINE))
    flags = f"{cache['CMAKE_CXX_FLAGS']} {cache.get('CMAKE_CXX_FLAGS_' + cache['CMAKE_BUILD_TYPE'].upper(), '')}"
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": processor[1] if processor else os.uname().machine,
        "compiler": call([cache["CMAKE_CXX_COMPILER"], "--version"]).splitlines()[0],
        "flags": " ".join(flag for flag in flags.split() if not flag.startswith("-W")),
        "Sporos": cache["CMAKE_PROJECT_VERSION"],
    }


def measure(options: argparse.Namespace) -> Results:
    settings = Settings(options.build_dir, options.filter, options.repetitions, options.tiny)
    out = options.out or settings.build / ("tiny.json" if options.tiny else "results.json")
    results = Results(describe_machine(settings.build))
    if options.tiny:
        results.context["sizes"] = "tiny, so the times mean nothing"
    for name in options.subjects:
        start = time.monotonic()
        found = run(name, settings)
        results.context |= found.context
        results.measurements += found.measurements
        if found.measurements:
            results.save(out)  # After each subject, so that an error loses little.
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    if not results.measurements:
        raise BenchError(f"no workload matches {options.filter!r}")
    print(f"The results are in {out}", file=sys.stderr)
    return results


def main(options: argparse.Namespace) -> None:
    if options.compare:
        old, new = (load([path]) for path in options.compare)
        print(f"Old: {tables.describe(old)}\n\nNew: {tables.describe(new)}\n")
        print(tables.render(tables.change_table(old, new), options.markdown))
        return
    if not options.show and not options.no_build:
        build(options)
    if options.build_only:
        return
    results = load(options.show) if options.show else measure(options)
    print(tables.report(results, options.markdown))
    if options.chart:
        chart.draw(results, options.chart)


try:
    main(parse_options())
except (BenchError, OSError) as error:
    sys.exit(f"scripts/bench: {error}")
