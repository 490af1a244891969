#!/usr/bin/env python3
"""Measures how the time and memory of a sweep grow with its cases. It needs no GPU.

It needs the targets apps/fixtures-cpu and apps/cuvette, and GNU time.
"""

import tempfile
from pathlib import Path

from harness import cuvette, print_table


def cost(*words: object) -> list[str]:
    run = cuvette(*words, suite="fixtures", wrapper=["/usr/bin/time", "--format=%M"])
    if run.status != 0:
        raise RuntimeError(run.err)
    return [f"{run.seconds:.2f}", f"{int(run.err.split()[-1]) / 1024:.0f}"]


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file, merged = Path(folder) / "sweep.json", Path(folder) / "merged.json"
        for cases in [1000, 3000, 10_000]:
            axes = ["-a", "n=[1:100]", "-a", f"pause_us=[1:{cases // 200}]"]
            run = cost("run", "quick", *axes, "--backend", "cpu", "--no-predict", "--json", file)
            rows.append([cases, *run, *cost("merge", file, "-o", merged)])
    print_table(["cases", "run, s", "MiB", "merge, s", "MiB"], rows)
