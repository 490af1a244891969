"""Verdicts on kernels that hide their faults, or that only look faulty."""

import os
import re
import struct
from collections import defaultdict
from unittest import mock

from command import Test, cuvette


class Verdicts(Test):
    def check(self, *words):
        return self.fixture(*words, "--sanitizer", "none", command="check")

    def has_statuses(self, run, **wanted):
        found = defaultdict(set)
        for case in run.cases:
            found[case["variant"]].add(case["status"])
        self.assertEqual(found, {name: set(text.split()) for name, text in wanted.items()}, run.out)


class Tolerances(Verdicts):
    def test_a_mask_hides_nothing(self):
        run = self.fixture("masked", "-a", "window=[1,64,256]", "-a", "mask=-1e9,-1e4,-3e38")
        self.has_statuses(run, baseline="ok", garbage="wrong", zeros="wrong")

    def test_large_sums_that_cancel_are_not_held_to_the_scale_of_small_values(self):
        run = self.fixture("masked", "-a", "mask=0", "-a", "noise=1e3,1e6", "-a", "window=[64,256]")
        self.has_statuses(run, baseline="ok", garbage="wrong", zeros="wrong")

    def test_an_update_is_judged_by_what_it_changes(self):
        run = self.fixture("descent", "-a", "rate=1e-5,1e-4,1e-3")
        self.assertEqual(len(run.cases), 3 * 3 * 3)
        self.has_statuses(run, baseline="ok", idle="wrong", uphill="wrong")

    def test_structs_are_compared_member_by_member(self):
        cases = self.fixture("padded").by_variant()
        self.assertEqual(cases["baseline"]["status"], "ok")
        self.has_failed(cases["misplaced"], "wrong", r"out\[0\] \(member 4\) is wrong")
        self.has_failed(cases["mistaken"], "wrong", r"\(member 5\) is wrong.*got 4, expected 3")

    def test_other_arithmetic_passes_and_its_error_is_recorded(self):
        run = self.fixture("rounded/baseline", "-a", "op=product,scan,softmax,gelu")
        self.assertEqual(len(run.cases), 3 * 4)
        self.has_statuses(run, baseline="ok")
        error = run.cases[0]["error"]
        self.assertTrue(0 < error["max_absolute"] < 1e-3, error)
        self.assertTrue(0 < error["max_relative"] < 1, error)
        exact = self.fixture("quick").cases[0]["error"]
        self.assertEqual(exact, {"max_absolute": 0, "max_relative": 0})

    def test_a_mismatch_names_a_tolerance_that_passes(self):
        words = ["rounded/half_accumulator", "-a", "type=float", "-a", "n=64"]
        case = self.fixture(*words).cases[0]
        self.has_failed(
            case, "wrong", r"the worst is out\[\d+\], off by .* the tolerance is relative"
        )
        self.assertGreater(case["error"]["max_absolute"], 1e-3)
        numbers = re.search(r"tolerance\{(.*), (.*)\} would pass", case["message"]).groups()

        def first_verdict(factor):
            relative, absolute = (float(each) * factor for each in numbers)
            axes = ["-a", f"relative={relative}", "-a", f"absolute={absolute}"]
            found = self.fixture(*words, *axes).cases[0]
            return found["status"] == "ok" or "right at first" in found["message"]

        self.assertTrue(first_verdict(1))
        self.assertFalse(first_verdict(0.7))


class NewInput(Verdicts):
    def test_no_launch_passes_on_what_another_left(self):
        right = dict.fromkeys(["baseline", "stages_too", "from_setup"], "ok")
        for run in [self.fixture("replayed"), self.check("replayed")]:
            self.has_statuses(run, **right, inherits="wrong", remembers="wrong")
            self.has_failed(run.by_variant()["remembers"], "wrong", "on new input")

    def test_check_tries_the_whole_range_of_integers(self):
        run = self.check("keys", "-a", "as_index=false")
        self.has_statuses(run, baseline="ok", cut_short="wrong")
        self.has_failed(run.by_variant()["cut_short"], "wrong", "whole range")

    def test_a_reference_may_rely_on_the_default_range(self):
        self.succeeds(self.check("keys/baseline", "-a", "as_index=true"))


class IdleKernels(Verdicts):
    def test_a_kernel_that_never_runs_is_named(self):
        run = self.succeeds(self.check("forgotten", "-a", "n=1001"))
        warnings = {case["variant"]: " ".join(case.get("warnings", [])) for case in run.cases}
        self.assertIn("f<forgotten, unlisted> is never run", warnings.pop("baseline"))
        for name in ["misspelt", "bare"]:
            self.assertIn(f"'{name}' runs the baseline's kernel", warnings.pop(name))
        self.assertEqual(warnings, {"specialized": "", "narrow": ""})

    def test_strict_fails_on_it(self):
        self.assertEqual(self.fixture("forgotten/bare", "--strict").status, 1)


class Shapes(Verdicts):
    def test_an_empty_grid_is_skipped_if_there_is_nothing_to_compute(self):
        self.has_statuses(self.check("shapes/baseline"), baseline="ok skipped")
        self.has_statuses(self.check("shapes/rounds_down", "-a", "n=2"), rounds_down="launch_error")

    def test_the_shape_at_the_size_for_a_gpu_is_checked(self):
        for name in ["tall", "tall_on_host"]:
            run = self.check(f"shapes/{name}")
            self.has_statuses(run, **{name: "skipped ok launch_error"})
            self.has_failed(run.cases[-1], "launch_error", "n=262144: a grid of 1x131072 exceeds")
            self.succeeds(self.check(f"shapes/{name}", "-a", "n=256"))

    def test_feasible_sizes_are_sought(self):
        run = self.check("shapes/first_tile")
        ran = {c["params"]["n"]: c["status"] for c in run.cases if c["status"] != "skipped"}
        self.assertEqual(ran, {128: "ok", 256: "wrong"})

    def test_checking_next_to_nothing_is_a_warning(self):
        for size, warning in [("n=128", "had two blocks"), ("n=5", "every case was skipped")]:
            self.assertIn(warning, self.succeeds(self.check("shapes/first_tile", "-a", size)).err)
            self.assertEqual(self.check("shapes/first_tile", "-a", size, "--strict").status, 1)
        self.succeeds(self.check("shapes/baseline", "-a", "n=1024", "--strict"))

    def test_prepare_sees_the_block_size_of_its_own_case(self):
        run = self.check("shapes/prints_blocksize", "-a", "n=128", "-a", "blocksize=32,64")
        self.assertEqual(re.findall(r"prepare (\d+)", run.out + run.err), ["32", "64"] * 2)


class RawFiles(Verdicts):
    def read(self, path):
        with mock.patch.dict(os.environ, {"DATA": str(path)} if path else {}):
            return cuvette("run", "from_file", "-a", "n=4", "--backend=cpu", suite="fixtures")

    def test_an_unfit_file_is_bad_input(self):
        path = self.folder / "data"
        self.refuses(self.read(None), "has no path")
        self.refuses(self.read(path), "No such file")
        self.refuses(self.read(self.folder), "is a folder")
        path.write_bytes(struct.pack("3f", 1, 2, 3))
        self.refuses(self.read(path), "too short for 'in', which needs 16 bytes")
        path.write_bytes(b"\x93NUMPY" + bytes(200))
        self.refuses(self.read(path), "NumPy")
        path.write_bytes(struct.pack("4f", 1, 2, 3, 4))
        self.succeeds(self.read(path))


class TolerancesOnGpu(Tolerances):
    backend = "gpu"


class NewInputOnGpu(NewInput):
    backend = "gpu"


class IdleKernelsOnGpu(IdleKernels):
    backend = "gpu"


class ShapesOnGpu(Shapes):
    backend = "gpu"
