"""new, and .cu files that are given by path."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from by_path import SAYS, ByPathTest
from command import ROOT, Test, cuvette, execute, has_toolkit, results

BESIDE_A_LIBRARY = """
#include <cuvette/experiment.cuh>
extern thread_local int theirs;
template <class T> __device__ T* scratch() { extern __shared__ T memory[]; return memory; }
struct says : cuvette::experiment<says> {
  int shared_bytes() { return 4; }
  int blocksize() { return 1; }
  ~says() { std::printf("value %d\\n", theirs); }
  __device__ static void kernel() { *scratch<int>() = 9; }
};
"""
CHEVRONS = """
#include <cuvette/experiment.cuh>
__global__ void nothing() {}
struct chevrons : cuvette::experiment<chevrons> {
  struct args {};
  static args arguments(cuvette::workspace&, std::size_t) { return {}; }
  static void run(args, cuvette::stream_view stream) { nothing<<<1, 1, 0, stream>>>(); }
};
"""
THROUGH_HEADERS = """#include <cuda_bf16.h>
#include <cooperative_groups.h>
#include <cuvette/experiment.cuh>
struct stray : cuvette::experiment<stray> {
  struct args { cuvette::span<const __nv_bfloat16> a; cuvette::span<const float> b; };
  static args arguments(cuvette::workspace& m, std::size_t n) {
    return {m.input<__nv_bfloat16>("a", n), m.input<float>("b", n)};
  }
  __device__ static void kernel(args x) { printf("%f", __bfloat162float(x.a[x.a.size()])); }
  struct streaming { __device__ static void kernel(args x) { printf("%f", __ldcs(x.b.end())); } };
  struct grouped { __device__ static void kernel(args) {
    if (threadIdx.x < 32) cooperative_groups::this_thread_block().sync();
    else __syncthreads(); } };
  using variants = cuvette::variants<streaming, grouped>;
};
"""
HOPPER = """
#include <cuvette/experiment.cuh>
struct hopper : cuvette::experiment<hopper> {
  int blocksize() { return 128; }
  __device__ static void kernel() { asm volatile("wgmma.fence.sync.aligned;"); }
};
"""


class ByPath(ByPathTest):
    def test_a_new_experiment_works_with_every_command(self):
        self.succeeds(self.cuvette("new", "my folder/mine"))
        options = {"cwd": self.folder, "env": {"CUVETTE_CACHE": str(self.folder / "the cache")}}
        for command in ["run", "check", "tune", "predict"]:
            backend = [] if command == "predict" else ["--backend", self.backend]
            run = results(command, "my folder/mine.cu", "-a", "n=4099", *backend, **options)
            self.assertEqual(sorted(self.succeeds(run).by_variant()), ["baseline", "optimized"])

    def test_the_cache_notices_headers_flags_and_compilers(self):
        (self.folder / "says.cu").write_text(SAYS)
        header = self.folder / "my headers/value.h"
        header.parent.mkdir()
        header.write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
        include = ["-I", "my headers"]
        with ThreadPoolExecutor() as pool:
            together = list(pool.map(lambda _: self.says(*include), range(2)))
        self.assertEqual(sorted(together), [("value 1", False), ("value 1", True)])

        before = header.stat()
        header.write_text(header.read_text().replace("1", "2"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.says(*include), ("value 2", True))
        self.assertEqual(self.says(*include, "-D", "VALUE=3"), ("value 3", True))
        self.assertEqual(self.says(*include), ("value 2", False))

        compiler = self.folder / "g++"
        compiler.write_text(f'#!/bin/sh\nexec {shutil.which("g++")} -DVALUE=4 "$@"\n')
        compiler.chmod(0o755)
        self.assertEqual(self.says(*include, env={"CUVETTE_CXX": str(compiler)}), ("value 4", True))

    def test_a_library_can_be_linked(self):
        (self.folder / "says.cu").write_text(SAYS)
        (self.folder / "value.h").write_text("int five();\n#define VALUE five()\n")
        (self.folder / "five.cpp").write_text("int five() { return 5; }")
        words = ["g++", "-shared", "-fPIC", "five.cpp", "-o", "libfive.so"]
        self.succeeds(execute(words, cwd=self.folder))
        self.assertEqual(self.says("-L", ".", "-l", "five"), ("value 5", True))

    def test_a_librarys_thread_local_is_no_shared_memory(self):
        self.write("says.cu", BESIDE_A_LIBRARY)
        self.write("five.cpp", '#include <cstdlib>\nthread_local int theirs = std::atoi("5");')
        words = ["g++", "-shared", "-fPIC", "five.cpp", "-o", "libfive.so"]
        self.succeeds(execute(words, cwd=self.folder))
        self.assertEqual(self.says("-L", ".", "-l", "five"), ("value 5", True))

    def test_a_compile_error_is_shown(self):
        (self.folder / "says.cu").write_text(SAYS)
        self.refuses(self.cuvette("run", "says.cu", "--backend", self.backend), "value.h")
        self.refuses(self.cuvette("run", "absent.cu"), "absent.cu")

    def test_a_name_leads_to_its_file(self):
        (self.folder / "mine.cu").touch()
        self.refuses(self.cuvette("run", "mine"), "write 'mine.cu'")
        self.refuses(self.cuvette("run", "mine.cu/baseline"), "NAME/VARIANT")

    def test_no_output_goes_to_a_source_file(self):
        source = self.folder / "kept.cu"
        source.write_text("kept")
        for words in [["list"], ["run", "copy"], ["predict", "copy"]]:
            self.refuses(cuvette(*words, "--json", source), "source file")
        self.assertEqual(source.read_text(), "kept")

    def test_a_missing_compiler_is_not_replaced(self):
        env = {"CUVETTE_CXX": "/absent/g++", "CUVETTE_CACHE": str(self.folder)}
        self.refuses(cuvette("list", ROOT / "experiments/copy.cu", env=env), "/absent/g")


class ByPathOnGpu(ByPath):
    backend = "gpu"

    def test_an_unusable_toolkit_gives_no_emulated_times(self):
        self.write("says.cu", SAYS)
        run = self.cuvette("run", "says.cu", env={"CUVETTE_NVCC": "/bin/false"})
        self.refuses(run, "--backend cpu")


class OnHopper(ByPathTest):
    backend = "gpu"

    def test_its_own_instructions_need_no_option(self):
        device = results("run", "experiment1", "--backend", "gpu").context["device"]
        if device["compute_capability"] != "9.0":
            self.skipTest("the GPU is no Hopper")
        self.write("hopper.cu", HOPPER)
        self.succeeds(self.cuvette("run", "hopper.cu", "--backend", "gpu"))


class Findings(ByPathTest):
    def test_they_name_the_users_line_through_any_header(self):
        self.write("stray.cu", THROUGH_HEADERS)
        words = ["check", "stray.cu", "-a", "n=8", "--backend", "cpu"]
        cases = results(*words, cwd=self.folder, env=self.environment()).by_variant()
        self.has_failed(cases["baseline"], "wrong", "at stray.cu:9$")
        self.has_failed(cases["streaming"], "wrong", "at stray.cu:10$")
        self.has_failed(cases["grouped"], "wrong", "at stray.cu:12, .* at stray.cu:13$")


class WithNvcc(ByPathTest):
    def setUp(self):
        super().setUp()
        if not has_toolkit():
            self.skipTest("no CUDA toolkit")

    def test_what_only_nvcc_reads_can_be_listed_and_planned(self):
        self.write("chevrons.cu", CHEVRONS)
        self.assertEqual(self.cuvette("list", "--names", "chevrons.cu").out, "chevrons\n")
        self.refuses(
            self.cuvette("submit", "chevrons.cu", "-a", "m=1", "--shards", "1"), "axis 'm'"
        )
        absent = {"CUVETTE_NVCC": "/bin/false"}
        self.refuses(self.cuvette("list", "chevrons.cu", env=absent), "cannot read <<<")

    def test_list_shows_a_build_that_succeeds_and_takes_a_backend(self):
        self.write("says.cu", SAYS)
        self.write("value.h", "#define VALUE 1\n#warning mind\n#if CUVETTE_GPU\n#error no\n#endif")
        self.assertIn("mind", self.succeeds(self.cuvette("list", "says.cu")).err)
        self.refuses(self.cuvette("list", "says.cu", "--backend", "gpu"), "for the GPU")

    def test_arch_reaches_nvcc(self):
        self.write("hopper.cu", "#if !defined(__CUDACC__)\n#error\n#endif" + HOPPER)
        self.succeeds(self.cuvette("list", "hopper.cu", "--arch", "sm_90a"))
        self.refuses(self.cuvette("list", "hopper.cu", "--arch", "8.0"), "wgmma")
        self.refuses(self.cuvette("list", "hopper.cu", "--arch", "hopper"), "write 90 for sm_90")


class New(Test):
    def test_it_overwrites_nothing(self):
        (self.folder / "mine.cu").write_text("mine")
        self.refuses(cuvette("new", "mine", cwd=self.folder), "exists")
        self.assertEqual((self.folder / "mine.cu").read_text(), "mine")

    def test_it_refuses_what_cannot_name_a_struct(self):
        for name in ["2d", "my-kernel", "größe", "class", "float4", "cuvette"]:
            self.refuses(cuvette("new", name, cwd=self.folder), "cannot name a struct")
        self.assertEqual(list(self.folder.iterdir()), [])
