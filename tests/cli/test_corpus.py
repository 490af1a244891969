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


# For each kernel that needs Hopper: what its message starts with, and what that says is missing.
NO_FENCE = ("missing proxy fence", "lies no fence.proxy.async for shared memory")
REFILLED = ("data race", "nothing to hold the copy back until the read is over")
HOPPER = {
    "read_before_full": ("data race", r"no wait for the mbarrier shared s\["),
    "wait_in_one_warp": ("data race", "no wait for the copy before the read"),
    "release_before_read": REFILLED,
    "one_lane_releases": REFILLED,
    "refill_without_barrier": REFILLED,
    "parity_never_flips": ("mbarrier misuse", "wrong parity"),
    "producer_waits_first": ("deadlock", "only a wait for parity 1 passes a new barrier"),
    "too_few_arrivals": ("mbarrier misuse", "set up for 32 arrivals .* too few"),
    "too_many_arrivals": ("deadlock", "has 64 of the 256 arrivals"),
    "every_thread_expects": ("mbarrier misuse", "more often than is due of the 1 arrival"),
    "too_few_bytes": ("mbarrier misuse", "expect 0 bytes, and gets 768"),
    "too_many_bytes": ("deadlock", "expect 1152 bytes .* gets 1024"),
    "wait_before_init": ("mbarrier misuse", "no mbarrier.init"),
    "misaligned_box": ("misaligned access", "multiple of 128 bytes, and is 16 past"),
    "copied_map": ("bad tensor map", "in local memory.* __grid_constant__"),
    "box_wider_than_swizzle": ("bad tensor map", "256 bytes, and its swizzle only 128"),
    "map_of_other_rank": ("bad tensor map", "2 dimensions, but gives 1 coordinate"),
    "map_past_its_buffer": ("out-of-bounds asynchronous copy", r"in\[1001\]"),
    "store_without_fence": NO_FENCE,
    "fence_before_write": ("missing proxy fence", "the one at .* is not both after that write"),
    "one_fence_too_early": ("missing proxy fence", "thread 1 .* the one at "),
    "store_past_ragged_end": ("out-of-bounds asynchronous copy", r"out\[1001\].* pieces of 16"),
    "fence_of_other_space": ("missing proxy fence", "no fence.proxy.async for global memory"),
    "source_reused_at_once": ("data race", "wait_group.read .* leaves it pending"),
    "store_not_committed": ("data race", "wait_group.read .* not committed"),
    "others_wait_for_store": ("data race", "nothing to put the second after the cp.async.bulk"),
    "product_without_proxy_fence": NO_FENCE,
    "factors_reused_in_flight": ("data race", "read of a wgmma .* wgmma.wait_group"),
    "sums_read_before_wait": ("accumulator in flight", "no wgmma.wait_group between"),
    "wait_leaves_it_pending": ("accumulator in flight", "the one at .* leaves pending"),
    "product_not_committed": ("accumulator in flight", "no wgmma.commit_group"),
    "sum_reset_in_flight": ("accumulator in flight", "other values"),
    "product_without_fence": ("accumulator in flight", "no wgmma.fence"),
    "misaligned_matrix": ("misaligned access", "multiple of 16 bytes, and is 8 past"),
    "matrix_after_exit": ("divergent warp", "mask 0xfffffe00 have exited"),
    "peer_exits_early": ("block not running", "block 1, which may have exited"),
    "peer_not_started": ("block not running", "block 1, which may not have started"),
    "barrier_of_one_block": ("data race", "block 1 .* block 0"),
    "relaxed_arrival": ("data race", "block 1 .* block 0"),
    "multicast_over_peers_stage": REFILLED,
    "last_release_not_awaited": ("block not running", "signal to an mbarrier .* may have exited"),
}


def kind_of(cause):
    return "out-of-bounds access" if cause.startswith("out-of-bounds") else cause


class Corpus(Test):
    experiments = ("barriers", "bounds", "sharing", "summing")

    @classmethod
    def check(cls, pattern, *axes):
        patterns = [f"{name}/{pattern}" for name in cls.experiments]
        return results("check", *patterns, *axes, "--backend", cls.backend, suite="corpus")

    @classmethod
    def setUpClass(cls):
        cls.faulty = cls.check("*<faulty>", "-a", "n=1001").by_variant()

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
        self.assertEqual(self.check("*<faulty>", "-a", "n=1001").by_variant(), self.faulty)

    def test_no_twin_is_flagged_at_any_awkward_size(self):
        run = self.succeeds(self.check("*<fixed>"))
        self.assertEqual(len(run.by_variant()), len(self.faulty))
        self.assertEqual({case["status"] for case in run.cases}, {"ok"})
        self.assertFalse(any(case["findings"] or case["warnings"] for case in run.cases))


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class CorpusOnPtx(Corpus):
    backend = "ptx"


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class HopperCorpus(Corpus):
    backend = "ptx"
    experiments = ("clusters", "pipelines", "proxies")
    # Their kernels are short since they share their steps, in which a fault then shows.
    test_a_finding_names_a_thread_and_a_line_of_its_own_kernel = None
    test_a_finding_names_its_buffer = None

    def setUp(self):
        super().setUp()
        if all(case["status"] == "skipped" for case in self.faulty.values()):
            self.skipTest("the build is not for sm_90a")

    def test_each_fault_is_caught_with_its_cause(self):
        self.assertEqual(sorted(self.faulty), sorted(f"{name}<faulty>" for name in HOPPER))
        for name, (cause, lack) in HOPPER.items():
            with self.subTest(name):
                case = self.faulty[f"{name}<faulty>"]
                self.has_failed(case, "wrong", f"^{cause}.*{lack}")
                self.assertEqual(case["findings"][0]["kind"], kind_of(cause))
                self.assertRegex(case["message"], rf"\b{case['experiment']}.cu:\d")

    def test_a_wrapper_is_named_with_its_callers(self):
        lines = (ROOT / "tests/corpus/proxies.cu").read_text().splitlines()
        start = lines.index(next(each for each in lines if "struct store_without_fence" in each))
        write, store = (
            next(number for number, each in enumerate(lines[start:], start + 1) if text in each)
            for text in ["a.load()", "store_tile"]
        )
        self.assertRegex(
            self.faulty["store_without_fence<faulty>"]["message"],
            rf"proxies.cu:{write}, .*hopper.cuh:\d+ \(from proxies.cu:\d+, proxies.cu:{store}\b",
        )
