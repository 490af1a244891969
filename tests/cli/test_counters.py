"""`run --counters`: the names, what stands in without a GPU, and what a GPU counts."""

import csv
import re

from command import BUILD, ROOT, Test, cuvette, read_json, results
from made_up import case, write

INSTRUCTIONS = "smsp__inst_executed.sum"
DRAM_READ = "dram__bytes_read.sum"
LOADS = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"
LOAD_SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
DENIED = "hardware counters cannot be read"


def quick(*words):
    return cuvette("run", "--backend", "cpu", *words, suite="fixtures")


class Asking(Test):
    def test_the_name_of_an_experiment_is_no_metric(self):
        for words in [
            ["--counters", "quick/twin"],
            ["--counters", "quick"],
            ["quick", "--counters"],
        ]:
            self.assertIn("twin", self.succeeds(quick(*words)).out)
        self.refuses(quick("--counters", DRAM_READ), "name an experiment")

    def test_mistakes(self):
        self.refuses(quick("quick", "--counters", f"{DRAM_READ},"), "has an empty name")
        self.refuses(quick("quick", "--counters", "--profile"), "cannot go with --counters")

    def test_without_a_gpu_it_says_so_once_and_measures_none(self):
        run = self.succeeds(self.fixture("quick", "-a", "n=[64,128]", "--counters"))
        self.assertEqual(run.err.count(DENIED), 1)
        self.assertEqual([each for each in run.cases if "counters" in each], [])
        self.assertNotIn("Hardware counters", run.out)

    def test_a_run_stores_only_the_counters_that_were_asked_for(self):
        words = ["copy/baseline", "--backend", "cpu", "-a", "n=2^12"]
        [plain] = self.succeeds(results("run", *words)).cases
        [asked] = self.succeeds(results("run", *words, "--counters", LOADS)).cases
        [predicted] = self.succeeds(results("predict", *words)).cases
        for each in [plain, asked]:
            self.assertEqual(each["prediction"]["counters"], {})
        self.assertNotIn("emulated_counters", plain)
        self.assertEqual(asked["emulated_counters"]["values"], {LOADS: 2**12 / 32})
        self.assertEqual(predicted["prediction"]["counters"][LOADS], 2**12 / 32)


class Names(Test):
    """CUPTI knows a chip's metrics without a GPU."""

    def setUp(self):
        super().setUp()
        if "-DCUVETTE_RANGE_PROFILER" not in (BUILD / "compile_commands.json").read_text():
            self.skipTest("no CUPTI of CUDA 12.6 or later")

    def test_a_misspelt_metric_ends_the_command_before_any_case(self):
        for wrong, advice in {
            "dram__byte_read.sum": f"did you mean '{DRAM_READ}'?",
            "dram__bytes_read": f"did you mean '{DRAM_READ}'?",
            "lts__t_sector_hit_rate.ratoi": "did you mean 'lts__t_sector_hit_rate.ratio'?",
            "nothing.at.all": "'ncu --query-metrics' lists them",
        }.items():
            run = quick("lifecycle", "--counters", f"{INSTRUCTIONS},{wrong}")
            self.refuses(run, f"GH100 has no metric named '{wrong}'; {advice}")
            self.assertEqual(run.out, "")

    def test_every_default_is_a_metric(self):
        header = (ROOT / "core/results/metric.hpp").read_text()
        names = re.findall(r'"(\w+__[\w.]+)"', header)
        self.assertIn(DRAM_READ, names)
        self.succeeds(quick("quick", "--counters", ",".join(names)))


class Files(Test):
    def test_merging_keeps_them_and_prefers_the_measured(self):
        emulated = {"machine": "h200", "params": {}, "values": {DRAM_READ: 1}}
        first = [case(n, 1e4, emulated_counters=emulated) for n in [1, 2]]
        second = [case(n, 1e4, counters={DRAM_READ: 32 * n}) for n in [2, 3]]
        files = [write(self.folder / "a.json", first), write(self.folder / "b.json", second)]
        run = self.succeeds(results("merge", *files, "--csv", self.folder / "all.csv"))
        self.assertEqual(
            [(each.get("counters"), each.get("emulated_counters")) for each in run.cases],
            [(None, emulated), ({DRAM_READ: 64}, None), ({DRAM_READ: 96}, None)],
        )
        self.assertRegex(run.out, "(?s)Hardware counters.* 96\n.*Emulated counters, not measured")
        rows = csv.DictReader((self.folder / "all.csv").read_text().splitlines())
        self.assertEqual(
            [(row[DRAM_READ], row["emulated_" + DRAM_READ]) for row in rows],
            [("", "1"), ("64", ""), ("96", "")],
        )


class Counting(Test):
    backend = "gpu"

    def count(self, *words, **options):
        run = self.succeeds(results("run", *words, "--backend", "gpu", "--no-predict", **options))
        if DENIED in run.err:
            self.skipTest(run.err)
        return run

    def test_the_range_has_one_launch_and_nothing_else(self):
        n = 2**20
        run = self.count("copy/baseline", "copy/optimized", "-a", f"n={n}", "--counters")
        for each, floats_per_load in zip(run.cases, [32, 128], strict=True):
            counted = each["counters"]
            self.assertEqual(counted[LOADS], n / floats_per_load)
            self.assertEqual(counted[LOAD_SECTORS], n / 8)
            self.assertEqual(each["measurement"]["timer"], "cupti")
            self.assertNotIn("emulated_counters", each)
        self.assertRegex(run.out, r"32\.8 k × 4\.0")

    def test_a_lone_kernel_is_counted_over_its_own_time(self):
        words = ["spin/baseline", "spin/synchronizing", "-a", "n=20000"]
        run = self.count(*words, "--counters", "gpu__time_duration.sum", suite="benchmarks")
        for each in run.cases:
            excess = each["counters"]["gpu__time_duration.sum"] - each["time_ns"]["median"]
            self.assertLess(abs(excess), 10_000, each)

    def test_the_cache_is_as_in_timing(self):
        words = ["copy/baseline", "-a", "n=2^17", "--counters", "lts__t_sectors.sum," + DRAM_READ]
        cold, warm = (self.count(*words, "--cache", mode).cases[0] for mode in ["cold", "warm"])
        self.assertGreaterEqual(cold["counters"][DRAM_READ], 4 * 2**17)
        self.assertLess(warm["counters"][DRAM_READ], 2 * 2**17)

    def test_inputs_are_restored_before_each_pass(self):
        run = self.count("in_place", "-a", "n=1024", "--counters", suite="fixtures")
        self.assertEqual(run.cases[0]["counters"][LOADS], 32)

    def test_work_on_other_streams_is_counted(self):
        words = ["spin/side_stream", "spin/meeting_halfway", "-a", "n=200000"]
        run = self.count(*words, "--counters", "sm__cycles_active.max", suite="benchmarks")
        for each in run.cases:
            self.assertGreater(each["counters"]["sm__cycles_active.max"], 200_000, each)

    def test_resuming_counts_what_is_lacking_and_keeps_the_times(self):
        words = ["run", "copy/baseline", "-a", "n=2^20", "--backend", "gpu", "--no-predict"]
        words += ["--json", self.folder / "run.json", "--resume", "--counters"]
        cases = []
        for name in [LOADS, INSTRUCTIONS]:
            if DENIED in self.succeeds(cuvette(*words, name)).err:
                self.skipTest("counters are denied")
            cases += read_json(self.folder / "run.json")["cases"]
        self.assertEqual(cases[0]["time_ns"], cases[1]["time_ns"])
        self.assertEqual(set(cases[1]["counters"]), {LOADS, INSTRUCTIONS})
