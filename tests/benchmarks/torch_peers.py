"""What torch.compile makes of the gallery's experiments, timed as Cuvette times its own."""

import ctypes
import functools
import multiprocessing
import os
import statistics
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

Peer = tuple[str, tuple[int, ...]]  # an experiment, and the shape of its input
Tensor = Any  # only the processes that compile import PyTorch, which takes seconds
LAUNCHES = 40


def nothing() -> None:
    pass


def copy(x: Tensor) -> Tensor:
    return x.clone()


def difference(x: Tensor) -> Tensor:
    return x[2:] - x[:-2]


def radius3(x: Tensor) -> Tensor:
    at = [x[k : k + len(x) - 6] for k in range(7)]
    return (at[0] + at[6] + 2 * (at[1] + at[5]) + 3 * (at[2] + at[4]) + 4 * at[3]) / 16


def laplace3d(u: Tensor) -> Tensor:
    low, mid, high = slice(0, -2), slice(1, -1), slice(2, None)
    along_x = u[mid, mid, low] + u[mid, mid, high]
    along_y = u[mid, low, mid] + u[mid, high, mid]
    return along_x + along_y + u[low, mid, mid] + u[high, mid, mid] - 6 * u[mid, mid, mid]


def softmax(x: Tensor) -> Tensor:
    return x.softmax(-1)


def rmsnorm(x: Tensor, weight: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + 1e-5).rsqrt() * weight


FUNCTIONS = {
    each.__name__: each for each in [copy, difference, radius3, laplace3d, softmax, rmsnorm]
}


def time_share(peers: list[Peer], all_compiled: threading.Barrier, gpu: Any) -> dict[Peer, float]:
    """Median microseconds by CUPTI, after L2 is flushed, less an empty kernel's."""
    try:
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        import torch
        import triton

        flusher = torch.zeros(2**26, device="cuda")
        driver = ctypes.CDLL("libcuda.so.1")

        def activities(work: Callable[[], object]) -> dict[str, list[float]]:
            cuda = torch.profiler.ProfilerActivity.CUDA
            with torch.profiler.profile(activities=[cuda], acc_events=True) as profile:
                for _ in range(LAUNCHES):
                    # Triton marks lines to be evicted last, and those might outlive the flush.
                    if status := driver.cuCtxResetPersistingL2Cache():
                        raise RuntimeError(f"cuCtxResetPersistingL2Cache gave error {status}")
                    flusher.sum()
                    work()
                    torch.cuda.synchronize()
            times: dict[str, list[float]] = {}
            for event in profile.events():
                times.setdefault(event.key, []).append(event.device_time_total)
            return times

        of_flushing = activities(lambda: None)

        def device_time(work: Callable[[], object]) -> float:
            own = [times for key, times in activities(work).items() if key not in of_flushing]
            return sum(statistics.median(times) * len(times) for times in own) / LAUNCHES

        empty = functools.partial(triton.jit(nothing)[(1,)], num_warps=1)
        empty()
        launches = {}
        for name, shape in peers:
            shapes = [shape, shape[-1:]] if name == "rmsnorm" else [shape]
            inputs = [torch.rand(each, device="cuda") for each in shapes]
            fast = torch.compile(FUNCTIONS[name], dynamic=False)
            launches[name, shape] = functools.partial(fast, *inputs)
            launches[name, shape]()
        torch.cuda.synchronize()
    except BaseException:
        all_compiled.abort()
        raise
    if all_compiled.wait() == 0:
        print(f"PyTorch {torch.__version__}", file=sys.stderr, flush=True)
    with gpu:
        floor = device_time(empty)
        return {peer: device_time(launch) - floor for peer, launch in launches.items()}


def time_compiled(peers: list[Peer]) -> dict[Peer, float]:
    """Compiles side by side, since each takes seconds, and then times one after another."""
    count = min(len(peers), len(os.sched_getaffinity(0)))
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(count, context) as pool:
        shared = manager.Barrier(count), manager.Lock()
        shares = [pool.submit(time_share, peers[i::count], *shared) for i in range(count)]
        return {peer: time for share in shares for peer, time in share.result().items()}
