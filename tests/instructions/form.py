"""One form of an instruction, and the kernel that tries it."""

import itertools
import re
from dataclasses import dataclass

from operands import bits_of

BLOCK = 64
HEADER = """.version 8.5
.target sm_90a
.address_size 64
.const .align 16 .b8 table[64] =
  {3, 200, 5, 131, 7, 8, 9, 255, 11, 12, 130, 14, 15, 16, 17, 128, 19};
.func (.param .b32 r) twice(.param .b32 x) {
  .reg .b32 v; ld.param.b32 v, [x]; add.u32 v, v, v; st.param.b32 [r], v; ret; }
.func (.param .b32 r) down(.param .b32 x) {
  .reg .b32 v, w; .reg .pred p; ld.param.b32 v, [x]; setp.eq.u32 p, v, 0; @p bra done;
  { .param .b32 y; .param .b32 z; sub.u32 w, v, 1; st.param.b32 [y], w; call (z), down, (y);
    ld.param.b32 w, [z]; } mad.lo.u32 v, w, 3, v;
done: st.param.b32 [r], v; ret; }
"""


@dataclass(frozen=True)
class Form:
    """`body` reads the registers a, b, c and d, and sets x, y, z and w. It may use 32 bytes of its
    own at [global], [shared] and [local], and has the registers tid, t, u, p, q, wide and
    object."""

    name: str
    body: str
    sources: tuple
    results: tuple
    error: tuple = ()  # that PTX allows: relative and absolute
    texture: tuple = ()

    def kernel(self, number):
        lines = [
            (
                f".entry k{number}(.param .u64 from, .param .u64 to, "
                ".param .u64 more, .param .u64 made) {"
            ),
            ".reg .b32 tid, t, u; .reg .pred p, q; .reg .b64 in, out, wide, global, local, object;",
            "mov.u32 tid, %tid.x; mov.u32 t, %ctaid.x;",
            (
                f"mad.lo.u32 t, t, {BLOCK}, tid; mul.wide.u32 wide, t, 32; "
                "ld.param.u64 object, [made];"
            ),
        ]
        for register, parameter in [("in", "from"), ("out", "to"), ("global", "more")]:
            lines.append(
                f"ld.param.u64 {register}, [{parameter}]; add.u64 {register}, {register}, wide;"
            )
        if "shared" in self.body:
            lines.append(f".shared .align 128 .b8 tile[{32 * BLOCK}]; .reg .b32 shared;")
            lines.append("mov.u32 shared, tile; mad.lo.u32 shared, tid, 32, shared;")
        if "local" in self.body:
            lines.append(".local .align 16 .b8 own[32]; mov.u64 local, own;")
        for i, (name, kind) in enumerate(zip("abcd", self.sources, strict=False)):
            load = "ld.global.b32 t" if kind == "pred" else f"ld.global.b{bits_of(kind)} {name}"
            lines.append(f"{declaration(kind, name)} {load}, [in+{8 * i}];")
            if kind == "pred":
                lines.append(f"popc.b32 t, t; and.b32 t, t, 1; setp.ne.u32 {name}, t, 0;")
        lines += [declaration(kind, name) for name, kind in zip("xyzw", self.results, strict=False)]
        lines.append(self.body)
        for i, (name, kind) in enumerate(zip("xyzw", self.results, strict=False)):
            if kind == "pred":
                lines.append(f"selp.b32 t, 1, 0, {name}; st.global.b32 [out+{8 * i}], t;")
            else:
                lines.append(f"st.global.b{bits_of(kind)} [out+{8 * i}], {name};")
        return " ".join(lines) + " ret; }\n"

    def opcodes(self):
        return opcodes_in(self.body)


def opcodes_in(code):
    return set(re.findall(r"(?:^|[;:{}]|@!?\w)\s*([a-z]\w*)(?=[.;]| [\w\[(])", code))


def declaration(kind, name):
    return f".reg .pred {name};" if kind == "pred" else f".reg .b{max(bits_of(kind), 16)} {name};"


def module(forms):
    """A line for each kernel, so that an error's line tells its form."""
    return HEADER + "".join(form.kernel(number) for number, form in enumerate(forms))


def spellings(pattern):
    """Every choice in 'add{,.rn}{.f32,.f64}'."""
    parts = [
        part.strip("{}").split(",") if "{" in part else [part]
        for part in re.split(r"({.*?})", pattern)
    ]
    return ["".join(choice) for choice in itertools.product(*parts)]


def plain(pattern, signature, error=()):
    """Forms of one statement. In a signature such as 'T: T count', T stands for the opcode's last
    type, D for the one before, and W for one of twice the width."""
    for opcode in spellings(pattern):
        *_, before, last = ["", *opcode.split(".")]
        named = {"T": last, "D": before, "W": f"b{2 * bits_of(last)}"}
        results, sources = (
            tuple(named.get(k, k) for k in side.split()) for side in signature.split(":")
        )
        targets = "|".join("xy"[: len(results)])
        body = f"{opcode} {targets}, {', '.join('abcd'[: len(sources)])};"
        yield Form(f"{opcode}/{len(results)}", body, sources, results, error)
