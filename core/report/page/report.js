// Puts the page together.

/// By the name of an experiment, the id of its section. A user's text makes no id.
const sectionIds = new Map();

const linkTo = (name) =>
    sectionIds.has(name) ? html("a", {href: `#${sectionIds.get(name)}`}, name) : name;

function cards(...all) {
  const shown = all.flat().filter(Boolean);
  return shown.length > 0 && html("div", {class: "cards"}, shown);
}

function studySection(study, index) {
  const content = [
    sizeCharts(study), cards(speedupChart(study), rooflineChart(study), study.parts.map(heatMap))
  ];
  if (content.some(Boolean)) sectionIds.set(study.name, `experiment-${index + 1}`);
  return {id: sectionIds.get(study.name), title: study.name, content};
}

function buildPage() {
  const mostStudies = 100;
  const runs = readRuns();
  const experiments = runs.flatMap((run) => run.experiments);
  const cases = experiments.flatMap((experiment) => experiment.cases);
  const studies = [...groupBy(experiments, (experiment) => experiment.name)]
                      .slice(0, mostStudies)
                      .map(([name, parts], index) => studySection(studyOf(name, parts), index));
  const sections = [
    {id: "failures", title: "What failed", content: [cards(runs.map(failuresCard))]},
    {id: "winners", title: "What wins", content: [cards(runs.map(winnersCard))]}, ...studies, {
      id: "predictions",
      title: "Predictions",
      content: [cards(predictionChart(cases.filter((c) => c.time > 0)))]
    },
    {id: "counters", title: "Counters", content: [cards(runs.flatMap(counterTables))]},
    {id: "all-cases", title: "All cases", content: [casesTable(cases)]}
  ].filter(({content}) => content.some(Boolean));
  fill(
      document.querySelector("nav"), {},
      sections.map(({id, title}) => html("a", {href: `#${id}`}, title)));
  fill(document.querySelector("main"), {}, [
    cards(runs.map(runCard)),
    sections.map(({id, title, content}) => html("section", {id}, html("h2", {}, title), content))
  ]);
}

setUpTheme();
addEventListener("scroll", () => (document.getElementById("tooltip").hidden = true));
buildPage();
