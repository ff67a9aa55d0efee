"""Running one subject: its program, and then its peers in other processes."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

from .results import BenchError, Measurement, Results, from_google_benchmark, median_and_spread, require_agreement

PERF_TEST = Path(__file__).resolve().parent.parent
PEERS = ("OpenVDB", "NanoVDB", "Kokkos", "Kokkos Kernels", "Taichi")


@dataclass(frozen=True)
class Subject:
    repetitions: int
    min_time: float = 0.05
    # Where Taichi competes: how near its results must be to those of Sporos.
    taichi_tolerance: float | None = None


SUBJECTS = {
    "mpm3d": Subject(5, taichi_tolerance=0.03),  # The two draw different random particles.
    "sampling": Subject(5),
    "lbm": Subject(3),
    "solver": Subject(3, taichi_tolerance=1e-5),
    "stencil": Subject(5, taichi_tolerance=0),
    "vector": Subject(7),
    "lookup": Subject(3),
    "overhead": Subject(5, taichi_tolerance=0),
    "topology": Subject(3, min_time=0.01),
    "dense": Subject(21, min_time=0.02),
    "compile": Subject(3),
    "scaling": Subject(3),
    "variants": Subject(5),
    "transfer": Subject(3, min_time=0.01),
}


@dataclass(frozen=True)
class Settings:
    build: Path
    filter: str = ""
    repetitions: int | None = None
    tiny: bool = False

    def repetitions_of(self, subject: str) -> int:
        return self.repetitions or (1 if self.tiny else SUBJECTS[subject].repetitions)


def call(command: list[str], folder: Path = PERF_TEST, **environment: str) -> str:
    """Returns the output, and shows it only if the command fails."""
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, stdout=PIPE, stderr=STDOUT, text=True, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"{done.stdout}\n{shlex.join(command)} failed with status {done.returncode}")
    return done.stdout


def report_of(command: list[str], out_option: str, **environment: str) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile("r", suffix=".json") as out:
        call([*command, f"{out_option}={out.name}"], PERF_TEST, **environment)
        # Google Benchmark writes nothing if its filter matches nothing.
        report: dict[str, Any] = json.loads(out.read() or '{"context": {}, "benchmarks": []}')
    return report


def run_program(name: str, settings: Settings, pattern: str, **environment: str) -> dict[str, Any]:
    command = [
        str(settings.build / "perf_test" / f"{name}_bench"),
        f"--benchmark_filter={pattern}",
        f"--benchmark_repetitions={settings.repetitions_of(name)}",
        f"--benchmark_min_time={SUBJECTS[name].min_time}",
        "--benchmark_enable_random_interleaving=true",
        *["--tiny"] * settings.tiny,
    ]
    # OpenMP would bind the main thread to one core, and TBB's threads would inherit that.
    return report_of(command, "--benchmark_out", OMP_PROC_BIND="false", **environment)


def run_taichi(name: str, settings: Settings, own: list[Measurement]) -> dict[str, Any]:
    command = [
        *(sys.executable, "-B", "-m", "taichi_peer", name),
        f"--filter=^({'|'.join({m.workload for m in own})})/",
        f"--threads={own[0].threads}",
        f"--repetitions={settings.repetitions_of(name)}",
        f"--min-time={0 if settings.tiny else SUBJECTS[name].min_time}",
        *["--tiny"] * settings.tiny,
    ]
    return report_of(command, "--out", TI_SKIP_VERSION_CHECK="ON")


def time_compilers(settings: Settings) -> list[Measurement]:
    contenders = {"dense": "sporos", "sparse": "sporos sparse example", "kokkos": "kokkos"}
    commands = json.loads((settings.build / "compile_commands.json").read_text())
    times = defaultdict(list)
    for _ in range(settings.repetitions_of("compile")):
        for target, contender in contenders.items():
            for entry in (entry for entry in commands if f"/compile_time_{target}.dir/" in entry["command"]):
                command = shlex.split(entry["command"])
                command[command.index("-o") + 1] = os.devnull
                start = time.perf_counter()
                call(command, entry["directory"], CCACHE_DISABLE="1")
                times[contender].append(time.perf_counter() - start)
    return [Measurement("compile", "compile", name, 1, *median_and_spread(own)) for name, own in times.items()]


def run(name: str, settings: Settings) -> Results:
    if name == "compile":
        return Results({}, time_compilers(settings))
    report = run_program(name, settings, settings.filter)
    context = report["context"]
    found = from_google_benchmark(name, report)

    if context.get("Kokkos threads") != context.get("threads") and "Kokkos" in context:
        # The program left out a Kokkos that has only Serial, so the two meet on as many threads as that has.
        workloads = "|".join({m.workload for m in found})
        again = run_program(
            name, settings, f"^({workloads})/(sporos|kokkos)", OMP_NUM_THREADS=context["Kokkos threads"]
        )
        found += from_google_benchmark(name, again)

    tolerance = SUBJECTS[name].taichi_tolerance
    if tolerance is not None and found and importlib.util.find_spec("taichi"):
        report = run_taichi(name, settings, found)
        peers = from_google_benchmark(name, report)
        require_agreement(peers, found, tolerance)
        context = report["context"] | context
        found += peers
    return Results({key: context[key] for key in ("space", "threads", *PEERS) if key in context}, found)
