"""Experiments on the ptx backend, and what its checker shares with the CPU backend's."""

import unittest

from command import BUILD, ROOT, Test, has_gpu, has_toolkit, results

PROGRAMS = ROOT / "tests/programs"
ENVIRONMENT = {"CUVETTE_CACHE": str(BUILD / "tests/cache"), "CUVETTE_EMULATION": ""}


def check(name, *options):
    return results("check", PROGRAMS / f"{name}.cu", *options, env=ENVIRONMENT)


class OnEitherExecutor(Test):
    def test_the_verdicts(self):
        for backend in ["cpu", "ptx"] if has_toolkit() else ["cpu"]:
            with self.subTest(backend):
                run = check("shared_by_both", "-a", "n=1", "--backend", backend)
                self.assertEqual("nvcc has not seen" in run.err, backend == "cpu")
                cases = run.by_variant()
                races = cases.pop("two_races")
                self.has_failed(races, "wrong", "^data race")
                self.assertEqual(len({each["line"] for each in races["findings"]}), 2)
                self.assertEqual({case["status"] for case in cases.values()}, {"ok"}, cases)
                self.assertRegex(cases.pop("same_value")["warnings"][0], "^same-value race")
                self.assertEqual(
                    {each["accepted"] for each in cases.pop("accepted")["findings"]}, {True}
                )
                self.assertFalse(
                    any(case["findings"] or case["warnings"] for case in cases.values()), cases
                )


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class OnPtx(Test):
    def test_the_largest_cases(self):
        run = check("on_ptx", "--backend", "ptx")
        self.assertEqual(run.context["backend"], "ptx")
        cases = run.by_variant()
        self.assertEqual((cases["baseline"]["status"], cases["baseline"]["warnings"]), ("ok", []))
        self.assertRegex(cases["narrow_index"]["warnings"][0], r"^index overflow: .*on_ptx.cu:15 ")
        self.has_failed(cases["tall_grid"], "launch_error", "at the GPU's size.* 65535 along y")
        self.assertEqual(cases["closed_library"]["status"], "skipped")
        self.assertIn("cufftPlan1d of libcufft", cases["closed_library"]["message"])
        self.assertRegex(run.out, r"two_faults.*: also: (data race|uninitialized read)")
        self.assertRegex(run.out, r"accepted.*: accepted: data race")
        kinds = {each["kind"] for each in cases["two_faults"]["findings"]}
        self.assertEqual(kinds, {"data race", "uninitialized read"})

    def test_strict_fails_a_warning_but_no_accepted_finding(self):
        for variant, status in [("same_value", 1), ("accepted", 0)]:
            run = check("on_ptx", f"*/{variant}", "-a", "n=200", "--backend", "ptx", "--strict")
            self.assertEqual(run.status, status, run.out)

    def test_the_results_do_not_depend_on_the_number_of_workers(self):
        one, three = (check("on_ptx", "--backend", "ptx", "--jobs", jobs).cases for jobs in (1, 3))
        self.assertEqual(one, three)

    def test_a_file_that_only_nvcc_reads_is_timed_and_predicted(self):
        file = [PROGRAMS / "on_ptx.cu", "*/tall_grid", "-a", "n=4096"]
        (timed,) = self.succeeds(results("run", *file, "--backend", "ptx", env=ENVIRONMENT)).cases
        (predicted,) = self.succeeds(results("predict", *file, env=ENVIRONMENT)).cases
        self.assertGreater(timed["time_ns"]["median"], 0)
        self.assertEqual(timed["prediction"]["time_ns"], predicted["time_ns"]["median"])

    @unittest.skipIf(has_gpu(), "auto takes the GPU")
    def test_auto_takes_ptx_unless_only_the_cpu_backend_can_run_a_file(self):
        gallery = self.succeeds(results("check", "*/cub", "-a", "n=5000", env=ENVIRONMENT))
        self.assertEqual(gallery.context["backend"], "ptx")
        self.assertEqual(
            {(c["experiment"], c["status"]) for c in gallery.cases},
            {("histogram", "ok"), ("reduce", "ok"), ("scan", "ok")},
        )
        run = self.succeeds(check("closed_reference", "-a", "n=5"))
        self.assertEqual((run.context["backend"], run.cases[0]["status"]), ("cpu", "ok"))
        self.assertRegex(run.err, "taking the cpu backend instead: .*cufftGetVersion")
