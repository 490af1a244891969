"use strict";
// Elements, formats and tooltips. Text reaches the page only as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "tip")
      addTooltip(element, value);
    else
      element.setAttribute(name, value);
  }
  for (const child of children.flat(2))
    if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const card = (title, ...children) =>
    html("section", {class: "card"}, html("h3", {}, title), ...children);
const colour = (index) => `var(--c${index % 8})`;

/// `text` may be a function, so that nothing is spelt out until it is pointed at.
function addTooltip(element, text) {
  const tooltip = document.getElementById("tooltip");
  const show = () => {
    tooltip.textContent = typeof text === "function" ? text() : text;
    tooltip.hidden = false;
    const at = element.getBoundingClientRect();
    const above = at.top - tooltip.offsetHeight - 6;
    tooltip.style.left =
        `${Math.max(Math.min(at.left, innerWidth - tooltip.offsetWidth - 20), 4)}px`;
    tooltip.style.top = `${above > 0 ? above : at.bottom + 6}px`;
  };
  element.dataset.tip = "";
  for (const event of ["pointerenter", "click"]) element.addEventListener(event, show);
  element.addEventListener("mouseleave", () => (tooltip.hidden = true));
}

let marksDrawn = 0;

/// Draws at once until the page holds many marks, and from then on when the element comes into
/// view.
function drawInTime(element, marks, draw) {
  if ((marksDrawn += marks) < 5000) return draw();
  element.style.minHeight = "290px";
  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    watcher.disconnect();
    element.style.minHeight = "";
    draw();
  }, {rootMargin: "300px"});
  watcher.observe(element);
}

const digits = (value, count = 3) => String(Number(value.toPrecision(count)));

function formatTime(ns, count = 4) {
  const [size, unit] =
      [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => ns >= size) ?? [1, "ns"];
  return `${digits(ns / size, count)} ${unit}`;
}

const formatCount = (n) =>
    (n >= 4096 && Number.isInteger(Math.log2(n)) ? `2^${Math.log2(n)}` : digits(n, 12));

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(item);
  }
  return groups;
}

const distinct = (items, key) => [...groupBy(items, key).keys()];
const largest = (items, key) => items.reduce((best, item) => (key(item) > key(best) ? item : best));

/// A column is {title, value, text, numeric, tone}; it sorts by `value`, with blanks last.
function sortableTable(columns, rows) {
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
          html("table", {id: "cases"}, html("thead", {}, html("tr", {}, headers)), body)),
      more);
}
