"""Runs forms through a CUDA runtime, NVIDIA's or Cuvette's."""

import ctypes
import random
import struct
from ctypes import byref, c_size_t, c_uint64, c_void_p

import tile
from form import BLOCK, module
from operands import CASES, bits_of, operands
from sampling import SIDES

BYTES = 32 * CASES
DEFAULT_KIND = 4  # cudaMemcpyDefault


def by_value(kind, *values):
    fields = [(f"field{i}", kind) for i in range(len(values))]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})(*values)


class Runtime:
    def __init__(self, path):
        self.library = ctypes.CDLL(str(path))
        self.buffers = [self.make("cudaMalloc", c_size_t(BYTES)) for _ in range(3)]

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} gave error {status}")

    def make(self, name, *arguments):
        made = c_void_p()
        self.call(name, byref(made), *arguments)
        return made

    def texture(self, wanted):
        """Four channels of seeded texels. Reals lie in [0, 1)."""
        width, height, depth, flags = SIDES[wanted.shape]
        bits = bits_of(wanted.channel)
        source = random.Random(1)
        count = 4 * width * max(height, 1) * max(depth, 1)
        if wanted.channel[0] == "f":
            texels = struct.pack(
                f"{count}{'f' if bits == 32 else 'e'}", *(source.random() for _ in range(count))
            )
        else:
            texels = source.randbytes(count * bits // 8)
        layout = struct.pack("5i", *[bits] * 4, "suf".index(wanted.channel[0]))
        sides = by_value(c_size_t, width, height, depth)
        array = self.make(
            "cudaMalloc3DArray", layout, sides, flags | (2 if wanted.is_surface else 0)
        )
        kept = ctypes.create_string_buffer(texels)
        origin = [0] * 4 + [ctypes.addressof(kept), width * bits // 2, width, max(height, 1)]
        whole = [width, max(height, 1), max(depth, 1)]
        self.call("cudaMemcpy3D", struct.pack("20Q", *origin, array.value, *[0] * 7, *whole, 1))
        resource = struct.pack("2Q", 0, array.value).ljust(256, b"\0")
        if wanted.is_linear:
            memory = self.make("cudaMalloc", c_size_t(len(texels)))
            self.call("cudaMemcpy", memory, texels, c_size_t(len(texels)), DEFAULT_KIND)
            resource = struct.pack("2Q20sQ", 2, memory.value, layout, len(texels)).ljust(256, b"\0")
        if wanted.is_surface:
            return self.make("cudaCreateSurfaceObject", resource)
        border = ["wrap", "clamp", "mirror", "border"].index(wanted.border)
        how = [border] * 3 + [
            wanted.interpolates,
            wanted.as_floats,
            0,
            0.25,
            0.5,
            0.75,
            1,
            wanted.normalized,
        ]
        return self.make(
            "cudaCreateTextureObject", resource, struct.pack("6i4fi", *how).ljust(256, b"\0"), None
        )

    def load(self, code):
        return self.make("cudaLibraryLoadData", code, None, None, 0, None, None, 0)

    def launch(self, library, name, *words, shape=(CASES // BLOCK, BLOCK)):
        kernel = self.make("cudaLibraryGetKernel", library, name.encode())
        arguments = (c_void_p * len(words))(*map(ctypes.addressof, words))
        grid, block = (by_value(ctypes.c_uint, side, 1, 1) for side in shape)
        self.call("cudaLaunchKernel", kernel, grid, block, arguments, c_size_t(0), None)

    def run(self, forms):
        """Gives each form with its results: four words of 64 bits for each case."""
        library = self.load(module(forms).encode())
        given, made, _ = self.buffers
        results = ctypes.create_string_buffer(BYTES)
        for number, form in enumerate(forms):
            try:
                self.call(
                    "cudaMemcpy", given, operands(form.sources), c_size_t(BYTES), DEFAULT_KIND
                )
                self.call("cudaMemset", made, 0, c_size_t(BYTES))
                self.launch(
                    library,
                    f"k{number}",
                    *self.buffers,
                    self.texture(form.texture) if form.texture else c_uint64(),
                )
                self.call("cudaMemcpy", results, made, c_size_t(BYTES), DEFAULT_KIND)
            except RuntimeError as cause:
                raise RuntimeError(f"{form.name}: {cause}") from None
            yield form, results.raw

    def tensor_map(self, wanted, address):
        """Its 128 bytes. The driver writes them only at a multiple of 64."""
        encode = c_void_p()
        name = b"cuTensorMapEncodeTiled"
        self.call("cudaGetDriverEntryPointByVersion", name, byref(encode), 12000, c_uint64(), None)
        room = ctypes.create_string_buffer(192)
        made = (ctypes.c_char * 128).from_buffer(room, -ctypes.addressof(room) % 64)
        lists = [(c_uint64 * 5)(*each) for each in [wanted.sides, wanted.strides]]
        lists += [(ctypes.c_uint32 * 5)(*each) for each in [wanted.box, wanted.steps]]
        start = [made, wanted.data_type, len(wanted.box), address]
        function = ctypes.CFUNCTYPE(ctypes.c_int)(encode.value)
        if status := function(*start, *lists, 0, wanted.swizzle, 0, wanted.fill):
            raise RuntimeError(f"cuTensorMapEncodeTiled gave error {status}")
        return made

    def run_tiles(self, tiles, code=None):
        """Gives each with its results. Those that a tensor lies over start as operand c."""
        library = self.load(code or tile.module(tiles).encode())
        given = tile.BLOCKS * tile.SECTION
        sizes = [given] * 3 + [tile.BLOCKS * max(each.size for each in tiles)]
        buffers = [self.make("cudaMalloc", c_size_t(size)) for size in sizes]
        for number, each in enumerate(tiles):
            results = ctypes.create_string_buffer(tile.BLOCKS * each.size)
            size, out = c_size_t(len(results)), buffers[3]
            try:
                for place, kind in enumerate(each.kinds):
                    data = tile.operand(kind, place)
                    self.call("cudaMemcpy", buffers[place], data, c_size_t(given), DEFAULT_KIND)
                self.call("cudaMemset", out, 0, size)
                tensor = ctypes.create_string_buffer(128)
                if each.tensor:
                    over_results = each.tensor.over_results
                    tensor = self.tensor_map(each.tensor, out if over_results else buffers[0])
                    if over_results:
                        self.call("cudaMemcpy", out, buffers[2], size, DEFAULT_KIND)
                shape = (tile.BLOCKS, tile.THREADS)
                self.launch(library, f"k{number}", tensor, *buffers, shape=shape)
                self.call("cudaMemcpy", results, out, size, DEFAULT_KIND)
            except RuntimeError as cause:
                raise RuntimeError(f"{each.name}: {cause}") from None
            yield each, results.raw
