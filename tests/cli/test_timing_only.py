"""A variant that computes something else is timed, but never passes for right, nor wins."""

import json
import re

from command import Test, cuvette, results

SOURCE = """
#include <cuvette/experiment.cuh>

struct twice : cuvette::experiment<twice> {
  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };
  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n), memory.output<float>("out", n)};
  }
  static void reference(args a) {
    for (std::size_t i = 0; i < a.in.size(); ++i) a.out[i] = 2 * a.in[i];
  }
  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.in.size()) a.out[i] = 2 * a.in[i];
  }

  struct copied {
    static void run(args a, cuvette::stream_view on) { cuvette::copy_async(a.in, a.out, on); }
  };
  struct yardstick : copied {
    static constexpr bool timing_only = true;
  };
  struct vandal {
    static constexpr bool timing_only = true;
    __device__ static void kernel(args a) { const_cast<float&>(a.in[0]) = 5; }
  };
  using variants = cuvette::variants<copied, yardstick, vandal>;
};
"""


class TimingOnly(Test):
    def setUp(self):
        super().setUp()
        (self.folder / "twice.cu").write_text(SOURCE)
        self.words = [self.folder / "twice.cu", "--backend", "cpu"]
        self.env = {"CUVETTE_CACHE": str(self.folder)}

    def test_it_is_timed_and_guarded_but_not_compared_or_ranked(self):
        run = results("run", *self.words, "--no-predict", env=self.env)
        cases = run.by_variant()
        self.assertEqual(cases["baseline"]["status"], "ok")
        self.assertNotIn("timing_only", cases["baseline"])
        self.assertEqual(cases["yardstick"]["status"], "unchecked")
        self.assertTrue(cases["yardstick"]["timing_only"])
        self.assertIsNotNone(cases["yardstick"]["time_ns"])
        self.assertRegex(run.out, "twice/yardstick.*: for timing only")
        self.has_failed(cases["copied"], "wrong", r"out\[0\] is wrong")
        self.has_failed(cases["vandal"], "wrong", r"in\[0\] was changed")

        file, page = self.folder / "a.json", self.folder / "a.html"
        head = {"format": "cuvette-results", "version": 1, "context": run.context}
        file.write_text(json.dumps(head | {"cases": run.cases, "complete": True}))
        cuvette("report", file, "-o", page)
        self.assertEqual(re.findall(r'"place":(\d+)', page.read_text()), ["1"])

        tuned = results("tune", *self.words, "-a", "n=100", env=self.env)
        self.assertEqual(set(tuned.by_variant()), {"baseline", "copied"})
        self.refuses(cuvette("tune", *self.words, "twice/yardstick", env=self.env), "none can win")
