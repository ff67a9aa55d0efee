"""Measurements, and the file that keeps them."""

import json
import math
import statistics
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

COUNTERS = ("cells", "activate_ns", "lists_ns", "loop_ns", "bytes_per_cell", "overhead")


class BenchError(Exception):
    """Something that the user can put right."""


@dataclass(frozen=True)
class Measurement:
    subject: str
    workload: str
    contender: str
    threads: int
    seconds: float  # The median of the repetitions.
    spread: float = 0  # Their range, over the median.
    result: list[float] = field(default_factory=list)
    counters: dict[str, float] = field(default_factory=dict)

    @property
    def is_sporos(self) -> bool:
        return self.contender.startswith("sporos")

    @property
    def key(self) -> tuple[str, str, int]:
        return self.workload, self.contender, self.threads


@dataclass
class Results:
    context: dict[str, str] = field(default_factory=dict)
    measurements: list[Measurement] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(paths: list[Path]) -> Results:
    """Where several files have a measurement, the last one's counts."""
    context: dict[str, str] = {}
    measurements: dict[tuple[str, str, int], Measurement] = {}
    for path in paths:
        try:
            saved = json.loads(path.read_text())
            context |= saved["context"]
            measurements |= {m.key: m for m in (Measurement(**fields) for fields in saved["measurements"])}
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{path} is not a result file of scripts/bench") from error
    return Results(context, list(measurements.values()))


def median_and_spread(times: list[float]) -> tuple[float, float]:
    median = statistics.median(times)
    return median, (max(times) - min(times)) / median


def from_google_benchmark(subject: str, report: dict[str, Any]) -> list[Measurement]:
    repetitions = defaultdict(list)
    # Interleaving shuffles the rows.
    for row in sorted(report["benchmarks"], key=lambda row: row.get("family_index", 0)):
        if row["run_type"] == "iteration":
            repetitions[tuple(row["name"].split("/")[:2])].append(row)
    measurements = []
    for (workload, contender), rows in repetitions.items():
        if any(row.get("error_occurred") for row in rows):
            raise BenchError(f"{workload}/{contender} gives a wrong result")
        seconds, spread = median_and_spread([row["real_time"] * 1e-6 for row in rows])
        result = [float(number) for number in rows[0].get("label", "").split()[1:]]
        counters = {name: statistics.median(row[name] for row in rows) for name in COUNTERS if name in rows[0]}
        threads = int(report["context"]["threads"])
        measurements.append(Measurement(subject, workload, contender, threads, seconds, spread, result, counters))
    return measurements


def require_agreement(peers: list[Measurement], others: list[Measurement], tolerance: float) -> None:
    """Each peer from another process must have the result that Sporos has, to within a relative tolerance."""
    for peer in peers:
        for own in (m for m in others if m.is_sporos and m.workload == peer.workload):
            is_close = [math.isclose(a, b, rel_tol=tolerance) for a, b in zip(own.result, peer.result)]
            if not is_close or len(own.result) != len(peer.result) or not all(is_close):
                raise BenchError(f"{peer.workload}: {peer.contender} gives {peer.result}, and Sporos {own.result}")
