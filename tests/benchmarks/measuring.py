#!/usr/bin/env python3
"""Sets Cuvette's timing beside Nsight Compute, Triton's do_bench and NVBench, on a real GPU.

measuring.py [accuracy] [peers] [hosts] [persistence] [verdicts] [tuning]    by default, all

It needs the targets apps/worker-gpu and apps/benchmarks-gpu, ncu on PATH, and the Python packages
cupy, triton and cuda-bench. A peer that cannot be run is reported as such.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Case, microseconds, print_table, results

SPINS_US = [2, 10, 100]
EXPONENTS = list(range(12, 29, 2))
COPY = ["copy/baseline", "-a", "n[pow2]=[12:28:2]", "--backend", "gpu"]
NCU_RUNS = 5  # it times a kernel once


def nsight(arguments: list[str], suite: str) -> list[float]:
    """The median of gpu__time_duration for each case, in microseconds."""
    ncu = ["ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--print-units"]
    ncu += ["base", "--nvtx", "--nvtx-include", "cuvette/", "--metrics", "gpu__time_duration.sum"]
    runs = []
    for _ in range(NCU_RUNS):
        output = results("run", *arguments, "--profile", suite=suite, wrapper=ncu).out
        rows = [row for row in csv.reader(output.splitlines()) if "gpu__time_duration.sum" in row]
        runs.append([float(row[-1].replace(",", "")) / 1000 for row in rows])
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def peer(name: str, points: list[str]) -> list[str]:
    """A column: a time for each point, then the seconds that the process took."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "times.json"
        script = Path(__file__).with_name("peer_timers.py")
        start = time.monotonic()
        done = subprocess.run(
            [sys.executable, script, name, output, *points],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.monotonic() - start
        if done.returncode != 0:
            print(f"{name} could not be run: {done.stderr[-600:]}")
            return ["not run"] * (len(points) + 1)
        return [f"{t:.2f}" for t in json.loads(output.read_text())] + [f"{seconds:.1f} s"]


def accuracy(with_peers: bool) -> None:
    copies = sorted((results("run", *COPY) for _ in range(3)), key=lambda run: run.seconds)[1]
    context = copies.context
    print(f"{context['device']['name']}, driver {context['driver']}, {context['compiler']}\n")
    cycles = [round(us * 1000 * context["device"]["clock_ghz"]) for us in SPINS_US]
    sizes = ["-a", f"n={cycles}", "--backend", "gpu"]
    spins = results("run", "spin/baseline", *sizes, suite="benchmarks")

    # The first kernel that a process has profiled reads long, so each list starts with a spare.
    with_spare = ["-a", f"n={[1, *cycles]}", "--backend", "gpu"]
    profiled = nsight(["spin/baseline", "spin/empty", *with_spare], "benchmarks")[2:]
    floor = statistics.median(profiled[1::2])
    with_spare = ["-a", "n[pow2]=[11,12:28:2]", "--backend", "gpu"]
    truth = [
        t - floor for t in profiled[::2] + nsight(["copy/baseline", *with_spare], "worker")[1:]
    ]
    spin_points = [f"spin:{n}" for n in cycles]
    copy_points = [f"copy:{2**e}" for e in EXPONENTS]
    names = [f"spin {us} µs" for us in SPINS_US] + [f"copy 2^{e}" for e in EXPONENTS]
    peers = [
        peer(name, spin_points)[:-1] + peer(name, copy_points)
        for name in ["do_bench", "nvbench"]
        if with_peers
    ]

    rows: list[list[object]] = []
    for i, case in enumerate(spins.cases + copies.cases):
        ours = microseconds(case)
        within = abs(ours - truth[i]) <= max(0.02 * truth[i], 0.3)
        rows.append([names[i], f"{truth[i]:.2f}", f"{ours:.2f}", "yes" if within else "NO"])
        rows[-1] += [f"{1000 * case['measurement']['seconds']:.0f}", *(each[i] for each in peers)]
    total = f"{copies.seconds:.2f} s"
    rows.append(
        ["the nine copies, whole process", "", total, "", "", *(each[-1] for each in peers)]
    )
    header = ["µs", "Nsight Compute, net", "Cuvette", "within 2 % or 0.3 µs", "ms of sampling"]
    print_table(header + (["do_bench", "NVBench"] if with_peers else []), rows)
    method = copies.cases[0]["measurement"]
    print(f"Empty kernel: {floor:.2f} µs in Nsight Compute, {method['floor_ns'] / 1000:.2f} by")
    print(f"{method['timer']}. The copy sweep with all three")
    print(f"variants {results('run', 'copy', *COPY[1:]).seconds:.2f} s.\n")


def hosts() -> None:
    run = results("run", "spin", "--backend", "gpu", suite="benchmarks")
    rows = [[c["variant"], f"{microseconds(c):.2f}", c["measurement"]["timer"]] for c in run.cases]
    print_table(["the same spin, launched by", "µs", "timer"], rows)
    sizes = [14, 18, 22, 25]
    words = ["launched", "-a", f"n[pow2]={sizes}", "--backend", "gpu", "--no-predict"]
    times: dict[str, list[str]] = {}
    for case in results("run", *words, suite="benchmarks").cases:
        times.setdefault(case["variant"], []).append(f"{microseconds(case):.2f}")
    header = ["the same copy, µs", *(f"2^{size}" for size in sizes)]
    print_table(header, [[name, *row] for name, row in times.items()])


def persistence() -> None:
    rows = []
    for cache in ["cold", "warm"]:
        words = ["persisting", "-a", "marked=false,true", "--cache", cache, "--no-predict"]
        cases = results("run", *words, suite="benchmarks").cases
        rows.append([cache, *(f"{microseconds(case):.2f}" for case in cases[1::2])])
    print_table(["reading 16 MiB, µs", "plain", "marked to persist"], rows)


def verdicts() -> None:
    sizing = results("run", "rivals/baseline", "--backend", "gpu", suite="benchmarks").cases[0]
    n = round(sizing["params"]["n"] * 100 / microseconds(sizing))
    run = results("run", "rivals", "-a", f"n={n}", "-a", "trial=[1:100]", suite="benchmarks")
    rows = []
    for variant in ["identical", "one_percent_more"]:
        cases = [case for case in run.cases if case["variant"] == variant]
        found = [case["speedup"]["verdict"] for case in cases]
        ratio = statistics.median(case["speedup"]["median"] for case in cases)
        time_us = statistics.median(microseconds(case) for case in cases)
        counts = [found.count(verdict) for verdict in ["faster", "slower", "cannot tell"]]
        rows.append([variant, f"{time_us:.1f}", f"{1 / ratio:.4f}", *counts])
    print_table(["100 trials", "µs", "time over baseline", "faster", "slower", "cannot tell"], rows)


def tuning() -> None:
    def configuration(case: Case) -> str:
        return f"{case['variant']} " + " ".join(f"{k}={v}" for k, v in case["params"].items())

    space = ["search", "-a", "n=2^28", "-a", "blocksize=[32:1024:32]", "--backend", "gpu"]
    exhaustive = results("run", *space, "--no-predict", suite="benchmarks")
    tuned = results("tune", *space, suite="benchmarks")
    times = {configuration(case): microseconds(case) for case in exhaustive.cases}
    finalists = [case for case in tuned.cases if case["measurement"]["stopped_by"] != "dropped"]
    winners = {
        "run": (exhaustive, min(times, key=lambda name: times[name])),
        "tune": (tuned, configuration(min(finalists, key=microseconds))),
    }
    rows = [
        [name, len(run.cases), f"{run.seconds:.2f}", best, f"{times[best]:.1f}"]
        for name, (run, best) in winners.items()
    ]
    print_table(["command", "configurations", "s", "winner", "its µs in the full search"], rows)


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["peers", "hosts", "persistence", "verdicts", "tuning"]
    if "accuracy" in chosen or "peers" in chosen:
        accuracy("peers" in chosen)
    for part in [hosts, persistence, verdicts, tuning]:
        if part.__name__ in chosen:
            part()
