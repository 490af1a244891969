// Puts the page together.

function summary(run) {
  const {device, driver, compiler, revision, started} = run.context;
  const verdicts = groupBy(run.cases.filter((c) => c.speedup), (c) => c.speedup.verdict);
  const remarks = [...run.remarks].sort((a, b) => b.failure - a.failure);
  const failures = remarks.filter((remark) => remark.failure).length;
  const list = (items) => html(
      "ul", {},
      items.slice(0, 200).map((r) => html("li", {class: r.failure ? "bad" : "faint"}, r.text)));
  return card(
      run.name, html("p", {}, run.headline),
      html("p", {class: failures ? "bad" : "good"}, run.tally),
      verdicts.size > 0 &&
          html(
              "p", {},
              `Against the baseline: ${
                      [...verdicts].map(([name, own]) => `${own.length} ${name}`).join(", ")}`),
      html(
          "p", {class: "faint"},
          [
            device.compute_capability && `compute capability ${device.compute_capability}`,
            driver && `driver ${driver}`, compiler, revision && `revision ${revision}`, started
          ].filter(Boolean)
              .join(" · ")),
      failures > 0 && list(remarks.slice(0, failures)),
      remarks.length > failures &&
          html(
              "details", {}, html("summary", {}, `Notes (${remarks.length - failures})`),
              list(remarks.slice(failures))));
}

function casesTable(cases) {
  const rate = (title, amount) => ({
    title,
    numeric: true,
    value: (c) => (amount(c) && c.time ? amount(c) / c.time : undefined),
    text: (c) => digits(amount(c) / c.time, 4)
  });
  const columns = [
    {title: "run", value: (c) => c.run.label || undefined},
    {title: "experiment", value: (c) => c.experiment}, {title: "variant", value: (c) => c.variant},
    {title: "axes", value: (c) => c.params.n ?? c.axes, text: (c) => c.axes}, {
      title: "status",
      value: (c) => c.status,
      tone: (c) => ({ok: "good", unchecked: "faint", skipped: "faint"})[c.status] ?? "bad"
    },
    {
      title: "time",
      numeric: true,
      value: (c) => (c.below_floor ? 0 : c.time),
      text: (c) => (c.below_floor ? "≈ empty" : formatTime(c.time) + c.run.caveat)
    },
    {
      title: "95 %",
      numeric: true,
      value: (c) => (c.low < c.high ? c.high / c.time : undefined),
      text: (c) => `±${((100 * Math.max(c.high - c.time, c.time - c.low)) / c.time).toFixed(1)} %`
    },
    rate("GB/s", (c) => c.bytes), rate("GFLOP/s", (c) => c.flops), {
      title: "speed-up",
      value: (c) => c.speedup?.median,
      text: (c) => `${digits(c.speedup.median)}× ${c.speedup.verdict}`
    },
    {title: "limiter", value: (c) => c.limiter}
  ];
  return sortableTable(
      columns.filter((column) => cases.some((c) => column.value(c) !== undefined)), cases);
}

function section(title, cards) {
  const shown = cards.filter(Boolean);
  return shown.length > 0 && [html("h2", {}, title), html("div", {class: "cards"}, shown)];
}

function setUpTheme() {
  const theme = document.documentElement.dataset;
  theme.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.getElementById("theme").addEventListener(
      "click", () => (theme.theme = theme.theme === "dark" ? "light" : "dark"));
}

function buildPage() {
  const runs = JSON.parse(document.getElementById("runs").textContent);
  const shortName = (run) => run.name.replace(/^.*\/|\.json$/g, "");
  for (const run of runs) {
    run.label = runs.length === 1                        ? "" :
        distinct(runs, shortName).length === runs.length ? shortName(run) :
                                                           run.name;
    run.curves = groupBy(run.curves, (curve) => curve.experiment);
    for (const c of run.cases) c.run = run;
    run.caveat = {cpu: " (emulated on the CPU)", predicted: " (predicted)"}[run.context.backend] ??
        "";
  }
  const cases = runs.flatMap((run) => run.cases);
  const timed = cases.filter((c) => c.time > 0);
  const experiments = [...groupBy(timed, (c) => c.experiment)].slice(0, 100);
  fill(document.querySelector("main"), {}, [
    html("div", {class: "cards"}, runs.map(summary)),
    section("Time and bandwidth", experiments.flatMap(([name, own]) => sizeCharts(name, own))),
    section(
        "Which wins, and why",
        [
          speedupChart(timed), rooflineChart(timed), predictionChart(timed),
          ...experiments.map(([name, own]) => heatMap(name, own))
        ]),
    html("h2", {}, "All cases"), casesTable(cases)
  ]);
}

setUpTheme();
addEventListener("scroll", () => (document.getElementById("tooltip").hidden = true));
buildPage();
