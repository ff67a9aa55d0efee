"""Checks the kernels of a PTX file whose demangled names match a pattern."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kernel:
    symbol: str
    name: str
    directives: str
    body: str

    def bound(self, directive: str) -> int:
        found = re.search(rf"\.{directive} (\d+)", self.directives)
        return int(found[1]) if found else 0

    def longest_run(self, instruction: str) -> int:
        """The most copies of the instruction with no label or branch between them."""
        blocks = re.split(r"^\$\w+:|\bbra\b", self.body, flags=re.MULTILINE)
        return max(block.count(instruction) for block in blocks)


@dataclass(frozen=True)
class Usage:
    registers: int
    stack_bytes: int
    spill_bytes: int


def output_of(command: list[str], text: str = "") -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout + result.stderr


def first_group(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    if not found:
        sys.exit(f"found no '{pattern}' in:\n{text[:2000]}")
    return found[1]


class Module:
    def __init__(self, path: Path, ptxas: str, cxxfilt: str) -> None:
        text = path.read_text()
        entries = re.findall(r"\.entry ([\w$]+)\(.*?\)(.*?)^\{(.*?)^\}$", text, re.MULTILINE | re.DOTALL)
        names = output_of([cxxfilt, "--no-recurse-limit"], "\n".join(entry[0] for entry in entries)).splitlines()
        pairs = zip(entries, names, strict=True)
        self.kernels = [Kernel(symbol, name, head, body) for (symbol, head, body), name in pairs]
        self.target = first_group(r"\.target (\w+)", text)
        self.command = [ptxas, "--verbose", "--gpu-name", self.target, str(path)]

    def matching(self, pattern: str) -> list[Kernel]:
        kernels = [kernel for kernel in self.kernels if re.search(pattern, kernel.name)]
        if not kernels:
            sys.exit(f"no kernel matches '{pattern}' among:\n" + "\n".join(kernel.name for kernel in self.kernels))
        return kernels

    def usage(self, kernel: Kernel) -> Usage:
        with tempfile.TemporaryDirectory() as folder:
            report = output_of([*self.command, "--entry", kernel.symbol, "--output-file", f"{folder}/kernel.cubin"])
        return Usage(
            registers=int(first_group(r"Used (\d+) registers", report)),
            stack_bytes=sum(map(int, re.findall(r"(\d+) bytes stack frame", report))),
            spill_bytes=sum(map(int, re.findall(r"(\d+) bytes spill stores", report))),
        )


def problems(module: Module, kernel: Kernel, usage: Usage, options: argparse.Namespace) -> Iterator[str]:
    if usage.spill_bytes > 0:
        yield f"it spills {usage.spill_bytes} bytes"
    if usage.stack_bytes > 0:
        yield f"it uses {usage.stack_bytes} bytes of local memory"
    bounds = [kernel.bound("maxntid"), kernel.bound("minnctapersm")]
    if options.bounds and bounds != options.bounds:
        yield f"its bounds are {bounds}, not {options.bounds}"
    if options.straight and (run := kernel.longest_run(options.straight[1])) < int(options.straight[0]):
        yield f"it has at most {run} of {options.straight[1]} with no branch between them"
    if options.copies and (copies := kernel.body.count(options.copies[1])) < int(options.copies[0]):
        yield f"it has only {copies} of {options.copies[1]}"
    if options.never and (found := re.search(options.never, kernel.body)):
        yield f"it has {found[0]}"
    # sm_75 shares as many registers among half the threads, so twice the budget keeps the same part of it busy.
    if options.registers and usage.registers > (budget := options.registers * (2 if module.target == "sm_75" else 1)):
        yield f"it uses more than {budget} registers"
    if options.registers_of:
        limit = min(module.usage(other).registers for other in module.matching(options.registers_of))
        if usage.registers > limit:
            yield f"it uses more registers than the {limit} of {options.registers_of}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    counted = ("N", "INSTRUCTION")
    parser.add_argument("ptx", type=Path)
    parser.add_argument("pattern")
    parser.add_argument("--ptxas", default="ptxas")
    parser.add_argument("--cxxfilt", default="c++filt")
    parser.add_argument("--bounds", nargs=2, type=int, metavar=("THREADS", "BLOCKS"), help="0 is no bound")
    parser.add_argument("--straight", nargs=2, metavar=counted, help="at least N with no branch between them")
    parser.add_argument("--copies", nargs=2, metavar=counted, help="at least N anywhere")
    parser.add_argument("--never", metavar="PATTERN", help="no instruction that matches")
    parser.add_argument("--registers", type=int, metavar="N", help="at most N on sm_90")
    parser.add_argument("--registers-of", metavar="PATTERN", help="at most as many as that kernel")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    module = Module(options.ptx, options.ptxas, options.cxxfilt)
    failed = False
    for kernel in module.matching(options.pattern):
        usage = module.usage(kernel)
        print(f"{usage.registers} registers: {kernel.name}")
        for problem in problems(module, kernel, usage, options):
            print(f"  FAILED: {problem}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
