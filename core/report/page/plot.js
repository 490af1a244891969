// A chart of points with intervals, and of lines. It is drawn at the width it has, so that its
// text keeps its size on a phone.

/// An axis is {title, format, base, linear}: logarithmic unless `linear`, which starts at 0.
function makeScale(axis, values, from, to, room) {
  const usable = values.filter((value) => value > 0 && Number.isFinite(value));
  const high = usable.reduce((a, b) => Math.max(a, b), 1e-9);
  const low = usable.reduce((a, b) => Math.min(a, b), high);
  const ticks = [];
  if (axis.linear) {
    const decade = 10 ** Math.floor(Math.log10(high / room));
    const step = decade * [1, 2, 5, 10].find((factor) => high / (factor * decade) <= room);
    for (let i = 0; i * step <= high * 1.06; ++i) ticks.push(i * step);
    return {at: (value) => from + ((to - from) * value) / (high * 1.06), ticks};
  }
  const base = axis.base ?? 10;
  const log = (value) => Math.log(Math.max(value, 1e-12)) / Math.log(base);
  const margin = Math.max((log(high) - log(low)) * 0.04, high < low * base ? 0.4 : 0);
  const [first, last] = [log(low) - margin, log(high) + margin];
  const step = Math.ceil((last - first) / room);
  const factors = base === 10 && last - first < room / 3 ? [1, 2, 5] : [1];
  for (let power = Math.floor(first / step) * step; power <= last; power += step) {
    ticks.push(...factors.map((factor) => factor * base ** power)
                   .filter((t) => log(t) >= first && log(t) <= last));
  }
  return {at: (value) => from + ((to - from) * (log(value) - first)) / (last - first), ticks};
}

function drawPlot({x, y, series, guides}, width) {
  const height = 290;
  const box = {left: 62, right: width - 12, top: 10, bottom: height - 40};
  const points = series.flatMap((each) => each.points);
  const framed = [...points, ...guides.flatMap((guide) => guide.keep ?? [])];
  const xs = makeScale(x, framed.map((p) => p.x), box.left, box.right, Math.max(width / 70, 3));
  const ys = makeScale(y, framed.map((p) => p.y), box.bottom, box.top, 7);
  const path = (line) => line.map((p, i) => `${i ? "L" : "M"}${xs.at(p.x)} ${ys.at(p.y)}`).join("");
  const [inner, tall] = [box.right - box.left, box.bottom - box.top];
  const marks = svg("svg", {
    x: box.left,
    y: box.top,
    width: inner,
    height: tall,
    viewBox: `${box.left} ${box.top} ${inner} ${tall}`
  });
  for (const guide of guides) {
    marks.append(svg(
        "path",
        {d: path(guide.line), fill: "none", stroke: "var(--faint)", "stroke-dasharray": "5 4"}));
  }
  for (const each of series) {
    if (each.line)
      marks.append(svg("path", {
        class: "curve",
        d: path(each.line),
        fill: "none",
        stroke: each.colour,
        "stroke-width": 1.6,
        opacity: 0.75
      }));
    // Points that fall on one another are drawn once.
    const spot = (p) => `${Math.round(xs.at(p.x) / 3)} ${Math.round(ys.at(p.y) / 3)}`;
    const drawn = points.length > 500 ? [...groupBy(each.points, spot).values()].map(([p]) => p) :
                                        each.points;
    for (const p of drawn) {
      if (p.high)
        marks.append(svg("path", {
          class: "interval",
          d: path([{x: p.x, y: p.low}, {x: p.x, y: p.high}]),
          stroke: each.colour,
          "stroke-width": 2
        }));
      marks.append(svg("circle", {
        cx: xs.at(p.x),
        cy: ys.at(p.y),
        r: 3.5,
        fill: each.colour,
        stroke: "transparent",
        "stroke-width": 10,
        tip: p.tip
      }));
    }
  }
  return svg(
      "svg", {
        viewBox: `0 0 ${width} ${height}`,
        role: "img",
        "aria-label": `${y.title} against ${x.title}`
      },
      xs.ticks.map(
          (t) =>
              [svg("line",
                   {class: "rule", x1: xs.at(t), x2: xs.at(t), y1: box.top, y2: box.bottom}),
               svg("text", {x: xs.at(t), y: box.bottom + 16, "text-anchor": "middle"},
                   x.format(t))]),
      ys.ticks.map(
          (t) =>
              [svg("line",
                   {class: "rule", x1: box.left, x2: box.right, y1: ys.at(t), y2: ys.at(t)}),
               svg("text", {x: box.left - 6, y: ys.at(t) + 4, "text-anchor": "end"}, y.format(t))]),
      svg("text", {x: (box.left + box.right) / 2, y: height - 5, "text-anchor": "middle"}, x.title),
      marks);
}

/// A series is {name, colour, points, line}; a guide is a dashed line, with points to `keep` in
/// view.
function plot(title, {x, y, series, guides = [], note}) {
  const most = 16;
  series = series.filter((each) => each.points.length > 0);
  if (series.length === 0) return null;
  const hidden =
      series.length > most ? ` ${series.length - most} more series are only in the table.` : "";
  series = series.slice(0, most);
  const canvas = html("div");
  let drawnWidth = 0;
  const draw = () => {
    const width = canvas.clientWidth || drawnWidth || 560;
    if (width !== drawnWidth) canvas.replaceChildren(drawPlot({x, y, series, guides}, width));
    drawnWidth = width;
  };
  const start = () => {
    draw();
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(canvas);
  };
  drawInTime(canvas, series.reduce((sum, each) => sum + each.points.length, 0), start);
  return card(
      title, canvas,
      html(
          "div", {class: "legend"},
          series.map(
              (each) => html(
                  "span", each.tip ? {tip: each.tip} : {},
                  html("i", {style: `background: ${each.colour}`}), each.name))),
      html("p", {class: "faint"}, (note ?? "") + hidden));
}
