"""On either executor, the checker finds each fault of tests/corpus, and flags no corrected twin."""

import re
import unittest
from pathlib import Path

from command import ROOT, Test, has_toolkit, results

CAUSES = {
    "divergent barrier": """barrier_in_branch barrier_in_each_branch barrier_in_uneven_loop
        barrier_behind_guard""",
    "divergent warp": "shuffle_in_branch",
    "wrong warp mask": "lane_outside_mask",
    "out-of-bounds write": """write_past_end write_before_start wrong_stride static_shared_write
        into_the_next_array dynamic_shared_write""",
    "out-of-bounds read": """read_past_end read_before_start vector_tail long_memcpy
        static_shared_read dynamic_shared_read device_array_read""",
    "illegal address": "null_pointer",
    "misaligned access": "misaligned_load misaligned_store misaligned_shared",
    "uninitialized read": "unwritten_halo unzeroed_counter unwritten_tail",
    "data race": """read_after_write write_after_read many_writers tree_without_barrier
        lockstep_warp syncwarp_across_warps syncwarp_of_half shuffle_as_barrier plain_increment
        atomic_before_zeroing neighbouring_bytes plain_add_between_blocks same_slot_for_all_blocks
        neighbour_within_block barrier_across_blocks zeroing_in_the_kernel last_block_without_fence
        fence_of_one_block lock_without_fence exchange_for_swap flag_before_data
        atomic_of_one_block""",
}


def kind_of(cause):
    return "out-of-bounds access" if cause.startswith("out-of-bounds") else cause


class Corpus(Test):
    @classmethod
    def check(cls, pattern, *axes):
        return results("check", pattern, *axes, "--backend", cls.backend, suite="corpus")

    @classmethod
    def setUpClass(cls):
        cls.faulty = cls.check("*/*<faulty>", "-a", "n=1001").by_variant()

    def test_each_fault_is_caught_with_its_cause(self):
        expected = {f"{n}<faulty>": cause for cause, names in CAUSES.items() for n in names.split()}
        self.assertEqual(sorted(self.faulty), sorted(expected))
        for variant, cause in expected.items():
            with self.subTest(variant):
                self.has_failed(self.faulty[variant], "wrong", f"^{cause}")
                kinds = {finding["kind"] for finding in self.faulty[variant]["findings"]}
                self.assertEqual(kinds, {kind_of(cause)})

    def test_a_finding_names_a_thread_and_a_line_of_its_own_kernel(self):
        for variant, case in self.faulty.items():
            with self.subTest(variant):
                self.assertRegex(case["message"], r"thread \(?\d")
                file = f"{case['experiment']}.cu"
                source = (ROOT / "tests/corpus" / file).read_text().splitlines()
                owners = [
                    re.findall(r"^struct (\w+)", "\n".join(source[: int(line)]), re.MULTILINE)[-1:]
                    for line in re.findall(rf"{file}:(\d+)", case["message"])
                ]
                self.assertIn([variant.removesuffix("<faulty>")], owners, case["message"])

    def test_a_finding_has_a_place_that_its_message_names(self):
        for variant, case in self.faulty.items():
            with self.subTest(variant):
                finding = case["findings"][0]
                self.assertEqual(Path(finding["file"]).resolve().parent, ROOT / "tests/corpus")
                place = re.escape(f"{finding['file']}:{finding['line']}")
                self.assertRegex(case["message"], rf" at {place}\b")
                self.assertEqual(finding["message"], case["message"])

    def test_a_finding_names_its_buffer(self):
        self.assertIn("out[1001]", self.faulty["write_past_end<faulty>"]["message"])
        self.assertIn("zeros[256]", self.faulty["device_array_read<faulty>"]["message"])
        self.assertIn("in[-1]", self.faulty["read_before_start<faulty>"]["message"])

    def test_findings_are_deterministic(self):
        self.assertEqual(self.check("*/*<faulty>", "-a", "n=1001").by_variant(), self.faulty)

    def test_no_twin_is_flagged_at_any_awkward_size(self):
        run = self.succeeds(self.check("*/*<fixed>"))
        self.assertEqual(len(run.by_variant()), len(self.faulty))
        self.assertEqual({case["status"] for case in run.cases}, {"ok"})
        self.assertFalse(any(case["findings"] or case["warnings"] for case in run.cases))


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class CorpusOnPtx(Corpus):
    backend = "ptx"
