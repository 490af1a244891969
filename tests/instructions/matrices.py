"""The forms of the tensor cores: mma, wmma, wgmma, and the loads and stores of matrices."""

import itertools
import re

from form import spellings
from operands import bits_of
from tile import SECTION, THREADS, Tile, give, registers, stage, take, unstage

BYTES = ("b8",) * 3
PRODUCTS = [
    "m16n8k{8,16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}",
    "m16n8k{4,8}.row.col.f32.tf32.tf32.f32",
    "m16n8k{16,32}.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32",
    "m16n8k{16,32}.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16",
    "{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8,u8}.{s8,u8}.s32",
    "{m8n8k32,m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{s4.s4,u4.u4,s4.u4}.s32",
    "{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{and,xor}.popc",
    "{m8n8k4,m16n8k4,m16n8k8,m16n8k16}.row.col{,.rn,.rz,.rm,.rp}.f64.f64.f64.f64",
]
WMMA_SHAPES = ["m16n16k16", "m8n32k16", "m32n8k16"]
# The factors, their shapes and the types of their sums.
WMMA_KINDS = [
    ("f16", WMMA_SHAPES, ["f16", "f32"]),
    ("bf16", WMMA_SHAPES, ["f32"]),
    *[(kind, WMMA_SHAPES, ["s32"]) for kind in ["s8", "u8"]],
    ("tf32", ["m16n16k8"], ["f32"]),
    ("f64", ["m8n8k4"], ["f64"]),
    *[(kind, ["m8n8k32"], ["s32"]) for kind in ["s4", "u4"]],
    ("b1", ["m8n8k128"], ["s32"]),
]
SWIZZLES = {0: 0, 128: 1, 64: 2, 32: 3}


def sides(text):
    return tuple(map(int, re.search(r"m(\d+)n(\d+)k(\d+)", text).groups()))


def count_of(elements, kind):
    """The registers that a lane needs for its share of a warp's elements."""
    return elements * bits_of(kind) // (32 * (64 if kind == "f64" else 32))


def warp_products():
    for form in itertools.chain(*map(spellings, PRODUCTS)):
        m, n, k = sides(form)
        _, *kinds = re.findall(r"\.([a-z]+\d\w*)", form)
        bank = "d" if kinds[2] == "f64" else "r"
        counts = [count_of(*each) for each in zip([m * k, k * n, m * n], kinds, strict=True)]
        lists = [registers(8 * i, count, bank) for i, count in enumerate(counts)]
        body = [take("abc"[i], 8 * i, count, bank) for i, count in enumerate(counts)]
        body += [f"mma.sync.aligned.{form} {registers(24, counts[2], bank)}, {', '.join(lists)};"]
        body += [give(24, counts[2], bank)]
        size = THREADS * counts[2] * (8 if bank == "d" else 4)
        yield Tile(f"mma.{form}", " ".join(body), tuple(kinds), size)


def fragment(which, shape, kind):
    """Its registers, and their bytes in all threads. Factors in halves always take eight."""
    m, n, k = sides(shape)
    count = count_of({"a": m * k, "b": k * n}.get(which, m * n), kind)
    count = 8 if kind == "f16" and which in "ab" else count
    bank = "d" if kind == "f64" else "r"
    return (8 * "abcd".index(which), count, bank), THREADS * count * (8 if bank == "d" else 4)


def load_fragment(which, layout, shape, kind, space=".global", with_stride=True):
    """Each warp has a quarter of the operand, in lines of 128 bytes."""
    stride = f", {1024 // bits_of(kind)}" if with_stride else ""
    start = "mov.u64 wide, tile;" if space == ".shared" else f"mov.u64 wide, {which};"
    return (
        f"shr.u32 t, tid, 5; {start} mad.wide.u32 wide, t, 4096, wide; "
        f"wmma.load.{which}.sync.aligned.{layout}.{shape}{space}.{kind} "
        f"{registers(*fragment(which, shape, kind)[0])}, [wide]{stride};"
    )


def fragment_moves():
    for factor, shapes, sums in WMMA_KINDS:
        matrices = [("a", factor), ("b", factor), *[("c", each) for each in sums]]
        for shape, layout, (which, kind) in itertools.product(shapes, ["row", "col"], matrices):
            if bits_of(kind) < 8 and layout != {"a": "row", "b": "col"}[which]:
                continue
            held, size = fragment(which, shape, kind)
            for space, with_stride in [(".global", True), (".shared", False), ("", True)]:
                if space == "" and shape != "m16n16k16":
                    continue
                body = stage(which, "tile", SECTION) if space == ".shared" else ""
                body += load_fragment(which, layout, shape, kind, space, with_stride) + give(*held)
                yield Tile(f"wmma.load.{which}.{layout}.{shape}{space}.{kind}", body, BYTES, size)
            for stride in [f", {1024 // bits_of(kind)}", ""] if which == "c" else []:
                body = (
                    f"{take('c', *held)} shr.u32 t, tid, 5; mad.wide.u32 wide, t, 4096, out; "
                    f"wmma.store.d.sync.aligned.{layout}.{shape}.global.{kind} [wide], "
                    f"{registers(*held)}{stride};"
                )
                name = f"wmma.store.{layout}.{shape}.{kind}{'/stride' if stride else ''}"
                yield Tile(name, body, BYTES, SECTION)


def fragment_products():
    for factor, shapes, sums in WMMA_KINDS:
        layouts = spellings("row.col" if bits_of(factor) < 8 else "{row,col}.{row,col}")
        for shape, layout, result, addend in itertools.product(shapes, layouts, sums, sums):
            types = (
                f"{result}.{addend}" if factor == "f16" else f"{result}{f'.{factor}' * 2}.{addend}"
            )
            pattern = {
                "b1": "{xor,and}.popc.sync.aligned.@.#",
                "f64": "sync.aligned.@{,.rn,.rz,.rm,.rp}.#",
            }.get(factor, "sync.aligned.@.#" + ("{,.satfinite}" if result == "s32" else ""))
            kinds = (factor, factor, addend)
            orders = [*layout.split("."), "row"]
            loads = [load_fragment("abc"[i], orders[i], shape, kinds[i]) for i in range(3)]
            lists = [
                fragment(w, shape, kind)[0]
                for w, kind in zip("dabc", (result, *kinds), strict=True)
            ]
            for form in spellings(pattern.replace("@", f"{layout}.{shape}").replace("#", types)):
                product = f"wmma.mma.{form} {', '.join(registers(*each) for each in lists)};"
                body = " ".join([*loads, product, give(*lists[0])])
                yield Tile(f"wmma.mma.{form}", body, kinds, fragment("d", shape, result)[1])


def matrix_moves():
    row = "mul.lo.u32 u, tid, 592; and.b32 u, u, 2047; mov.u32 t, tile; add.u32 u, u, t;"
    generic = "cvt.u64.u32 far, u; cvta.shared.u64 far, far;"
    for form in spellings("m8n8.{x1,x2,x4}{,.trans}{,.shared,.shared::cta}.b16"):
        count = int(form[6])
        start = f"{stage('a', 'tile', 2048)} {row} {generic}"
        place, held = "[u]" if "shared" in form else "[far]", registers(0, count)
        load = f"{start} ldmatrix.sync.aligned.{form} {held}, {place}; {give(0, count)}"
        yield Tile(f"ldmatrix.{form}", load, BYTES, 4 * THREADS * count)
        store = f"{start} {take('b', 0, count)} stmatrix.sync.aligned.{form} {place}, {held};"
        yield Tile(f"stmatrix.{form}", store + unstage("tile", 2048), BYTES, 2048)
    turn = f"{take('a', 0, 1)} movmatrix.sync.aligned.m8n8.trans.b16 r1, r0; {give(1, 1)}"
    yield Tile("movmatrix", turn, BYTES, 4 * THREADS)


def descriptor(register, array, swizzle=0, leading=128, stride=256, start=0, base=0):
    fields = leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | SWIZZLES[swizzle] << 62
    return (
        f"mov.u32 t, {array}; add.u32 t, t, {start}; shr.u32 t, t, 4; cvt.u64.u32 {register}, t; "
        f"or.b64 {register}, {register}, {fields:#x};"
    )


def group_product(types, n=24, in_registers=False, adds=1, signs="1, 1", turns="0, 0", **layout):
    result, *factors = re.findall(r"\b[a-z]+\d\w*", types)
    count = count_of(16 * n, result)
    options = [] if result == "s32" else [signs]
    if factors[0] in ("f16", "bf16"):
        options.append(turns[-1] if in_registers else turns)
    shape = f"m64n{n}k{256 // bits_of(factors[0])}"
    first = registers(200, 4) if in_registers else "d0"
    body = (
        f"{stage('a', 'left', SECTION)} {stage('b', 'right', SECTION)} "
        f"{descriptor('d0', 'left', **layout)} {descriptor('d1', 'right', **layout)} "
        f"{take('a', 200, 4)} {take('c', 0, count)} setp.lt.u32 p, block, {99 * adds}; "
        f"wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.{shape}.{types} "
        f"{', '.join([registers(0, count), first, 'd1', 'p', *options])}; "
        f"wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; {give(0, count)}"
    )
    details = [first[0], adds, *options, *(f"{key}={value}" for key, value in layout.items())]
    name = f"wgmma.{shape}.{types}/{','.join(map(str, details))}".replace(" ", "")
    return Tile(name.replace("{", "r"), body, (*factors, result), 4 * THREADS * count)


def group_products():
    reals = ["{f16,f32}.f16.f16", "f32.{bf16.bf16,tf32.tf32}", "{f16,f32}.{e4m3,e5m2}.{e4m3,e5m2}"]
    integers = ["{,satfinite.}s32.{s8,u8}.{s8,u8}", "s32.b1.b1.and.popc"]
    for types in itertools.chain(*map(spellings, reals + integers)):
        yield group_product(types)
        yield group_product(types, n=8, in_registers=True)
        yield group_product(types, n=8, adds=0)
        for signs in [] if "s32" in types else ["-1, 1", "1, -1"]:
            yield group_product(types, n=8, in_registers=signs[0] == "1", signs=signs)
    for n in [16, 40, 64, 136, 256]:
        yield group_product("f32.bf16.bf16", n)
    for swizzle in SWIZZLES:
        for types in ["f32.tf32.tf32", "f32.e4m3.e4m3", "s32.s8.s8"]:
            yield group_product(types, 16, swizzle=swizzle, stride=1024)
        places = [(0, 0), (32, 0), (96, 0), (128, 0), (128, 1), (416, 3)]
        for turns, (start, base) in itertools.product(["0, 0", "1, 1"], places):
            layout = {"swizzle": swizzle, "leading": 2048, "stride": 1024}
            yield group_product("f32.f16.f16", 16, turns=turns, start=start, base=base, **layout)
        for turns, in_registers in [("1, 0", False), ("0, 1", False), ("0, 1", True)]:
            layout = {"swizzle": swizzle, "leading": 1024, "stride": 512}
            yield group_product("f32.bf16.bf16", 80, in_registers, turns=turns, **layout)


def forms():
    yield from warp_products()
    yield from fragment_moves()
    yield from fragment_products()
    yield from matrix_moves()
    yield from group_products()
