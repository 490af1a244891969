"""Times the benchmark's kernels with a peer, at its defaults, and writes microseconds as JSON.

peer_timers.py do_bench|nvbench OUTPUT KERNEL:N...
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy

# The kernels of experiments/copy.cu and spin.cu, without Cuvette's types.
SOURCE = """
extern "C" __global__ void copy(const float* in, float* out, size_t n) {
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}
extern "C" __global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {}
}
"""


def launcher(point: str) -> Callable[[], None]:
    name, size = point.split(":")
    n = int(size)
    kernel = cupy.RawKernel(SOURCE, name)
    if name == "spin":
        grid, block, arguments = 1, 1, [cupy.int64(n)]
    else:
        data = cupy.random.uniform(-1, 1, n, dtype=cupy.float32)
        grid, block, arguments = (n + 255) // 256, 256, [data, cupy.empty_like(data), cupy.int64(n)]

    def launch() -> None:
        kernel((grid,), (block,), tuple(arguments))

    launch()
    cupy.cuda.runtime.deviceSynchronize()
    return launch


def with_do_bench(points: list[str]) -> list[float]:
    from triton.testing import do_bench

    return [1000 * do_bench(launcher(point), return_mode="median") for point in points]


def with_nvbench(points: list[str], scratch: Path) -> list[float]:
    from cuda import bench

    def measure(state: Any) -> None:
        launch = launcher(state.get_string("point"))

        def on_its_stream(where: Any) -> None:
            with cupy.cuda.ExternalStream(where.get_stream().addressof()):
                launch()

        state.exec(on_its_stream)

    bench.register(measure).add_string_axis("point", points)
    bench.run_all_benchmarks(["nvbench", "--json", str(scratch)])
    states = json.loads(scratch.read_text(encoding="utf-8"))["benchmarks"][0]["states"]
    return [
        1e6 * float(summary["data"][0]["value"])
        for state in states
        for summary in state["summaries"]
        if summary["tag"] == "nv/cold/time/gpu/mean"
    ]


if __name__ == "__main__":
    output, wanted = Path(sys.argv[2]), sys.argv[3:]
    times = with_do_bench(wanted) if sys.argv[1] == "do_bench" else with_nvbench(wanted, output)
    output.write_text(json.dumps(times), encoding="utf-8")
