#!/usr/bin/env python3
"""Sets the gallery's tuned kernels beside CUB, cuBLAS, cudaMemcpy and torch.compile, on a real GPU.

It needs the target apps/worker-gpu, and PyTorch.
"""

import argparse
import functools
import math
import sys
from collections.abc import Iterator
from typing import Any

from harness import microseconds, print_table, results
from torch_peers import Peer, time_compiled

N = 2**28
SIDE = 512
STEPS = 12
# As many rows of each length as make about 2^26 elements.
SHAPES = [
    (2**26 // cols, cols)
    for cols in [1024, 2048, 3000, 4096, 5001, 8192, 12288, 16384, 17000, 30001, 32768, 50257]
]
BY_ROWS = ["softmax", "rmsnorm"]
COMPILED: dict[str, list[Peer]] = {
    "memory": [
        ("copy", (N,)),
        ("difference", (N + 2,)),
        ("radius3", (N + 6,)),
        ("laplace3d", (SIDE + 2,) * 3),
    ],
    "rows": [(name, shape) for name in BY_ROWS for shape in SHAPES],
}
HEADER = ["experiment", "size", "baseline, µs", "optimized, µs", "peer", "µs", "speed-up over it"]

Times = dict[str, float]
failures: list[str] = []
compiled: dict[Peer, float] = {}


@functools.cache
def announce(device: str) -> None:
    print(device, file=sys.stderr, flush=True)


def sweep(name: str, variants: list[str], *axes: str) -> Iterator[tuple[dict[str, Any], Times]]:
    """Each problem with its variants' microseconds. A failure is NaN, and ends nothing."""
    words = [f"{name}/{variant}" for variant in variants]
    words += [word for axis in axes for word in ["-a", axis]]
    run = results("run", *words, "--backend", "gpu", "--no-predict")
    announce(f"{run.context['device']['name']}, CUDA {run.context['runtime']}")
    problem_axes = run.context["experiments"][0]["axes"]
    problems: dict[tuple[object, ...], Times] = {}
    for case in run.cases:
        times = problems.setdefault(tuple(case["params"][axis] for axis in problem_axes), {})
        try:
            time = microseconds(case)
            times[case["variant"]] = min(time, times.get(case["variant"], time))  # of a family
        except RuntimeError as error:
            times[case["variant"]] = math.nan
            failures.append(f"{error} ({case['params']})")
    for values, times in problems.items():
        yield dict(zip(problem_axes, values, strict=True)), times


def measure(name: str, n: int, *others: str) -> Times:
    steps = [f"steps={STEPS}"] if name == "heat3d" else []
    [(_, times)] = sweep(name, ["baseline", "optimized", *others], f"n={n}", *steps)
    return times


def power(n: int) -> str:
    return f"2^{n.bit_length() - 1}"


def row(name: str, size: str, times: Times, peer: str, theirs: float) -> list[str]:
    plain, tuned = times["baseline"], times["optimized"]
    figures = [f"{plain:.1f}", f"{tuned:.1f}", peer, f"{theirs:.1f}", f"{theirs / tuned:.3f}×"]
    return [name, size, *figures]


@functools.cache
def copy_time(n: int) -> float:
    [(_, times)] = sweep("copy", ["memcpy"], f"n={n}")
    return times["memcpy"]


def memory_rows() -> Iterator[list[str]]:
    for name, shape in COMPILED["memory"]:
        n = SIDE**3 if name == "laplace3d" else N
        times = measure(name, n)
        yield row(name, power(n), times, "cudaMemcpy", copy_time(n))
        yield row(name, power(n), times, "torch.compile", compiled.get((name, shape), math.nan))
    for name in ["reduce", "histogram"]:
        times = measure(name, N, "cub")
        yield row(name, power(N), times, "CUB", times["cub"])
    times = measure("transpose", N, "cublas")
    yield row("transpose", power(N), times, "cuBLAS", times["cublas"])
    yield row("transpose", power(N), times, "cudaMemcpy", copy_time(N))


def memory() -> None:
    print_table(HEADER, memory_rows())


def products() -> None:
    def one(name: str, n: int) -> list[str]:
        times = measure(name, n, "cublas")
        return row(name, f"{math.isqrt(n)}²", times, "cuBLAS", times["cublas"])

    problems = [("gemm", 2**e) for e in [20, 22, 24, 26]] + [("matmul", 2**e) for e in [20, 22, 24]]
    print_table(HEADER, (one(*problem) for problem in problems))


def scan() -> None:
    times = measure("scan", N, "cub")
    peers = {"CUB": times["cub"], "cudaMemcpy": copy_time(N)}
    print_table(HEADER, [row("scan", power(N), times, *peer) for peer in peers.items()])


def heat() -> None:
    a_step = {variant: time / STEPS for variant, time in measure("heat3d", SIDE**3).items()}
    size = f"{power(SIDE**3)}, a step of {STEPS}"
    print_table(HEADER, [row("heat3d", size, a_step, "cudaMemcpy", copy_time(SIDE**3))])


def lockstep(shapes: list[tuple[int, int]]) -> str:
    return "rows,cols=" + ",".join(f"({count},{cols})" for count, cols in shapes)


def rows() -> None:
    def each() -> Iterator[list[object]]:
        for name in BY_ROWS:
            variants = ["baseline", "optimized", "memcpy"]
            for problem, times in sweep(name, variants, lockstep(SHAPES)):
                shape, tuned = (problem["rows"], problem["cols"]), times["optimized"]
                peers = [times["baseline"], times["memcpy"], compiled.get((name, shape), math.nan)]
                yield [name, *shape, f"{tuned:.1f}", *(f"{peer / tuned:.3f}×" for peer in peers)]

    over = ["over baseline", "over cudaMemcpy", "over torch.compile"]
    print_table(["experiment", "rows", "columns", "optimized, µs", *over], each())


def baselines() -> None:
    """The other parts have the larger sizes."""
    sizes = [2**20, 2**21, 2**22, 2**24]

    def gains(name: str, axis: str) -> list[str]:
        problems = sweep(name, ["baseline", "optimized"], axis)
        return [f"{times['baseline'] / times['optimized']:.2f}×" for _, times in problems]

    def each() -> Iterator[list[str]]:
        names = ["copy", "difference", "radius3", "strided", "reduce", "histogram", "transpose"]
        for name in [*names, "scan", "laplace3d", "heat3d", "matmul", "gemm"]:
            yield [name, *gains(name, "n=" + ",".join(map(str, sizes)))]
        for name in BY_ROWS:
            for cols in [32, 1024, 32768]:
                shapes = [(n // cols, cols) for n in sizes]
                yield [f"{name}, rows of {cols}", *gains(name, lockstep(shapes))]

    print_table(["optimized over baseline", *map(power, sizes)], each())


PARTS = {part.__name__: part for part in [products, scan, heat, rows, baselines, memory]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--no-torch", action="store_true", help="leave torch.compile out")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(sorted(unknown))}")
    chosen = options.parts or list(PARTS)
    peers = [peer for part in chosen for peer in COMPILED.get(part, [])]
    if peers and not options.no_torch:
        compiled.update(time_compiled(peers))
    for part in chosen:
        try:
            PARTS[part]()
        except RuntimeError as error:
            failures.append(str(error))
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
