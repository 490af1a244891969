"""What a GPU measurement records. Speed targets are in tests/benchmarks."""

from command import Test, cuvette, read_json, results


class Measuring(Test):
    backend = "gpu"

    def measure(self, *words, **options):
        return self.succeeds(results("run", *words, "--backend", "gpu", **options))

    def test_a_result_records_how_it_was_got(self):
        run = self.measure("copy/baseline", "copy/optimized", "-a", "n=2^24")
        for field in ["driver", "compiler", "build", "seed"]:
            self.assertTrue(run.context[field], field)
        self.assertEqual(run.context["cache"], "cold")
        for case in run.cases:
            time, method = case["time_ns"], case["measurement"]
            self.assertTrue(0 < time["low"] <= time["median"] <= time["high"])
            self.assertGreater(method["floor_ns"], 0)
            self.assertIn(method["stopped_by"], ["precision", "budget"])
            self.assertGreater(case["launch"]["registers"], 0)
            self.assertTrue(0 < case["launch"]["occupancy"] <= 1)
            self.assertEqual(case["device_uuid"], run.context["device"]["uuid"])
        self.assertIn(run.cases[1]["speedup"]["verdict"], ["faster", "slower", "cannot tell"])
        self.assertRegex(run.out, "GB/s.*peak.*speed-up")

    def test_the_cache_mode_is_recorded(self):
        self.assertEqual(
            self.measure("copy", "-a", "n=9", "--cache", "warm").context["cache"], "warm"
        )

    def test_an_empty_kernel_gets_no_bandwidth(self):
        case = self.measure("spin/empty", suite="benchmarks").cases[0]
        self.assertTrue(case["measurement"]["below_floor"])
        self.assertGreaterEqual(case["time_ns"]["low"], 0)

    def test_no_host_variant_deadlocks_or_is_timed_short(self):
        cycles = 200_000
        for timer in ["", "events", "synchronized"]:
            words = ["spin", "-a", f"n={cycles}"]
            run = self.measure(*words, suite="benchmarks", env={"CUVETTE_TIMER": timer})
            least_ns = cycles / run.context["device"]["clock_ghz"]
            for case in run.cases:
                if case["variant"] != "empty":
                    self.assertGreater(case["time_ns"]["median"], 0.95 * least_ns, case)
            timers = {case["variant"]: case["measurement"]["timer"] for case in run.cases}
            self.assertEqual(timers["calling_back"], timer or "events")
            by_records = {"synchronizing": "cupti", "meeting_halfway": "cupti concurrent"}
            for variant, name in by_records.items():
                self.assertEqual(timers[variant], "events" if timer == "events" else name)

    def test_graphs_and_several_launches_are_timed_from_records(self):
        run = self.measure("launched", "-a", "n=2^14,2^18", "--no-predict", suite="benchmarks")
        timers = {(case["variant"], case["measurement"]["timer"]) for case in run.cases}
        alone = {(name, "cupti") for name in ["baseline", "by_host"]}
        others = ["in_halves", "on_two_streams", "as_graph"]
        self.assertEqual(timers, alone | {(name, "cupti concurrent") for name in others})

    def test_a_host_that_is_slower_than_its_device_work_is_named(self):
        cases = self.measure("spin/baseline", "spin/slow_host", suite="benchmarks").by_variant()
        slow = cases["slow_host"]
        self.assertGreater(slow["measurement"]["host_ns"], slow["time_ns"]["median"])
        self.assertRegex(" ".join(slow["warnings"]), "the host's call takes longer")
        self.assertNotIn("host_ns", cases["baseline"]["measurement"])

    def test_sustained_records_the_clock_and_the_energy(self):
        run = self.measure("copy/baseline", "-a", "n=2^26", "--sustained", "--no-predict")
        self.assertEqual(run.context["timing"], "sustained")
        method = run.cases[0]["measurement"]
        self.assertTrue(0.1 < method["clock_ghz"] < 5, method)
        self.assertTrue(10 < 1e9 * method["joules"] / run.cases[0]["time_ns"]["median"] < 2000)
        self.assertRegex(run.out, "GHz.*energy")

    def test_devices(self):
        run = self.measure("copy", "-a", "n=1,2,3", "--devices", "all")
        self.assertEqual(len({(c["params"]["n"], c["device_uuid"]) for c in run.cases}), 3)
        self.refuses(cuvette("run", "copy", "--devices", "99"), "99")

    def test_a_calibrated_profile_serves_predict(self):
        profile = self.folder / "mine.json"
        self.succeeds(cuvette("calibrate", "--name", "mine", "-o", profile))
        self.assertEqual(read_json(profile)["name"], "mine")
        case = results("predict", "copy/baseline", "--machine", profile).cases[0]
        self.assertEqual(case["prediction"]["machine"], "mine")
