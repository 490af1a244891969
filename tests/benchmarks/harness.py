"""What the benchmarks share: running the built command, and printing Markdown tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CUVETTE = Path(os.environ.get("CUVETTE_BUILD_FOLDER", ROOT / "build")) / "apps/cuvette"

Case = dict[str, Any]


@dataclass
class Run:
    context: dict[str, Any]
    cases: list[Case]
    seconds: float  # of the whole process
    output: str


def cuvette(*arguments: str, suite: str = "worker", wrapper: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        start = time.monotonic()
        done = subprocess.run(
            [*wrapper, str(CUVETTE), *arguments, "--json", str(results)],
            env=os.environ | {"CUVETTE_SUITE": suite},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.monotonic() - start
        if done.returncode > 1 or not results.exists():
            raise RuntimeError(f"cuvette {' '.join(arguments)}: {done.stdout}{done.stderr}")
        content = json.loads(results.read_text(encoding="utf-8"))
    return Run(content["context"], content["cases"], seconds, done.stdout)


def microseconds(case: Case) -> float:
    if case["time_ns"] is None:
        raise RuntimeError(f"{case['experiment']}/{case['variant']}: {case['message']}")
    return float(case["time_ns"]["median"]) / 1000


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
