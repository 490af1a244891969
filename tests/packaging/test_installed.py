"""Installs a clone once, deletes its source and build folders, moves the prefix, and uses it."""

import re
import shutil
import tempfile
from pathlib import Path

from command import BUILD, ROOT, has_gpu
from installing import InstalledTest, clone, from_the_manual, install

WITH_A_PROGRAM = """
add_executable(own_main main.cu)
target_link_libraries(own_main PRIVATE cuvette::cuvette)
if(cuvette_BACKEND STREQUAL cpu)
  set_source_files_properties(main.cu PROPERTIES LANGUAGE CXX)
endif()
"""
WITH_A_LIBRARY = """
add_library(helper "my helper/two.cpp")
target_include_directories(helper PUBLIC "my helper")
cuvette_add_experiments(more others BACKENDS cpu LIBRARIES helper DEFINITIONS FACTOR=1)
"""
A_PROGRAM = """// cuvette: -I include
#include <one.h>
__global__ void fill(int* out) { *out = ONE; }
int main() {}
"""
A_RACE = """__global__ void race(int* p) { *p = threadIdx.x; }
int main() { int* p; cudaMalloc(&p, 4); race<<<1, 2>>>(p); }
"""


class Installed(InstalledTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        options = [] if has_gpu() else ["-Dgpu_architectures=80"]
        cls.prefix = install(clone(Path(folder.name)), Path(folder.name), *options)

    def require_cuda(self):
        if self.execute("pkg-config", "--variable=backend", "cuvette").out != "gpu\n":
            self.skipTest("no CUDA toolkit")

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)

    def test_the_command_works_and_links_none_of_our_libraries(self):
        self.use_the_command()
        linked = "".join(each.read_text() for each in self.folder.glob("cache/*/inputs"))
        self.assertIn("libcuvette-cpu-all.a", linked)
        loaded = self.execute("readelf", "-d", self.prefix / "bin/cuvette").out
        self.assertNotRegex(linked + loaded, "libboost|libfmt|libspdlog")

    def test_it_builds_around_an_existing_program(self):
        self.write({"old/01-program.cu": A_PROGRAM, "old/include/one.h": "#define ONE 1"})
        self.succeeds(self.cuvette("new", "lab", "--from", "old/01-program.cu"))
        self.write({"typo.cu": (self.folder / "lab.cu").read_text() + "int x = y;"})
        run = self.cuvette("run", "lab.cu", "typo.cu", "--backend", "cpu", "--no-predict")
        self.assertEqual(run.status, 1)
        self.assertRegex(run.out, r"lab +baseline .* unchecked")
        self.assertRegex(run.err, r"\ntypo.cu:\d+: error: .y. was not declared")
        self.require_cuda()
        table = self.succeeds(self.cuvette("build", "old/01-program.cu", "--arch", "80")).out
        self.assertRegex(table, r"fill +sm_80 .* 100%")

    def test_it_compiles_the_whole_gallery_for_an_older_gpu(self):
        self.require_cuda()
        files = sorted(ROOT.glob("experiments/*.cu"))
        if not re.search("(?m)^cublas=.", self.execute(BUILD / "apps/find-toolchain", "gpu").out):
            files = [file for file in files if "cuvette/cublas.cuh" not in file.read_text()]
        self.assertNotIn(
            "warning", self.succeeds(self.cuvette("build", *files, "--arch", "80")).err
        )

    def test_exec_checks_a_program(self):
        self.require_cuda()
        self.write({"race.cu": A_RACE})
        run = self.cuvette("exec", "race.cu")
        self.assertEqual(run.status, 1, run.err)
        self.assertRegex(run.err, "data race .* at race.cu:1")

    def test_a_finding_names_the_users_lines(self):
        source = ROOT / "tests/packaging/split_barrier_bad.cu"
        run = self.cuvette("check", source, "--backend", "cpu")
        self.assertEqual(run.status, 1)
        self.assertIn(f" at {source}:29, ", run.out)
        self.assertIn(f" at {source}:32\n", run.out)

    def test_the_manuals_line_for_the_cpu(self):
        self.build_with_the_manuals_line("g++")
        self.assertEqual(self.execute("./a.out").out, "verified\n")

    def test_the_manuals_line_for_nvcc(self):
        self.require_cuda()
        self.build_with_the_manuals_line("nvcc")
        self.assertEqual(self.execute("./a.out").out == "verified\n", has_gpu())

    def cmake_project(self, text, *options):
        starter = (ROOT / "apps/cli/starter.cu").read_text()
        self.write({"CMakeLists.txt": text, "kernels/mine.cu": starter.replace("starter", "mine")})
        shutil.copy(ROOT / "tests/packaging/own_main.cu", self.folder / "main.cu")
        self.succeeds(self.execute("cmake", "-S", ".", "-B", "build", *options))
        self.succeeds(self.execute("cmake", "--build", "build"))

    def test_a_cmake_project_builds_runs_and_tests_its_own_experiments(self):
        starter = (ROOT / "apps/cli/starter.cu").read_text()
        other = starter.replace("starter", "other")
        other = other.replace("a.in[i] * a.in[i];", "two() * a.in[i] * a.in[i] / 2 * FACTOR;")
        self.write(
            {
                "my helper/two.cpp": "int two() { return 2; }",
                "my helper/two.h": "int two();",
                "others/other.cu": "#include <two.h>\n" + other,
            }
        )
        self.cmake_project(from_the_manual("cmake") + WITH_A_PROGRAM + WITH_A_LIBRARY)
        self.assertEqual(self.execute("build/own_main").out, "verified\n")
        run = self.succeeds(self.execute("cmake", "--build", "build", "--target", "kernels-run"))
        self.assertRegex(run.out, r"mine +optimized .* ok ")
        tests = self.succeeds(self.execute("ctest", "--test-dir", "build")).out
        self.assertRegex(tests, r"kernels.mine.cpu \.* +Passed")
        self.assertRegex(tests, r"more.other.cpu \.* +Passed")
        self.assertEqual(bool(re.search(r"mine.gpu \.* +Passed", tests)), has_gpu())

        wrong = starter.replace("starter", "added").replace("v.w * v.w", "v.w")
        self.write({"kernels/added.cu": wrong})
        self.succeeds(self.execute("cmake", "--build", "build"))
        failing = self.execute("ctest", "--test-dir", "build", "-R", "added.cpu")
        self.assertRegex(failing.out, r"kernels.added.cpu \(Failed\)")

    def test_a_cmake_project_with_cuda_gets_the_flags_that_it_needs(self):
        self.require_cuda()
        nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
        text = from_the_manual("cmake").replace("LANGUAGES CXX", "LANGUAGES CXX CUDA")
        self.cmake_project(text + WITH_A_PROGRAM, f"-DCMAKE_CUDA_COMPILER={nvcc}")
        self.assertEqual(self.execute("build/own_main").out == "verified\n", has_gpu())
