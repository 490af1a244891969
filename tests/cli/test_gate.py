"""run --against: a slowdown fails only if a fresh worker confirms it."""

import json

from command import Test, cuvette, key, read_json, results

CPU = ["--backend", "cpu", "--no-predict"]


class Gate(Test):
    def setUp(self):
        super().setUp()
        self.old = self.folder / "old.json"

    def record(self, *words):
        self.succeeds(cuvette("run", *words, *CPU, "--json", self.old, suite="fixtures"))
        return read_json(self.old)

    def gate(self, *words, slow_workers=0):
        # The emulator's times are only as steady as this machine, so the threshold is a wide one.
        words = ["run", *words, *CPU, "--against", self.old, "--threshold", "2000%"]
        for number in range(slow_workers):
            (self.folder / f"slow-{number}").touch()
        return results(*words, suite="fixtures", cwd=self.folder)

    def test_a_passing_slowdown_is_cleared_and_a_lasting_one_fails(self):
        self.record("moody")
        run = self.succeeds(self.gate("moody", slow_workers=1))
        self.assertIn("measuring 1 suspect case again", run.err)
        self.assertLess(run.cases[0]["time_ns"]["median"], 20e6)

        run = self.gate("moody", slow_workers=2)
        self.assertEqual(run.status, 1)
        self.assertIn("1 slower", run.out)

    def test_without_axes_or_names_the_old_cases_are_run(self):
        old = self.record("quick", "-a", "n=5,3", "-a", "blocksize=32,64")
        keys = list(map(key, old["cases"]))
        for case in old["cases"]:
            case["params"] = dict(reversed(case["params"].items()))
        old["cases"].append(old["cases"][0] | {"variant": "gone"})
        self.old.write_text(json.dumps(old))
        run = self.succeeds(self.gate())
        self.assertEqual(list(map(key, run.cases)), keys)
        self.assertIn("1 case of the old run did not run", run.err)
        self.assertEqual(self.gate("--strict").status, 1)
        self.assertEqual(len(self.gate("quick/twin").cases), 4)
        self.assertEqual(len(self.gate("quick", "-a", "n=7").cases), 2)

    def test_a_new_variant_is_run_too(self):
        self.record("quick/baseline", "-a", "n=5")
        self.assertEqual([case["variant"] for case in self.gate().cases], ["baseline", "twin"])

    def test_what_cannot_be_compared_is_refused_before_anything_runs(self):
        self.record("quick", "--cache", "warm")
        words = ["run", "lifecycle", *CPU, "--against", self.old]
        for more, cause in [
            ([], "cannot compare a warm cache"),
            (["--profile"], "cannot go with --profile"),
            (["--json", self.old], "would overwrite the input"),
        ]:
            run = cuvette(*words, *more, suite="fixtures")
            self.refuses(run, cause)
            self.assertNotIn("construct", run.out)
