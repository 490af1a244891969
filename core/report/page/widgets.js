"use strict";
// Elements, menus and tooltips. Text reaches the page only as text nodes, never as markup.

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
    html("section", {class: "card"}, title && html("h3", {}, title), ...children);
const wide = (element) => (element.classList.add("wide"), element);
const colourCount = 12;
const colour = (index) => `var(--c${index % colourCount})`;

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

function button(text, action) {
  const element = html("button", {type: "button"}, text);
  element.addEventListener("click", action);
  return element;
}

/// A labelled menu, which calls `take` with the first choice at once. One item needs no menu.
function chooser(label, items, name, take, first = items[0]) {
  take(first);
  if (items.length === 1) return name(first) && `${label} ${name(first)}`;
  const most = 500;
  const offered = items.filter((item, i) => i < most || item === first);
  const option = (item) => html("option", {}, name(item));
  const menu = html("select", {}, option(first));
  const complete = () => {
    if (menu.length > 1) return;
    menu.replaceChildren(...offered.map(option));
    menu.selectedIndex = offered.indexOf(first);
  };
  // A hundred long menus would take seconds to lay out.
  if (offered.length <= 50) complete();
  for (const event of ["focus", "pointerdown"]) menu.addEventListener(event, complete);
  menu.addEventListener("change", () => take(offered[menu.selectedIndex]));
  return html("label", {}, `${label} `, menu);
}

function setUpTheme() {
  const theme = document.documentElement.dataset;
  theme.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  document.getElementById("theme").addEventListener(
      "click", () => (theme.theme = theme.theme === "dark" ? "light" : "dark"));
}
