"""The ptx backend gives the answers that a GPU gave, for every form of tests/instructions."""

import ctypes
import re
import sys
import unittest

from command import BUILD, ROOT, has_toolkit

sys.path.insert(0, str(ROOT / "tests/instructions"))
import answers
import tile_answers
from runtime import Runtime

# These end a launch, which other tests try, or are hints.
WITHOUT_ANSWER = {"trap", "brkpt", "ret", "applypriority"}


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class Instructions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.recorded = answers.recorded()
        cls.forms = [form for form in answers.candidates() if form.name in cls.recorded]

    def runtime(self):
        library = BUILD / "apps/libcuvette-runtime.so"
        if not hasattr(ctypes.CDLL(str(library)), "cudaLibraryLoadData"):
            self.skipTest("the suite needs CUDA 12.8")
        return Runtime(library)

    def test_each_form_gives_the_recorded_answer(self):
        self.assertEqual(len(self.forms), len(self.recorded))
        runs = self.runtime().run(self.forms)
        differing = [
            form.name
            for form, got in runs
            if not answers.agrees(form, got, self.recorded[form.name])
        ]
        self.assertEqual(differing, [])

    def test_each_form_of_the_tensor_cores_and_clusters_gives_the_recorded_answer(self):
        runs = self.runtime().run_tiles(tile_answers.candidates())
        got = {each.name: tile_answers.answer(results) for each, results in runs}
        recorded = answers.recorded(tile_answers.FILE)
        self.assertEqual(got.keys(), recorded.keys())
        self.assertEqual([name for name in got if got[name] != recorded[name]], [])

    def test_every_opcode_has_a_form(self):
        known = set()
        for path in (ROOT / "core/ptx/isa").glob("*.cpp"):
            table = re.search(
                r"_opcodes\(opcode_table& table\) \{(.*?)\}\n\n", path.read_text(), re.DOTALL
            )
            for names in re.findall(r'table\["\w+"\]|name : \{.*?\}', table[1] if table else ""):
                known |= set(re.findall(r'"(\w+)"', names))
        self.assertGreater(len(known), 80)
        tried = set().union(*(form.opcodes() for form in self.forms + tile_answers.candidates()))
        self.assertEqual(known - tried - WITHOUT_ANSWER, set())
