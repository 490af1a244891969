// The page of `cuvette explain`. A cell is its text and its class.

const cellElement = (tag, [text, tone], more = "") => html(tag, {class: `${tone} ${more}`}, text);

function tableElement(content, kind) {
  if (!content) return null;
  const side = (i) => (content.columns[i].right ? "number" : "");
  const head = content.columns.map(({title}, i) => html("th", {class: side(i)}, title));
  const rows = content.rows.map((cells, index) => {
    const row = html("tr", {}, cells.map((cell, i) => cellElement("td", cell, side(i))));
    row.classList.toggle("group", content.groupStarts.includes(index));
    const share = content.columns[0].title === "time" && cells[0][0];
    if (share) row.style.setProperty("--share", share);
    return row;
  });
  const parts = [html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)];
  return html("div", {class: "scroll"}, html("table", {class: kind}, parts));
}

function passageElements({facts, figures, listing}) {
  const pair = ({label, said}) => [html("dt", {}, label), cellElement("dd", said)];
  return [
    html("dl", {class: "facts"}, facts.map(pair)), tableElement(figures, "figures"),
    tableElement(listing, "listing")
  ];
}

/// A closed one is filled when it opens, since hundreds of listings take seconds to lay out.
function sectionElement({title, open, passages}) {
  const element = html("details", {class: "card"}, html("summary", {}, title));
  const complete = () => {
    if (element.children.length === 1) fill(element, {}, passages.map(passageElements));
  };
  element.open = open;
  if (open) complete();
  element.addEventListener("toggle", complete);
  return element;
}

function buildPage() {
  const whole = JSON.parse(document.getElementById("explanation").textContent);
  const remarks = whole.remarks.map((each) => cellElement("li", each));
  const titled = (id, title, content) =>
      content.length > 0 && html("section", {id}, html("h2", {}, title), content);
  const summary = card(
      whole.headline, tableElement(whole.overview, "overview"),
      html("ul", {class: "remarks"}, remarks));
  fill(document.querySelector("main"), {}, [
    summary, titled("differences", "What changed", whole.differences.map(sectionElement)),
    titled("cases", "Where the time goes", whole.cases.map(sectionElement))
  ]);
}

setUpTheme();
buildPage();
