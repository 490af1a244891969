"""Results files with invented times, for testing what reads them."""

import json
from pathlib import Path

from command import Case


def case(n: int, time: float | None, variant: str = "baseline", **more: object) -> Case:
    """Has only the fields that a file must have. Without a time, it is a wrong case."""
    interval = time and {"median": time, "low": time * 0.999, "high": time * 1.001}
    return {
        "experiment": "copy",
        "variant": variant,
        "params": {"n": n},
        "status": "ok" if time else "wrong",
        "message": "" if time else "out[0] is wrong",
        "time_ns": interval,
        **more,
    }


def write(path: Path, cases: list[Case], device: str = "Test GPU", backend: str = "gpu") -> Path:
    context = {"backend": backend, "device": {"name": device}}
    content = {"format": "cuvette-results", "version": 1, "context": context, "cases": cases}
    path.write_text(json.dumps(content), encoding="utf-8")
    return path
