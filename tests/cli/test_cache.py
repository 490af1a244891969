"""The cache of built .cu files never serves a stale or damaged worker, nor records a stale fact."""

import json
import os
import shutil
import signal
import subprocess

from by_path import SAYS, ByPathTest
from command import CUVETTE, ROOT, execute, is_alive, results, wait_until

# Hangs when it is asked for the instrumented build, which a run makes in silence.
SLOW_COMPILER = """#!/bin/sh
case "$*" in *-fsanitize=thread*) [ -e quick ] || { echo $$ >compiler; exec sleep 600; } ;; esac
exec %s "$@"
"""


class Cache(ByPathTest):
    def setUp(self):
        super().setUp()
        self.write("says.cu", SAYS)

    def context(self, *words, **options):
        words = ["run", *words, "--backend", self.backend, "--no-predict"]
        return results(*words, **{"cwd": self.folder, "env": self.environment()} | options).context

    def test_a_new_header_that_hides_another_is_noticed(self):
        self.write("late/value.h", '#include "inner.h"')
        self.write("latest/inner.h", "#define VALUE 1")
        folders = ["-I", "early", "-I", "late", "-I", "latest"]
        self.assertEqual(self.says(*folders), ("value 1", True))
        self.write("unrelated.h", "")
        self.assertEqual(self.says(*folders), ("value 1", False))
        for value, name in enumerate(["late/inner.h", "early/value.h", "value.h"], 2):
            self.write(name, f"#define VALUE {value}")
            self.assertEqual(self.says(*folders), (f"value {value}", True))

    def test_a_header_that_was_only_probed_for_is_noticed(self):
        self.write(
            "value.h", '#if __has_include("a.h")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif'
        )
        self.assertEqual(self.says(), ("value 1", True))
        self.write("a.h", "")
        self.assertEqual(self.says(), ("value 2", True))

    def test_a_damaged_worker_is_built_again(self):
        self.write("value.h", "#define VALUE 1")
        self.says()
        [worker] = self.folder.glob("the cache/*/worker-*")
        for damaged in [b"", worker.read_bytes()[:-1] + b"x"]:
            worker.write_bytes(damaged)
            self.assertEqual(self.says(), ("value 1", True))

    def test_the_digest_follows_the_content_and_not_the_place(self):
        self.write("value.h", "#define VALUE 1")
        first = self.context("says.cu")["build"]
        self.write("elsewhere/says.cu", SAYS)
        self.write("elsewhere/value.h", "#define VALUE 1")
        self.assertEqual(self.context("elsewhere/says.cu")["build"], first)
        self.write("elsewhere/value.h", "#define VALUE 2")
        self.assertNotEqual(self.context("elsewhere/says.cu")["build"], first)
        self.assertNotEqual(self.context("says.cu", "-D", "OTHER")["build"], first)

    def test_the_digest_knows_which_header_holds_what(self):
        self.write("value.h", '#include "a.h"\n#include "b.h"')
        digests = set()
        for names in [["a.h", "b.h"], ["b.h", "a.h"]]:
            for value, name in enumerate(names):
                self.write(name, f"#ifndef VALUE\n#define VALUE {value}\n#endif")
            digests.add(self.context("says.cu")["build"])
        self.assertEqual(len(digests), 2)


class CacheOnGpu(Cache):
    backend = "gpu"


class Records(ByPathTest):
    def test_meson_and_the_command_give_the_same_digest(self):
        files = sorted((ROOT / "tests/corpus").glob("*.cu"))
        words = ["bounds/baseline", "-a", "n=1", "--backend", "cpu"]
        by_path = results("check", *files, *words, env=self.environment())
        built_in = results("check", *words, suite="corpus")
        self.assertRegex(built_in.context["build"], "^[0-9a-f]{16}$")
        self.assertEqual(by_path.context["build"], built_in.context["build"])

    def test_the_revision_is_the_one_at_the_run(self):
        self.write("says.cu", SAYS)
        self.write("value.h", "#define VALUE 1")
        git = ["git", "-C", self.folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        self.succeeds(execute([*git, "init"]))
        for _ in range(2):
            self.succeeds(execute([*git, "commit", "--allow-empty", "-m", "next"]))
            head = execute([*git, "rev-parse", "--short", "HEAD"]).out.strip()
            run = self.cuvette("run", "says.cu", "--backend", "cpu", "--no-predict", "--json", "-")
            self.assertEqual(json.loads(run.out)["context"]["revision"], head)

    def test_an_interrupted_build_is_ended_and_forgotten(self):
        self.write("mine.cu", (ROOT / "apps/cli/starter.cu").read_text().replace("starter", "mine"))
        self.write("g++", SLOW_COMPILER % shutil.which("g++"))
        (self.folder / "g++").chmod(0o755)
        env = self.environment() | {"CUVETTE_CXX": str(self.folder / "g++")}
        words = ["run", "mine.cu", "--backend", "cpu", "-a", "n=9"]
        marker = self.folder / "compiler"
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]:
            marker.write_text("")
            options = {"cwd": self.folder, "env": os.environ | env, "start_new_session": True}
            with subprocess.Popen([CUVETTE, *words], **options, **silent) as command:
                compiler = wait_until(marker.read_text).strip()
                os.killpg(command.pid, number)  # as a terminal does
            self.assertEqual(command.returncode, -9 if number == signal.SIGKILL else 128 + number)
            wait_until(lambda compiler=compiler: not is_alive(compiler), seconds=10)
        self.write("quick", "")
        self.assertIn("limiter", self.succeeds(self.cuvette(*words, env=env)).out)
