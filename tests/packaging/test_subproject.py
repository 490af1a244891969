"""A Meson project that pulls the committed tree by URL, with the build file from the manual."""

import shutil

from command import ROOT, Test, execute
from installing import from_the_manual

OWN_CASE = """
#include <doctest/doctest.h>
#include <cuvette/run_case.hpp>
TEST_CASE("a case of my own") { CHECK(cuvette::run_case({"mine", "optimized", {"n=7"}}).ok()); }
"""


class Subproject(Test):
    def run_here(self, *words):
        return self.succeeds(execute(words, cwd=self.folder)).out

    def test_it_builds_lists_and_tests_its_own_experiments(self):
        starter = (ROOT / "apps/cli/starter.cu").read_text()
        for name, text in {
            "meson.build": from_the_manual("meson"),
            "subprojects/cuvette.wrap": f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = HEAD\n",
            "kernels/mine.cu": starter.replace("starter", "mine"),
            "tests/mine.cpp": OWN_CASE,
        }.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)
        # Unoptimized, to be quick: under these paths a compiler cache has none of the objects.
        self.run_here(
            "meson",
            "setup",
            "build",
            "-Dcuvette:gpu_architectures=80",
            "-Doptimization=0",
            "-Ddebug=false",
        )

        def names():
            self.run_here("meson", "compile", "-C", "build")
            return self.run_here(
                "build/subprojects/cuvette/apps/cuvette", "list", "--names"
            ).split()

        self.assertEqual(names(), ["mine"])
        self.assertIn("a case of my own", self.run_here("meson", "test", "-C", "build", "-v"))

        # As an editor saves, which is no reason to configure again.
        shutil.copy(self.folder / "kernels/mine.cu", self.folder / "kernels/.mine.swp")
        (self.folder / "kernels/.mine.swp").rename(self.folder / "kernels/mine.cu")
        self.assertNotIn("Regenerating", self.run_here("meson", "compile", "-C", "build"))

        other = self.folder / "kernels/other.cu"
        other.write_text(starter.replace("starter", "other").replace("v.w * v.w", "v.w"))
        self.assertEqual(names(), ["mine", "other"])
        failing = execute(["meson", "test", "-C", "build", "other"], cwd=self.folder)
        self.assertRegex(failing.out, r"Fail: +1")
        other.unlink()
        self.assertEqual(names(), ["mine"])
