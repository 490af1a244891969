// The table of all cases.

/// A column is {title, value, text, numeric, tone}; it sorts by `value`, with blanks last.
function sortableTable(columns, rows, attributes = {}) {
  const page = 500;
  const body = html("tbody");
  const search = html("input", {type: "search", placeholder: "Filter", "aria-label": "Filter"});
  const more = html("button", {type: "button"}, "Show more");
  const textOf = (column, row) => {
    const value = column.value(row);
    return value === undefined ? "" : (column.text?.(row) ?? String(value));
  };
  let shown = page;
  const draw = () => {
    const wanted = search.value.toLowerCase();
    const matching = rows.filter(
        (row) => !wanted || columns.some((c) => textOf(c, row).toLowerCase().includes(wanted)));
    body.replaceChildren(...matching.slice(0, shown).map(
        (row) => html(
            "tr", {},
            columns.map(
                (c) => html(
                    "td", {class: c.numeric ? "number" : (c.tone?.(row) ?? "")},
                    textOf(c, row))))));
    more.hidden = matching.length <= shown;
  };
  const headers = columns.map((column) => {
    const header = html(
        "th", {class: column.numeric ? "number" : ""},
        html("button", {type: "button"}, column.title));
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows = [...rows].sort((first, second) => {
        const [a, b] = [column.value(first), column.value(second)];
        return (a === undefined) - (b === undefined) || sign * ((a > b) - (a < b));
      });
      draw();
    });
    return header;
  });
  search.addEventListener("input", draw);
  more.addEventListener("click", () => ((shown *= 4), draw()));
  draw();
  return html(
      "div", {class: "card"}, search,
      html(
          "div", {class: "scroll"},
          html("table", attributes, html("thead", {}, html("tr", {}, headers)), body)),
      more);
}

function casesTable(cases) {
  const worded = (title, key) =>
      ({title, value: (c) => phrase(c, key)?.text, tone: (c) => phrase(c, key)?.tone});
  const size = ({params, experiment: {sizes}}) => sizes.length > 0 ?
      sizes.reduce((product, axis) => product * (params[axis] ?? 1), 1) :
      spell(params);
  const baselines = distinct(cases, (c) => c.experiment.baseline);
  const columns = [
    {title: "run", value: (c) => c.run.label || undefined},
    {title: "experiment", value: (c) => c.experiment.name},
    {title: "variant", value: (c) => c.variant},
    {title: "axes", value: size, text: (c) => spell(c.params), tone: () => "problem"},
    worded("status", "status"), {
      title: "time",
      numeric: true,
      value: (c) => ("tooShort" in c ? 0 : c.time),
      text: (c) => words(timeText(c), c.run.caveat)
    },
    {
      title: "95 %",
      numeric: true,
      value: (c) => (c.low < c.high && !c.dropped ? c.high / c.time : undefined),
      text: (c) => `±${((100 * Math.max(c.high - c.time, c.time - c.low)) / c.time).toFixed(1)} %`
    },
    ...rates.map((rate) => ({
                   title: rate.unit,
                   numeric: true,
                   value: (c) => rate.of(c) || undefined,
                   text: (c) => formatRate(rate.of(c))
                 })),
    {
      ...worded(baselines.length === 1 ? `speed-up over ${baselines[0]}` : "speed-up", "speedup"),
      value: (c) => c.ratio,
      text: (c) => phrase(c, "speedup").text
    },
    {
      title: "over",
      value: (c) => (baselines.length > 1 && c.ratio ? c.experiment.baseline : undefined)
    },
    {title: "limiter", value: (c) => c.limiter}
  ];
  return sortableTable(
      columns.filter((column) => cases.some((c) => column.value(c) !== undefined)), cases,
      {id: "cases"});
}
