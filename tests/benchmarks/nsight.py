"""Which unit Nsight Compute finds busiest, in Cuvette's words."""

import csv
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness import CUVETTE

SHARE = ".avg.pct_of_peak_sustained_elapsed"
# The parts of its compute and memory throughputs. FP32 runs at the rate of issue, and counts as that.
UNITS = {
    "DRAM": "dram__|fbpa__",
    "L2": "lts__",
    "L1/shared": "l1tex__|pipe_lsu|pipe_tex|sm__mio",
    "issue": r"issue_active|sm__inst_executed\.|pipe_fma_cycles",
    "integer": "pipe_alu",
    "integer multiply": "pipe_fmaheavy",
    "FP16": "pipe_fp16",
    "FP64": "pipe_fp64",
    "special functions": "pipe_xu",
    "constant memory": "idc__|pipe_adu",
    "tensor cores": "pipe_tensor",
}


def profile(words: Sequence[object], log: Path) -> None:
    ranges = ["--nvtx", "--nvtx-include", "cuvette/", "--clock-control", "none"]
    output = ["--csv", "--page", "raw", "--print-units", "base", "--log-file", log]
    command = ["ncu", *ranges, "--section", "SpeedOfLight", *output, CUVETTE, "run", *words]
    subprocess.run([*map(str, command), "--profile"], check=True, stdout=subprocess.DEVNULL)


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
