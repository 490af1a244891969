#!/usr/bin/env python3
"""Sets the gallery's tuned kernels beside CUB, cuBLAS, cudaMemcpy and torch.compile, on a real GPU.

It needs the target apps/worker-gpu, and PyTorch.
"""

import statistics
from collections.abc import Callable

import torch
from harness import Case, microseconds, print_table, results

N = 2**28
SIDE = 512


def copy(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


def difference(x: torch.Tensor) -> torch.Tensor:
    return x[2:] - x[:-2]


def radius3(x: torch.Tensor) -> torch.Tensor:
    at = [x[k : k + N] for k in range(7)]
    return (at[0] + at[6] + 2 * (at[1] + at[5]) + 3 * (at[2] + at[4]) + 4 * at[3]) / 16


def laplace3d(u: torch.Tensor) -> torch.Tensor:
    low, mid, high = slice(0, -2), slice(1, -1), slice(2, None)
    along_x = u[mid, mid, low] + u[mid, mid, high]
    along_y = u[mid, low, mid] + u[mid, high, mid]
    return along_x + along_y + u[low, mid, mid] + u[high, mid, mid] - 6 * u[mid, mid, mid]


def compiled(function: Callable[[torch.Tensor], torch.Tensor], *shape: int) -> float:
    """Microseconds as Cuvette takes them: by CUPTI, after L2 is flushed, less an empty kernel."""
    data = torch.rand(shape, device="cuda")
    flusher = torch.zeros(2**26, device="cuda")
    fast = torch.compile(function, dynamic=False)
    fast(data)

    def device_time(work: Callable[[], object]) -> float:
        flusher.sum()
        torch.cuda.synchronize()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            work()
            torch.cuda.synchronize()
        return float(sum(event.device_time_total for event in profile.key_averages()))

    floor = statistics.median(device_time(lambda: torch.cuda._sleep(0)) for _ in range(9))
    return statistics.median(device_time(lambda: fast(data)) for _ in range(15)) - floor


def measure(experiment: str, *axes: str) -> dict[str, Case]:
    return results("run", experiment, *axes, "--backend", "gpu", "--no-predict").by_variant()


def main() -> None:
    names = ["copy", "difference", "radius3", "reduce", "histogram", "transpose"]
    runs = {name: measure(name, "-a", f"n={N}") for name in names}
    runs |= {"laplace3d": measure("laplace3d", "-a", f"n={SIDE**3}"), "matmul": measure("matmul")}
    memcpy = microseconds(runs["copy"]["memcpy"])
    same_bytes = microseconds(measure("copy/memcpy", "-a", f"n={SIDE**3}")["memcpy"])
    peers = [
        ("copy", "cudaMemcpy", memcpy),
        ("copy", "torch.compile", compiled(copy, N)),
        ("difference", "cudaMemcpy", memcpy),
        ("difference", "torch.compile", compiled(difference, N + 2)),
        ("radius3", "cudaMemcpy", memcpy),
        ("radius3", "torch.compile", compiled(radius3, N + 6)),
        ("laplace3d", "cudaMemcpy", same_bytes),
        ("laplace3d", "torch.compile", compiled(laplace3d, *[SIDE + 2] * 3)),
        ("reduce", "CUB", microseconds(runs["reduce"]["cub"])),
        ("histogram", "CUB", microseconds(runs["histogram"]["cub"])),
        ("transpose", "cuBLAS", microseconds(runs["transpose"]["cublas"])),
        ("transpose", "cudaMemcpy", memcpy),
        ("matmul", "cuBLAS", microseconds(runs["matmul"]["cublas"])),
    ]
    rows = []
    for name, peer, theirs in peers:
        plain, tuned = (microseconds(runs[name][which]) for which in ["baseline", "optimized"])
        rows.append(
            [name, f"{plain:.1f}", f"{tuned:.1f}", peer, f"{theirs:.1f}", f"{theirs / tuned:.3f}×"]
        )
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print_table(
        ["experiment", "baseline, µs", "optimized, µs", "peer", "µs", "speed-up over it"], rows
    )


if __name__ == "__main__":
    main()
