"""Taichi and NumPy for code that is checked where they are not installed, and what a workload hands to the timer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import taichi as ti  # type: ignore[import-not-found, import-untyped, unused-ignore]

__all__ = ["Array", "Case", "Template", "Trial", "func", "kernel", "np", "ti"]

Function = Callable[..., Any]
Array = ti.types.ndarray()
Template = ti.template()


def kernel(function: Function) -> Function:
    return cast(Function, ti.kernel(function))


def func(function: Function) -> Function:
    return cast(Function, ti.func(function))


@dataclass(frozen=True)
class Trial:
    """As in perf_test/trial.hpp. The result is taken after the first work(), which also compiles the kernels."""

    work: Callable[[], object]
    result: Callable[[], list[float]]
    items: int
    prepare: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Case:
    """A contender, with the settings that were fastest in a --sweep, and the choices that a sweep tries."""

    workload: str
    contender: str
    make: Callable[..., Trial]
    best: dict[str, Any]
    choices: dict[str, list[Any]]
