"""The forms that touch memory, steer, or involve other threads."""

from form import Form, spellings
from operands import bits_of

SPACES = {
    ".global": ("", "global"),
    ".shared": ("", "shared"),
    ".local": ("", "local"),
    "/global": ("cvta.global.u64 wide, global;", "wide"),
    "/shared": ("cvt.u64.u32 wide, shared; cvta.shared.u64 wide, wide;", "wide"),
    "/local": ("cvta.local.u64 wide, local;", "wide"),
}
WORD = ("b32",)


def in_space(space):
    """Its modifier, what comes first, and the address. A slash stands for a generic address."""
    return space if space[0] == "." else "", *SPACES[space]


def transfers():
    for space in SPACES:
        modifier, first, at = in_space(space)
        fill = (
            f"{first} st{modifier}.v2.b64 [{at}], {{a, b}}; "
            f"st{modifier}.v2.b64 [{at}+16], {{b, a}};"
        )
        for kind in ["b8", "s8", "u8", "b16", "s16", "u16", "s32", "u32", "f32", "s64", "f64"]:
            held = kind if kind[0] == "f" else "b64"
            body = (
                f"{fill} ld{modifier}.{kind} x, [{at}+8]; st{modifier}.{kind} [{at}], x; "
                f"ld{modifier}.b64 y, [{at}];"
            )
            yield Form(f"ld{space}.{kind}", body, ("b64", "b64"), (held.replace("f", "b"), "b64"))
        for count, kind in [
            (2, "s8"),
            (4, "u8"),
            (2, "s16"),
            (4, "b16"),
            (2, "b32"),
            (4, "b32"),
            (2, "b64"),
        ]:
            names = "xyzw"[:count]
            body = f"{fill} ld{modifier}.v{count}.{kind} {{{', '.join(names)}}}, [{at}];"
            body += f" st{modifier}.v{count}.{kind} [{at}+16], {{{', '.join(names[::-1])}}};"
            body += f" ld{modifier}.{kind} x, [{at}+16];"
            yield Form(
                f"ld{space}.v{count}.{kind}",
                body,
                ("b64", "b64"),
                (f"b{max(bits_of(kind), 32)}",) * count,
            )
    loads = "{.weak,.volatile,.relaxed.cta,.relaxed.gpu,.acquire.cluster,.acquire.sys,"
    loads += ".mmio.relaxed.sys}.global"
    hints = ".global{.ca,.cg,.cs,.lu,.cv,.L1::evict_last,.L1::no_allocate,.L2::128B}"
    for how in spellings(loads) + spellings(hints):
        yield Form(f"ld{how}", f"st.global.b32 [global], a; ld{how}.b32 x, [global];", WORD, WORD)
    for how in spellings("{.volatile,.relaxed.sys,.release.cta,.release.gpu}.global") + spellings(
        ".global{.wb,.cg,.cs,.wt}"
    ):
        yield Form(f"st{how}", f"st{how}.b32 [global], a; ld.global.b32 x, [global];", WORD, WORD)
    for fence in (
        spellings("membar{.cta,.gl,.sys}")
        + spellings("fence{,.sc,.acq_rel}{.cta,.cluster,.gpu,.sys}")
        + spellings("fence.proxy{.alias,.async,.async.shared::cta}")
    ):
        yield Form(
            fence, f"st.global.b32 [global], a; {fence}; ld.global.b32 x, [global];", WORD, WORD
        )
    for kind in ["u8", "s8", "s16", "b32", "b64"]:
        body = (
            "and.b32 a, a, 8; cvt.u64.u32 wide, a; mov.u64 in, table; add.u64 in, in, wide; "
            f"ld.const.{kind} x, [in];"
        )
        yield Form(
            f"ld.const.{kind}",
            f"{body} cvta.const.u64 in, in; ld.{kind} y, [in+8];",
            WORD,
            ("b64", "b64"),
        )


def atomics():
    operations = (
        "{.add,.min,.max,.inc,.dec,.and,.or,.xor,.exch,.cas}{.b16,.b32,.b64,.u32,.s32,.u64,.s64}"
    )
    reals = "{.add.f32,.add.f64,.add.noftz.f16,.add.noftz.f16x2,.add.noftz.bf16,.add.noftz.bf16x2}"
    orders = "{.relaxed,.acquire,.release,.acq_rel}{.cta,.gpu,.sys}.add.u32"
    for space in [".global", ".shared", "/global", "/shared"]:
        modifier, first, at = in_space(space)
        for how in (
            spellings(operations)
            + spellings(reals)
            + (spellings(orders) if space == ".global" else [])
        ):
            kind = how.rsplit(".")[-1]
            width = bits_of(kind)
            before, after = (
                f"{first} st{modifier}.b{width} [{at}], a;",
                f"ld{modifier}.b{width} x, [{at}];",
            )
            more = ", c" if "cas" in how else ""
            yield Form(
                f"atom{space}{how}",
                f"{before} atom{modifier}{how} y, [{at}], b{more}; {after}",
                (kind,) * 3,
                (kind, f"b{width}"),
            )
            yield Form(
                f"red{space}{how}",
                f"{before} red{modifier}{how} [{at}], b; {after}",
                (kind,) * 2,
                (kind,),
            )
    for how in spellings(".add.v2.f32") + spellings(
        "{.add,.min,.max}.noftz.v2{.f16,.f16x2,.bf16,.bf16x2}"
    ):
        kind = how.rsplit(".")[-1]
        both = f"global.v2.b{bits_of(kind)}"
        body = (
            f"st.{both} [global], {{a, c}}; atom.global{how} {{z, w}}, [global], {{b, d}}; "
            f"ld.{both} {{x, y}}, [global];"
        )
        yield Form(f"atom{how}", body, (kind,) * 4, (kind,) * 4)


def warp_operations():
    # The whole warp, and its halves each by itself.
    masks = {"all": "mov.b32 u, -1;", "halves": "and.b32 t, tid, 16; shl.b32 u, 0xFFFF, t;"}
    for who, mask in masks.items():
        for mode in ["up", "down", "bfly", "idx"]:
            for width in [32, 16, 4] if who == "all" else [8]:
                limit = (32 - width) << 8 | (0 if mode == "up" else 31)
                within = "" if who == "all" else "and.b32 b, b, 7;"
                body = f"{mask} {within} shfl.sync.{mode}.b32 x|y, a, b, {limit}, u;"
                yield Form(f"shfl.{mode}/{width}", body, ("b32", "count"), ("b32", "pred"))
        sparse = "and.b32 t, a, 63; setp.ne.u32 p, t, 0;"
        for mode, kind in [("all", "pred"), ("any", "pred"), ("uni", "pred"), ("ballot", "b32")]:
            body = (
                f"{mask} {sparse} vote.sync.{mode}.{kind} x, p, u; "
                f"vote.sync.{mode}.{kind} y, !p, u;"
            )
            yield Form(f"vote.{mode}/{who}", body, WORD, (kind, kind))
        for kind in ["b32", "b64"]:
            body = f"{mask} match.any.sync.{kind} x, a, u; match.all.sync.{kind} y|z, b, u;"
            yield Form(f"match.{kind}/{who}", body, (kind, kind), ("b32", "b32", "pred"))
        for how in spellings("{.add,.min,.max}{.u32,.s32}") + spellings("{.and,.or,.xor}.b32"):
            yield Form(f"redux{how}/{who}", f"{mask} redux.sync{how} x, a, u;", WORD, WORD)
        yield Form(
            f"elect/{who}",
            f"{mask} elect.sync t|p, u; vote.sync.ballot.b32 x, p, u; popc.b32 x, x;",
            WORD,
            WORD,
        )
    for name in spellings(
        "%{tid,ntid,ctaid,nctaid,cluster_ctaid,cluster_nctaid,clusterid,nclusterid}{.x,.y,.z}"
    ) + spellings(
        "%{laneid,lanemask_eq,lanemask_lt,lanemask_le,lanemask_gt,lanemask_ge,nwarpid,cluster_ctarank,cluster_nctarank,dynamic_smem_size}"
    ):
        yield Form(name, f"mov.u32 x, {name};", (), WORD)


# Each thread stores a, and after the synchronization reads what another warp's stored.
PUT = "st.shared.b32 [shared], a;"
GET = (
    "xor.b32 t, shared, 0; mov.u32 u, tile; sub.u32 t, t, u; xor.b32 t, t, 1024; add.u32 t, t, u; "
    "ld.shared.b32 x, [t];"
)
BARRIER = (
    ".shared .align 8 .b64 m; setp.eq.u32 q, tid, 0; @q mbarrier.init.shared.b64 [m], {}; "
    "fence.proxy.async; bar.sync 0;"
)
PARITY = "again: mbarrier.try_wait.parity.shared.b64 p, [m], 0; @!p bra again;"
TOKEN = "again: mbarrier.test_wait.shared.b64 p, [m], wide; @!p bra again;"
FILL = "st.shared.v2.b64 [shared], {-1, -1};"
TAKE = "ld.shared.v4.b32 {x, y, z, w}, [shared];"
BULK_OUT = (
    "st.global.v4.b32 [global], {c, d, a, b}; st.shared.v4.b32 [shared], {a, b, c, d}; "
    "fence.proxy.async; {}; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; "
    "cp.async.bulk.wait_group 0; fence.proxy.async; "
    "ld.volatile.global.v4.b32 {x, y, z, w}, [global];"
)
ONE_WORD = {
    **{
        name: f"{PUT} {name} 1; {GET}"
        for name in spellings("{bar,barrier,bar.cta,barrier.cta}.sync") + ["barrier.sync.aligned"]
    },
    "bar.sync/count": f"{PUT} bar.sync 3, 64; {GET}",
    "bar.arrive": (
        f"{PUT} shr.u32 u, tid, 5; add.u32 t, u, 1; bar.arrive t, 64; sub.u32 t, 2, u; "
        f"bar.sync t, 64; {GET}"
    ),
    "bar.warp.sync": f"{PUT} bar.warp.sync -1; xor.b32 t, shared, 32; ld.shared.b32 x, [t];",
    "bar.red.popc": (
        "setp.lt.s32 p, a, 0; bar.red.popc.u32 x, 0, p; barrier.red.popc.u32 t, 1, 64, !p; "
        "mad.lo.u32 x, t, 256, x;"
    ),
    **{
        f"bar.red.{how}": (
            f"and.b32 t, a, 127; setp.{test}.u32 p, t, 9; bar.red.{how}.pred q, 0, p; "
            "selp.b32 x, 1, 0, q;"
        )
        for how, test in [("and", "ne"), ("or", "eq")]
    },
    "mbarrier.arrive": (
        f"{BARRIER.format(64)} {PUT} mbarrier.arrive.shared.b64 wide, [m]; "
        f"{TOKEN} {GET} bar.sync 0; @q mbarrier.inval.shared.b64 [m];"
    ),
    "mbarrier.arrive/count": (
        f"{BARRIER.format(192)} {PUT} mbarrier.arrive.release.cta.shared::cta.b64 _, [m], 3; "
        f"{PARITY} {GET}"
    ),
    "mbarrier.arrive_drop": (
        f"{BARRIER.format(64)} {PUT} mbarrier.arrive_drop.shared.b64 wide, [m]; {TOKEN} {GET}"
    ),
    "mbarrier.pending_count": (
        f"{BARRIER.format(99)} mov.b32 x, 0; "
        "@q mbarrier.arrive.noComplete.shared.b64 wide, [m], 5; "
        "@q mbarrier.pending_count.b64 x, wide;"
    ),
    "mbarrier.expect_tx": (
        f"{BARRIER.format(64)} {PUT} mbarrier.expect_tx.shared.b64 [m], 8; "
        "mbarrier.arrive.shared.b64 wide, [m]; "
        f"mbarrier.complete_tx.relaxed.cta.shared.b64 [m], 8; {TOKEN} {GET}"
    ),
    "activemask": "bar.warp.sync -1; activemask.b32 x;",
    "bra": (
        "and.b32 t, a, 15; mov.b32 x, 1; top: setp.eq.u32 p, t, 0; @p bra end; "
        "mad.lo.u32 x, x, 3, t; sub.u32 t, t, 1; bra.uni top; end:"
    ),
    "bra/shuffle from two places": (
        "setp.lt.s32 p, a, 0; @p bra other; shfl.sync.bfly.b32 x, a, 1, 31, -1; bra end; other: "
        "not.b32 t, a; shfl.sync.bfly.b32 x, t, 1, 31, -1; end:"
    ),
    "brx": (
        "rem.u32 t, a, 3; mov.b32 x, 0; ways: .branchtargets one, two, three; brx.idx t, ways; "
        "one: add.u32 x, x, 1; two: add.u32 x, x, 10; three: add.u32 x, x, 100;"
    ),
    "exit": "setp.lt.s32 p, a, 0; @p exit; mov.b32 x, a; bar.sync 0;",
    "call": (
        "{ .param .b32 i; .param .b32 o; and.b32 t, a, 3; st.param.b32 [i], t; "
        "call (o), down, (i); ld.param.b32 x, [o]; }"
    ),
    "call/pointer": (
        "setp.lt.s32 p, a, 0; mov.u64 wide, twice; @p mov.u64 wide, down; { .param .b32 i; "
        ".param .b32 o; and.b32 t, a, 3; st.param.b32 [i], t; shape: "
        ".callprototype (.param .b32 _) _ (.param .b32 _); call (o), wide, (i), shape; "
        "ld.param.b32 x, [o]; }"
    ),
    "hints": (
        "nanosleep.u32 10; prefetch.global.L2 [in]; prefetchu.L1 [in]; pmevent 1; "
        "griddepcontrol.wait; createpolicy.fractional.L2::evict_first.b64 wide, 1.0; "
        "ld.global.L2::cache_hint.b32 x, [in], wide;"
    ),
    "ld.global.nc": "ld.global.nc.b32 x, [in];",
    "ldu": "ld.param.u64 wide, [from]; ldu.global.b32 x, [wide+32];",
    **{
        f"isspacep{asked}{space}": (
            f"{SPACES[space][0]} isspacep{asked} p, wide; selp.b32 x, 1, 0, p;"
        )
        for asked in [".global", ".shared", ".local", ".const"]
        for space in ["/global", "/shared", "/local"]
    },
    "cvta.to": (
        f"{PUT} {SPACES['/shared'][0]} cvta.to.shared.u64 wide, wide; ld.shared.b32 x, [wide];"
    ),
}
FOUR_WORDS = {
    **{
        f"cp.async.ca/{size}": (
            f"{FILL} cp.async.ca.shared.global [shared], [in], {size}; cp.async.commit_group; "
            f"cp.async.wait_group 0; {TAKE}"
        )
        for size in [4, 8, 16]
    },
    "cp.async.cg/part": (
        f"{FILL} and.b32 t, a, 12; cp.async.cg.shared.global.L2::128B [shared], [in], 16, t; "
        f"cp.async.wait_all; {TAKE}"
    ),
    "cp.async.cg/ignored": (
        f"{FILL} setp.lt.s32 p, a, 0; cp.async.cg.shared.global [shared], [in], 16, p; "
        f"cp.async.wait_all; {TAKE}"
    ),
    "cp.async.mbarrier.noinc": (
        f"{BARRIER.format(64)} cp.async.cg.shared.global [shared], [in], 16; "
        f"cp.async.mbarrier.arrive.noinc.shared.b64 [m]; {PARITY} {TAKE}"
    ),
    "cp.async.mbarrier": (
        f"{BARRIER.format(64)} cp.async.cg.shared.global [shared], [in], 16; "
        "cp.async.mbarrier.arrive.shared.b64 [m]; mbarrier.arrive.shared.b64 wide, [m]; "
        f"{TOKEN} {TAKE}"
    ),
    "cp.async.bulk/in": (
        f"{BARRIER.format(64)} mbarrier.arrive.expect_tx.shared.b64 wide, [m], 32; "
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[shared], [in], 32, [m]; "
        f"{PARITY} {TAKE}"
    ),
    "cp.async.bulk/out": BULK_OUT.replace(
        "{}", "cp.async.bulk.global.shared::cta.bulk_group [global], [shared], 16"
    ),
    **{
        f"cp.reduce.async.bulk{how}": BULK_OUT.replace(
            "{}", f"cp.reduce.async.bulk.global.shared::cta.bulk_group{how} [global], [shared], 16"
        )
        for how in [".add.u32", ".min.s32", ".max.u64", ".inc.u32", ".xor.b32"]
    },
    "ld.b128": (
        "{ .reg .b128 v; .reg .b64 l, h; ld.relaxed.gpu.global.b128 v, [in]; mov.b128 {l, h}, v; "
        "mov.b128 v, {h, l}; st.relaxed.gpu.global.b128 [global], v; "
        "ld.global.v4.b32 {x, y, z, w}, [global]; }"
    ),
    **{
        f"atom.{how}.b128": (
            f"{{ .reg .b128 v, n, o; ld.relaxed.gpu.global.b128 v, [in]; "
            "ld.relaxed.gpu.global.b128 n, [in+16]; and.b32 t, b, 0x7FFFFFFF; "
            f"st.global.v4.b32 [global], {{a, 0, t, 0}}; "
            f"atom.global.{how}.b128 o, [global], v{more}; "
            f"ld.global.v4.b32 {{x, y, z, w}}, [global]; }}"
        )
        for how, more in [("exch", ""), ("cas", ", n")]
    },
}


def forms():
    yield from transfers()
    yield from atomics()
    yield from warp_operations()
    yield from (Form(name, body, WORD, WORD) for name, body in ONE_WORD.items())
    yield from (Form(name, body, WORD * 4, WORD * 4) for name, body in FOUR_WORDS.items())
