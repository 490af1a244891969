"""What the benchmarks share: the tests' way to run the command, and Markdown tables."""

import itertools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from command import CUVETTE, RECORDED_RUN, Case, Run, cuvette, key, results

__all__ = [
    "CUVETTE",
    "RECORDED_RUN",
    "Case",
    "Run",
    "cuvette",
    "key",
    "microseconds",
    "print_table",
    "results",
]


def microseconds(case: Case) -> float:
    if case["time_ns"] is None:
        raise RuntimeError(f"{case['experiment']}/{case['variant']}: {case['message']}")
    return float(case["time_ns"]["median"]) / 1000


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
    print(flush=True)
