"""new, and .cu files that are given by path."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from command import ROOT, Test, cuvette, execute, results

USER_OF_A_HEADER = """
#include <cuvette/experiment.cuh>
#include "value.h"
struct says : cuvette::experiment<says> {
  says() { std::printf("value %d\\n", VALUE); }
  __device__ static void kernel() {}
};
"""


class ByPath(Test):
    def cuvette(self, *words, env=None):
        cache = {"CUVETTE_CACHE": str(self.folder / "the cache")}
        return cuvette(*words, cwd=self.folder, env=cache | (env or {}))

    def says(self, *words, env=None):
        words = ["run", "says.cu", "--backend", self.backend, "--no-predict", *words]
        run = self.succeeds(self.cuvette(*words, env=env))
        return run.out.splitlines()[0], "building" in run.err

    def test_a_new_experiment_works_with_every_command(self):
        self.succeeds(self.cuvette("new", "my folder/mine"))
        options = {"cwd": self.folder, "env": {"CUVETTE_CACHE": str(self.folder / "the cache")}}
        for command in ["run", "check", "tune", "predict"]:
            backend = [] if command == "predict" else ["--backend", self.backend]
            run = results(command, "my folder/mine.cu", "-a", "n=4099", *backend, **options)
            self.assertEqual(sorted(self.succeeds(run).by_variant()), ["baseline", "optimized"])

    def test_the_cache_notices_headers_flags_and_compilers(self):
        (self.folder / "says.cu").write_text(USER_OF_A_HEADER)
        header = self.folder / "my headers/value.h"
        header.parent.mkdir()
        header.write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
        include = ["-I", "my headers"]
        with ThreadPoolExecutor() as pool:
            together = list(pool.map(lambda _: self.says(*include), range(2)))
        self.assertEqual(sorted(together), [("value 1", False), ("value 1", True)])

        before = header.stat()
        header.write_text(header.read_text().replace("1", "2"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.says(*include), ("value 2", True))
        self.assertEqual(self.says(*include, "-D", "VALUE=3"), ("value 3", True))
        self.assertEqual(self.says(*include), ("value 2", False))

        compiler = self.folder / "g++"
        compiler.write_text(f'#!/bin/sh\nexec {shutil.which("g++")} -DVALUE=4 "$@"\n')
        compiler.chmod(0o755)
        self.assertEqual(self.says(*include, env={"CUVETTE_CXX": str(compiler)}), ("value 4", True))

    def test_a_library_can_be_linked(self):
        (self.folder / "says.cu").write_text(USER_OF_A_HEADER)
        (self.folder / "value.h").write_text("int five();\n#define VALUE five()\n")
        (self.folder / "five.cpp").write_text("int five() { return 5; }")
        words = ["g++", "-shared", "-fPIC", "five.cpp", "-o", "libfive.so"]
        self.succeeds(execute(words, cwd=self.folder))
        self.assertEqual(self.says("-L", ".", "-l", "five"), ("value 5", True))

    def test_a_compile_error_is_shown(self):
        (self.folder / "says.cu").write_text(USER_OF_A_HEADER)
        self.refuses(self.cuvette("run", "says.cu", "--backend", self.backend), "value.h")
        self.refuses(self.cuvette("run", "absent.cu"), "absent.cu")

    def test_a_name_leads_to_its_file(self):
        (self.folder / "mine.cu").touch()
        self.refuses(self.cuvette("run", "mine"), "write 'mine.cu'")
        self.refuses(self.cuvette("run", "mine.cu/baseline"), "NAME/VARIANT")

    def test_no_output_goes_to_a_source_file(self):
        source = self.folder / "kept.cu"
        source.write_text("kept")
        for words in [["list"], ["run", "copy"], ["predict", "copy"]]:
            self.refuses(cuvette(*words, "--json", source), "source file")
        self.assertEqual(source.read_text(), "kept")

    def test_a_missing_compiler_is_not_replaced(self):
        env = {"CUVETTE_CXX": "/absent/g++", "CUVETTE_CACHE": str(self.folder)}
        self.refuses(cuvette("list", ROOT / "experiments/copy.cu", env=env), "/absent/g")


class ByPathOnGpu(ByPath):
    backend = "gpu"


class New(Test):
    def test_it_overwrites_nothing(self):
        (self.folder / "mine.cu").write_text("mine")
        self.refuses(cuvette("new", "mine", cwd=self.folder), "exists")
        self.assertEqual((self.folder / "mine.cu").read_text(), "mine")

    def test_it_refuses_what_cannot_name_a_struct(self):
        for name in ["2d", "my-kernel", "größe", "class", "float4", "cuvette"]:
            self.refuses(cuvette("new", name, cwd=self.folder), "cannot name a struct")
        self.assertEqual(list(self.folder.iterdir()), [])
