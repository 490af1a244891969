"""Installs the committed tree, deletes its source and build folders, and uses what is left."""

import shutil

from command import ROOT, Test, execute

OWN_MAIN = """
#include "mine.cu"
int main() {
  mine().run();
  std::puts("verified");
}
"""


class Installed(Test):
    def run_in(self, folder, *words, env=None):
        return self.succeeds(execute(words, env, folder))

    def clone(self):
        self.run_in(self.folder, "git", "clone", ROOT.as_uri(), "source")
        return self.folder / "source"

    def install_and_use(self, source, *options):
        prefix = self.folder / "the prefix"
        self.run_in(source, "meson", "setup", "build", "--prefix", prefix, "--libdir=lib", *options)
        self.run_in(source, "meson", "install", "-C", "build")
        shutil.rmtree(self.folder / "source")

        empty = self.folder / "empty"
        empty.mkdir()
        command = prefix / "bin/cuvette"
        env = {
            "CUVETTE_CACHE": str(self.folder / "cache"),
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        }
        self.run_in(empty, command, "new", "mine")
        for is_first in [True, False]:
            run = self.run_in(empty, command, "run", "mine.cu", env=env)
            self.assertRegex(run.out, r"optimized .* ok ")
            self.assertEqual("building" in run.err, is_first)
        for words in [
            ["check", "mine.cu"],
            ["predict", "mine.cu"],
            ["run", "copy", "--json", "a.json"],
        ]:
            self.run_in(empty, command, *words, env=env)
        self.run_in(empty, command, "report", "a.json")

        (empty / "main.cpp").write_text(OWN_MAIN)
        # With eval, since pkg-config escapes the spaces in its paths.
        build = 'eval "g++ -std=c++20 main.cpp $(pkg-config --cflags --libs cuvette-cpu) -o main"'
        self.assertIn(
            "verified", self.run_in(empty, "bash", "-c", f"{build} && ./main", env=env).out
        )
        if (
            self.run_in(empty, "pkg-config", "--variable=backend", "cuvette", env=env).out
            == "gpu\n"
        ):
            build = 'eval "nvcc -std=c++20 -x cu main.cpp $(pkg-config --cflags --libs cuvette)"'
            self.run_in(empty, "bash", "-c", f"PATH=$PATH:/usr/local/cuda/bin; {build}", env=env)

    def test_from_a_git_url(self):
        self.install_and_use(self.clone(), "-Dgpu_architectures=80")

    def test_from_the_tarball_without_cuda(self):
        source = self.clone()
        self.run_in(source, "meson", "setup", "build", "-Dcuda=disabled")
        self.run_in(source, "meson", "dist", "-C", "build", "--no-tests")
        [tarball] = source.glob("build/meson-dist/*.tar.xz")
        self.run_in(source, "tar", "xf", tarball)
        self.install_and_use(source / tarball.name.removesuffix(".tar.xz"), "-Dcuda=disabled")
