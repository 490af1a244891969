"""The operands of the instruction suite: edge values against each other, and then random ones."""

import functools
import random
import struct

CASES = 1024
# Exponent and fraction bits.
FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52), "tf32": (8, 23)}
FORMATS |= {"e4m3": (4, 3), "e5m2": (5, 2)}
# Words whose values lie in a range.
RANGES = {"count": 72, "byte": 256, "lane": 32, "index": 48}
# Floats from an interval.
INTERVALS = {"angle": (-6.28, 6.28), "unit": (-1.5, 2.5), "texel": (-3, 16), "direction": (-1, 1)}


def bits_of(kind):
    if kind.endswith("x2"):
        return 2 * bits_of(kind[:-2])
    if kind in FORMATS:
        return 1 + sum(FORMATS[kind])
    return int(kind[1:]) if kind[1:].isdigit() else 32


def float_bits(value):
    return struct.unpack("I", struct.pack("f", value))[0]


def edges(kind):
    width = bits_of(kind)
    if kind in FORMATS:
        exponent, fraction = FORMATS[kind]
        one, infinity = ((1 << exponent - 1) - 1) << fraction, ((1 << exponent) - 1) << fraction
        half_unit = 1 << fraction - 1
        sizes = [0, 1, 2 * half_unit - 1, 2 * half_unit, one - 2 * half_unit, one - 1, one, one + 1]
        sizes += [one + half_unit, infinity - 1, infinity, infinity + half_unit]
        return sizes + [size | 1 << width - 1 for size in sizes] + [infinity + 1]
    if kind in RANGES:
        return [0, 1, 7, 8, 15, 16, 24, 31] + ([32, 33, 63, 64, 71] if kind == "count" else [])
    if kind in INTERVALS:
        low, high = INTERVALS[kind]
        return [
            float_bits(x / 4)
            for x in range(-12, 13)
            if low <= x / 4 <= high and (x or kind != "direction")
        ]
    top = 1 << width - 1
    values = [0, 1, 2, 3, 127, 128, 255, 256, 32767, 32768, 65535, 1 << 23, (1 << 24) + 1, 1 << 31]
    values += [top - 1, top, top + 1, -1, -2, -128, -129, -32769]
    return list(dict.fromkeys(value % (1 << width) for value in values))


def draw(kind, source):
    width = bits_of(kind)
    if kind.endswith("x2"):
        halves = [
            source.choice([draw(kind[:-2], source), source.choice(edges(kind[:-2]))]) for _ in "ab"
        ]
        return halves[0] | halves[1] << width // 2
    if kind in RANGES:
        return source.randrange(RANGES[kind])
    if kind in INTERVALS:
        return float_bits(source.uniform(*INTERVALS[kind]))
    bits = source.getrandbits(width)
    if kind not in FORMATS:
        return (
            (bits >> source.randrange(width)) * source.choice([1, 1, -1]) % (1 << width)
            if source.random() < 0.6
            else bits
        )
    # Sizes at which sums interact and narrower types end, and fractions that end early, for ties.
    exponent, fraction = FORMATS[kind]
    reach = source.choice([2, 10, 34, 66, 160, 2000])
    field = min(
        max((1 << exponent - 1) - 1 + source.randint(-reach, reach), 0), (1 << exponent) - 2
    )
    cut = source.choice([0, source.randrange(fraction + 1)])
    return bits & 1 << width - 1 | field << fraction | bits % (1 << fraction) >> cut << cut


@functools.cache
def operands(kinds):
    """Four words of 64 bits for each case."""
    source = random.Random(" ".join(kinds))
    firsts, seconds = (edges(kinds[i]) if i < len(kinds) else [0] for i in range(2))
    words = []
    for case in range(CASES):
        row = [draw(kind, source) for kind in kinds]
        if case < len(firsts) * len(seconds) and kinds and not kinds[0].endswith("x2"):
            row[:2] = [firsts[case % len(firsts)], seconds[case // len(firsts)]][: len(kinds)]
            if len(kinds) > 2 and case % 2 == 0:
                row[2] = source.choice(edges(kinds[2]))
        words += (row + [0] * 4)[:4]
    return struct.pack(f"{len(words)}Q", *words)
