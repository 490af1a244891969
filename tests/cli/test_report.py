"""The HTML report, in headless Chromium."""

import html
import json
import re
import shutil

from command import RECORDED_RUN, Test, cuvette, execute
from made_up import case, write

WATCH = "<script>var errors = []; addEventListener('error', (e) => errors.push(e.message))</script>"
ALL = "const all = (selector) => [...document.querySelectorAll(selector)];"
TEXTS = "const texts = (selector) => all(selector).map((each) => each.textContent);"


class Report(Test):
    def ask(self, files, script, width=1280):
        """Runs the body of a function in the finished page, and returns its result."""
        if not shutil.which("chromium"):
            self.skipTest("Chromium is not installed")
        page = self.folder / "report.html"
        self.succeeds(cuvette("report", *files, "-o", page))
        probe = f"""<script>{ALL} {TEXTS}
            document.title = JSON.stringify([errors, (() => {{ {script} }})()])</script>"""
        text = page.read_text().replace("<body>", "<body>" + WATCH, 1)
        page.write_text(text + probe)
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        flags += [f"--user-data-dir={self.folder}/profile", f"--window-size={width},900"]
        document = execute(["chromium", *flags, page.as_uri()]).out
        errors, answer = json.loads(html.unescape(re.search("<title>(.*?)</title>", document)[1]))
        self.assertEqual(errors, [])
        return answer

    def test_the_recorded_run_gets_every_chart_and_loads_nothing(self):
        script = "return [texts('h3'), all('[src], [href]').length, document.body.innerHTML]"
        titles, links, markup = self.ask([RECORDED_RUN], script)
        for chart in ["time", "bandwidth", "speed-up", "roofline", "predicted", "tuning"]:
            self.assertIn(chart, " ".join(titles).lower())
        self.assertEqual(links, 0)
        self.assertNotRegex(markup.split("<script id")[0], "NaN|undefined|Infinity")

    def test_names_stay_text(self):
        name = '</script><img src=x><!-- "data"'
        cases = [case(n, 1e4, name, experiment=name) for n in [1, 2]]
        file = write(self.folder / "a.json", [*cases, case(3, None, message=name)], device=name)
        cells, images = self.ask([file], "return [texts('td'), all('img').length]")
        self.assertIn(name, cells)
        self.assertEqual(images, 0)

    def test_the_table_sorts_by_value(self):
        file = write(self.folder / "a.json", [case(1, 2e6), case(2, 900), case(3, 3e4)])
        script = """const i = texts('th').indexOf('time');
            return [1, 2].map(() => (all('th')[i].click(), texts(`td:nth-child(${i + 1})`)))"""
        rising, falling = self.ask([file], script)
        self.assertEqual(rising, ["900 ns", "30 µs", "2 ms"])
        self.assertEqual(falling, rising[::-1])

    def test_a_time_below_the_floor_is_shown_as_such(self):
        brief = case(1, 20) | {"measurement": {"timer": "cupti", "below_floor": True}}
        file = write(self.folder / "a.json", [brief])
        self.assertIn("≈ empty", self.ask([file], "return texts('td')"))

    def test_tooltips_and_themes(self):
        script = """all('svg [data-tip]')[0].dispatchEvent(new Event('pointerenter'));
            const shade = () => getComputedStyle(document.body).backgroundColor;
            const before = shade();
            all('#theme')[0].click();
            return [texts('#tooltip:not([hidden])'), before, shade()]"""
        tooltips, before, after = self.ask([RECORDED_RUN], script)
        self.assertRegex(tooltips[0], "copy|baseline")
        self.assertNotEqual(before, after)

    def test_it_fits_a_narrow_window(self):
        script = "return document.documentElement.scrollWidth - innerWidth"
        self.assertLessEqual(self.ask([RECORDED_RUN], script, width=390), 0)

    def test_runs_are_overlaid_and_emulation_is_labelled(self):
        cases = [case(n, 1e4 * n, bytes=8 * n) for n in [1, 2]]
        files = [write(self.folder / f"{b}.json", cases, backend=b) for b in ["gpu", "cpu"]]
        rows = self.ask(files, "return texts('tbody tr')")
        self.assertEqual(["emulated" in row for row in rows], [False, False, True, True])

    def test_a_run_without_cases(self):
        self.assertEqual(self.ask([write(self.folder / "a.json", [])], "return texts('td')"), [])

    def test_a_large_run_is_not_drawn_all_at_once(self):
        cases = [case(n, 1e4 * n, experiment=f"e{e}") for e in range(40) for n in range(1, 301)]
        script = "return [texts('h3'), all('circle').length]"
        titles, marks = self.ask([write(self.folder / "a.json", cases)], script)
        self.assertIn("e39: time", titles)
        self.assertTrue(300 <= marks <= 5000, marks)
