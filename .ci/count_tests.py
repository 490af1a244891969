"""Sums up Meson's JUnit files: count_tests.py FILE..."""

import sys
from collections import Counter
from xml.etree import ElementTree

OUTCOMES = {"failure": "failed", "error": "failed", "skipped": "skipped"}

counts = Counter(
    next((OUTCOMES[child.tag] for child in case if child.tag in OUTCOMES), "passed")
    for path in sys.argv[1:]
    for case in ElementTree.parse(path).iter("testcase")
)
print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ["passed", "failed", "skipped"]))
