"""Installs the committed tree, for the tests of what is installed."""

import re
import shutil
from pathlib import Path

from command import ROOT, Run, Test, execute


def must(folder: Path, *words: object) -> None:
    # As in CI's own build, so that a compiler cache does not tell the two folders apart.
    run = execute(words, {"CCACHE_BASEDIR": str(folder)}, folder)
    if run.status != 0:
        raise RuntimeError(f"{words}: {run.out}{run.err}")


def clone(folder: Path) -> Path:
    must(folder, "git", "clone", ROOT.as_uri(), "source")
    return folder / "source"


def install(source: Path, folder: Path, *options: str) -> Path:
    """Leaves only a prefix, in another place than it was configured for."""
    # The usual build has the whole gallery. Of these two, the second links cuBLAS.
    for file in source.glob("experiments/*.cu"):
        if file.stem not in ["copy", "transpose"]:
            file.unlink()
    # The flags of CI's own build, whose objects a compiler cache then has.
    first = folder / "first prefix"
    same = ["-Dwerror=true", "--libdir=lib"]
    must(source, "meson", "setup", "build", "--prefix", first, *same, *options)
    must(source, "meson", "install", "-C", "build")
    shutil.rmtree(folder / "source")
    return first.rename(folder / "the prefix")


def from_the_manual(language: str, containing: str = "") -> str:
    manual = (ROOT / "docs/projects.md").read_text()
    blocks: list[str] = re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL)
    [block] = [each for each in blocks if containing in each]
    return block


class InstalledTest(Test):
    prefix: Path

    def execute(self, *words: object) -> Run:
        env = {
            "CUVETTE_CACHE": str(self.folder / "cache"),
            "PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig",
            "CMAKE_PREFIX_PATH": str(self.prefix),
        }
        return execute(words, env, self.folder)

    def cuvette(self, *words: object) -> Run:
        return self.execute(self.prefix / "bin/cuvette", *words)

    def use_the_command(self) -> None:
        self.succeeds(self.cuvette("new", "mine"))
        for is_first in [True, False]:
            run = self.succeeds(self.cuvette("run", "mine.cu"))
            self.assertRegex(run.out, r"optimized .* ok ")
            self.assertEqual("building" in run.err, is_first)
        self.succeeds(self.cuvette("check", "mine.cu"))
        self.succeeds(self.cuvette("predict", "mine.cu"))
        self.succeeds(self.cuvette("run", "copy", "--json", "a.json"))
        self.succeeds(self.cuvette("report", "a.json"))

    def build_with_the_manuals_line(self, compiler: str) -> None:
        """Makes ./a.out."""
        shutil.copy(ROOT / "tests/packaging/own_main.cu", self.folder / "main.cu")
        lines = from_the_manual("sh", "pkg-config").splitlines()
        [line] = [each for each in lines if each.startswith(compiler)]
        # With eval, since pkg-config escapes the spaces in its paths.
        self.succeeds(self.execute("bash", "-c", f'PATH=$PATH:/usr/local/cuda/bin; eval "{line}"'))
