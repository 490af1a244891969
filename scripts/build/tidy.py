"""Runs clang-tidy on all cores: tidy.py BUILD_FOLDER FILE...

A .cu file is read as the CPU backend compiles it, so code for the GPU alone goes unseen. Those
of tests/programs are read as the host's side of CUDA, if there is a toolkit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compile_commands(build: Path) -> dict[Path, dict[str, str]]:
    """By file. Those that Meson compiles as one batch each get that batch's command."""
    known = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        unit = Path(entry["directory"], entry["file"]).resolve()
        is_batch = re.search(r"-unity\d+\.cpp$", unit.name)
        members = re.findall(r"#include<(.*)>", unit.read_text()) if is_batch else [str(unit)]
        for member in members:
            command = entry["command"].rsplit(" -c ", 1)[0] + " -c " + shlex.quote(member)
            command = re.sub(r" -f(peel-loops|vect-cost-model=\w+)", "", command)  # g++'s own
            known[Path(member).resolve()] = entry | {"file": member, "command": command}
    return known


def write_database(build: Path, files: list[Path]) -> Path:
    """Gives each file one command: Meson has several for some, and none for a .cu file."""
    known = compile_commands(build)
    folders = [*sorted(Path("core").glob("*/include")), Path("core"), Path("tests")]
    words = ["g++", "-x", "c++", "-std=c++20", *(f"-I{folder.resolve()}" for folder in folders)]
    as_cuda = cuda_words(build, [word for word in words if not word.endswith("cpu/include")])
    entries = []
    for file in files:
        chosen = as_cuda if file.parent.name == "programs" else words
        made_up = {"directory": str(build), "file": str(file), "arguments": [*chosen, str(file)]}
        if file in known or (chosen and not needs_toolkit(file)):
            entries.append(known.get(file, made_up))
    database = build / "tidy/compile_commands.json"
    database.parent.mkdir(exist_ok=True)
    database.write_text(json.dumps(entries), encoding="utf-8")
    return database


def needs_toolkit(file: Path) -> bool:
    return file.suffix == ".cpp" and bool({"cuda", "ptx"} & set(file.parts[-3:-1]))


def cuda_words(build: Path, words: list[str]) -> list[str]:
    """None without a toolkit."""
    found = re.search(r"built_nvcc='(.+)'", (build / "apps/locations.sh").read_text())
    if not found:
        return []
    toolkit = Path(found[1]).resolve().parents[1]
    language = ["-x", "cuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
    return ["clang++", *language, "-isystem", f"{toolkit}/include/cccl", *words[3:]]


def main(build: Path, files: list[Path]) -> int:
    database = write_database(build, files)
    entries = json.loads(database.read_text(encoding="utf-8"))

    def is_clean(entry: dict[str, str]) -> bool:
        file = Path(entry["directory"], entry["file"])
        words = ["clang-tidy-22", "--quiet", "-p", str(database.parent), str(file)]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(done.stdout or done.stderr, end="", flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(is_clean, entries))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]))
