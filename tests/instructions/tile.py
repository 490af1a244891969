"""A form that a whole warp, warpgroup or cluster executes, with its kernel and its operands."""

import functools
import random
import struct
from dataclasses import dataclass

from form import opcodes_in
from operands import FORMATS, bits_of, edges

THREADS = 128
BLOCKS = 12
SECTION = 16384  # a block's bytes of each operand
HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n"
# For each block: the middle and the reach of its exponents, and its shares of zeros and of edge
# values. The middle is a share of the largest exponent.
STYLES = [
    (0, 0, 0, 0),
    (0, 4, 0, 0),
    (0, 2, 0, 0.3),
    (-0.55, 3, 0.5, 0),
    (0, 12, 0.3, 0),
    (0, 40, 0.8, 0),
    (0, 2000, 0.5, 0),
    (0, 3, 0.1, 0.02),
    (0, 3, 0.97, 0),
    (-0.53, 6, 0.2, 0),
    (-1, 3, 0.2, 0),
    (0.49, 1, 0.2, 0),
]


@dataclass(frozen=True)
class TensorMap:
    """The arguments of cuTensorMapEncodeTiled. The tensor lies over operand a, or the results."""

    data_type: int
    sides: tuple
    strides: tuple
    box: tuple
    steps: tuple
    swizzle: int = 0
    fill: int = 0
    over_results: bool = False


@dataclass(frozen=True)
class Tile:
    """`body` reads its block's operands at [a], [b] and [c], and writes `size` bytes at [out]. It
    has the registers tid, block, t, u, v, p, q, wide, far and map, r0 to r255, and d0 to d31."""

    name: str
    body: str
    kinds: tuple
    size: int
    directives: str = ""
    tensor: TensorMap | None = None

    def kernel(self, number):
        lines = [
            f".entry k{number}(.param .align 64 .b8 tensor[128], .param .u64 to_a,",
            f".param .u64 to_b, .param .u64 to_c, .param .u64 to_out) {self.directives} {{",
            ".reg .b32 tid, block, t, u, v, r<256>; .reg .pred p, q;",
            ".reg .b64 a, b, c, out, wide, far, map, d<32>;",
            "mov.u32 tid, %tid.x; mov.u32 block, %ctaid.x;",
            "mov.u64 map, tensor; cvta.param.u64 map, map;",
        ]
        for name, size in [("a", SECTION), ("b", SECTION), ("c", SECTION), ("out", self.size)]:
            lines.append(
                f"ld.param.u64 {name}, [to_{name}]; mad.wide.u32 {name}, block, {size}, {name};"
            )
        return " ".join([*lines, self.body, "ret; }\n"])

    def opcodes(self):
        return opcodes_in(self.body)


def module(tiles):
    return HEADER + "".join(tile.kernel(number) for number, tile in enumerate(tiles))


def draw_real(kind, style, is_sum, source):
    middle, reach, zeros, specials = style
    exponent, fraction = FORMATS[kind]
    bias, chance = (1 << exponent - 1) - 1, source.random()
    sign = source.getrandbits(1) << exponent + fraction
    if chance < zeros:
        return sign
    if chance < zeros + specials:
        return source.choice(edges(kind))
    field = bias + round(middle * bias * (2 if is_sum else 1)) + source.randint(-reach, reach)
    return sign | min(max(field, 0), 2 * bias) << fraction | source.getrandbits(fraction)


@functools.cache
def operand(kind, place):
    """For all blocks. Sums of integers lie near their limits in every other block."""
    source = random.Random(f"{kind} {place}")
    if kind == "s32":
        near = [[0], [2**31]] * (BLOCKS // 2)
        words = [
            (source.choice(each) + source.randint(-50000, 50000)) % 2**32
            for each in near
            for _ in range(SECTION // 4)
        ]
        return struct.pack(f"{len(words)}I", *words)
    if kind not in FORMATS:
        return source.randbytes(BLOCKS * SECTION)
    size = bits_of(kind) // 8
    return b"".join(
        draw_real(kind, style, place == 2, source).to_bytes(size, "little")
        for style in STYLES
        for _ in range(SECTION // size)
    )


def registers(first, count, bank="r"):
    return "{" + ", ".join(f"{bank}{first + i}" for i in range(count)) + "}"


def take(section, first, count, bank="r"):
    """Loads registers from the thread's 128 bytes of an operand."""
    size = 8 if bank == "d" else 4
    loads = (
        f"ld.global.b{8 * size} {bank}{first + i}, [wide+{size * i % 128}];" for i in range(count)
    )
    return f"mad.wide.u32 wide, tid, 128, {section}; {' '.join(loads)}"


def give(first, count, bank="r"):
    size = 8 if bank == "d" else 4
    stores = (f"st.global.b{8 * size} [wide+{size * i}], {bank}{first + i};" for i in range(count))
    return f"mad.wide.u32 wide, tid, {size * count}, out; {' '.join(stores)}"


def stage(section, array, size):
    """Declares a shared array, and fills it from an operand."""
    moves = (
        f"ld.global.v4.b32 {registers(252, 4)}, [wide+{at}]; "
        f"st.shared.v4.b32 [t+{at}], {registers(252, 4)};"
        for at in range(0, size, 16 * THREADS)
    )
    return (
        f".shared .align 1024 .b8 {array}[{size}]; mad.wide.u32 wide, tid, 16, {section}; "
        f"mov.u32 t, {array}; mad.lo.u32 t, tid, 16, t; {' '.join(moves)} "
        "fence.proxy.async; bar.sync 0;"
    )


def unstage(array, size):
    moves = (
        f"ld.shared.v4.b32 {registers(252, 4)}, [t+{at}]; "
        f"st.global.v4.b32 [wide+{at}], {registers(252, 4)};"
        for at in range(0, size, 16 * THREADS)
    )
    return (
        f"bar.sync 0; mad.wide.u32 wide, tid, 16, out; mov.u32 t, {array}; "
        f"mad.lo.u32 t, tid, 16, t; {' '.join(moves)}"
    )
