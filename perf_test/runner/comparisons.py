"""Pairing each of Sporos's measurements with a peer's."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from .results import Measurement
from .targets import Target, targets


@dataclass(frozen=True)
class Comparison:
    ours: Measurement
    theirs: Measurement | None
    target: Target | None = None

    @property
    def is_limit(self) -> bool:
        return self.target.is_limit if self.target else bool(self.theirs and self.theirs.contender.startswith("flat"))

    @property
    def ratio(self) -> float | None:
        if self.theirs is None:
            return None
        return self.ours.seconds / self.theirs.seconds if self.is_limit else self.theirs.seconds / self.ours.seconds

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        if self.ratio is None:
            return "skipped"
        is_met = self.ratio <= self.target.ratio if self.is_limit else self.ratio >= self.target.ratio
        return "met" if is_met else "missed"


def fastest(measurements: list[Measurement], pattern: str) -> Measurement | None:
    return min((m for m in measurements if fnmatchcase(m.contender, pattern)), key=lambda m: m.seconds, default=None)


def on_threads_of(peer: Measurement | None, measurements: list[Measurement]) -> list[Measurement]:
    threads = peer.threads if peer else max((m.threads for m in measurements), default=0)
    return [m for m in measurements if m.threads == threads]


def with_targets(measurements: list[Measurement]) -> list[Comparison]:
    comparisons = []
    for target in targets():
        rivals = [m for m in measurements if m.workload == target.workload]
        theirs = fastest(rivals, target.theirs)
        if ours := fastest(on_threads_of(theirs, rivals), target.ours):
            comparisons.append(Comparison(ours, theirs, target))
    return comparisons


def without_targets(measurements: list[Measurement]) -> list[Comparison]:
    """The other peers beside the fastest way of Sporos, and then any way of Sporos that no row has shown."""
    comparisons = with_targets(measurements)
    start = len(comparisons)
    for workload in dict.fromkeys(m.workload for m in measurements if not m.counters):
        rivals = [m for m in measurements if m.workload == workload]
        shown = [c.theirs for c in comparisons]
        for theirs in (m for m in rivals if not m.is_sporos and m not in shown):
            if ours := fastest(on_threads_of(theirs, rivals), "sporos*"):
                comparisons.append(Comparison(ours, theirs))
        rivals = on_threads_of(None, rivals)
        best = fastest([m for m in rivals if not m.is_sporos], "*")
        shown = [c.ours for c in comparisons]
        comparisons += [Comparison(m, best) for m in rivals if m.is_sporos and m not in shown]
    return comparisons[start:]
