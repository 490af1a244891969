#!/usr/bin/env python3
"""Lets Meson, which has no globs, follow the files of a folder.

folders.py list FOLDER SUFFIX   prints the stems of the files with that suffix
folders.py headers FOLDER...    prints the names by which the files in them are included
folders.py watch FOLDER...      makes Ninja reconfigure when a file is added or removed
"""

import os
import re
import sys
from pathlib import Path


def list_stems(folder: Path, suffix: str) -> None:
    for path in sorted(folder.glob(f"*{suffix}")):
        if path.name.startswith("."):  # an editor's lock or backup
            continue
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", path.stem):
            sys.exit(f"{path}: a file is named after its struct, and '{path.stem}' cannot name one")
        print(path.stem)


def list_headers(folders: list[Path]) -> None:
    for folder in folders:
        for path in sorted(folder.rglob("*.*")):
            print(path.relative_to(folder))


def watch(folders: list[Path]) -> None:
    """Adds the folders, whose times change with their lists, to what build.ninja depends on."""
    manifest = Path(os.environ["MESON_BUILD_ROOT"]) / "build.ninja"
    if not manifest.exists():  # another backend
        return
    escaped = "".join(" " + re.sub(r"([$ :])", r"$\1", str(f)) for f in folders if f.is_dir())
    text, count = re.subn(
        r"^build build\.ninja[^:\n]*: REGENERATE_BUILD",
        r"\g<0>" + escaped.replace("\\", r"\\"),
        manifest.read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )
    if count != 1:
        print("warning: run 'meson setup --reconfigure' after adding or removing an experiment")
        return
    manifest.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1] == "list":
        list_stems(Path(sys.argv[2]), sys.argv[3])
    elif sys.argv[1] == "headers":
        list_headers([Path(argument) for argument in sys.argv[2:]])
    else:
        watch([Path(argument) for argument in sys.argv[2:]])
