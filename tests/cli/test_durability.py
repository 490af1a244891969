"""Whatever ends a sweep, its finished cases can be read back."""

import json
import math
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from command import CUVETTE, RECORDED_RUN, Test, cuvette, key, read_json, start, wait_until

SHORT = ["run", "quick", "--backend", "cpu", "--no-predict"]
LONG = [*SHORT, "-a", "n=[1:400]", "-a", "pause_us=3000"]


class Durability(Test):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "results.json"

    def run_into_file(self, *words, **options):
        return cuvette(*words, "--json", self.file, suite="fixtures", **options)

    def size(self):
        return self.file.stat().st_size if self.file.exists() else 0

    def test_twenty_kills_lose_and_double_nothing(self):
        moments = random.Random(20)
        kept = []
        for _ in range(20):
            before = self.size()
            with start(*LONG, "--json", self.file, "--resume") as sweep:
                if moments.random() < 0.75:  # else it may die while starting up
                    wait_until(lambda before=before: self.size() > before)
                time.sleep(moments.uniform(0, 0.03))
                sweep.kill()
            self.assertEqual(sweep.returncode, -signal.SIGKILL)
            cases = read_json(self.file)["cases"] if self.file.exists() else []
            self.assertEqual(cases[: len(kept)], kept)
            kept = cases
        self.assertTrue(0 < len(kept) < 800)

        self.succeeds(self.run_into_file(*LONG, "--resume"))
        whole = read_json(self.file)
        self.assertTrue(whole["complete"])
        found = [(case["params"]["n"], case["variant"]) for case in whole["cases"]]
        self.assertEqual(found, [(n, v) for n in range(1, 401) for v in ["baseline", "twin"]])
        final = {key(case): case for case in whole["cases"]}
        self.assertEqual([final[key(case)] for case in kept], kept)

    def test_a_signal_keeps_the_finished_cases_and_the_older_file(self):
        for number in [signal.SIGINT, signal.SIGTERM]:
            self.succeeds(self.run_into_file(*SHORT))
            older = self.file.read_text()
            with start(*LONG, "--json", self.file) as sweep:
                wait_until(lambda older=older: self.size() > 2 * len(older))
                sweep.send_signal(number)
            self.assertEqual(sweep.returncode, 128 + number)
            content = read_json(self.file)
            self.assertFalse(content["complete"])
            self.assertEqual({case["status"] for case in content["cases"]}, {"ok"})
            self.assertEqual((self.folder / "results.json.cuvette-backup").read_text(), older)

    def test_an_interrupted_prediction_leaves_the_older_file(self):
        self.file.write_text("older")
        with start(
            "predict", "quick", "-a", "n=[1:400]", "-a", "pause_us=20000", "--json", self.file
        ) as sweep:
            time.sleep(1)
            sweep.send_signal(signal.SIGINT)
        self.assertNotEqual(sweep.returncode, 0)
        self.assertEqual(self.file.read_text(), "older")

    def test_resume_refuses_another_build_device_or_seed(self):
        self.succeeds(self.run_into_file(*SHORT))
        original = read_json(self.file)
        for aspect, value in {"build": "other", "device": {"name": "other"}, "seed": 5}.items():
            text = json.dumps(original | {"context": original["context"] | {aspect: value}})
            self.file.write_text(text)
            self.refuses(self.run_into_file(*SHORT, "--resume"), f"the {aspect} differs")
            self.assertEqual(self.file.read_text(), text)

    def test_resume_takes_a_file_that_ends_in_mid_case(self):
        words = [*SHORT, "-a", "n=1,2,3"]
        self.succeeds(self.run_into_file(*words))
        self.file.write_bytes(self.file.read_bytes()[:-100])
        self.assertIn("5 cases done", self.succeeds(self.run_into_file(*words, "--resume")).err)
        self.assertEqual(len(read_json(self.file)["cases"]), 6)

    def test_a_refused_run_leaves_the_older_file(self):
        self.file.write_text("older")
        self.refuses(self.run_into_file(*SHORT, "-a", "n=x"), "'x'")
        self.assertEqual(self.file.read_text(), "older")

    def test_a_missing_folder_is_created(self):
        self.file = self.folder / "a/b/results.json"
        self.succeeds(self.run_into_file(*SHORT))
        self.assertEqual(len(read_json(self.file)["cases"]), 2)

    def test_an_unwritable_path_is_reported_before_measuring(self):
        self.file.write_text("")
        for option in ["--json", "--csv"]:
            run = cuvette("run", "lifecycle", option, self.file / "below", suite="fixtures")
            self.refuses(run, "results.json")
            self.assertNotIn("construct", run.out)

    def test_a_full_disk_is_an_error_that_keeps_the_earlier_cases(self):
        self.refuses(cuvette(*SHORT, "--json", "/dev/full", suite="fixtures"), "No space left")
        run = self.run_into_file(*LONG, wrapper=["prlimit", "--fsize=5000"])
        self.refuses(run, "the earlier cases are safe")
        self.assertGreater(len(read_json(self.file)["cases"]), 2)

    def names(self):
        return {path.name for path in self.folder.iterdir()}

    def interrupt(self, *words, size):
        with start(*words, "--json", self.file) as sweep:
            wait_until(lambda: size[0] < self.size() < size[1])
            sweep.send_signal(signal.SIGINT)
        return read_json(self.file)["cases"]

    def test_a_second_writer_of_a_file_is_refused(self):
        link = self.folder / "link.json"
        link.symlink_to(self.file)
        with start(*LONG, "--json", self.file) as first:
            wait_until(self.size)
            first.send_signal(signal.SIGSTOP)
            second = [
                self.run_into_file(*SHORT),
                self.run_into_file(*LONG, "--resume"),
                cuvette("merge", RECORDED_RUN, "-o", link),
            ]
            first.send_signal(signal.SIGCONT)
        for run in second:
            self.refuses(run, "another run is writing")
        self.assertEqual((first.returncode, len(read_json(self.file)["cases"])), (0, 800))
        self.assertEqual(self.names(), {"results.json", "link.json"})

    def test_an_unfinished_run_is_kept_until_its_cases_are_repeated(self):
        self.succeeds(self.run_into_file(*SHORT))
        first = self.interrupt(*LONG, size=(60_000, math.inf))
        second = self.interrupt(*LONG, size=(0, 60_000))
        self.assertIn("unfinished-2", self.succeeds(self.run_into_file(*SHORT)).err)
        for number, cases in [(1, first), (2, second)]:
            kept = read_json(self.folder / f"results.json.unfinished-{number}")
            self.assertEqual(kept["cases"], cases)
        self.succeeds(self.run_into_file(*LONG))
        self.assertEqual(self.names(), {"results.json"})

    def test_a_closed_pipe_costs_no_file_and_fails_no_kernel(self):
        table = self.folder / "table.csv"
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for results in [self.file, "-"]:
            table.unlink(missing_ok=True)
            words = ["run", "experiment1", "--backend", "cpu", "--json", results, "--csv", table]
            done = subprocess.run([CUVETTE, *words], stdout=writer, check=False)
            self.assertEqual(done.returncode, 128 + signal.SIGPIPE)
            self.assertIn("experiment1,baseline,unchecked", table.read_text())
        self.assertTrue(read_json(self.file)["complete"])

    def test_suspended_time_is_no_timeout(self):
        words = [*SHORT, "-a", "n=[1:9]", "-a", "pause_us=100000", "--timeout", "2"]
        with start(*words, "--json", self.file) as sweep:
            wait_until(self.size)
            worker = int(Path(f"/proc/{sweep.pid}/task/{sweep.pid}/children").read_text())
            for process in [sweep.pid, worker]:
                os.kill(process, signal.SIGSTOP)
            time.sleep(2.5)
            for process in [sweep.pid, worker]:  # so that the command looks at its clock first
                os.kill(process, signal.SIGCONT)
                time.sleep(0.3)
        self.assertEqual({case["status"] for case in read_json(self.file)["cases"]}, {"ok"})

    def test_resume_retries_a_timeout(self):
        words = [*SHORT, "-a", "pause_us=300000", "--resume", "--timeout"]
        for limit, status in [(0.05, "timeout"), (60, "ok")]:
            self.run_into_file(*words, limit)
            self.assertEqual(
                [case["status"] for case in read_json(self.file)["cases"]], [status] * 2
            )
