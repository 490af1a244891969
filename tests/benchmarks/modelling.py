#!/usr/bin/env python3
"""Measures the errors of 'cuvette model' and 'cuvette predict' on a real GPU.

modelling.py MACHINE    the shipped profile of this GPU, such as h200

It needs the targets apps/worker-gpu, apps/unseen-gpu and apps/unseen-ptx. The kernels in unseen/
had no part in making the model. Whoever changes the model to suit them must write new ones.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import cuvette, key, microseconds, print_table, results


def fits() -> None:
    sizes = sorted({round(2 ** (half / 2)) // 4 * 4 for half in range(24, 57)})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "sweep.json"
        stencils = ["copy", "difference", "radius3", "--backend", "gpu", "--no-predict"]
        cuvette("run", *stencils, "-a", f"n={sizes}", "--json", file)
        models = json.loads(cuvette("model", file, "--json", "-").out)["models"]
    rows = []
    for model in models:
        errors = model["held_out_from_10_us"]
        shares = [f"{100 * errors[which]:.1f} %" for which in ["median", "worst"]]
        rows.append([f"{model['experiment']}/{model['variant']}", errors["sizes"], *shares])
    print_table(["variant", "held-out sizes from 10 µs", "median error", "worst"], rows)


def predictions(machine: str) -> None:
    sweep = ["--all", "-a", "n=2^27", "-a", "blocksize[pow2]=[5:10]"]
    measured = results("run", *sweep, "--backend", "gpu", "--no-predict", suite="unseen")
    predicted = results("predict", *sweep, "--machine", machine, "--backend", "ptx", suite="unseen")
    guesses = {key(case): case["prediction"] for case in predicted.cases}
    print(f"{measured.context['device']['name']}, driver {measured.context['driver']}\n")

    errors: dict[str, list[tuple[float, float, int]]] = {}
    for case in measured.cases:
        guess, time_ns = guesses[key(case)], 1000 * microseconds(case)
        ours, roofline = (guess[field] / time_ns - 1 for field in ["time_ns", "roofline_ns"])
        for group in [f"{case['experiment']}/{case['variant']}", "all"]:
            errors.setdefault(group, []).append((ours, roofline, case["params"]["blocksize"]))

    rows = []
    for group, each in sorted(errors.items(), key=lambda item: item[0] == "all"):
        medians = [f"{100 * statistics.median(abs(e[i]) for e in each):.1f} %" for i in [0, 1]]
        worst = max(each, key=lambda error: abs(error[0]))
        rows.append([group, len(each), *medians, f"{100 * worst[0]:+.0f} % at {worst[2]}"])
    print_table(["kernel", "cases", "median error", "the roofline's", "worst, at block size"], rows)


if __name__ == "__main__":
    fits()
    predictions(sys.argv[1])
