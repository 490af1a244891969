"""What a check costs without a GPU: checking.py [OTHER_CUVETTE]

It runs on one core. Another installation's `cuvette`, such as an older release's, is measured
beside this one, on its CPU backend.
"""

import ctypes
import math
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import CUVETTE, print_table

SIZES = {"copy": 2**21, "reduce": 2**21, "matmul": 2**14}

# A thread of the copy runs its first 13 instructions, a store and a return. One of the product adds
# a loop of 8 for each term.
KERNEL = """.version 8.0 .target sm_90 .address_size 64
.entry k(.param .u64 memory) {{
  .reg .b32 i, b, n; .reg .b64 p, q, o; .reg .f32 x, y, s; .reg .pred c;
  ld.param.u64 p, [memory]; mov.u32 i, %tid.x; mov.u32 b, %ctaid.x; mov.u32 n, %ntid.x;
  mad.lo.u32 i, b, n, i; setp.ge.u32 c, i, 4194304; @c bra end; cvta.to.global.u64 p, p;
  mul.wide.u32 o, i, 4; add.u64 q, p, o; add.u64 o, q, 16777216; ld.global.f32 s, [q]; mov.u32 n, 0;
  {} st.global.f32 [o], s; end: ret; }}"""
LOOP = """top: ld.global.f32 x, [p]; ld.global.f32 y, [q]; fma.rn.f32 s, x, y, s; add.u64 p, p, 4;
  add.u64 q, q, 2048; add.u32 n, n, 1; setp.lt.u32 c, n, 512; @c bra top;"""


class Sides(ctypes.Structure):
    _fields_ = [(axis, ctypes.c_uint) for axis in "xyz"]


def unchecked_rate(loop: str, blocks: int, instructions: int) -> str:
    runtime = ctypes.CDLL(str(CUVETTE.with_name("libcuvette-runtime.so")))
    memory, library, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    code = KERNEL.format(loop).encode()
    failed = runtime.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(1 << 25))
    failed |= runtime.cudaMemset(memory, 0x3C, ctypes.c_size_t(1 << 25))
    failed |= runtime.cudaLibraryLoadData(ctypes.byref(library), code, None, None, 0, None, None, 0)
    failed |= runtime.cudaLibraryGetKernel(ctypes.byref(kernel), library, b"k")
    arguments = ctypes.pointer(ctypes.pointer(memory))
    start = time.monotonic()
    failed |= runtime.cudaLaunchKernel(
        kernel, Sides(blocks, 1, 1), Sides(256, 1, 1), arguments, ctypes.c_size_t(0), None
    )
    if failed | runtime.cudaDeviceSynchronize():
        raise RuntimeError("the kernel did not run")
    return f"{256 * blocks * instructions / (time.monotonic() - start) / 1e9:.1f}"


def cost(words: list[object]) -> tuple[float, int]:
    """Seconds, and the most bytes that any of its processes held."""
    start = time.monotonic()
    process = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{words} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024


def check_row(program: object, backend: str, name: str, n: int) -> list[str]:
    def check(size: int) -> tuple[float, int]:
        words = [program, "check", f"{name}/baseline", "-a", f"n={size}", "--backend", backend]
        return cost([*words, "--timeout", 3600, "-q"])

    _, idle_bytes = check(1)
    seconds, most_bytes = check(n)
    # The product reads two numbers for each of its terms.
    units = 2 * math.isqrt(n) ** 3 if name == "matmul" else n
    each = f"{seconds / units * 1e9:.0f} ns {'an access' if name == 'matmul' else 'a thread'}"
    return [f"{n:,}", f"{seconds:.2f} s", each, f"{(most_bytes - idle_bytes) / n:.0f}"]


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    checkers = [("ptx", CUVETTE, "ptx"), ("cpu", CUVETTE, "cpu")]
    checkers += [("other", Path(other), "cpu") for other in sys.argv[1:]]
    print_table(
        ["Kernel", "Checker", "n", "Time", "Each", "Bytes an element"],
        (
            [name, label, *check_row(program, backend, name, factor * n)]
            for name, n in SIZES.items()
            for label, program, backend in checkers
            for factor in [1, 10]
        ),
    )
    print_table(
        ["Unchecked", "10^9 thread-instructions a second"],
        [
            ["copy", unchecked_rate("", 16384, 15)],
            ["product", unchecked_rate(LOOP, 1024, 15 + 8 * 512)],
        ],
    )
