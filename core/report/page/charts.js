// The report's charts. Each takes timed cases, and gives a card or, with nothing to show, null.

const caseTitle = (c) => `${c.experiment}/${c.variant} ${c.axes}`;
const timeAxis = (title) => ({title, format: (ns) => formatTime(ns, 3)});
const sizeAxis = {
  title: "n",
  base: 2,
  format: formatCount
};

function caseTip(c) {
  const time = c.low < c.high ?
      `${formatTime(c.time)} (95 %: ${formatTime(c.low)} to ${formatTime(c.high)})` :
      formatTime(c.time);
  return [
    caseTitle(c), c.run.label, time + c.run.caveat,
    c.bytes && `${digits(c.bytes / c.time, 4)} GB/s`, c.run.texts[c.advice]
  ].filter(Boolean)
      .join("\n");
}

function sizeCharts(experiment, cases) {
  const sized = cases.filter((c) => c.params.n > 0);
  const name = (c) => [c.run.label, c.variant, c.otherAxes].filter(Boolean).join(" ");
  const groups = [...groupBy(sized, name)].filter(([, own]) => own.length > 1);
  const series = (point, along) => groups.map(([label, own], index) => {
    const {run, variant, otherAxes} = own[0];
    const curve =
        run.curves.get(experiment)?.find((k) => k.variant === variant && k.axes === otherAxes);
    return {
      name: label + run.caveat,
      colour: colour(index),
      tip: curve?.formula,
      line: curve?.points.map(([n, time, bytes]) => ({x: n, y: along({time, bytes})}))
                .filter((p) => p.y > 0),
      points: own.map((c) => ({x: c.params.n, tip: () => caseTip(c), ...point(c)}))
                  .filter((p) => p.y > 0)
    };
  });
  const peaks =
      distinct(sized, (c) => c.run.context.device.peak_gb_per_s).filter((peak) => peak > 0);
  return [
    plot(`${experiment}: time`, {
      x: sizeAxis,
      y: timeAxis("time"),
      note: "Lines are fitted models; bars are 95 % intervals.",
      series: series((c) => ({y: c.time, low: c.low, high: c.high}), (p) => p.time)
    }),
    plot(`${experiment}: bandwidth in GB/s`, {
      x: sizeAxis,
      y: {title: "GB/s", linear: true, format: digits},
      note: peaks.length ? "The dashed line is the DRAM peak." : "",
      guides: peaks.map((y) => ({line: [{x: 1e-3, y}, {x: 1e30, y}], keep: [{y}]})),
      series: series(
          (c) => ({y: c.bytes / c.time, low: c.bytes / c.high, high: c.bytes / Math.max(c.low, 1)}),
          (p) => p.bytes / p.time)
    })
  ];
}

const atLargestSize = (cases) => {
  const n = largest(cases, (c) => c.params.n ?? 0).params.n;
  return cases.filter((c) => c.params.n === n);
};

function speedupChart(cases) {
  const rows =
      [...groupBy(cases.filter((c) => c.speedup), (c) => `${c.run.name}\0${c.experiment}`).values()]
          .flatMap(
              (own) => [...groupBy(atLargestSize(own), (c) => c.variant).values()].map(
                  (rivals) => largest(rivals, (c) => -c.time)))
          .slice(0, 60);
  if (rows.length === 0) return null;
  const [low, high] = [
    Math.min(1, ...rows.map((c) => c.speedup.median)) / 1.05,
    Math.max(1, ...rows.map((c) => c.speedup.median)) * 1.05
  ];
  const at = (ratio) =>
      Math.min(Math.max((100 * Math.log(ratio / low)) / Math.log(high / low), 0), 100);
  const span = (a, b) => `left: ${Math.min(at(a), at(b))}%; width: ${Math.abs(at(a) - at(b))}%`;
  const tones = {faster: "good", slower: "bad", "cannot tell": "faint"};
  return card(
      "Speed-up over the baseline",
      html(
          "div", {class: "bars"},
          rows.map(
              (c) =>
                  [html("span", {}, `${c.run.label} ${c.experiment}/${c.variant}`),
                   html(
                       "div", {
                         class: "track",
                         tip: `${caseTip(c)}\n99 %: ${digits(c.speedup.low, 4)}× to ${
                             digits(c.speedup.high, 4)}×`
                       },
                       html("div", {
                         style: `${span(1, c.speedup.median)}; background: var(--${
                             tones[c.speedup.verdict]})`
                       }),
                       html("div", {class: "range", style: span(c.speedup.low, c.speedup.high)}),
                       html("div", {class: "unity", style: `left: ${at(1)}%`})),
                   html("span", {}, `${digits(c.speedup.median)}× ${c.speedup.verdict}`)])),
      html(
          "p", {class: "faint"},
          "Each variant's best case at the largest size, on a logarithmic scale."));
}

const byExperiment =
    (cases, point) => [...groupBy(cases, (c) => `${c.run.label} ${c.experiment}`)].map(
        ([name, own], index) => ({name, colour: colour(index), points: own.map(point)}));

function rooflineChart(cases) {
  const counted = cases.filter((c) => c.flops > 0 && c.bytes > 0);
  const roofs =
      distinct(counted, (c) => c.run).map((run) => run.roof).filter((roof) => roof.bandwidth > 0);
  return plot("Roofline, in GFLOP/s", {
    x: {title: "FLOP for each byte that must move", format: digits},
    y: {title: "GFLOP/s", format: digits},
    note: "The dashed roof is DRAM bandwidth and, for a GPU with a profile, its FP32 rate.",
    guides: roofs.map(({bandwidth, fp32}) => {
      const ridge = fp32 ? {x: fp32 / bandwidth, y: fp32} : {x: 1e6, y: 1e6 * bandwidth};
      return {
        line: [{x: 1e-6, y: 1e-6 * bandwidth}, ridge, {x: 1e9, y: ridge.y}],
        keep: fp32 ? [ridge] : []
      };
    }),
    series:
        byExperiment(counted, (c) => ({
                                x: c.flops / c.bytes,
                                y: c.flops / c.time,
                                tip: () => `${caseTip(c)}\n${digits(c.flops / c.time, 4)} GFLOP/s`
                              }))
  });
}

/// A measured case takes its own prediction, or else one from a file that `predict` wrote.
function predictionChart(cases) {
  const key = (c) => JSON.stringify(
      [c.experiment, c.variant, Object.entries(c.params).sort(), c.run.context.device.name]);
  const foretold = new Map(
      cases.filter((c) => c.run.context.backend === "predicted").map((c) => [key(c), c.time]));
  const pairs =
      cases.filter((c) => c.run.context.backend === "gpu")
          .map(
              (c) =>
                  (foretold.size > 0 ? {...c, predicted: foretold.get(key(c)) ?? c.predicted} : c))
          .filter((c) => c.predicted > 0);
  const errors = pairs.map((c) => Math.abs(c.predicted / c.time - 1)).sort((a, b) => a - b);
  return plot("Predicted against measured", {
    x: timeAxis("measured"),
    y: timeAxis("predicted"),
    guides: [{line: [{x: 1, y: 1}, {x: 1e15, y: 1e15}]}],
    note: `The median error of these ${errors.length} is ${
        digits(100 * (errors[errors.length >> 1] ?? 0), 2)} %.`,
    series: byExperiment(pairs, (c) => ({
                                  x: c.time,
                                  y: c.predicted,
                                  tip: () => `${caseTip(c)}\npredicted: ${formatTime(c.predicted)}`
                                }))
  });
}

/// The configurations at the largest size: the last axis that varies across, and the rest down.
function heatMap(experiment, all) {
  let cases = atLargestSize(all);
  const across = distinct(cases.flatMap((c) => Object.keys(c.params)), (name) => name)
                     .filter(
                         (name) => distinct(cases, (c) => c.params[name])
                                       .filter((value) => value !== undefined)
                                       .length > 1)
                     .pop();
  if (!across) return null;
  cases = cases.filter((c) => across in c.params);
  const rest = (c) => Object.entries(c.params)
                          .filter(([name]) => name !== across && name !== "n")
                          .map((axis) => axis.join("="));
  const rows =
      [...groupBy(cases, (c) => [c.run.label, c.variant, ...rest(c)].join(" "))].slice(0, 100);
  const columns =
      distinct(cases, (c) => c.params[across]).sort((a, b) => (a > b) - (a < b)).slice(0, 100);
  const [best, worst] = [largest(cases, (c) => -c.time).time, largest(cases, (c) => c.time).time];
  const cell = (c) => {
    if (!c) return html("td");
    const heat = Math.sqrt(Math.log(c.time / best) / Math.log(Math.max(worst / best, 1.1)));
    const style = `background: hsl(${50 + 165 * heat} 75% ${72 - 42 * heat}%); color: ${
        heat < 0.8 ? "#111" : "#fff"}`;
    return html(
        "td", {style, tip: () => caseTip(c)},
        (c.time === best ? "★ " : "") + formatTime(c.time, 3));
  };
  const n = cases[0].params.n;
  const table = () => html(
      "table", {class: "heat"},
      html(
          "tr", {}, html("th", {}, across),
          columns.map((value) => html("th", {style: "text-align: center"}, String(value)))),
      rows.map(
          ([name, own]) => html(
              "tr", {}, html("th", {}, name),
              columns.map((value) => cell(own.find((c) => c.params[across] === value))))));
  const frame = html("div", {class: "scroll"});
  drawInTime(frame, rows.length * columns.length, () => frame.append(table()));
  return card(`${experiment}: tuning${n > 0 ? ` at n=${formatCount(n)}` : ""}`, frame);
}
