"""The forms that use textures and surfaces."""

import itertools
from typing import NamedTuple

from form import Form, spellings


class Texture(NamedTuple):
    shape: str
    channel: str = "f32"
    border: str = "clamp"
    interpolates: bool = False
    normalized: bool = False
    as_floats: bool = False
    is_surface: bool = False
    is_linear: bool = False


# Of the array, with its flags.
SIDES = {"1d": (13, 0, 0, 0), "2d": (13, 7, 0, 0), "3d": (13, 7, 5, 0), "a1d": (13, 0, 3, 1)}
SIDES |= {"a2d": (13, 7, 3, 1), "cube": (8, 8, 6, 4), "acube": (8, 8, 12, 5)}
COORDINATES = {"1d": "a", "2d": "a, b", "3d": "a, b, c, c", "a1d": "t, a", "a2d": "t, a, b, b"}
COORDINATES |= {"cube": "a, b, c, c", "acube": "t, a, b, c"}
# Texels lie within 1 of each other. PTX does not say how a weight is rounded to its eight bits.
BLENDED = (0, 2**-7)


def fetch(texture, opcode="tex", coordinate="f32", more=""):
    gives = "f32" if texture.channel[0] == "f" or texture.as_floats else texture.channel[0] + "32"
    kind = "direction" if "cube" in texture.shape else "unit" if texture.normalized else "texel"
    kinds = ("lane" if coordinate == "s32" else kind,) * 3
    shape = texture.shape
    body = (
        "and.b32 t, tid, 3; "
        f"{opcode}.{shape}.v4.{gives}.{coordinate} {{x, y, z, w}}, "
        f"[object, {{{COORDINATES[shape]}}}]{more};"
    )
    name = "/".join(
        [
            f"{opcode}.{coordinate}",
            *(str(int(v) if isinstance(v, bool) else v) for v in texture[:6]),
        ]
    )
    return Form(name, body, kinds, (gives,) * 4, BLENDED if texture.interpolates else (), texture)


def forms():
    borders = ["wrap", "clamp", "mirror", "border"]
    for shape, border, interpolates, normalized in itertools.product(
        ["1d", "2d", "3d"], borders, *[[False, True]] * 2
    ):
        yield fetch(Texture(shape, "f32", border, interpolates, normalized))
    for shape in ["a1d", "a2d", "cube", "acube"]:
        for interpolates in [False, True]:
            yield fetch(Texture(shape, interpolates=interpolates, normalized="cube" in shape))
    for channel in ["u8", "s8", "u16", "s16", "u32", "s32", "f16"]:
        yield fetch(Texture("2d", channel))
        if channel[1:] != "32" and channel != "f16":
            yield fetch(Texture("2d", channel, as_floats=True))
    yield fetch(Texture("2d", "u8", interpolates=True, as_floats=True))
    for channel in ["f32", "s8"]:
        yield fetch(Texture("1d", channel, is_linear=True), coordinate="s32")
    for opcode, more in [
        ("tex.base", ""),
        ("tex.level", ", 0f00000000"),
        ("tex.grad", ", {a, a}, {b, b}"),
    ]:
        yield fetch(Texture("2d"), opcode, more=more)
    for opcode in spellings("tld4{.r,.g,.b,.a}"):
        yield fetch(Texture("2d"), opcode)

    for shape in ["1d", "2d", "3d", "a1d", "a2d"]:
        surface = Texture(shape, "u32", is_surface=True)
        at = f"[object, {{{COORDINATES[shape]}}}]"
        first = "and.b32 t, tid, 1; shl.b32 a, a, 4; and.b32 b, b, 7; and.b32 c, c, 7;"
        for outside in ["clamp", "zero"]:
            body = f"{first} suld.b.{shape}.v4.b32.{outside} {{x, y, z, w}}, {at};"
            yield Form(
                f"suld.{shape}.{outside}", body, ("lane",) * 3, ("b32",) * 4, texture=surface
            )
        # All that store to one texel store the same.
        body = (
            f"{first} sust.b.{shape}.v4.b32.zero {at}, {{a, 5, a, 7}}; membar.gl; "
            f"suld.b.{shape}.cg.v4.b32.zero {{x, y, z, w}}, {at};"
        )
        yield Form(f"sust.{shape}", body, ("lane",) * 3, ("b32",) * 4, texture=surface)
