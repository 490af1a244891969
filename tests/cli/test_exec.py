"""`cuvette exec` runs a program unchanged, under the checker."""

import functools
import os
import re
import shutil
import unittest
from pathlib import Path

from command import BUILD, ROOT, Test, cuvette, execute, has_gpu, has_toolkit, read_json

PROGRAMS = ROOT / "tests/programs"
FAULTS = PROGRAMS / "faults.cu"
HOST_FAULTS = PROGRAMS / "host_faults.cu"
HOPPER = PROGRAMS / "hopper.cu"
CLUSTER_SHAPES = 2 * "cudaErrorInvalidClusterSize\n" + "cudaSuccess\n22 30 102 110\n"
CACHE = {"CUVETTE_CACHE": str(BUILD / "tests/cache")}


@functools.cache
def nvcc():
    return re.search(r"built_nvcc='(.*)'", (BUILD / "apps/locations.sh").read_text())[1]


def line_with(text, source=FAULTS):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class Exec(Test):
    def check(self, *arguments, passed=()):
        path = self.folder / "findings.json"
        run = cuvette("exec", *arguments, "--json", path, "--", *passed, env=CACHE)
        run.context = read_json(path) if path.exists() else {}
        return run

    def build(self, source, *flags):
        program = self.folder / "a program"
        self.succeeds(execute([nvcc(), "-std=c++20", *flags, source, "-o", program]))
        return program

    def test_each_fault_is_found_at_its_line_and_no_twin_is_flagged(self):
        expected = [
            (source, *case)
            for source in [FAULTS, HOST_FAULTS, HOPPER]
            for case in re.findall(r"// (\w+) finds (.*)", source.read_text())
        ]
        self.assertGreater(len(expected), 40)
        for source, name, kind in expected:
            with self.subTest(name):
                run = self.check(source, passed=[name])
                self.assertEqual(run.status, 1, run.err)
                first = run.context["findings"][0]
                self.assertEqual(first["kind"], kind, first)
                self.assertEqual((ROOT / first["file"]).name, source.name)
                self.assertIn(f"{source.name}:{first['line']}", first["message"])
                self.assertIn(first["message"], run.err)
                # A statement may have been broken over two lines.
                comment = line_with(f"// {name} finds", source)
                self.assertIn(comment - first["line"], (0, 1), first)
                twin = self.succeeds(self.check(source, "--strict", passed=[name, "mended"]))
                self.assertEqual(twin.context["findings"], [])

    def test_a_deadlock_says_who_waits_for_whom(self):
        held = self.check(FAULTS, passed=["lock_held_at_a_barrier"]).err
        self.assertRegex(
            held, r"thread 32 .* for a change of .*; thread 0 .* at barrier 0, for thread 32"
        )
        self.assertRegex(
            self.check(FAULTS, passed=["too_many_blocks_to_meet"]).err,
            "only 4224 of the 5000 blocks",
        )

    def test_thrust_gives_its_answer(self):
        self.assertEqual(
            self.check(HOST_FAULTS, passed=["thrust_past_the_end", "mended"]).out, "0 100000\n"
        )

    def test_a_product_follows_the_definition_of_blas(self):
        run = self.succeeds(self.check(HOST_FAULTS, passed=["backwards_product"]))
        first, second = 3 * (11 + 3 * 9 + 5 * 7) + 10, 3 * (2 * 11 + 4 * 9 + 6 * 7) + 20
        self.assertEqual(run.out, f"{second} 0 {first}\n")

    def test_all_findings_are_given_and_a_comment_accepts_one(self):
        run = self.check(FAULTS, passed=["two_faults"])
        found = sorted(
            (each["line"], each["kind"], each["accepted"]) for each in run.context["findings"]
        )
        line = line_with("cuvette: allow race")
        expected = [
            (line - 1, "data race", False),
            (line, "data race", True),
            (line + 1, "out-of-bounds access", False),
        ]
        self.assertEqual((run.status, found), (1, expected))

    def test_a_same_value_race_fails_only_if_strict(self):
        run = self.succeeds(self.check(FAULTS, passed=["store_one"]))
        self.assertRegex(run.context["warnings"][0], "^same-value race")
        self.assertEqual(self.check(FAULTS, "--strict", passed=["store_one"]).status, 1)

    def test_an_unknown_instruction_is_refused_with_its_line(self):
        run = self.check(FAULTS, passed=["unknown_instruction"])
        self.refuses(run, "'vmad.u32.u32.u32'")
        self.assertIn(f"faults.cu:{line_with('is refused here')}", run.err)

    def test_what_hopper_lacks_or_the_backend_leaves_out_is_refused_by_name(self):
        source = self.folder / "newer.cu"
        source.write_text(
            "__global__ void kernel(int which) {\n"
            '  if (which == 1) asm volatile("tcgen05.fence::after_thread_sync;");\n'
            '  if (which == 2) asm volatile("{ .reg .b32 r; mma.sp::ordered_metadata"\n'
            '    ".sync.aligned.m16n8k16.row.col.f16.f16.f16.f16"\n'
            '    " {r, r}, {r, r}, {r, r}, {r, r}, r, 0; }");\n'
            "}\nint main(int argc, char**) { kernel<<<1, 32>>>(argc); }\n"
        )
        if "compute_100" not in execute([nvcc(), "--list-gpu-arch"]).out:
            self.skipTest("this nvcc does not know Blackwell")
        run = self.check(source, "--arch", "100a")
        self.refuses(run, "Blackwell's instruction 'tcgen05.fence::after_thread_sync'")
        self.assertIn("newer.cu:2", run.err)
        self.refuses(self.check(source, "--arch", "100a", passed=["2"]), "sparse product 'mma.sp")

    def test_clusters_have_the_limits_and_the_places_of_a_gpu(self):
        run = self.succeeds(self.check(HOPPER, "--strict", passed=["shapes"]))
        self.assertEqual(run.out, CLUSTER_SHAPES)

    @unittest.skipUnless(has_gpu(), "no GPU")
    def test_a_gpu_runs_the_mended_twins_for_hopper(self):
        flags = ["-gencode=arch=compute_90a,code=sm_90a", "-lcuda"]
        program = self.build(HOPPER, *flags)
        if "NoKernelImage" in (out := execute([program, "shapes"]).out):
            self.skipTest("the GPU is no Hopper")
        self.assertEqual(out, CLUSTER_SHAPES)
        self.assertEqual(execute([program, "map_on_the_host", "mended"]).out, "1\n")

    def test_a_built_program_needs_no_driver_for_its_tensor_maps(self):
        stubs = [*Path(nvcc()).resolve().parents[1].glob("lib*/stubs/libcuda.so")]
        if not stubs:
            self.skipTest("the toolkit has no libcuda to link with")
        flags = ["-gencode=arch=compute_90a,code=compute_90a", f"-L{stubs[0].parent}", "-lcuda"]
        program = self.build(HOPPER, "-cudart=shared", *flags)
        run = self.succeeds(self.check(passed=[program, "map_on_the_host", "mended"]))
        self.assertEqual(run.out, "1\n")

    def test_a_program_keeps_its_output_and_its_status(self):
        run = self.check(PROGRAMS / "own_base.cu", passed=["7"])
        self.assertEqual((run.status, run.out), (7, "setup 1\nkernel 1\nkernel 1\nteardown 1\n"))

    def test_the_runtime_answers_as_a_gpu_does(self):
        run = self.succeeds(self.check(PROGRAMS / "runtime.cu", "--strict"))
        self.assertEqual(run.out, (PROGRAMS / "runtime.txt").read_text())
        sticky = self.check(PROGRAMS / "runtime.cu", passed=["fault"])
        self.assertEqual((sticky.status, sticky.out.count("cudaErrorIllegalAddress")), (1, 3))

    def test_the_device_has_the_limits_of_its_architecture(self):
        source = self.folder / "limits.cu"
        source.write_text(
            "#include <cstdio>\nint main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);\n"
            'printf("%d.%d %zu", p.major, p.minor, p.sharedMemPerBlockOptin); }\n'
            "__global__ void kernel() {}\n"
        )
        self.assertEqual(self.check(source, "--arch", "86").out, "8.6 101376")

    @unittest.skipUnless(has_gpu(), "no GPU")
    def test_a_gpu_still_gives_those_answers(self):
        program = self.build(
            PROGRAMS / "runtime.cu", "-arch=native", "--expt-relaxed-constexpr", "-lcublas"
        )
        expected = (PROGRAMS / "runtime.txt").read_text()
        if not (out := execute([program]).out).startswith("sm_90"):
            self.skipTest("the answers are those of compute capability 9.0")
        self.assertEqual(out, expected)

    def test_a_built_program_runs_if_its_runtime_is_shared(self):
        source = self.folder / "built.cu"
        source.write_text(
            "__global__ void race(int* p) { *p = threadIdx.x; }\n"
            "int main(int argc, char**) { int* p; cudaMalloc(&p, 4); race<<<1, 2>>>(p);\n"
            "  if (argc > 1) cudaIpcCloseMemHandle(p); }\n"
        )
        # Ubuntu's default, with which every function must be there from the start.
        program = self.build(source, "-cudart=shared", "-lineinfo", "-Xlinker=-z,now")
        run = self.check(passed=[shutil.which("env"), program])
        self.assertEqual((run.status, run.context["findings"][0]["line"]), (1, 1), run.err)
        for words in [[program], ["env", program]]:
            run = self.check(passed=[*words, "more"])
            self.assertIn("does not have cudaIpcCloseMemHandle", run.err)
        self.refuses(self.check(passed=[self.build(source)]), "-cudart shared")
        self.refuses(self.check(passed=["sh", "-c", '"$0"; true', program]), "ran unchecked")
        path = {"PATH": f"{program.parent}:{os.environ['PATH']}"}
        for words in [[program], [program.name], ["env", program]]:
            run = cuvette("exec", "--json", program, "--", *words, env=path)
            self.refuses(run, "would overwrite")

    def test_without_line_numbers_kernels_go_by_their_names(self):
        source = self.folder / "bare.cu"
        source.write_text(
            "#define READ { __shared__ int tile[64]; tile[*p] = 1; *p = tile[*p + 1]; }\n"
            "namespace cub { __global__ void theirs(int* p) READ }\n"
            "namespace cube { struct tag; template <class> __global__ void ours(int* p) READ }\n"
            "int main() { int* p; cudaMallocManaged(&p, 8); p[0] = p[1] = 0;\n"
            "  cub::theirs<<<1, 1>>>(p); cube::ours<cube::tag><<<1, 1>>>(p + 1); }\n"
        )
        run = self.check(passed=[self.build(source, "-cudart=shared")])
        [finding] = run.context["findings"]
        self.assertRegex(finding["message"], r"^uninitialized read .* instruction \d+ of ours \(")

    def test_a_file_as_people_save_it_keeps_its_comments_and_its_name(self):
        source = self.folder / "größe 日本.cu"
        source.write_bytes(
            b"\xef\xbb\xbf__global__ void race(int* p) {\r\n"
            b"  *p = threadIdx.x;  // cuvette: allow race\r\n}\r\n"
            b"int main() { int* p; cudaMalloc(&p, 4);\r\n"
            b"#pragma omp parallel num_threads(2)\r\n  race<<<1, 2>>>(p);\r\n}\r\n"
        )
        run = self.succeeds(self.check(source, "--flag=-Xcompiler=-fopenmp"))
        [found] = run.context["findings"]
        self.assertEqual(((ROOT / found["file"]).name, found["line"]), (source.name, 2))

    def test_an_interrupted_program_ends_in_its_own_way_and_leaves_its_results(self):
        script = "trap 'echo saved; exit 3' TERM; kill -TERM $PPID; while :; do sleep 0.1; done"
        run = self.check(passed=["sh", "-c", script])
        self.assertEqual((run.status, run.out, run.context["exit_status"]), (143, "saved\n", 3))

    def test_bad_requests_are_refused(self):
        broken = self.folder / "broken.cu"
        broken.write_text("int main() { return missing; }\n")
        self.refuses(self.check(broken), "broken.cu:1")
        broken.write_text("int missing();\nint main() { return missing(); }\n")
        self.assertRegex(
            self.check(broken).err, r"did not build: .*undefined reference to .missing"
        )
        self.refuses(self.check(), "name the program")
        self.refuses(self.check("./program"), "go after --")
        self.refuses(self.check(passed=["./absent"]), "cannot run './absent'")
        self.assertEqual(self.check("--strict", passed=["true"]).status, 1)
