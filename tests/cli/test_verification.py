"""No wrong kernel passes, and no right one fails, on either backend."""

from command import Test

MISTAKES = {
    "nothing": r"out\[0\] was never written \(1001 of 1001 elements",
    "half": r"out\[500\] was never written \(501 of 1001 elements",
    "all_but_last": r"out\[1000\] was never written \(1 of 1001 elements",
    "one_nan": r"out\[5\] is wrong \(1 of 1001 elements; got nan, expected -?\d",
    "one_infinity": r"out\[5\] is wrong .*got inf, expected",
    "slightly_off": r"out\[5\] is wrong .*got -?\d.*, expected -?\d",
    "changes_input": r"the input in\[5\] was changed",
    "before": r"out\[-1\]",
    "after": r"out\[1001\]",
    "long_memset": r"out\[1001\]",
    "tiring": r"out\[5\] is wrong.*after timing",
    "late_vandal": r"in\[5\] was changed.*during timing",
}


class Verification(Test):
    def statuses(self, run, variant):
        return {case["status"] for case in run.cases if case["variant"] == variant}

    def test_each_mistake_is_named(self):
        run = self.fixture("mistakes")
        self.assertEqual(run.status, 1)
        cases = run.by_variant()
        for variant, pattern in MISTAKES.items():
            with self.subTest(variant):
                self.has_failed(cases.pop(variant), "wrong", pattern)
        statuses = {name: case["status"] for name, case in cases.items()}
        self.assertEqual(statuses, {"baseline": "ok", "right_again": "ok"})

    def test_each_mistake_is_caught_alone_too(self):
        for variant, pattern in MISTAKES.items():
            with self.subTest(variant):
                self.has_failed(self.fixture(f"mistakes/{variant}").cases[0], "wrong", pattern)

    def test_nothing_is_inherited_from_another_variant_or_launch(self):
        statuses = {case["variant"]: case["status"] for case in self.fixture("leftovers").cases}
        right = dict.fromkeys(["baseline", "queue", "right_again"], "ok")
        self.assertEqual(statuses, right | {"lazy": "wrong", "forged": "wrong"})
        self.succeeds(self.fixture("leftovers/queue"))

    def test_check_sees_a_memset_that_is_too_long(self):
        words = ["mistakes/long_memset", "-a", "n=1001", "--sanitizer", "none"]
        case = self.fixture(*words, command="check").cases[0]
        self.has_failed(case, "wrong", "out-of-bounds write of '?out")

    def test_poison_is_never_taken_for_the_answer(self):
        run = self.fixture("integers", "-a", "inverted=false,true")
        self.assertEqual(len(run.cases), 3 * 2 * 3)
        self.assertEqual(self.statuses(run, "baseline"), {"ok"})
        self.assertEqual(self.statuses(run, "nothing"), {"wrong"})
        self.assertEqual(self.statuses(run, "off_by_one"), {"wrong"})

    def test_fused_arithmetic_passes_and_zeros_fail_at_any_scale(self):
        run = self.fixture("scaled", "-a", "factor=2.5e-6,1,1000")
        self.assertEqual(len(run.cases), 4 * 3 * 2)
        self.assertEqual(self.statuses(run, "baseline"), {"ok"})
        self.assertEqual(self.statuses(run, "zeros"), {"wrong"})

    def test_a_tolerance_that_zeros_would_pass_is_refused(self):
        for case in self.fixture("scaled", "-a", "factor=2.5e-6", "-a", "absolute=1e-4").cases:
            self.has_failed(case, "wrong", "all zeros would pass")

    def test_unless_the_reference_is_all_zeros(self):
        self.succeeds(self.fixture("scaled", "-a", "factor=0", "-a", "absolute=1e-4"))

    def test_in_place_data_is_restored(self):
        case = self.succeeds(self.fixture("in_place", "-a", "n=1001")).cases[0]
        self.assertEqual((case["status"], case["measurement"]["samples"]), ("ok", 200))

    def test_a_long_sum_passes_only_when_whole(self):
        run = self.fixture("tree_sum", "-a", "n=2^25", "-a", "low=-1,0")
        self.assertEqual(self.statuses(run, "baseline"), {"ok"})
        self.assertEqual(self.statuses(run, "incomplete"), {"wrong"})

    def test_the_other_ways_to_verify(self):
        run = self.fixture("unordered", "-a", "by=any_order,own_comparison,by_check")
        self.assertEqual([case["status"] for case in run.cases], ["ok", "wrong"] * 3)

    def test_the_seed_reproduces_a_failure(self):
        runs = [self.fixture("mistakes/slightly_off", "--seed", seed) for seed in [7, 7, 8]]
        self.assertEqual([run.context["seed"] for run in runs], [7, 7, 8])
        first, again, other = (run.cases[0]["message"] for run in runs)
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)


class VerificationOnGpu(Verification):
    backend = "gpu"

    def test_the_input_is_the_same_as_on_the_cpu(self):
        on_gpu = self.fixture("mistakes/slightly_off").cases[0]["message"]
        self.backend = "cpu"
        self.assertEqual(self.fixture("mistakes/slightly_off").cases[0]["message"], on_gpu)
