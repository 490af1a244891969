"""Through scripts/run, a command waits only for the experiments that it names."""

import os

from command import BUILD, ROOT, Test, cuvette, execute, results

BUILDER = ROOT / "scripts/build/worker"
# As Meson lays it out. One of the files does not compile.
PROJECT = """
rule run
  command = $COMMAND
build apps/worker-cpu-a.o: run a.cu
  COMMAND = cp a.cu apps/worker-cpu-a.o
build apps/worker-cpu-b-a.o: run b-a.cu
  COMMAND = grep compiles b-a.cu >apps/worker-cpu-b-a.o
build apps/worker-cpu: run apps/worker-cpu-a.o apps/worker-cpu-b-a.o
  COMMAND = sh -c 'cat "$$@" >$$0' apps/worker-cpu apps/worker-cpu-a.o apps/worker-cpu-b-a.o
"""


class Checkout(Test):
    def test_only_the_named_files_are_compiled(self):
        for name, text in {"build.ninja": PROJECT, "a.cu": "first", "b-a.cu": "broken"}.items():
            (self.folder / name).write_text(text)

        def build(*names):
            env = {"CUVETTE_BUILD_FOLDER": str(self.folder)}
            return execute([BUILDER, "apps/worker-cpu", *names], env)

        self.succeeds(build("a"))
        worker = self.folder / "apps/worker-cpu+a"
        self.assertEqual(worker.read_text(), "first")
        linked = worker.stat().st_mtime_ns
        self.succeeds(build("a"))
        self.assertEqual(worker.stat().st_mtime_ns, linked)

        os.utime(worker, (0, 0))  # a file's time moves in steps of milliseconds
        (self.folder / "apps/worker-cpu-a.o").unlink()
        (self.folder / "a.cu").write_text("second")
        self.succeeds(build("a"))
        self.assertEqual(worker.read_text(), "second")

        for names in [[], ["b-a"], ["a", "*"], ["a", "absent"]]:
            self.assertNotEqual(build(*names).status, 0, names)

    def test_the_command_takes_such_a_worker_unless_it_needs_the_whole(self):
        env = {"CUVETTE_BUILD_WITH": str(BUILDER), "CUVETTE_BUILD_FOLDER": str(BUILD)}
        words = ["radius3/baseline", "copy", "-a", "n=5", "--backend", "cpu", "--no-predict"]
        worker = BUILD / "apps/worker-cpu+copy+radius3"
        worker.unlink(missing_ok=True)
        whole = results("run", *words).context["build"]
        self.assertEqual(results("run", *words, env=env).context["build"], whole)
        self.assertFalse(worker.exists())

        self.assertIn("4 ok", self.succeeds(cuvette("run", *words, env=env)).out)
        self.assertNotIn(b"transpose.cu", worker.read_bytes())
        self.refuses(cuvette("run", "diference", "--backend", "cpu", env=env), "'difference'")
