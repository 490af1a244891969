#!/usr/bin/env python3
"""Sets the checker's verdicts on the corpus beside compute-sanitizer's on a real GPU.

    sanitizers.py [EXPERIMENT...]

It needs the targets apps/corpus-ptx-check and apps/corpus-gpu.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Case, print_table, results

SIZE = ["-a", "n=1001"]
TOOLS = "memcheck,racecheck,synccheck,initcheck"


def on_gpu(case: Case) -> str:
    """A `check` for each tool, since one with all of them ends when a case first fails."""
    name = f"{case['experiment']}/{case['variant']}"
    failures = set()
    for tool in TOOLS.split(","):
        options = ["--backend", "gpu", "--sanitizer", tool, "--timeout", "8"]
        result = results("check", name, *SIZE, *options, suite="corpus").cases[0]
        if result["message"].startswith("compute-sanitizer"):
            return tool
        failures |= {result["status"]} - {"ok"}
    return f"nothing, but the case is {' or '.join(sorted(failures))}" if failures else "nothing"


def cause(case: Case) -> str:
    words = case["message"].split(":")[0]
    for preposition in [" of ", " on ", " to ", " for "]:
        words = words.split(preposition)[0]
    return str(words or "nothing")


def chosen(twin: str) -> list[str]:
    return [f"{name}/*<{twin}>" for name in sys.argv[1:] or ["*"]]


if __name__ == "__main__":
    faulty = results("check", *chosen("faulty"), *SIZE, "--backend", "ptx", suite="corpus")
    cases, start = faulty.cases, time.monotonic()
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        verdicts = list(pool.map(on_gpu, cases))
    print(f"Faults: {faulty.seconds:.2f} s against {time.monotonic() - start:.0f} s\n")
    rows = [
        [f"`{case['variant'].removesuffix('<faulty>')}`", cause(case), verdict]
        for case, verdict in zip(cases, verdicts, strict=True)
    ]
    print_table(["kernel", "Cuvette with no GPU", "compute-sanitizer"], rows)
    for backend in [["ptx"], ["gpu", "--sanitizer", TOOLS]]:
        twins = results("check", *chosen("fixed"), *SIZE, "--backend", *backend, suite="corpus")
        flagged = [f"{c['variant']}: {c['message']}" for c in twins.cases if c["status"] != "ok"]
        print(
            f"{twins.context['device']['name']}: {len(flagged)} of {len(twins.cases)} flagged,"
            f" in {twins.seconds:.2f} s"
        )
        print(*flagged, sep="\n")
