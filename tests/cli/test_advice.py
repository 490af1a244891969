"""What the model makes of machine code: counters, limiters and advice, for slow kernels."""

import json
import unittest

from command import BUILD, ROOT, Test, cuvette, has_gpu, has_toolkit, results

SLOW = ROOT / "tests/programs/slow.cu"
WORDS = [SLOW, "-a", "n=2^24"]
ENVIRONMENT = {"CUVETTE_CACHE": str(BUILD / "tests/cache"), "CUVETTE_EMULATION": ""}
FAMILIES = ["smsp__inst", "l1tex__t_requests", "l1tex__t_sectors_", "l1tex__data_pipe"]
# What an H100 has counted of those, for code from CUDA 13.0.
COUNTED = {
    "baseline": (18874368, 1048576, 18874368, 0),
    "conflicts": (67633152, 1048576, 4194304, 537343632),
    "doubles": (34078720, 1048576, 4194304, 0),
    "dividing": (165675008, 524288, 2097152, 0),
    "parting": (581435392, 1048576, 4194304, 0),
    "indexing": (302514176, 524288, 2097152, 0),
    "queueing": (6291456, 1048576, 18874368, 0),
    "counting": (5242880, 524288, 524288, 0),
    "few_blocks": (4724736, 1048576, 4194304, 0),
}


def sums(counters):
    return [sum(v for name, v in counters.items() if name.startswith(f)) for f in FAMILIES]


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class SlowKernels(Test):
    def are_close(self, emulated, counted):
        for family, ours, theirs in zip(FAMILIES, emulated, counted, strict=True):
            share = 0.15 if family == FAMILIES[0] else 0.05
            self.assertAlmostEqual(ours, theirs, delta=share * theirs, msg=family)

    def predict(self, *words):
        run = results("predict", *words, "--machine", "h100", env=ENVIRONMENT)
        return {name: case["prediction"] for name, case in self.succeeds(run).by_variant().items()}

    def test_the_first_advice_names_the_cause_and_its_line(self):
        run = cuvette("explain", *WORDS, "--backend", "ptx", "--json", "-", env=ENVIRONMENT)
        lines = SLOW.read_text().splitlines()
        kinds = set()
        for case in json.loads(self.succeeds(run).out)["cases"]:
            first = case["kernels"][0]["suggestions"][0]
            self.assertTrue(lines[first["line"] - 1].endswith("// " + first["kind"]), first)
            self.assertGreater(first["speedup"], 1.5)
            kinds.add(first["kind"])
        self.assertEqual(len(kinds), 8)

    def test_emulated_counters_are_those_of_an_h100(self):
        for name, guess in self.predict(*WORDS).items():
            with self.subTest(name):
                self.are_close(sums(guess["counters"]), COUNTED[name])

    def test_limiters_and_doubts(self):
        guesses = self.predict(*WORDS)
        limiters = {
            "conflicts": "L1/shared",
            "dividing": "special functions",
            "parting": "FP32",
            "queueing": "atomics",
            "few_blocks": "latency",
        }
        for name, limiter in limiters.items():
            guess = guesses[name]
            self.assertEqual((guess["limiter"], guess["doubts"]), (limiter, []))
            self.assertTrue(guess["low_ns"] < guess["time_ns"] < guess["high_ns"])
        self.assertRegex(guesses["indexing"]["doubts"][0], "local memory")
        self.assertRegex(guesses["baseline"]["doubts"][0], "share parts of 'in'")

    def test_a_kernel_that_is_shorter_than_its_launch_is_told_so(self):
        for guess in self.predict("copy/baseline", "copy/optimized", "-a", "n=2^12").values():
            self.assertRegex(guess["advice"], "^launch-bound: it is shorter than a launch")

    def test_a_file_that_only_gcc_reads_is_still_predicted(self):
        file = self.folder / "slow.cu"
        file.write_text("#ifdef __NVCC__\n#error\n#endif\n" + SLOW.read_text())
        [guess] = self.predict(file, "slow/conflicts").values()
        self.assertEqual(guess["limiter"], "L1/shared")
        self.assertIn("only its memory accesses", guess["doubts"][0])

    def test_counters_are_emulated_without_a_gpu(self):
        words = [SLOW, "slow/conflicts", "--backend", "ptx", "--counters"]
        [case] = self.succeeds(results("run", *words, env=ENVIRONMENT)).cases
        self.assertEqual(case["emulated_counters"]["params"], {"n": 2**22})
        quarter = [count / 4 for count in COUNTED["conflicts"]]
        self.are_close(sums(case["emulated_counters"]["values"]), quarter)

    @unittest.skipUnless(has_gpu(), "no GPU")
    def test_a_limiter_stands_only_beside_a_time_that_bears_it_out(self):
        words = [*WORDS, "--backend", "gpu", "--machine", "h100"]
        cases = self.succeeds(results("run", *words, env=ENVIRONMENT)).by_variant()
        self.assertEqual(cases["indexing"]["prediction"]["limiter"], "")
        for case in cases.values():
            guess, time = case["prediction"], case["time_ns"]["median"]
            is_borne_out = guess["low_ns"] <= time <= guess["high_ns"] and not guess["doubts"]
            self.assertEqual(guess["limiter"] != "", is_borne_out)


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class Gallery(Test):
    def test_tensor_cores_and_clusters_are_traced(self):
        run = results("predict", "gemm/specialized", "gemm/optimized", "--backend", "ptx")
        for case in self.succeeds(run).cases:
            if case["status"] == "skipped":
                self.skipTest(case["message"])
            # An H200 takes 166 to 170 µs.
            self.assertLess(case["prediction"]["low_ns"], 166e3)
            self.assertGreater(case["prediction"]["high_ns"], 170e3)
