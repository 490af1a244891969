"""The forms of Hopper's copies of tensors, and of its clusters."""

import math

from form import spellings
from tile import BLOCKS, THREADS, TensorMap, Tile, give, stage, take, unstage

BYTES = ("b8",) * 3
STAGE = 4096
# In the order of CUtensorMapDataType: the kind of the data, and its bytes.
DATA_TYPES = [("u8", 1), ("u16", 2), ("u32", 4), ("s32", 4), ("u64", 8), ("s64", 8), ("f16", 2)]
DATA_TYPES += [("f32", 4), ("f64", 8), ("bf16", 2), ("f32", 4), ("f32", 4), ("f32", 4)]
MEET = "barrier.cluster.arrive; barrier.cluster.wait;"
BARRIER = (
    ".shared .align 8 .b64 m; setp.eq.u32 q, tid, 0; @q mbarrier.init.shared.b64 [m], {}; "
    f"fence.mbarrier_init.release.cluster; fence.proxy.async; {MEET}"
)
EXPECT = "@q mbarrier.arrive.expect_tx.shared.b64 _, [m], {};"
# It gives up in the end, so that a wrong count does not hang the GPU.
WAIT = (
    "mov.u32 v, 0; again: mbarrier.test_wait.parity.acquire.cluster.shared.b64 p, [m], 0; "
    "add.u32 v, v, 1; setp.gt.or.u32 p, v, 100000, p; @!p bra again;"
)
SIGNALS = "mbarrier::complete_tx::bytes"
SENT = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
# The next block of the cluster, with the addresses there of the thread's 16 bytes and the barrier.
NEIGHBOUR = (
    "mov.u32 r20, %cluster_ctarank; add.u32 r20, r20, 1; and.b32 r20, r20, 3; mov.u32 t, tile; "
    "mad.lo.u32 r21, tid, 16, t; mapa.shared::cluster.u32 r22, r21, r20; mov.u32 t, m; "
    "mapa.shared::cluster.u32 r23, t, r20;"
)
FOURS = ".explicitcluster .reqnctapercluster 4"


def tensor_of(data_type, rank, line=64, step=1, **rest):
    """Three boxes fit along the first side and four along the last, the final ones in part."""
    size = DATA_TYPES[data_type][1]
    box = [line // size, *[2] * (rank - 2), 16 >> rank - 2][:rank] if rank > 1 else [line // size]
    sides = [3 * box[0] - 24 // size, *[2] * (rank - 2), 4 * box[-1] - 1][:rank]
    sides = sides if rank > 1 else [(BLOCKS - 1) * box[0] + 8 // size]
    strides = [(3 * line + 16) * math.prod(sides[1:i]) for i in range(1, rank)]
    steps = [*[1] * (rank - 1), step]
    return TensorMap(data_type, *map(tuple, [sides, strides, box, steps]), **rest)


def box_at(tensor, by="block"):
    """Sets r0 and up. A load starts before the tensor, which a store may not."""
    rank, size = len(tensor.box), DATA_TYPES[tensor.data_type][1]
    before = 0 if tensor.over_results else 1
    code = f"rem.u32 r0, {by}, {3 if rank > 1 else BLOCKS}; "
    code += f"mad.lo.s32 r0, r0, {tensor.box[0]}, {-before * 16 // size}; "
    code += "".join(f"mov.u32 r{i}, {i % 2}; " for i in range(1, rank - 1))
    if rank > 1:
        code += f"div.u32 t, {by}, 3; mad.lo.s32 r{rank - 1}, t, {tensor.box[-1]}, {-before}; "
    return code, "[map, {" + ", ".join(f"r{i}" for i in range(rank)) + "}]"


def bytes_of(tensor):
    counts = [-(-side // step) for side, step in zip(tensor.box, tensor.steps, strict=True)]
    return math.prod(counts) * DATA_TYPES[tensor.data_type][1]


def label(tensor, start):
    return (
        f"{len(tensor.box)}d/type={tensor.data_type},line={tensor.box[0]},step={tensor.steps[-1]},"
        f"swizzle={tensor.swizzle},fill={tensor.fill},start={start}"
    )


def tensor_load(tensor, start=0, space="cluster", name="", prepare="", size=None):
    code, box = box_at(tensor)
    body = (
        f"{stage('b', 'tile', STAGE)} {BARRIER.format(1)} {prepare} {code} "
        f"{EXPECT.format(size or bytes_of(tensor))} @q prefetch.tensormap [map]; "
        f"@q cp.async.bulk.prefetch.tensor.{len(tensor.box)}d.L2.global {box}; "
        f"@q cp.async.bulk.tensor.{len(tensor.box)}d.shared::{space}.global.tile.{SIGNALS} "
        f"[tile+{start}], {box}, [m]; {WAIT} {unstage('tile', STAGE)}"
    )
    kinds = (DATA_TYPES[tensor.data_type][0], "b8", "b8")
    name = name or f"cp.async.bulk.tensor.{space}.{label(tensor, start)}"
    return Tile(name, body, kinds, STAGE, tensor=tensor)


def tensor_store(tensor, start=0, operation=""):
    code, box = box_at(tensor)
    opcode = "cp.reduce.async.bulk.tensor" if operation else "cp.async.bulk.tensor"
    kind = DATA_TYPES[tensor.data_type][0]
    body = (
        f"{stage('a', 'tile', STAGE)} {code} setp.eq.u32 q, tid, 0; "
        f"@q {opcode}.{len(tensor.box)}d.global.shared::cta{operation}.tile.bulk_group {box}, "
        f"[tile+{start}]; {SENT}"
    )
    name = f"{opcode}.global{operation}.{label(tensor, start)}"
    return Tile(name, body, (kind, "b8", kind), STAGE, tensor=tensor)


def tensor_copies():
    for copy, where in [(tensor_load, {}), (tensor_store, {"over_results": True})]:
        yield from (copy(tensor_of(1, rank, **where)) for rank in range(1, 6))
        yield from (copy(tensor_of(data_type, 2, **where)) for data_type in range(13))
        yield from (copy(tensor_of(2, 2, step=step, **where)) for step in [2, 3])
        for swizzle in [1, 2, 3]:
            for line, start in [(16 << swizzle, 0), (16 << swizzle, 384), (8 << swizzle, 0)]:
                yield copy(tensor_of(1, 2, line, swizzle=swizzle, **where), start)
    yield from (tensor_load(tensor_of(data_type, 2, fill=1)) for data_type in range(6, 13))
    yield tensor_load(tensor_of(1, 2), space="cta")
    operations = {
        ".add": [2, 3, 4, 6, 7, 8, 9, 10],
        ".min": [2, 3, 4, 5, 6, 9],
        ".max": [3, 4, 6, 9],
    }
    operations |= {".inc": [2], ".dec": [2], ".and": [2, 4], ".or": [2], ".xor": [4]}
    for operation, data_types in operations.items():
        for data_type in data_types:
            yield tensor_store(tensor_of(data_type, 2, over_results=True), 0, operation)


def replacements():
    """Each block changes a copy of the map in shared memory, and publishes it over its [c]."""
    tensor = tensor_of(7, 2, 32)
    fields = [
        "global_address.shared::cta.b1024.b64 [u], b",
        "elemtype.shared::cta.b1024.b32 [u], 2",
    ]
    fields += ["global_dim.shared::cta.b1024.b32 [u], 1, 21", "rank.shared::cta.b1024.b32 [u], 1"]
    fields += ["global_stride.shared::cta.b1024.b64 [u], 0, 128"]
    fields += [f"{field}_mode.shared::cta.b1024.b32 [u], 1" for field in ["swizzle", "fill"]]
    fields += ["box_dim.shared::cta.b1024.b32 [u], 1, 8"]
    fields += ["element_stride.shared::cta.b1024.b32 [u], 1, 2"]
    for field in fields:
        prepare = (
            ".shared .align 128 .b8 draft[128]; mov.u32 u, draft; setp.ge.u32 p, tid, 32; "
            "@p bra made; mad.wide.u32 wide, tid, 4, map; ld.b32 v, [wide]; "
            "mad.lo.u32 t, tid, 4, u; st.shared.b32 [t], v; bar.warp.sync -1; "
            f"@q tensormap.replace.tile.{field}; bar.warp.sync -1; "
            "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
            ".sync.aligned [c], [u], 128; made: mov.u64 map, c; "
            "@q fence.proxy.tensormap::generic.acquire.gpu [map], 128;"
        )
        size = bytes_of(tensor) // (2 if field.startswith(("box", "element_")) else 1)
        name = f"tensormap.replace.{field.split('.')[0]}"
        yield tensor_load(tensor, name=name, prepare=prepare, size=size)


def in_cluster(name, code, arrivals=1, **rest):
    """The code runs between two barriers of a cluster of four, and its result is the tile."""
    body = (
        f"{stage('b', 'tile', STAGE)} {BARRIER.format(arrivals)} {NEIGHBOUR} {take('a', 8, 4)} "
        f"mov.b64 d0, {{r8, r9}}; mov.b64 d1, {{r10, r11}}; {code} {MEET} {unstage('tile', STAGE)}"
    )
    return Tile(name, body, BYTES, STAGE, FOURS, **rest)


def distributed_memory():
    keep = "st.shared.b32 [r21+2048], r8;"
    generic = "cvt.u64.u32 far, r21; cvta.shared.u64 far, far; mapa.u64 far, far, r20;"
    wait = f"{WAIT} ld.shared.b32 r8, [r21]; {keep}"
    simple = {
        "ld.shared::cluster": f"ld.shared::cluster.b32 r8, [r22]; {keep}",
        "st.shared::cluster": "st.shared::cluster.v4.b32 [r22], {r8, r9, r10, r11};",
        "atom.shared::cluster": f"atom.cluster.shared::cluster.add.u32 r8, [r22], r9; {keep}",
        "red.shared::cluster": "red.relaxed.cluster.shared::cluster.max.s32 [r22], r9;",
        "mapa/generic": f"{generic} ld.b32 r8, [far]; {keep}",
        "mapa/stride": f"sub.u32 r8, r22, r21; {keep}",
        "getctarank": f"getctarank.shared::cluster.u32 r8, r22; {keep}",
        "getctarank/own": f"getctarank.shared::cluster.u32 r8, r21; {keep}",
        "getctarank/generic": f"{generic} getctarank.u64 r8, far; {keep}",
        "cvta.shared::cluster": (
            f"cvt.u64.u32 far, r22; cvta.shared::cluster.u64 far, far; ld.b32 r8, [far]; {keep}"
        ),
        "cvta.to.shared::cluster": (
            f"{generic} cvta.to.shared::cluster.u64 far, far; "
            f"ld.shared::cluster.b32 r8, [far]; {keep}"
        ),
        **{
            f"isspacep{space}/remote": (
                f"{generic} isspacep{space} p, far; selp.b32 r8, 1, 0, p; {keep}"
            )
            for space in [".shared", ".shared::cluster", ".global"]
        },
        **{
            f"barrier.cluster.arrive{order}{aligned}": (
                f"st.shared::cluster.b32 [r22], r8; fence.acq_rel.cluster; "
                f"barrier.cluster.arrive{order}{aligned}; barrier.cluster.wait.acquire{aligned}; "
                f"ld.shared.b32 r8, [r21]; {keep}"
            )
            for order in [".release", ".relaxed"]
            for aligned in ["", ".aligned"]
        },
    }
    yield from (in_cluster(name, code) for name, code in simple.items())
    arrive = (
        "st.shared::cluster.b32 [r22], r8; mbarrier.arrive{}.release.cluster.shared::cluster.b64"
    )
    yield in_cluster("mbarrier.arrive/remote", f"{arrive.format('')} _, [r23]; {wait}", THREADS)
    counted = (
        f"{arrive.format('.expect_tx')} _, [r23], 4; "
        f"mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [r23], 4; {wait}"
    )
    yield in_cluster("mbarrier.expect_tx/remote", counted, THREADS)
    stores = {"b32": ("r8", 4), "b64": ("d0", 8), "v4.b32": ("{r8, r9, r10, r11}", 16)}
    stores |= {"v2.f64": ("{d0, d1}", 16)}
    for kind, (given, size) in stores.items():
        code = f"st.async.weak.shared::cluster.{SIGNALS}.{kind} [r22], {given}, [r23];"
        yield in_cluster(f"st.async.{kind}", f"{EXPECT.format(size * THREADS)} {code} {wait}")
    for how in ["add.u32", "min.s32", "inc.u32", "xor.b32", "add.u64"]:
        given, size = stores["b" + how[-2:]]
        code = f"red.async.relaxed.cluster.shared::cluster.{SIGNALS}.{how} [r22], {given}, [r23];"
        yield in_cluster(f"red.async.{how}", f"{EXPECT.format(size * THREADS)} {code} {wait}")
    for opcode, how in [("cp", ""), ("cp.reduce", ".add.u32"), ("cp.reduce", ".max.s32")]:
        code = (
            f"{EXPECT.format(1024)} "
            f"@q {opcode}.async.bulk.shared::cluster.shared::cta.{SIGNALS}{how} "
            f"[r22], [tile+1024], 1024, [r23]; {WAIT}"
        )
        yield in_cluster(f"{opcode}.async.bulk{how}/between blocks", code)


def multicasts():
    """The second block of a cluster sends to all but the third."""
    start = (
        "mov.u32 t, %cluster_ctarank; setp.ne.u32 p, t, 2; selp.b32 u, {}, 0, p; "
        f"{EXPECT.format('u')} setp.eq.and.u32 q, t, 1, q; .reg .b16 mask; mov.b16 mask, 11; "
        "createpolicy.fractional.L2::evict_first.b64 far, 1.0;"
    )
    tensor = tensor_of(1, 2, 128, swizzle=3)
    code, box = box_at(tensor)
    for hint, policy in [("", ""), (".L2::cache_hint", ", far")]:
        tail = f"shared::cluster.global.{SIGNALS}.multicast::cluster{hint} [tile]"
        copy = f"@q cp.async.bulk.{tail}, [a], 512, [m], mask{policy};"
        yield in_cluster(f"cp.async.bulk.multicast{hint}", f"{start.format(512)} {copy} {WAIT}")
        copy = f"{code} @q cp.async.bulk.tensor.2d.{tail}, {box}, [m], mask{policy};"
        whole = f"{start.format(bytes_of(tensor))} {copy} {WAIT}"
        yield in_cluster(f"cp.async.bulk.tensor.multicast{hint}", whole, tensor=tensor)


def forms():
    yield from tensor_copies()
    yield from replacements()
    yield from distributed_memory()
    yield from multicasts()
    names = spellings("%{clusterid,nclusterid,cluster_ctaid,cluster_nctaid}.{x,y}")
    names += ["%cluster_ctarank", "%cluster_nctarank"]
    body = "".join(f"mov.u32 r{i}, {name}; " for i, name in enumerate(names))
    body += f"mov.pred p, %is_explicit_cluster; selp.b32 r10, 1, 0, p; {give(0, 11)}"
    for size in [2, 3]:
        yield Tile(f"cluster registers/{size}", body, BYTES, 44 * THREADS, f"{FOURS[:-1]}{size}")
    yield Tile("cluster registers/none", body, BYTES, 44 * THREADS)
    swapped = (
        "{ .reg .v2 .b32 pair; mad.wide.u32 wide, tid, 8, a; ld.global.v2.b32 pair, [wide]; "
        f"mov.b32 r0, pair.y; sub.u32 r1, pair.r, 1; }} {give(0, 2)}"
    )
    yield Tile("vector register", swapped, BYTES, 8 * THREADS)
    resized = (
        f"{take('a', 0, 1)} setmaxnreg.dec.sync.aligned.u32 32; bar.sync 0; "
        f"setmaxnreg.inc.sync.aligned.u32 64; {give(0, 1)}"
    )
    yield Tile("setmaxnreg", resized, BYTES, 4 * THREADS, ".maxnreg 64")
