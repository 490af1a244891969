"""What a GPU answers for each form. Run this file on a Hopper GPU to record that anew:

    python3 tests/instructions/answers.py CUDA_FOLDER "NAME OF THE GPU"

It keeps a digest of the results that PTX fixes, and a sample of the others.
"""

import hashlib
import math
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import arithmetic
import cooperation
import sampling
from form import HEADER, module
from operands import CASES, FORMATS, bits_of
from runtime import Runtime

FILE = Path(__file__).with_name("answers.txt")


def candidates():
    forms = [*arithmetic.forms(), *cooperation.forms(), *sampling.forms()]
    return list({form.name: form for form in forms}.values())


def accepted_by(ptxas, forms):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "forms.ptx"
        while True:
            path.write_text(module(forms))
            words = [ptxas, "-arch=sm_90a", "-O0", path, "-o", path.with_suffix(".cubin")]
            done = subprocess.run(words, capture_output=True, text=True, check=False)
            lines = re.findall(r"line (\d+); (?:error|fatal)", done.stderr)
            refused = {int(line) - 1 - HEADER.count("\n") for line in lines}
            if not refused:
                done.check_returncode()
                return forms
            forms = [form for number, form in enumerate(forms) if number not in refused]


def sample(form, results):
    """The reals of a form that PTX only bounds, from an even spread of its cases."""
    kind = form.results[0].removesuffix("x2")
    width = bits_of(kind)
    words = memoryview(results).cast("Q")
    count = 64 if form.texture else 256
    picked = [words[4 * (case * (CASES // count + 1) % CASES)] for case in range(count)]
    return kind, [
        word >> shift & (1 << width) - 1
        for word in picked
        for shift in range(0, bits_of(form.results[0]), width)
    ]


def answer(form, results):
    if form.error:
        return ",".join(f"{bits:x}" for bits in sample(form, results)[1])
    words = memoryview(bytearray(results)).cast("Q")
    for place, kind in enumerate(form.results):
        # PTX does not say which NaN these give.
        if (
            kind in FORMATS
            and (kind in ("f32", "f64") or "f64" in form.sources)
            and not form.texture
        ):
            exponent, fraction = FORMATS[kind]
            magnitude, infinity = (1 << exponent + fraction) - 1, ((1 << exponent) - 1) << fraction
            for at in [
                at for at in range(place, len(words), 4) if words[at] & magnitude > infinity
            ]:
                words[at] = magnitude
    return hashlib.sha256(words).hexdigest()[:12]


def value_of(kind, bits):
    code, size = {"f16": ("e", 2), "f64": ("d", 8)}.get(kind, ("f", 4))
    return struct.unpack(code, (bits << 16 if kind == "bf16" else bits).to_bytes(size, "little"))[0]


def agrees(form, results, recorded):
    if not form.error:
        return answer(form, results) == recorded
    kind, ours = sample(form, results)
    exponent, fraction = FORMATS[kind]
    relative, absolute = form.error
    smallest = 2.0 ** (2 - 2 ** (exponent - 1) - fraction)
    pairs = [
        (value_of(kind, a), value_of(kind, int(b, 16)))
        for a, b in zip(ours, recorded.split(","), strict=True)
    ]
    return all(
        a == b
        or (math.isnan(a) and math.isnan(b))
        or (
            math.isfinite(b)
            and abs(a - b) <= (relative + 2**-fraction) * abs(b) + absolute + smallest
        )
        for a, b in pairs
    )


def recorded(file=FILE):
    lines = file.read_text().splitlines()
    return dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))


if __name__ == "__main__":
    toolkit = Path(sys.argv[1])
    legal = accepted_by(toolkit / "bin/ptxas", candidates())
    answers = Runtime(toolkit / "lib64/libcudart.so").run(legal)
    text = "".join(f"{form.name} {answer(form, results)}\n" for form, results in answers)
    FILE.write_text(f"# Recorded by answers.py on an {sys.argv[2]}.\n{text}")
