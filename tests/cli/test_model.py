"""model and predict, which need no GPU."""

import json

from command import RECORDED_RUN, Test, cuvette, results
from made_up import SGEMM, SOFTMAX, case, sgemm, timed, write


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


def softmax(rows, cols):
    size = 8 * rows * cols
    return timed(
        "softmax", "baseline", {"rows": rows, "cols": cols}, 2000 + size / 4000, bytes=size
    )


GRID = [softmax(rows, cols) for rows in [100, 300, 900, 5000] for cols in [64, 512, 999, 8000]]
SQUARES = [sgemm("cublas", (n, n, n), 50_000) for n in [256, 512, 1024, 2048, 4096]]


class Shapes(Test):
    def model(self, cases, experiments, *options):
        file = write(self.folder / "a.json", cases, experiments=experiments)
        return cuvette("model", file, *options, "--json", "-")

    def models(self, *arguments):
        return json.loads(self.succeeds(self.model(*arguments)).out)["models"]

    def predicts(self, model, *times):
        guesses = [round(guess["time_ns"]) for guess in model["predictions"]]
        self.assertEqual(guesses, [round(time) for time in times])

    def test_the_one_size_that_moves_is_the_axis(self):
        [model] = self.models(GRID[:4], [SOFTMAX])
        self.assertEqual((model["over"], model["params"]), ("cols", {"rows": 100}))

    def test_a_grid_is_fitted_over_its_bytes_and_predicts_any_shape(self):
        [model] = self.models(GRID, [SOFTMAX], "-a", "rows=200", "-a", "cols=7000,20")
        self.assertEqual((model["over"], model["moving"]), ("bytes", ["rows", "cols"]))
        self.assertEqual(model["formula"], "t = 2.000 µs + bytes / 4000 GB/s")
        self.predicts(model, 4800, 2008)

    def test_a_chosen_axis_holds_the_others_fixed(self):
        for options in [["--over", "rows"], ["-a", "rows=1000"]]:
            models = self.models(GRID, [SOFTMAX], *options)
            self.assertEqual([each["params"]["cols"] for each in models], [64, 512, 999, 8000])
        self.predicts(models[3], 18_000)

    def test_sizes_in_lockstep_are_one_series(self):
        expected = 2000 + 2 * 3000**3 / 50_000
        [model] = self.models(SQUARES, [SGEMM])
        self.assertEqual(model["formula"], "t = 2.000 µs + flops / 50000 GFLOP/s")
        for asked in [["n=3000"], ["flops=54e9"], ["m=3000", "n=3000", "k=3000"]]:
            [model] = self.models(SQUARES, [SGEMM], *(f"--axis={each}" for each in asked))
            self.predicts(model, expected)

    def test_squares_predict_no_oblong(self):
        for over in [[], ["--over", "n"]]:
            [model] = self.models(SQUARES, [SGEMM], *over, "-a", "m=64", "-a", "n=9", "-a", "k=9")
            self.predicts(model)
            self.assertIn("m=64 n=9 k=9: no prediction", model["warnings"][0])

    def test_files_are_fitted_over_their_bytes_and_other_axes_stay_apart(self):
        cases = [
            timed("spmv", "baseline", {"matrix": f"{size}.npy", "mode": mode}, 3000 + size / rate)
            | {"bytes": size}
            for size in [9e7, 1e6, 4e7, 2e8]
            for mode, rate in [("plain", 1000), ("fused", 2000)]
        ]
        described = [{"name": "spmv", "axes": ["matrix", "mode"]}]
        plain, fused = self.models(cases, described, "-a", "bytes=1e8")
        self.predicts(plain, 103_000)
        self.predicts(fused, 53_000)
        self.assertEqual(len(self.models(cases, [])), 2)
        self.refuses(self.model(cases, described, "--over", "matrix"), "try --over bytes")

    def test_two_sweeps_in_one_file_are_not_taken_for_lockstep(self):
        steps = [(1, 1), (2, 1), (3, 1), (4, 1), (5, 2)]
        cases = [timed("copy", "a", {"n": n, "stride": s}, 1e4 * n * s) for n, s in steps]
        self.assertEqual([m["params"]["stride"] for m in self.models(cases, [])], [1, 2])

    def test_what_the_file_lacks_is_named(self):
        self.refuses(self.model(GRID, [SOFTMAX], "--over", "col"), "did you mean 'cols'?")
        self.refuses(self.model(GRID, [SOFTMAX], "-a", "flops=1"), "have bytes, cols, rows")
        self.refuses(self.model([timed("a", "b", {}, 1e4)], []), "no case with a size axis")


SLOW_ARGUMENTS = """#include <cuvette/experiment.cuh>
#include <fstream>
#include <thread>
struct slowly : cuvette::experiment<slowly> {
  struct args { cuvette::span<const float> in; cuvette::span<float> out; };
  static args arguments(cuvette::workspace& memory, std::size_t n) {
    std::ofstream("calls", std::ios::app) << '.';
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return {memory.input<float>("in", n), memory.output<float>("out", 256)};
  }
  static int gridsize() { return 1; }
  __device__ static void kernel(args a) {
    for (std::size_t i = threadIdx.x; i < a.in.size(); i += 256) a.out[threadIdx.x] = a.in[i];
  }
};
"""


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
        self.assertIn("out-of-bounds read", " ".join(case["warnings"]))

    def test_a_trace_without_instructions_and_a_bandwidth_above_the_peak_are_explained(self):
        text = self.succeeds(cuvette("predict", "copy/optimized", "-a", "n=2^22")).out
        self.assertIn("outside the model: only its memory accesses were seen", text)
        self.assertRegex(text, "above the DRAM peak, since only 17.* of its 32 MiB")

    def test_slow_arguments_are_asked_for_seldom(self):
        (self.folder / "slowly.cu").write_text(SLOW_ARGUMENTS)
        self.succeeds(cuvette("predict", "slowly.cu", "-a", "n=2^20", cwd=self.folder))
        # Its one block reads 4096 chunks of its data.
        self.assertLess(len((self.folder / "calls").read_text()), 100)

    def test_the_machine_matters(self):
        h100, h200 = (self.predict("copy/optimized", "--machine", m)[0] for m in ["h100", "h200"])
        self.assertGreater(h100["time_ns"], 1.2 * h200["time_ns"])
        self.refuses(cuvette("predict", "copy", "--machine", "h300"), "h200")

    def test_the_number_of_workers_changes_no_prediction(self):
        words = ["copy", "-a", "n=2^22", "-a", "blocksize=64,128,256"]
        self.assertEqual(self.predict(*words, "-j", "1"), self.predict(*words, "-j", "3"))

    def test_tune_ranks_its_own_cases_by_their_predictions(self):
        run = self.succeeds(results("tune", "copy/baseline", "--machine", "h100"))
        self.assertEqual((run.context["backend"], run.context["command"]), ("predicted", "predict"))
        times = {case["params"]["blocksize"]: case["prediction"]["time_ns"] for case in run.cases}
        self.assertEqual(list(times), [32, 64, 128, 256, 512, 1024])
        self.assertRegex(run.out, r"^Predicted for .*H100.*, not measured")
        best = min(times, key=times.get)
        self.assertRegex(run.out, rf"not verified:\n.*: baseline blocksize={best}\b")

    def test_tune_by_prediction_refuses_what_needs_a_run(self):
        for option in [["--backend", "gpu"], ["--devices", "0"], ["--resume"], ["--sustained"]]:
            self.refuses(cuvette("tune", "copy", "--machine", "h100", *option), option[0])

    def test_calibrate_needs_a_gpu(self):
        self.refuses(cuvette("calibrate", env={"CUDA_VISIBLE_DEVICES": ""}, cwd=self.folder), "GPU")
