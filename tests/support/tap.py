"""Runs a file of unittest cases, and reports in TAP so that Meson counts each.

tap.py FILE [PART_OF_A_NAME]
"""

import importlib
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from each_test(test)
        else:
            yield test


def main(path: Path, wanted: str) -> int:
    sys.path.insert(0, str(path.parent))
    loaded = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(path.stem))
    tests = [test for test in each_test(loaded) if wanted in test.id()]
    result = unittest.TextTestRunner(verbosity=0).run(unittest.TestSuite(tests))

    def concerns(reported: unittest.TestCase, test: unittest.TestCase) -> bool:
        """A report may be on the test, on one of its subtests, or on the set-up of its class."""
        name = reported.id()
        return name.split(" ")[0] == test.id() or f".{type(test).__name__})" in name

    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        failed = any(concerns(each, test) for each, _ in result.failures + result.errors)
        skips = [f" # SKIP {why}" for each, why in result.skipped if concerns(each, test)]
        print(f"not ok {number} {test.id()}" if failed else f"ok {number} {test.id()}", *skips[:1])
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else ""))
