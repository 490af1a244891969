"""The forms that work on registers alone. Some choices are no PTX, and ptxas sorts those out."""

from form import Form, plain, spellings

INTEGERS = "{.u16,.s16,.u32,.s32,.u64,.s64}"
WORDS = "{.u32,.s32,.u64,.s64}"
BITS = "{.b16,.b32,.b64}"
HALVES = "{.f16,.f16x2,.bf16,.bf16x2}"
ROUNDING = "{,.rn,.rz,.rm,.rp}"
ANY_INTEGER = "{.u8,.s8,.u16,.s16,.u32,.s32,.u64,.s64}"
ANY_REAL = "{.f16,.bf16,.f32,.f64}"
RELATIONS = "{.eq,.ne,.lt,.le,.gt,.ge,.lo,.ls,.hi,.hs,.equ,.neu,.ltu,.leu,.gtu,.geu,.num,.nan}"
COMPARED = "{.b16,.b32,.b64,.u16,.s16,.u32,.s32,.u64,.s64,.f32,.f64,.f16,.bf16}"

EXACT = [
    (f"{{add,sub,min,max,mul.lo,mul.hi}}{INTEGERS}", "T: T T"),
    ("{add,min,max}{,.relu}{.u16x2,.s16x2}", "T: T T"),
    ("{add.sat,sub.sat,min.relu,max.relu}.s32", "T: T T"),
    ("mul24{.lo,.hi}{.u32,.s32}", "T: T T"),
    ("mad24{.lo,.hi,.hi.sat}{.u32,.s32}", "T: T T T"),
    (f"{{mad.lo,mad.hi,mad.hi.sat,sad}}{INTEGERS}", "T: T T T"),
    ("mul.wide{.u16,.s16,.u32,.s32}", "W: T T"),
    ("mad.wide{.u16,.s16,.u32,.s32}", "W: T T W"),
    ("{abs,neg}{.s16,.s32,.s64}", "T: T"),
    ("{dp4a,dp2a.lo,dp2a.hi}{.u32,.s32}{.u32,.s32}", "b32: b32 b32 b32"),
    (
        "v{add,sub,avrg,absdiff,min,max}{2,4}{.u32,.s32}{.u32,.s32}{.u32,.s32}{,.sat,.add}",
        "b32: b32 b32 b32",
    ),
    ("{popc,clz}{.b32,.b64}", "b32: T"),
    (f"bfind{{,.shiftamt}}{WORDS}", "b32: T"),
    ("fns.b32", "b32: b32 lane lane"),
    ("brev{.b32,.b64}", "T: T"),
    (f"bfe{WORDS}", "T: T count count"),
    ("bfi{.b32,.b64}", "T: T T count count"),
    ("szext{.wrap,.clamp}{.u32,.s32}", "T: T count"),
    ("bmsk{.wrap,.clamp}.b32", "T: count count"),
    ("{and,or,xor}{.pred,.b16,.b32,.b64}", "T: T T"),
    ("{not,cnot,mov}{.pred,.b16,.b32,.b64}", "T: T"),
    ("shf{.l,.r}{.wrap,.clamp}.b32", "T: T T count"),
    ("{shl,shr}{.b16,.b32,.b64,.u16,.s16,.u32,.s32,.u64,.s64}", "T: T count"),
    ("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "b32: b32 b32 b32"),
    (f"{{add,sub,mul}}{ROUNDING}{{,.ftz}}{{,.sat}}{{.f32,.f64}}", "T: T T"),
    (f"{{fma,mad}}{ROUNDING}{{,.ftz}}{{,.sat}}{{.f32,.f64}}", "T: T T T"),
    (f"div{ROUNDING}{{,.ftz}}{{.f32,.f64}}", "T: T T"),
    (f"{{rcp,sqrt}}{ROUNDING}{{,.ftz}}{{.f32,.f64}}", "T: T"),
    (f"{{add,sub,mul}}{{,.rn}}{{,.ftz}}{{,.sat}}{HALVES}", "T: T T"),
    (f"fma.rn{{,.ftz}}{{,.sat,.relu}}{HALVES}", "T: T T T"),
    ("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}{.f32,.f64,.f16,.f16x2,.bf16,.bf16x2}", "T: T T"),
    ("{abs,neg}{,.ftz}{.f32,.f64,.f16,.f16x2,.bf16,.bf16x2}", "T: T"),
    ("copysign{.f32,.f64}", "T: T T"),
    ("testp{.finite,.infinite,.number,.notanumber,.normal,.subnormal}{.f32,.f64}", "pred: T"),
    (f"setp{RELATIONS}{{,.ftz}}{COMPARED}", "pred: T T"),
    (f"setp{RELATIONS}{{,.ftz}}{{.f16x2,.bf16x2}}", "pred pred: T T"),
    ("setp{.lt,.neu}{.and,.or,.xor}{.s32,.u64,.f32,.f16x2}", "pred pred: T T pred"),
    (f"set{RELATIONS}{{.u32,.f32}}{{.s32,.u32,.f32}}", "D: T T"),
    (f"set.lt{{,.ftz}}{{.u16,.s16,.u32,.s32,.f16,.bf16,.f32}}{COMPARED}", "D: T T"),
    (f"set{RELATIONS}{{,.ftz}}{{.u32,.f16x2,.bf16x2}}{{.f16x2,.bf16x2}}", "D: T T"),
    ("set.ge{.and,.or,.xor}{.s32,.f32}{.s64,.f64}", "D: T T pred"),
    ("selp{.b16,.b32,.b64,.s16,.u32,.s64,.f32,.f64}", "T: T T pred"),
    ("slct{,.ftz}{.b16,.b32,.b64,.f32}{.s32,.f32}", "D: D D T"),
    (f"cvt{{,.sat}}{ANY_INTEGER}{ANY_INTEGER}", "D: T"),
    (f"cvt{{.rn,.rz,.rm,.rp}}{{,.sat}}{ANY_REAL}{ANY_INTEGER}", "D: T"),
    (f"cvt{{.rni,.rzi,.rmi,.rpi}}{{,.ftz}}{ANY_INTEGER}{ANY_REAL}", "D: T"),
    (f"cvt.rzi.sat{ANY_INTEGER}{{.f32,.f64}}", "D: T"),
    (f"cvt{{,.rn,.rz,.rm,.rp,.rni,.rzi,.rmi,.rpi}}{{,.ftz}}{{,.sat}}{ANY_REAL}{ANY_REAL}", "D: T"),
    ("cvt{.rn,.rz}{.relu,.satfinite,.relu.satfinite}{.f16,.bf16}.f32", "D: T"),
    ("cvt{.rna,.rn,.rz}{,.relu,.satfinite}.tf32.f32", "D: T"),
    ("cvt{.rn,.rz}{,.relu}{,.satfinite}{.f16x2,.bf16x2,.e4m3x2,.e5m2x2}.f32", "D: T T"),
    ("cvt.rn.satfinite{,.relu}{.e4m3x2,.e5m2x2}.f16x2", "D: T"),
    ("cvt.rn{,.relu}.f16x2{.e4m3x2,.e5m2x2}", "D: T"),
    ("cvt.pack.sat{.u16,.s16}.s32", "b32: s32 s32"),
    ("cvt.pack.sat{.u8,.s8,.u4,.s4,.u2,.s2}.s32.b32", "b32: s32 s32 b32"),
]

# PTX's bounds, relative and absolute. The comparison adds a unit in the last place, since both
# sides round.
APPROXIMATE = [
    ("div{.approx,.full}{,.ftz}.f32", "T: T T", (2**-22, 0)),
    ("{rcp,sqrt}.approx{,.ftz}.f32", "T: T", (2**-23, 0)),
    ("rsqrt.approx{,.ftz}.f32", "T: T", (2**-22.9, 0)),
    ("{rcp,rsqrt}.approx.ftz.f64", "T: T", (2**-19, 0)),
    ("rsqrt.approx.f64", "T: T", (2**-52, 0)),
    ("ex2.approx{,.ftz}.f32", "T: T", (2**-22, 0)),
    ("lg2.approx{,.ftz}.f32", "T: T", (2**-22, 2**-22)),
    ("{sin,cos}.approx{,.ftz}.f32", "T: angle", (0, 2**-20.5)),
    ("tanh.approx.f32", "T: T", (2**-11, 0)),
    ("ex2.approx{.f16,.f16x2}", "T: T", (2**-9.9, 0)),
    ("ex2.approx.ftz{.bf16,.bf16x2}", "T: T", (2**-7, 0)),
    ("tanh.approx{.f16,.f16x2}", "T: T", (0, 2**-10.987)),
    ("tanh.approx{.bf16,.bf16x2}", "T: T", (0, 2**-8)),
]


def forms():
    for row in EXACT + APPROXIMATE:
        yield from plain(*row)
    for opcode in spellings(f"{{div,rem}}{INTEGERS}"):
        kind = opcode[4:]
        # PTX leaves a division by zero open.
        body = f"setp.eq.{kind} p, b, 0; selp.{kind} b, 7, b, p; {opcode} x, a, b;"
        yield Form(opcode, body, (kind, kind), (kind,))
    for table in [0x00, 0x1E, 0x80, 0x96, 0xCA, 0xE8, 0xFE]:
        yield Form(f"lop3/{table}", f"lop3.b32 x, a, b, c, {table};", ("b32",) * 3, ("b32",))
    for kind in ["u32", "s32", "u64", "s64"]:
        chains = {name: (name, "") for name in ["add", "sub"]}
        chains |= {f"mad{part}": ("mad", part) for part in [".lo", ".hi"]}
        for name, (opcode, part) in chains.items():
            more = ", d" if part else ""
            body = (
                f"{opcode}{part}.cc.{kind} x, a, b{more}; {opcode}c{part}.cc.{kind} y, c, a{more};"
            )
            body += f" {opcode}c{part}.{kind} z, b, c{more};"
            yield Form(f"{name}.cc.{kind}", body, (kind,) * 4, (kind,) * 3)
    for whole, part, count in [("b64", "b32", 2), ("b64", "b16", 4), ("b32", "b16", 2)]:
        sources, targets = (", ".join(names[:count]) for names in ["abcd", "xyzw"])
        yield Form(
            f"mov.{whole}/from {part}", f"mov.{whole} x, {{{sources}}};", (part,) * count, (whole,)
        )
        yield Form(
            f"mov.{whole}/to {part}", f"mov.{whole} {{{targets}}}, a;", (whole,), (part,) * count
        )
    # A register may be wider than its instruction's type.
    for opcode in spellings("cvt{.u8,.s8,.s16,.u32,.s32,.s64}{.s8,.u16,.s32,.u32}"):
        yield Form(f"{opcode}/wide", f"{opcode} x, a;", ("b64",), ("b64",))
    for kind, numbers in [
        ("f32", "0f3FC00001 1.5 -2.5e-3"),
        ("f64", "0d3FF8000000000001 1e10"),
        ("s32", "-7 017 0xFFU 0b11 (3*4+1)<<2"),
    ]:
        for number in numbers.split():
            yield Form(f"add.{kind}/{number}", f"add.{kind} x, a, {number};", (kind,), (kind,))
