"""list and run: names, axes, the order of hooks, and the table."""

import json
import os
import pty
import shlex
import subprocess

from command import CUVETTE, ROOT, Test, cuvette, execute, has_gpu, results


def on_a_terminal(*arguments, env=None):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    with subprocess.Popen([CUVETTE, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        text = b""
        try:
            while chunk := os.read(ours, 4096):
                text += chunk
        except OSError:  # how a terminal reports its end
            pass
    os.close(ours)
    return text.decode()


class Running(Test):
    def test_the_smallest_experiments_print_in_order(self):
        run = self.succeeds(cuvette("run", "experiment1", "experiment2", "--backend", self.backend))
        expected = [
            "setting up experiment 1",
            *[f"experiment1: {i}" for i in range(4)] * 2,
            "shutting down experiment 1",
            "setting up experiment 2",
            *[f"experiment2: {i}" for i in range(2)] * 4,
            "shutting down experiment 2",
        ]
        lines = run.out.splitlines()
        self.assertEqual(lines[: len(expected)], expected)
        self.assertNotRegex("\n".join(lines[len(expected) :]), r"experiment\d: \d|setting up")

    def test_hooks_run_once_for_all_variants(self):
        lines = self.succeeds(self.fixture("lifecycle")).out.splitlines()
        # The reference runs once for each of two inputs.
        once = ["construct 1", "setup", "reference", "reference", "teardown", "destroy"]
        self.assertEqual([line for line in lines if line in once], once)
        self.assertLess(lines.index("prepare"), lines.index("launch {"))

    def test_teardown_follows_an_exception(self):
        run = self.fixture("lifecycle", "-a", "n=13,14")
        self.assertEqual([case["status"] == "ok" for case in run.cases], [False, False, True, True])
        self.assertIn("unlucky size", run.cases[0]["message"])
        self.assertEqual(run.out.count("teardown\ndestroy\n"), 2)

    def test_repetitions_fix_the_samples(self):
        for case in self.fixture("lifecycle").cases:
            self.assertEqual(case["measurement"]["samples"], 3)

    def test_printing_leaves_json_on_standard_output_alone(self):
        words = ["run", "lifecycle", "--backend", self.backend, "--json", "-"]
        run = self.succeeds(cuvette(*words, suite="fixtures"))
        self.assertEqual(len(json.loads(run.out)["cases"]), 2)
        self.assertIn("launch {", run.err)

    def test_typed_axes_reach_the_experiment(self):
        axes = ["-a", "bias=7", "-a", "way=down", "-a", "scale=0.5"]
        run = self.succeeds(self.fixture("knobs/baseline", *axes))
        self.assertIn("scale 0.5, way 3", run.out)
        self.assertEqual(run.cases[0]["params"], {"n": 500, "scale": 0.5, "way": "down", "bias": 7})

    def test_constraints_rule_cases_out(self):
        family = self.fixture("knobs/chunked", "-a", "blocksize=1024").cases
        found = {(c["params"]["items"], c["params"]["unroll"]): c["status"] for c in family}
        self.assertEqual(found.pop((4, 1)), "skipped")
        self.assertEqual(found.pop((4, 2)), "skipped")
        self.assertEqual(found, {(1, 1): "ok", (2, 1): "ok", (2, 2): "ok"})

    def test_a_gpu_only_variant_is_skipped_on_the_cpu(self):
        case = self.succeeds(self.fixture("knobs/assembly")).cases[0]
        self.assertEqual(case["status"], "ok" if self.backend == "gpu" else "skipped")

    def test_tune_never_picks_a_wrong_case(self):
        run = self.fixture("knobs/chunked", "-a", "blocksize=32,64,128", command="tune")
        self.assertEqual(run.status, 1)
        for case in run.cases:
            is_broken = (case["params"]["items"], case["params"]["unroll"]) == (4, 2)
            self.assertEqual(case["status"], "wrong" if is_broken else "ok")
            self.assertEqual(case["time_ns"] is None, is_broken)
        ends = [case["measurement"]["stopped_by"] for case in run.cases if case["time_ns"]]
        self.assertEqual(len(ends) - ends.count("dropped"), 3)


class RunningOnGpu(Running):
    backend = "gpu"


class Usage(Test):
    def test_list_names_every_file_and_constructs_nothing(self):
        stems = sorted(path.stem for path in (ROOT / "experiments").glob("*.cu"))
        self.assertEqual(cuvette("list", "--names").out.split(), stems)
        listing = self.succeeds(cuvette("list"))
        self.assertNotIn("setting up", listing.out + listing.err)

    def test_globs_select_experiments_and_variants(self):
        run = results("run", "[cr][oa]*/opt*", "-a", "n=5", "--backend", "cpu", "--no-predict")
        names = [(case["experiment"], case["variant"]) for case in run.cases]
        self.assertEqual(names, [("copy", "optimized"), ("radius3", "optimized")])

    def test_misspelt_names_get_a_suggestion(self):
        self.refuses(cuvette("run", "diference"), "'difference'")
        self.refuses(cuvette("run", "copy/optimised"), "optimized")
        self.refuses(cuvette("predcit"), "'predict'")
        self.refuses(cuvette("run", "copy", "-a", "blocksise=32"), "blocksize")

    def test_bad_values_are_refused(self):
        for value in ["12abc", "-1", "[1:9:0]", "[10:1]", "2^64", "1,000", "[1:2e6]", ""]:
            with self.subTest(value):
                self.refuses(cuvette("run", "copy", "-a", f"n={value}"), "error")
        for option in ["--timeout=0", "--shard=0/2", "--backend=tpu", "--seed=-1", "--resume"]:
            with self.subTest(option):
                self.refuses(cuvette("run", "copy", option), option.split("=")[0])

    def test_help_and_version(self):
        self.assertRegex(self.succeeds(cuvette("--version")).out, r"^cuvette \d+\.\d+\.\d+\n$")
        self.assertIn("Examples:", self.succeeds(cuvette("run", "--help")).out)

    def test_without_a_gpu_it_says_so_and_labels_predictions(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        run = self.succeeds(cuvette("run", "copy", env=hidden))
        self.assertEqual(run.err.count("emulating"), 1)
        self.assertIn("predicted", run.out)
        self.assertNotRegex(run.out, "GB/s|speed-up")
        self.refuses(cuvette("run", "copy", "--backend", "gpu", env=hidden), "GPU")

    def test_auto_takes_a_gpu_if_there_is_one(self):
        backend = results("run", "experiment1").context["backend"]
        self.assertEqual(backend, "gpu" if has_gpu() else "cpu")

    def test_colour_is_for_terminals(self):
        words = ["run", "copy", "-a", "n=5", "--backend", "cpu", "--no-predict"]
        self.assertIn("\x1b[32m", on_a_terminal(*words))
        self.assertNotRegex(on_a_terminal(*words, env={"NO_COLOR": "1"}), r"\x1b\[[0-9;]+m")
        piped = cuvette(*words)
        self.assertNotIn("\x1b", piped.out + piped.err)

    def test_completion_knows_subcommands_options_and_experiments(self):
        command = shlex.quote(str(CUVETTE))
        for typed, expected in {
            "pre": "predict",
            "run --back": "--backend",
            "run --backend g": "gpu",
            "run rad": "radius3",
        }.items():
            script = f"""source <({command} completion bash)
                COMP_WORDS=({command} {typed}) COMP_CWORD={len(typed.split())}
                _cuvette; echo "${{COMPREPLY[@]}}" """
            self.assertEqual(execute(["bash", "-c", script]).out.strip(), expected)
