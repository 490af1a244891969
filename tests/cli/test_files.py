"""compare and merge, and the files that they take."""

import json

from command import Test, cuvette, key, read_json
from made_up import case, write


class Comparing(Test):
    def compare(self, old, new, *options, **context):
        before = write(self.folder / "old.json", old)
        return cuvette("compare", before, write(self.folder / "new.json", new, **context), *options)

    def test_only_a_real_regression_fails(self):
        old = [case(1, 1e5), case(2, 2e5)]
        self.assertEqual(self.compare(old, old[::-1]).status, 0)
        self.assertEqual(self.compare(old, [case(1, 0.5e5), case(2, 2.02e5)]).status, 0)
        self.assertEqual(self.compare(old, [case(1, 1.1e5)]).status, 1)
        self.assertEqual(self.compare(old, [case(1, 1.1e5)], "--threshold", "15%").status, 0)
        noisy = case(1, 1, time_ns={"median": 1.1e5, "low": 0.9e5, "high": 1.3e5})
        self.assertEqual(self.compare(old, [noisy]).status, 0)

    def test_only_a_new_failure_fails(self):
        self.assertEqual(self.compare([case(1, 1e5)], [case(1, None)]).status, 1)
        self.assertEqual(self.compare([case(1, None)], [case(1, None)]).status, 0)

    def test_missing_cases_are_listed(self):
        run = self.succeeds(self.compare([case(1, 1e5), case(77, 1e5)], [case(1, 1e5)]))
        self.assertIn("n=77", run.out)

    def test_other_devices(self):
        same = [case(1, 1e5)]
        self.refuses(self.compare(same, same, device="Other"), "--across-devices")
        self.succeeds(self.compare(same, same, "--across-devices", device="Other"))
        self.refuses(self.compare(same, same, "--across-devices", backend="cpu"), "'cpu' run")

    def test_a_hundred_thousand_cases(self):
        old = [case(n, 1e5) for n in range(1, 100_001)]
        run = self.compare(old, [*old[:0:-1], case(1, 2e5)])
        self.assertEqual(run.status, 1)
        self.assertIn("n=1 ", run.out)


class Reading(Test):
    def setUp(self):
        super().setUp()
        self.good = write(self.folder / "good.json", [case(1, 1e5, "größe"), case(2, 2e5)])
        self.content = read_json(self.good)
        self.other = self.folder / "other.json"

    def test_any_spelling_opens_whole(self):
        text = json.dumps(self.content | {"x": [{}]}, indent=1, sort_keys=True, ensure_ascii=False)
        for encoding in ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"]:
            self.other.write_bytes(text.replace("\n", "\r\n").encode(encoding))
            copied = json.loads(self.succeeds(cuvette("merge", self.other, "-o", "-")).out)["cases"]
            self.assertEqual(list(map(key, copied)), list(map(key, self.content["cases"])))

    def test_a_bad_file_gets_its_cause(self):
        for cause, text in {
            "empty": "",
            "truncated": json.dumps(self.content)[:-30],
            "nested": "[" * 100_000,
            "version 2": json.dumps(self.content | {"version": 2}),
            "cuvette-results": "{}",
            "status": json.dumps(self.content | {"cases": [case(1, 1, status="fine")]}),
        }.items():
            self.other.write_text(text)
            for words in [["compare", self.good], ["model"], ["report", "-o", "-"]]:
                with self.subTest(cause, command=words[0]):
                    self.refuses(cuvette(*words, self.other), cause)

    def test_an_oversized_or_missing_file(self):
        self.refuses(cuvette("model", self.other), "No such file")
        with self.other.open("w") as file:
            file.truncate(2**31)
        self.refuses(cuvette("model", self.other), "1 GiB")


class LargeFiles(Test):
    def setUp(self):
        super().setUp()
        cases = [case(n, 1e4 + n) for n in range(1, 100_001)]
        self.path = write(self.folder / "large.json", cases)

    def test_every_case_is_kept_in_its_place(self):
        merged = self.folder / "merged.json"
        self.succeeds(cuvette("merge", self.path, "-o", merged))
        sizes = [each["params"]["n"] for each in read_json(merged)["cases"]]
        self.assertEqual(sizes, list(range(1, 100_001)))

    def test_running_out_of_memory_is_an_error(self):
        output = self.folder / "output"
        commands = [["compare", self.path], ["merge", "-o", output], ["report", "-o", output]]
        for words in [*commands, ["model"]]:
            for megabytes in [24, 32, 48, 64]:
                limit = ["prlimit", f"--as={megabytes << 20}"]
                self.refuses(cuvette(*words, self.path, wrapper=limit), "memory")
        self.assertFalse(output.exists())


class Merging(Test):
    def shard(self, which, *more):
        path = self.folder / f"{which[0]}.json"
        words = ["run", "quick", "-a", "n=[1:7]", "--backend", "cpu", "--no-predict", *more]
        self.succeeds(cuvette(*words, "--shard", which, "--json", path, suite="fixtures"))
        return path

    def merge(self, *words):
        return cuvette("merge", *words, "-o", self.folder / "merged.json")

    def test_shards_merge_to_the_whole_sweep(self):
        self.succeeds(self.merge(*(self.shard(f"{i}/3") for i in [2, 3, 1])))
        merged = read_json(self.folder / "merged.json")["cases"]
        whole = self.fixture("quick", "-a", "n=[1:7]").cases
        self.assertEqual(list(map(key, merged)), list(map(key, whole)))

    def test_an_export_does_not_replace_a_shard(self):
        shard = self.shard("1/1")
        self.refuses(self.merge(shard, "--csv", shard), "overwrite the input")
        self.assertTrue(read_json(shard)["complete"])

    def test_a_missing_shard_is_reported(self):
        run = self.merge(self.shard("1/3"), self.shard("3/3"))
        self.assertEqual(run.status, 1)
        self.assertIn("missing shard 2 of 3", run.err)
        self.assertFalse(read_json(self.folder / "merged.json")["complete"])

    def test_nothing_is_mixed_silently(self):
        first, second = self.shard("1/2"), self.shard("2/2")
        content = read_json(second)
        for aspect, value in {"build": "other", "device": {"name": "other"}}.items():
            second.write_text(
                json.dumps(content | {"context": content["context"] | {aspect: value}})
            )
            self.refuses(self.merge(first, second), f"the {aspect} differs")
            self.assertIn("mixed", self.succeeds(self.merge(first, second, "--force")).err)
        self.refuses(self.merge(first, self.shard("2/2", "-a", "pause_us=1")), "different sweeps")
