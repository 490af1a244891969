#!/usr/bin/env python3
"""Holds 'cuvette predict' against a GPU's times and counters, and against Nsight Compute.

predicting.py MACHINE FOLDER [FILE.cu...]

MACHINE is the profile of this GPU. The files have one launch a variant, and are those in ordinary/
by default. Measurements stay in FOLDER; if they are there already, it needs no GPU. Those kernels
had no part in making the model. Whoever changes the model to suit them must write new ones.
It needs the targets apps/cuvette, core/libcuvette-all.a and core/libcuvette-ptx-all.a.
"""

import json
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nsight
from harness import Case, cuvette, key, microseconds, print_table, results

HERE = Path(__file__).resolve().parent
COUNTERS = {
    "sectors": ("l1tex__t_sectors_pipe_lsu_mem_global", 0.05),
    "requests": ("l1tex__t_requests_pipe_lsu_mem_global", 0.05),
    "wavefronts": ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op", 0.05),
    "instructions": ("smsp__inst_executed", 0.15),
}
WAITING = {"latency", "dispatch", "launch", "atomics"}
IDLE_BELOW = 60  # percent; where no unit is busier, Nsight Compute speaks of latency


@dataclass
class Kernel:
    name: str
    measured: Case
    guess: Case
    shares: dict[str, float]

    def error(self, field: str = "time_ns") -> float:
        return float(self.guess[field]) / 1000 / microseconds(self.measured) - 1

    def is_in_range(self) -> bool:
        return self.error("low_ns") <= 0 <= self.error("high_ns")

    def counter_error(self, prefix: str) -> float:
        real, emulated = (
            sum(value for name, value in counters.items() if name.startswith(prefix))
            for counters in [self.measured["counters"], self.guess["counters"]]
        )
        return emulated / real - 1 if real > 0 else float(emulated > 0)

    def counts_right(self, names: Sequence[str]) -> bool:
        return all(abs(self.counter_error(COUNTERS[n][0])) <= COUNTERS[n][1] for n in names)

    def busiest(self) -> str:
        return max(self.shares, key=lambda unit: self.shares[unit])

    def names_busiest(self, field: str) -> bool:
        unit = str(self.guess[field])
        return nsight.COUNTED_AS.get(unit, unit) == self.busiest()

    def has_right_limiter(self) -> bool:
        if self.guess["limiter"] in WAITING:
            return self.shares[self.busiest()] < IDLE_BELOW
        return self.names_busiest("limiter")


def percent(share: float) -> str:
    return f"{100 * share:+.0f} %"


def print_kernels(kernels: Sequence[Kernel]) -> None:
    rows = [
        [
            each.name,
            f"{microseconds(each.measured):.1f}",
            percent(each.error()) + ("" if each.is_in_range() else ", out of range"),
            percent(each.error("roofline_ns")),
            each.guess["limiter"],
            each.guess["busiest"],
            f"{each.busiest()} {each.shares[each.busiest()]:.0f} %",
            *(percent(each.counter_error(prefix)) for prefix, _ in COUNTERS.values()),
        ]
        for each in sorted(kernels, key=lambda each: -abs(each.error()))
    ]
    header = ["kernel", "µs", "error", "the roofline's", "limiter", "busiest", "Nsight's busiest"]
    print_table([*header, *COUNTERS], rows)


def print_summary(kernels: Sequence[Kernel]) -> None:
    rows = []
    for name, field in {"predict": "time_ns", "the roofline": "roofline_ns"}.items():
        errors = [abs(each.error(field)) for each in kernels]
        figures = [statistics.mean(errors), statistics.median(errors), max(errors)]
        rows.append([name, *(f"{100 * share:.1f} %" for share in figures)])
    print_table(["error of", "mean", "median", "worst"], rows)
    tests: dict[str, Callable[[Kernel], bool]] = {
        "the range holds the time": Kernel.is_in_range,
        "the busiest unit is Nsight's": lambda each: each.names_busiest("busiest"),
        "the limiter is that, or a wait where no unit is busy": Kernel.has_right_limiter,
        "all four counters are close": lambda each: each.counts_right(list(COUNTERS)),
    }
    counts: list[list[object]] = [[name, sum(map(test, kernels))] for name, test in tests.items()]
    counts += [[n, sum(each.counts_right([n]) for each in kernels)] for n in COUNTERS]
    print_table(["", f"of {len(kernels)} kernels"], counts)


def judge_kernels(machine: str, folder: Path, files: Sequence[object]) -> None:
    timed, profiled = folder / "run.json", folder / "nsight.csv"
    if not timed.exists():
        cuvette("run", *files, "--backend", "gpu", "--counters", "default", "--json", timed)
    if not profiled.exists():
        nsight.profile(files, profiled)
    run = json.loads(timed.read_text())
    print(f"{run['context']['device']['name']}, driver {run['context']['driver']}\n")
    predicted = results("predict", *files, "--machine", machine, "--backend", "ptx")
    guesses = {key(case): case["prediction"] for case in predicted.cases}
    shares = nsight.busy_shares(profiled)
    names = [f"{case['experiment']}/{case['variant']}" for case in run["cases"]]
    kernels = [
        Kernel(name, case, guesses[key(case)], shares[name])
        for name, case in zip(names, run["cases"], strict=True)
    ]
    print_kernels(kernels)
    print_summary(kernels)


def judge_ranking(machine: str, folder: Path) -> None:
    words = [HERE / "tilings.cu", "*/tiled"]
    timed = folder / "tilings.json"
    if not timed.exists():
        cuvette("run", *words, "--backend", "gpu", "--no-predict", "--json", timed)
    cases = json.loads(timed.read_text())["cases"]
    times = {key(case): microseconds(case) for case in cases if case["time_ns"]}
    ranked = results("tune", *words, "--machine", machine, "--backend", "ptx").cases
    ranked = sorted((case for case in ranked if key(case) in times), key=microseconds)
    best = min(times.values())
    gaps = [min(times[key(case)] for case in ranked[:count]) / best - 1 for count in [1, 5]]
    error = statistics.median(abs(microseconds(case) / times[key(case)] - 1) for case in ranked)
    header = ["tilings", "best, µs", "the model's first", "best of its first five", "median error"]
    figures = [f"{100 * share:.1f} %" for share in [*gaps, error]]
    print_table(header, [[len(times), f"{best:.1f}", *figures]])


if __name__ == "__main__":
    kept = Path(sys.argv[2])
    kept.mkdir(exist_ok=True)
    judge_kernels(sys.argv[1], kept, sys.argv[3:] or sorted((HERE / "ordinary").glob("*.cu")))
    judge_ranking(sys.argv[1], kept)
