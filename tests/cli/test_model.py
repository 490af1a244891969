"""model and predict, which need no GPU."""

import json

from command import RECORDED_RUN, Test, cuvette, results
from made_up import case, write


class Model(Test):
    def fit(self, cases, *options):
        return self.succeeds(cuvette("model", write(self.folder / "a.json", cases), *options))

    def test_a_known_law_is_recovered_without_the_failed_case(self):
        cases = [case(2**e, 2000 + 2**e / 500, bytes=8 * 2**e) for e in range(12, 29)]
        run = self.fit([*cases, case(3000, None)], "-a", "n=2^30", "--json", "-")
        guess = json.loads(run.out)["models"][0]["predictions"][0]
        self.assertAlmostEqual(guess["time_ns"] / (2000 + 2**30 / 500), 1, places=3)
        self.assertRegex(run.err, "4000 GB/s")
        self.assertRegex(run.err, "extrapolat")
        self.assertRegex(run.err, "left out 1 case")

    def test_too_few_points_and_a_poor_fit_are_said(self):
        self.assertIn("too few", self.fit([case(1, 1e3), case(2, 2e3)]).out)
        self.assertIn("poor", self.fit([case(2**e, 1e4 * 9 ** (e % 2)) for e in range(20)]).out)

    def test_the_recorded_run_can_be_modelled_and_compared(self):
        self.assertIn("copy/optimized", self.succeeds(cuvette("model", RECORDED_RUN)).out)
        self.succeeds(cuvette("compare", RECORDED_RUN, RECORDED_RUN))


class Predict(Test):
    def predict(self, *words):
        run = self.succeeds(results("predict", *words))
        self.assertEqual(run.context["backend"], "predicted")
        return [case["prediction"] for case in run.cases]

    def test_the_limiter_follows_the_kernel_and_its_block(self):
        small, plain = self.predict("copy/baseline", "-a", "n=2^28", "-a", "blocksize=32,256")
        [wide] = self.predict("copy/optimized", "-a", "n=2^28")
        self.assertIn("dispatch", small["limiter"])
        self.assertIn("latency", plain["limiter"])
        self.assertIn("4 bytes in flight", plain["advice"])
        self.assertIn("DRAM", wide["limiter"])
        self.assertGreater(small["time_ns"], plain["time_ns"])
        self.assertGreater(plain["time_ns"], wide["time_ns"])
        self.assertEqual(plain["roofline_ns"], wide["roofline_ns"])

    def test_a_stride_is_named(self):
        [guess] = self.predict("strided/baseline", "-a", "stride=32")
        self.assertRegex(guess["advice"], "stride 32.*sector")

    def test_a_run_warns_of_a_fault_that_its_trace_met(self):
        words = ["bounds/dynamic_shared_read<faulty>", "-a", "n=1001", "--backend", "cpu"]
        [case] = results("run", *words, suite="corpus").cases
        self.assertIn("out of bounds", " ".join(case["warnings"]))

    def test_the_machine_matters(self):
        h100, h200 = (self.predict("copy/optimized", "--machine", m)[0] for m in ["h100", "h200"])
        self.assertGreater(h100["time_ns"], 1.2 * h200["time_ns"])
        self.refuses(cuvette("predict", "copy", "--machine", "h300"), "h200")

    def test_calibrate_needs_a_gpu(self):
        self.refuses(cuvette("calibrate", env={"CUDA_VISIBLE_DEVICES": ""}, cwd=self.folder), "GPU")
