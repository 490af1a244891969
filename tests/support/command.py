"""Runs the built command, for the tests and the benchmarks."""

import contextlib
import ctypes
import functools
import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUVETTE_BUILD_FOLDER", ROOT / "build")).resolve()
CUVETTE = BUILD / "apps/cuvette"
RECORDED_RUN = ROOT / "docs/recorded-run.json"

Case = dict[str, Any]

# g++ compiles a file in a fraction of nvcc's time. The tests of the ptx backend ask for that.
os.environ.setdefault("CUVETTE_EMULATION", "cpu")


@dataclass
class Run:
    status: int
    out: str
    err: str
    seconds: float
    context: dict[str, Any]
    cases: list[Case]

    def by_variant(self) -> dict[str, Case]:
        return {case["variant"]: case for case in self.cases}


def execute(
    words: Sequence[object], env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Run:
    start = time.monotonic()
    done = subprocess.run(
        [str(word) for word in words],
        env=os.environ | dict(env or {}),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr, time.monotonic() - start, {}, [])


def cuvette(
    *arguments: object,
    suite: str = "worker",
    wrapper: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Run:
    return execute([*wrapper, CUVETTE, *arguments], {"CUVETTE_SUITE": suite, **(env or {})}, cwd)


@contextlib.contextmanager
def start(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    """Runs the command on the fixtures, in the background. Leaving the block waits for its end."""
    words = [str(word) for word in [CUVETTE, *arguments]]
    env = os.environ | {"CUVETTE_SUITE": "fixtures"}
    silent = subprocess.DEVNULL
    with subprocess.Popen(words, env=env, stdout=silent, stderr=silent) as process:
        yield process


def wait_until(condition: Callable[[], Any], seconds: float = 60) -> Any:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(0.005)
    return value


def results(*arguments: object, **options: Any) -> Run:
    """Adds --json, and reads the cases back."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.json"
        run = cuvette(*arguments, "--json", path, **options)
        if run.status not in (0, 1) or not path.exists():
            raise RuntimeError(f"cuvette {arguments}: {run.out}{run.err}")
        content = read_json(path)
    run.context, run.cases = content["context"], content["cases"]
    return run


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def key(case: Case) -> str:
    return json.dumps([case["experiment"], case["variant"], case["params"]], sort_keys=True)


@functools.cache
def has_gpu() -> bool:
    """Asks the driver and not Cuvette, so that a GPU worker that dies fails its tests."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return has_toolkit() and driver.cuInit(0) == 0


def has_toolkit() -> bool:
    return "built_nvcc=''" not in (BUILD / "apps/locations.sh").read_text()


def is_alive(process_id: object) -> bool:
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(")")[-1].split()[0] != "Z"
    except OSError:
        return False


class Test(unittest.TestCase):
    """Has a folder of its own, with a space in its path. A subclass may choose the GPU."""

    backend = "cpu"

    def setUp(self) -> None:
        if self.backend == "gpu" and not has_gpu():
            self.skipTest("no GPU")
        folder = tempfile.TemporaryDirectory(prefix="cuvette test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def fixture(self, *arguments: object, command: str = "run") -> Run:
        quick = ["--no-predict"] if command == "run" else []
        return results(command, *arguments, *quick, "--backend", self.backend, suite="fixtures")

    def succeeds(self, run: Run) -> Run:
        self.assertEqual(run.status, 0, run.out + run.err)
        return run

    def refuses(self, run: Run, cause: str) -> None:
        self.assertEqual(run.status, 2, run.out + run.err)
        self.assertIn(cause, run.err)

    def has_failed(self, case: Case, status: str, pattern: str) -> None:
        self.assertEqual(case["status"], status, case)
        self.assertRegex(case["message"], pattern)
        self.assertIsNone(case["time_ns"])
