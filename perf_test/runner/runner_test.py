"""The runner's arithmetic and checks, and a tiny run of the programs in $SPOROS_BUILD."""

import os
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from . import tables
from .comparisons import with_targets, without_targets
from .results import BenchError, Measurement, Results, from_google_benchmark, load, require_agreement
from .subjects import call


def stencil(contender: str, seconds: float, threads: int = 2) -> Measurement:
    return Measurement("stencil", "stencil shell", contender, threads, seconds, result=[7.0])


def verdicts(*measurements: Measurement) -> dict[str, tuple[float | None, str]]:
    return {c.target.theirs: (c.ratio, c.verdict) for c in with_targets(list(measurements)) if c.target}


class RunnerTest(unittest.TestCase):
    def test_ratios_meet_or_miss_their_targets(self) -> None:
        peers = stencil("openvdb accessor", 10), stencil("nanovdb accessor", 9), stencil("flat copy", 0.5)
        found = verdicts(stencil("sporos transform", 1), *peers)
        self.assertEqual(found["openvdb accessor"], (10, "met"))
        self.assertEqual(found["nanovdb accessor"], (9, "missed"))
        self.assertEqual(found["flat copy"], (2, "missed"))
        self.assertEqual(found["taichi"], (None, "skipped"))

    def test_only_equal_threads_are_compared(self) -> None:
        ours = stencil("sporos transform", 1), stencil("sporos transform", 2, threads=1)
        self.assertEqual(verdicts(*ours, stencil("kokkos spmv", 4, threads=1))["kokkos spmv"], (2, "missed"))

    def test_a_peer_with_no_target_is_shown(self) -> None:
        others = without_targets([stencil("sporos", 2), stencil("openvdb buffers", 1)])
        self.assertEqual([c.ratio for c in others], [0.5])

    def test_skipped_peers_are_named(self) -> None:
        results = Results({}, [stencil("sporos transform", 1), stencil("openvdb accessor", 1)])
        self.assertIn(": NanoVDB, Kokkos Kernels, Taichi, openvdb_smoke.vdb.", tables.describe(results))

    def test_results_must_agree(self) -> None:
        own, peer = [stencil("sporos", 1)], stencil("taichi", 1)
        require_agreement([replace(peer, result=[7.001])], own, 1e-3)
        for result in ([7.01], [], [7.0, 7.0], [float("nan")]):
            self.assertRaises(BenchError, require_agreement, [replace(peer, result=result)], own, 1e-3)

    def test_times_are_medians_and_errors_stop_the_run(self) -> None:
        rows = [{"name": "w/sporos/real_time", "run_type": "iteration", "real_time": t} for t in (9e6, 1e6, 2e6)]
        report = {"context": {"threads": "2"}, "benchmarks": rows}
        self.assertEqual([(m.seconds, m.spread) for m in from_google_benchmark("s", report)], [(2, 4)])
        rows[1]["error_occurred"] = True
        self.assertRaises(BenchError, from_google_benchmark, "s", report)

    def test_a_change_is_marked_beyond_the_noise(self) -> None:
        old = Results({}, [stencil("sporos", 2), replace(stencil("taichi", 2), spread=1.5)])
        new = Results({}, [stencil("sporos", 1), stencil("taichi", 1)])
        self.assertEqual([row[-2:] for row in tables.change_table(old, new)[1:]], [["2.00", "faster"], ["2.00", ""]])

    @unittest.skipUnless("SPOROS_BUILD" in os.environ, "SPOROS_BUILD is not set")
    def test_a_tiny_run_is_saved_and_shown_again(self) -> None:
        runner = [sys.executable, "-B", "-m", "runner"]
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "results.json")
            options = ["--tiny", "--no-build", f"--build-dir={os.environ['SPOROS_BUILD']}", f"--out={out}"]
            printed = call([*runner, "stencil", "scaling", *options])
            self.assertIn(call([*runner, "--show", str(out)]), printed)
            results = load([out])
        compared = [c.theirs.contender for c in with_targets(results.measurements) if c.theirs]
        self.assertIn("flat copy", compared)
        self.assertEqual("kokkos spmv" in compared, "Kokkos" in results.context)
