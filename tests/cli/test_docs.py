"""The manual's samples compile, its links lead somewhere, and it names every option.

A C++ block follows <!-- file: NAME.cu -->, and is then checked as that experiment, or follows
<!-- from: PATH -->, and is then an excerpt of a file that the tests build.
"""

import re

from command import ROOT, Test, cuvette, results

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SAMPLE = re.compile(r"(?:<!-- (\w+): (\S+) -->\n)?```cpp\n(.*?)```", re.DOTALL)
SAMPLES = [sample for page in PAGES for sample in SAMPLE.findall(page.read_text())]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles]


class Docs(Test):
    def test_every_sample_says_how_it_is_tested(self):
        self.assertEqual({kind for kind, _, _ in SAMPLES}, {"file", "from"})

    def test_whole_samples_pass_check(self):
        files = [self.folder / name for kind, name, _ in SAMPLES if kind == "file"]
        for kind, name, code in SAMPLES:
            if kind == "file":
                (self.folder / name).write_text(code)
        cache = {"CUVETTE_CACHE": str(self.folder)}
        run = self.succeeds(results("check", *files, "--backend", "cpu", env=cache))
        verified = {case["experiment"] for case in run.cases if case["status"] == "ok"}
        self.assertEqual(verified, {file.stem for file in files})

    def test_excerpts_match_their_files(self):
        for kind, name, code in SAMPLES:
            if kind == "from":
                source = " ".join((ROOT / name).read_text().split())
                for paragraph in code.split("\n\n"):
                    self.assertIn(" ".join(paragraph.split()), source, name)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)

    def test_every_option_is_in_the_manual(self):
        manual = (ROOT / "docs/commands.md").read_text()
        documented = set(re.findall(r"(?<![\w-])--\w[\w-]*", manual))
        subcommands = cuvette("--help").out.lower().split("subcommands:")[1].split("\n\n")[0]
        offered = {"--version"}
        for name in re.findall(r"^  (\w+)", subcommands, re.MULTILINE):
            self.assertRegex(manual, rf"`cuvette {name}\b")
            for names in re.findall(r"^ +(-\S+(?: +--\S+)?)", cuvette(name, "--help").out, re.M):
                offered |= set(re.findall(r"--[\w-]+", names))
        self.assertEqual(offered, documented)
