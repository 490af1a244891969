"""The HTML report, in headless Chromium."""

from browser import BrowserTest
from command import RECORDED_RUN, cuvette
from made_up import SGEMM, SOFTMAX, case, sgemm, softmax_tuning, timed, write

HELPERS = """
const titled = (title) => all('.card').find((c) => c.firstChild.textContent.includes(title));
const within = (title, what) => [...titled(title).querySelectorAll(what)].map((e) => e.textContent);
const choose = (index, text) => {
  const menu = all('select')[index];
  menu.value = text;
  menu.dispatchEvent(new Event('change'));
};"""


class Page(BrowserTest):
    def ask(self, files, script, width=1280):
        page = self.folder / "report.html"
        self.succeeds(cuvette("report", *files, "-o", page))
        return self.ask_page(page, HELPERS + script, width)


class Report(Page):
    def test_the_recorded_run_gets_every_chart_and_loads_nothing(self):
        script = """const links = all('[src], [href]:not([href^="#"])');
            return [texts('h3'), links.length, document.body.innerHTML]"""
        titles, links, markup = self.ask([RECORDED_RUN], script)
        for chart in ["time", "bandwidth", "speed-up", "roofline", "predicted", "tuning"]:
            self.assertIn(chart, " ".join(titles).lower())
        self.assertEqual(links, 0)
        self.assertNotRegex(markup.split("<script id")[0], "NaN|undefined|Infinity")

    def test_names_stay_text(self):
        name = '</script><img src=x><!-- "data"'
        cases = [case(n, 1e4, name, experiment=name) for n in [1, 2]]
        cases += [timed(name, name, {"n": 1, name: name}, 5e3)]
        cases += [case(3, None, message=name, findings=[{"kind": name, "file": name}])]
        file = write(self.folder / "a.json", cases, device=name)
        cells, images = self.ask([file], "return [texts('td'), all('img').length]")
        self.assertIn(name, cells)
        self.assertEqual(images, 0)

    def test_counters_get_tables_that_say_which_are_emulated(self):
        name = "<img src=x>"
        cases = [case(n, 1e4, counters={name: value}) for n, value in [(1, 100), (2, 99)]]
        cases += [case(3, 1e4, emulated_counters={"params": {"n": 9}, "values": {name: 7}})]
        script = """all('#counters th')[4].click();
            return [texts('#counters h3'), rows('#counters tbody tr'), all('img').length]"""
        titles, rows, images = self.ask([write(self.folder / "a.json", cases)], script)
        self.assertRegex("|".join(titles), r"^Hardware counters.*\|Emulated counters, not measured")
        self.assertEqual(
            [row[2:] for row in rows],
            [["n=2", name, "99"], ["n=1", name, "100"], ["n=3", "n=9", name, "7"]],
        )
        self.assertEqual(images, 0)

    def test_the_table_sorts_by_value(self):
        file = write(self.folder / "a.json", [case(1, 2e6), case(2, 900), case(3, 3e4)])
        script = """const i = texts('#cases th').indexOf('time');
            const sort = () => all('#cases th')[i].click();
            return [1, 2].map(() => (sort(), texts(`#cases td:nth-child(${i + 1})`)))"""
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
        rows = self.ask(files, "return texts('#cases tbody tr')")
        self.assertEqual(["emulated" in row for row in rows], [False, False, True, True])

    def test_a_run_without_cases(self):
        self.assertEqual(self.ask([write(self.folder / "a.json", [])], "return texts('td')"), [])

    def test_a_large_run_is_not_drawn_all_at_once(self):
        cases = [case(n, 1e4 * n, experiment=f"e{e}") for e in range(40) for n in range(1, 301)]
        script = "return [texts('h3'), all('circle').length]"
        titles, marks = self.ask([write(self.folder / "a.json", cases)], script)
        self.assertIn("e39: time", titles)
        self.assertTrue(300 <= marks <= 5000, marks)


class Answer(Page):
    def test_failures_come_first_with_their_places(self):
        def race(n, line):
            found = {"kind": "data race", "file": "k/scan.cu", "line": line, "message": "on sums"}
            return case(n, None, "warp", findings=[found, found | {"line": 1, "accepted": True}])

        file = write(self.folder / "a.json", [case(1, 1e4), race(1, 41), race(2, 41), race(3, 77)])
        script = """return [texts('h2'), texts('#failures li > p'), texts('#failures code'),
            all('nav a').map((link) => document.querySelector(link.hash).firstChild.textContent)]"""
        titles, subjects, places, reached = self.ask([file], script)
        self.assertEqual(titles, ["What failed", "What wins", "All cases"])
        self.assertEqual(reached, titles)
        self.assertEqual(subjects, ["wrong copy/warp n=1 (and 1 more)", "wrong copy/warp n=3"])
        self.assertEqual(places, ["k/scan.cu:41", "k/scan.cu:77"])

    def test_each_shape_has_a_winner_and_a_star_whether_or_not_the_file_tells_its_axes(self):
        files = [write(self.folder / "new.json", softmax_tuning(), experiments=[SOFTMAX])]
        files += [write(self.folder / "old.json", softmax_tuning())]
        script = """return [rows('.winners tbody tr'), all('.heat .winner').map(
            (cell) => [cell.parentNode.cells[0].textContent, cell.cellIndex, cell.textContent])]"""
        winners, stars = self.ask(files, script)
        expected = [["warp", 3, "★ 15.7 µs"], ["online", 4, "★ 129 µs"]]
        expected += [["online_warp", 5, "★ 655 ns"]]
        self.assertEqual(stars, 2 * expected)
        self.assertEqual(winners[:3], winners[3:])
        self.assertEqual(winners[1][1:3], ["rows=1024 cols=50257", "online blocksize=256"])
        margins = ["about 3.0× faster than baseline", "10 % faster than online_warp"]
        self.assertEqual(winners[1][-2:], margins)

    def test_a_chosen_baseline_is_named_and_flops_are_shown(self):
        rates = {"baseline": 500, "tiled": 47_750, "twin": 47_740, "cublas": 50_000}
        cases = [sgemm(variant, (4000, 4000, 4000), rate) for variant, rate in rates.items()]
        cases += [sgemm(variant, (9, 9, 9), 1) for variant in ["tiled", "twin"]]
        script = """return [rows('.winners tbody tr'), texts('.bars > span'), texts('#cases th'),
            within('roofline', '.legend span')]"""
        file = write(self.folder / "a.json", cases, experiments=[SGEMM])
        (large, small), bars, columns, legend = self.ask([file], script)
        self.assertEqual(large[-3:], ["49961", "is the baseline", "4.7 % faster than tiled"])
        self.assertEqual(small[-1], "cannot tell from twin")
        self.assertEqual(bars[4:6], ["47714 GFLOP/s", "4.7 % slower than cublas"])
        self.assertEqual(bars[-1], "99.9× slower than cublas")
        self.assertIn("speed-up over cublas", columns)
        self.assertEqual(legend, list(rates))

    def test_of_many_problems_the_largest_is_shown_until_more_are_asked_for(self):
        cases = [case(n, 1e4 * n, bytes=n) for n in range(1, 31)]
        cases += [case(n, 5e4, "flat", bytes=n) for n in range(1, 31)]
        script = """const before = rows('.winners tbody tr');
            all('.winners button')[0].click();
            return [before, texts('.winners tbody strong')]"""
        [first], names = self.ask([write(self.folder / "a.json", cases)], script)
        self.assertEqual(first[1], "n=30 29 more, some won by baseline")
        self.assertEqual(names, 5 * ["baseline"] + 25 * ["flat"])

    def test_emulation_has_no_winner(self):
        file = write(self.folder / "a.json", softmax_tuning(), backend="cpu")
        [text] = self.ask([file], "return texts('main')")
        self.assertIn("No winner is named", text)
        self.assertNotRegex(text, "★|faster|slower|GB/s")


class Charts(Page):
    def test_a_long_menu_is_filled_when_it_is_opened(self):
        cases = [case(n, 1e4 * n, v, bytes=n) for n in range(1, 61) for v in ["baseline", "twin"]]
        script = """const menu = titled('speed-ups').querySelector('select');
            const before = menu.length;
            menu.dispatchEvent(new Event('pointerdown'));
            return [before, menu.length, menu.value]"""
        self.assertEqual(self.ask([write(self.folder / "a.json", cases)], script), [1, 60, "n=60"])

    def test_the_axis_can_be_chosen(self):
        file = write(self.folder / "a.json", softmax_tuning(), experiments=[SOFTMAX])
        script = """const look = () => [within(': time', 'svg > text').pop(),
                within(': time', '.legend span').length, within(': time', 'circle').length];
            const seen = [look()];
            for (const axis of ['cols', 'blocksize']) choose(0, axis), seen.push(look());
            return [seen, [...all('select')[1].options].map((option) => option.text)]"""
        seen, shapes = self.ask([file], script)
        self.assertEqual(seen, [["bytes", 6, 18], ["cols", 6, 18], ["blocksize", 6, 36]])
        self.assertEqual(shapes[1], "rows=1024 cols=50257")

    def test_they_open_over_flops_or_what_is_asked_for(self):
        cases = [sgemm("cublas", (n, n, n), 50_000) for n in [256, 512, 1024, 2048]]
        file = write(self.folder / "a.json", cases, experiments=[SGEMM])
        script = "return [within('arithmetic', 'svg > text').pop(), within('arithmetic', '.curve')]"
        self.assertEqual(self.ask([file], script), ["flops", [""]])
        self.assertEqual(self.ask([file, "--over", "k"], script), ["k", [""]])
        self.refuses(cuvette("report", file, "--over", "rows", "-o", "-"), "no case has 'rows'")

    def test_paths_are_cut_to_what_tells_them_apart(self):
        paths = {f"/data/sparse/matrices/{name}/a.npy": size for name, size in [("x", 1), ("y", 2)]}
        cases = [
            timed("spmv", "a", {"file": p}, 1e4 * size, bytes=size) for p, size in paths.items()
        ]
        script = """choose(0, 'file');
            return [within(': time', 'svg > text').slice(0, 2), texts('td.problem')]"""
        ticks, problems = self.ask([write(self.folder / "a.json", cases)], script)
        self.assertEqual(ticks, ["x", "y"])
        self.assertEqual(
            problems, ["file=…/x/a.npy", "file=…/y/a.npy", *(f"file={p}" for p in paths)]
        )
