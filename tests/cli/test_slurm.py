"""submit, against real Slurm daemons."""

import contextlib
import os
import re
import time
import unittest

from cluster import cluster, why_unavailable
from command import Test, cuvette, execute, has_gpu, key, read_json, wait_until


@unittest.skipIf(why_unavailable(), why_unavailable())
class Slurm(Test):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.env = stack.enter_context(cluster())

    def slurm(self, *words):
        return execute(words, self.env).out.strip()

    def submit(self, *words):
        words = ["submit", "--backend", "cpu", "--folder", "my 100% sweep", *words]
        return cuvette(*words, suite="fixtures", env=self.env, cwd=self.folder)

    def wait_for_the_queue(self):
        wait_until(lambda: time.sleep(0.5) or not self.slurm("squeue", "-h"), seconds=300)

    def test_a_thousand_cases_survive_a_requeue(self):
        sweep = ["quick", "-a", "n=[1:500]", "-a", "pause_us=20000"]
        run = self.succeeds(self.submit(*sweep, "--shards", "4"))
        task = re.search(r"job (\d+) runs", run.out)[1] + "_2"
        folder = self.folder / "my 100% sweep"
        shard = folder / "shard-2.json"
        wait_until(lambda: shard.exists() and shard.stat().st_size > 5000)
        self.succeeds(execute(["scontrol", "requeue", task], self.env))
        wait_until(lambda: self.slurm("squeue", "-h", "-j", task, "-o", "%T") == "PENDING")
        interrupted = read_json(shard)
        self.assertFalse(interrupted["complete"])
        self.wait_for_the_queue()

        self.assertIn(
            f"{len(interrupted['cases'])} cases done", (folder / "shard-2.log").read_text()
        )
        merged = read_json(folder / "results.json")
        self.assertTrue(merged["complete"])
        local = self.fixture(*sweep).cases
        self.assertEqual(len(local), 1000)
        self.assertEqual(list(map(key, merged["cases"])), list(map(key, local)))
        self.assertEqual({case["status"] for case in merged["cases"]}, {"ok"})
        times = {key(case): case["time_ns"] for case in merged["cases"]}
        for case in interrupted["cases"]:
            self.assertEqual(times[key(case)], case["time_ns"])

    def test_names_stay_text_and_failed_cases_are_merged_too(self):
        self.succeeds(self.submit('lifecycle/say "=1,2"', "-a", "n=13,14", "--shards", "2"))
        self.wait_for_the_queue()
        cases = read_json(self.folder / "my 100% sweep/results.json")["cases"]
        self.assertEqual([case["status"] for case in cases], ["crashed", "ok"])
        self.refuses(self.submit("quick", "--shards", "1"), "holds another sweep")

    @unittest.skipIf(has_gpu(), "the tasks would find this machine's GPU")
    def test_a_task_without_a_gpu_fails(self):
        words = ["submit", "quick", "--shards", "1", "--folder", self.folder]
        self.succeeds(cuvette(*words, suite="fixtures", env=self.env))
        self.wait_for_the_queue()
        self.assertIn("no GPU can be used", (self.folder / "shard-1.log").read_text())
        self.assertEqual(list(self.folder.glob("*.json")), [])

    def test_mistakes_show_before_anything_is_queued(self):
        self.refuses(self.submit("quikc", "--shards", "2"), "'quick'")
        self.refuses(self.submit("quick", "--shards", "1", "--", "-p", "absent"), "sbatch refused")
        self.assertEqual(self.slurm("squeue", "-h"), "")
        self.assertEqual(list(self.folder.iterdir()), [])


class Federation(Test):
    """With a script in sbatch's place, since the cluster above has no GPU and no sibling."""

    def test_the_merge_goes_where_the_tasks_went_and_asks_for_the_same(self):
        sbatch = self.folder / "sbatch"
        sbatch.write_text('#!/bin/sh\necho "$*" >> calls\necho "41;b"\n')
        sbatch.chmod(0o700)
        theirs = "-p gpu --gres=gpu:1 -M a,b --dependency=afterok:7"
        words = ["submit", "quick", "--shards", "1", "--", *theirs.split()]
        env = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        self.succeeds(cuvette(*words, suite="fixtures", env=env, cwd=self.folder))
        merge = (self.folder / "calls").read_text().splitlines()[1]
        self.assertRegex(merge, f"{theirs} .*--dependency=afterany:41 .*--clusters=b ")
