#!/usr/bin/env python3
"""Measures how time and memory grow with the number of cases. It needs no GPU.

It needs the targets apps/fixtures-cpu and apps/cuvette, GNU time and Chromium.
"""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from harness import RECORDED_RUN, cuvette, print_table

CASES = 100_000


def cost(*words: object) -> str:
    run = cuvette(*words, suite="fixtures", wrapper=["/usr/bin/time", "--format=%M"])
    if run.status != 0:
        raise RuntimeError(run.err)
    return f"{run.seconds:.1f} s, {int(run.err.split()[-1]) / 1024:.0f} MiB"


def write_large_run(path: Path, experiments: int, sizes: int, seed: int) -> None:
    """Copies of a recorded case, with made-up times that have a bend and noise."""
    document = json.loads(RECORDED_RUN.read_text())
    model = next(c for c in document["cases"] if c.get("speedup") and c.get("prediction"))
    model["prediction"]["counters"] = {}  # as `run` leaves them; the recorded file has some
    noise = random.Random(seed)
    document["cases"] = []
    for number in range(CASES):
        series, size = divmod(number, sizes)
        rest, variant = divmod(series, 2)
        n = round(2 ** (14 + 14 * size / sizes))
        ns = (1500 + n / 1000 + max(n - 2**22, 0) / 500) * noise.gauss(1, 0.002)
        document["cases"].append(
            model
            | {
                "experiment": f"experiment{rest % experiments}",
                "variant": ["baseline", "tuned"][variant],
                "params": {"n": n, "tile": rest // experiments},
                "time_ns": {"median": ns, "low": ns * 0.99, "high": ns * 1.01},
                "bytes": 8 * n,
                "flops": n,
            }
        )
    path.write_text(json.dumps(document))


def opening(page: Path) -> str:
    """From the browser's start until it has drawn the page."""
    picture = page.with_suffix(".png")
    words = ["chromium", "--headless", "--no-sandbox", f"--screenshot={picture}", page.as_uri()]
    start = time.monotonic()
    subprocess.run(words, capture_output=True, check=True)
    return f"{time.monotonic() - start:.1f} s, {page.stat().st_size / 1e6:.0f} MB"


def sweeps(folder: Path) -> None:
    rows = []
    for cases in [1000, 3000, 10_000]:
        axes = ["-a", "n=[1:100]", "-a", f"pause_us=[1:{cases // 200}]", "--backend", "cpu"]
        file = folder / f"sweep{cases}.json"
        rows.append([cases, cost("run", "quick", *axes, "--no-predict", "--json", file)])
    print_table(["cases", "run"], rows)


def large_files(folder: Path) -> None:
    old, new, page = folder / "old.json", folder / "new.json", folder / "report.html"
    rows = []
    for experiments, sizes in [(1, 1000), (10, 10), (100, 25)]:
        write_large_run(old, experiments, sizes, 1)
        write_large_run(new, experiments, sizes, 2)
        rows.append(
            [
                f"{experiments}, {sizes}",
                f"{old.stat().st_size / 1e6:.0f} MB",
                cost("compare", old, new),
                cost("merge", old, "-o", folder / f"merged{sizes}.json"),
                cost("model", old),
                cost("report", old, "-o", page),
                opening(page),
            ]
        )
    header = ["experiments, sizes", "file", "compare", "merge", "model", "report", "opening it"]
    print_table(header, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        large_files(Path(name))
        sweeps(Path(name))
