"""Which unit Nsight Compute finds busiest, in Cuvette's words."""

import csv
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness import CUVETTE, cuvette

SHARE = ".avg.pct_of_peak_sustained_elapsed"
# FP32 runs at the rate of issue, and FP16 in the pipe that multiplies integers.
COUNTED_AS = {"FP32": "issue", "FP16": "integer multiply"}
# The parts of its compute and memory throughputs.
UNITS = {
    "DRAM": "dram__|fbpa__",
    "L2": "lts__",
    "L1/shared": "l1tex__|pipe_lsu|pipe_tex|sm__mio",
    "issue": r"issue_active|sm__inst_executed\.|pipe_fma_cycles",
    "integer": "pipe_alu",
    "integer multiply": "pipe_fmaheavy",
    "FP64": "pipe_fp64",
    "special functions": "pipe_xu",
    "constant memory": "idc__|pipe_adu",
    "tensor cores": "pipe_tensor",
}


def profile(files: Sequence[object], log: Path) -> None:
    """Nsight Compute waits for each process of a build, so the worker passes for a suite's."""
    worker = CUVETTE.with_name("profiled-gpu")
    with tempfile.TemporaryDirectory() as cache:
        cuvette("list", *files, "--backend", "gpu", env={"CUVETTE_CACHE": cache})
        built = Path(cache).glob("*/worker-*")
        shutil.copy(max(built, key=lambda path: path.stat().st_size), worker)
    ranges = ["--nvtx", "--nvtx-include", "cuvette/", "--clock-control", "none"]
    output = ["--csv", "--page", "raw", "--print-units", "base", "--log-file", str(log)]
    ncu = ["ncu", *ranges, "--section", "SpeedOfLight", *output]
    cuvette("run", "--all", "--profile", suite="profiled", wrapper=ncu)
    worker.unlink()


def busy_shares(log: Path) -> dict[str, dict[str, float]]:
    """In percent, by EXPERIMENT/VARIANT and unit."""
    with log.open() as file:
        rows = csv.DictReader(line for line in file if line.startswith('"'))
        next(rows)  # the units
        found = {}
        for row in rows:
            [ranges] = (text for column, text in row.items() if "Push/Pop" in column)
            name = ranges.split(">:")[2].split(":")[0].split()[0]
            shares = {
                metric: float(value.replace(",", ""))
                for metric, value in row.items()
                if metric.endswith(SHARE) and "throughput" not in metric
            }
            found[name] = {
                unit: max((v for m, v in shares.items() if re.search(pattern, m)), default=0)
                for unit, pattern in UNITS.items()
            }
    return found
