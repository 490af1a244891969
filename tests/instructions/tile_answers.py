"""What a GPU answers for the forms of tensor cores, tensor copies and clusters. Run this file on a
Hopper GPU to record that anew:

    python3 tests/instructions/tile_answers.py CUDA_FOLDER "NAME OF THE GPU"

It keeps a digest of all bytes of each result.
"""

import hashlib
import sys
from pathlib import Path

import clusters
import matrices
from runtime import Runtime

FILE = Path(__file__).with_name("tile_answers.txt")


def candidates():
    return list({each.name: each for each in [*matrices.forms(), *clusters.forms()]}.values())


def answer(results):
    return hashlib.sha256(results).hexdigest()[:12]


def record(runs, gpu):
    text = "".join(f"{each.name} {answer(results)}\n" for each, results in runs)
    FILE.write_text(f"# Recorded by tile_answers.py on an {gpu}.\n{text}")


if __name__ == "__main__":
    record(Runtime(Path(sys.argv[1]) / "lib64/libcudart.so").run_tiles(candidates()), sys.argv[2])
