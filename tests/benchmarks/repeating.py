#!/usr/bin/env python3
"""Measures whether times repeat from process to process, and what `compare` makes of them.

repeating.py FOLDER [PAIRS]    by default, 20 pairs

It needs a GPU, and the targets apps/worker-gpu and apps/benchmarks-gpu. The runs are kept in
FOLDER, and those that are there already are not made again.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from harness import Case, cuvette, key, microseconds, print_table

SWEEP = ["copy", "reduce", "transpose", "histogram", "-a", "n=[2^14,2^18,2^22,2^25]"]
SLOWDOWN = 1.05

Document = dict[str, Any]


def record(path: Path, words: list[str], suite: str = "worker") -> Document:
    if not path.exists():
        done = cuvette("run", *words, "--backend", "gpu", "--json", path, suite=suite)
        if done.status != 0:
            raise RuntimeError(done.out + done.err)
    document: Document = json.loads(path.read_text())
    return document


def rival_sizes(folder: Path) -> list[int]:
    """The least size at which a memory-bound kernel takes 10 µs, and one that takes 5 % longer."""
    words = ["rivals/baseline", "-a", "n=[2000000:4000000:20000]", "--no-predict"]
    cases = record(folder / "sizing.json", words, "benchmarks")["cases"]
    sizes = [case["params"]["n"] for case in cases]
    slope, start = statistics.linear_regression(sizes, [microseconds(case) for case in cases])
    return [round((us - start) / slope) for us in [10, 10 * SLOWDOWN]]


def compare(folder: Path, old: Document, new: Document) -> int:
    paths = [folder / "old.json", folder / "new.json"]
    for path, document in zip(paths, [old, new], strict=True):
        path.write_text(json.dumps(document))
    return cuvette("compare", *paths).status


def with_case(document: Document, case: Case) -> Document:
    """The case loses its size, so that a slower one takes the place of the original."""
    return document | {"cases": [*document["cases"], case | {"params": {}}]}


def intervals(runs: list[Document]) -> None:
    by_case = defaultdict(list)
    for run in runs:
        for case in run["cases"]:
            if case.get("time_ns"):
                by_case[key(case)].append(case["time_ns"])
    held = narrow = total = 0
    for times in by_case.values():
        middle = statistics.median(time["median"] for time in times)
        for time in times:
            half = max(time["high"] - time["median"], time["median"] - time["low"])
            held += time["low"] <= middle <= time["high"]
            narrow += half <= max(0.01 * time["median"], 150)
            total += 1
    header = ["runs", "cases", "hold the median of all runs", "within 1 % or 0.15 µs"]
    print_table(header, [[len(runs), len(by_case), f"{held / total:.1%}", f"{narrow / total:.1%}"]])


def main(folder: Path, pairs: int) -> None:
    folder.mkdir(exist_ok=True)
    runs = [record(folder / f"sweep{i}.json", SWEEP) for i in range(2 * pairs)]
    device = runs[0]["context"]["device"]
    print(f"{device['name']}, driver {runs[0]['context']['driver']}\n")
    intervals(runs[::2])
    intervals(runs[1::2])

    twos = list(zip(runs[::2], runs[1::2], strict=True))
    rows = [["none", "", "", sum(compare(folder, old, new) == 1 for old, new in twos)]]
    cycles = 10_000 * device["clock_ghz"]
    sizes = {"spin": [round(cycles), round(SLOWDOWN * cycles)], "rivals": rival_sizes(folder)}
    for name, both in sizes.items():
        words = [f"{name}/baseline", "-a", f"n={both}", "--no-predict"]
        timed = [
            record(folder / f"{name}{i}.json", words, "benchmarks")["cases"]
            for i in range(pairs + 1)
        ]
        # The slow case comes from another process than the one that it is compared with.
        found = sum(
            compare(folder, with_case(old, timed[i][0]), with_case(new, timed[i + 1][1])) == 1
            for i, (old, new) in enumerate(twos)
        )
        fast, slow = (statistics.median(microseconds(run[i]) for run in timed) for i in [0, 1])
        rows.append([name, f"{fast:.2f}", f"{slow / fast - 1:.1%}", found])
    print_table(["slowed case in the sweep", "µs", "slowdown", f"exit 1, of {pairs} pairs"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20)
