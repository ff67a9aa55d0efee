"""The report, as aligned text or as Markdown."""

from collections.abc import Iterator

from .comparisons import Comparison, with_targets, without_targets
from .results import Results
from .subjects import PEERS
from .targets import MOST_MEMORY_OVERHEAD

Table = list[list[str]]  # The heading, and then the rows.


def figure(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:#.3g}"


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def row_of(comparison: Comparison, threads: str) -> list[str]:
    ours, theirs, target, ratio = comparison.ours, comparison.theirs, comparison.target, comparison.ratio
    notes = [ours.contender.removeprefix("sporos").strip()]
    if str(ours.threads) != threads and ours.subject != "compile":
        notes.append(f"on {ours.threads} of {threads} threads")
    row = [
        ", ".join([ours.workload, *filter(None, notes)]),
        duration(ours.seconds),
        theirs.contender if theirs else target.theirs.rstrip("*") if target else "",
        duration(theirs.seconds) if theirs else "",
        "" if ratio is None else figure(ratio) + (" of its time" if comparison.is_limit else "x"),
    ]
    if target:
        row += [f"at most {target.ratio:g}" if target.is_limit else f"{target.ratio:g}x", comparison.verdict]
    return row


def ratio_tables(results: Results) -> Iterator[Table]:
    threads = results.context.get("threads", "")
    heading = ["Workload", "Sporos", "Against", "Its time", "Ratio"]
    rows = [row_of(c, threads) for c in with_targets(results.measurements)]
    for overhead in (m.counters["overhead"] for m in results.measurements if m.workload == "memory shell"):
        verdict = "met" if overhead < MOST_MEMORY_OVERHEAD else "missed"
        most = f"under {MOST_MEMORY_OVERHEAD:.0%}"
        rows.append(["memory shell", "", "the values in its blocks", "", f"{overhead:.1%} more", most, verdict])
    yield [[*heading, "Target", ""], *rows]
    yield [heading, *(row_of(c, threads) for c in without_targets(results.measurements))]

    columns = {"activate_ns": "Activate, ns", "lists_ns": "Lists, ns", "loop_ns": "Loop, ns", "bytes_per_cell": "Bytes"}
    lives = [m for m in results.measurements if m.counters]
    rows = [[m.workload, f"{m.counters['cells']:,.0f}", *(figure(m.counters[c]) for c in columns)] for m in lives]
    yield [["For each cell of", "Cells", *columns.values()], *rows]


def change_table(old: Results, new: Results) -> Table:
    """A change is marked where it is larger than the spreads of both runs together, and than 5 %."""
    before = {m.key: m for m in old.measurements}
    rows = []
    for was, now in ((before[m.key], m) for m in new.measurements if m.key in before):
        gain = was.seconds / now.seconds
        is_clear = max(gain, 1 / gain) - 1 > max(was.spread + now.spread, 0.05)
        mark = ("faster" if gain > 1 else "slower") if is_clear else ""
        times = [duration(was.seconds), duration(now.seconds), f"{gain:.2f}"]
        rows.append([now.workload, now.contender, str(now.threads), *times, mark])
    return [["Workload", "Contender", "Threads", "Old", "New", "Old / new", ""], *rows]


def render(table: Table, markdown: bool) -> str:
    if markdown:
        heading, *rows = ("| " + " | ".join(row) + " |" for row in table)
        return "\n".join([heading, "|" + "---|" * len(table[0]), *rows])
    widths = [max(map(len, column)) for column in zip(*table)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def describe(results: Results) -> str:
    """The hardware and versions, and what could not be measured."""
    text = "; ".join(f"{name}: {value}" for name, value in results.context.items()) + "."
    skipped = [c.target.theirs for c in with_targets(results.measurements) if c.target and not c.theirs]
    first_words = {"Kokkos Kernels" if name == "kokkos spmv" else name.split()[0].rstrip("*") for name in skipped}
    missing = [peer for peer in PEERS if {peer, peer.lower()} & first_words]
    workloads = {m.workload for m in results.measurements}
    if any(f"{work} smoke" not in workloads for work in ("stencil", "dilate") if f"{work} shell" in workloads):
        missing.append("openvdb_smoke.vdb")
    return text + (f"\nSkipped, as not found or filtered out: {', '.join(missing)}." if missing else "")


def report(results: Results, markdown: bool) -> str:
    tables = [render(table, markdown) for table in ratio_tables(results) if len(table) > 1]
    return "\n\n".join([describe(results), *tables])
