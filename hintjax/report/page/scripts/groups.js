// For whom, and since when: the notable changes, and every topic in every group.
const FIRST_CHANGES = 6;

const chosenMeasure = () => (measuresByKey.has(state.measure) ? state.measure : "reach");
const cutTitle = (cut) => (cut.period ? `${cut.name} (${cut.period})` : cut.name);

function measureMenu(select) {
  select.addEventListener("change", () => go({ measure: select.value }, { remember: false }));
  select.parentElement.hidden = MEASURE_NAMES.length < 2;
  follow(["measure"], () => fill(select, options(MEASURE_NAMES, chosenMeasure())));
}

function changeItem({ topic, sentence, among }) {
  const changes = { ...withoutFilters(), topic, label: among && "unhappy", measure: null };
  return el("li", {}, link(changes, "topic", {}, sentence));
}

function drawChanges(shown) {
  const more = el("button.plain.screen", { click: () => drawChanges(Infinity) }, `Show all ${data.changes.length}`);
  const inTime = data.changes.filter(({ facet }) => data.facets[facet].period);
  const lists = { "Over time": inTime, "Between groups": data.changes.filter((change) => !inTime.includes(change)) };
  const kinds = Object.entries(lists).filter(([, changes]) => changes.length);
  const each = shown / kinds.length;
  const column = ([title, changes]) =>
    el("div", {}, el("h3", {}, title), el("ul.changes", {}, changes.slice(0, each).map(changeItem)));
  fill(
    byId("changes"),
    el("div.pair", {}, kinds.map(column)),
    kinds.some(([, changes]) => changes.length > each) && more,
  );
}

/** Python's tests are of reach in the whole table, so their marks hold only there. */
function differenceMark(topic, key, cut, group, estimate) {
  if (key !== "reach" || isFiltered() || !topic.differs.includes(`${cut.facet}:${group}`)) return null;
  return estimate.value > overall.get(topic).reach.value ? "▲" : "▼";
}

function drawGrid() {
  const key = chosenMeasure();
  const cut = cuts.find((one) => one.key === state.by) ?? cuts[0];
  const tab = (one) => {
    const click = () => {
      go({ by: one.key }, { remember: false });
      byId("cuts").querySelector("[aria-pressed=true]").focus();
    };
    return el("button", { click, "aria-pressed": String(one === cut) }, named(cutTitle(one)));
  };
  fill(byId("cuts"), cuts.map(tab));

  const sizes = sizesOf(cut);
  const groups = [...sizes.keys()].filter((group) => sizes[group]);
  const isSmall = (group) => sizes[group] < data.small;
  const topics = [...ranked(), ...ranked(undefined, true)].filter((topic) => topic.sums[key]);
  const found = new Map(topics.map((topic) => [topic, estimates(topic, key, cut, sizes)]));
  const excess = (topic, group) => {
    if (isSmall(group)) return 0;
    return Math.max(Math.abs(found.get(topic)[group].value) - Math.abs(overall.get(topic)[key].value), 0);
  };
  const top = largest(topics.flatMap((topic) => groups.map((group) => excess(topic, group)))) || 1;

  const cell = (topic, group) => {
    const estimate = found.get(topic)[group];
    const mark = !isSmall(group) && differenceMark(topic, key, cut, group, estimate);
    const style = `--shade:rgba(var(--${colourOf(key, estimate.value)}),${((0.5 * excess(topic, group)) / top).toFixed(2)})`;
    const figure = figureLink(
      topic,
      key,
      estimate,
      { [cut.key]: group },
      figureText(key, estimate.value),
      mark && el("i", {}, mark),
    );
    return el(isSmall(group) ? "td.small" : mark ? "td.differs" : "td", { style }, figure);
  };
  const line = (topic) => {
    const all = overall.get(topic)[key];
    return el(
      topic.general ? "tr.general" : "tr",
      {},
      el("th", { scope: "row" }, link({ topic: topic.id, tone: null }, "topic", {}, named(topic.name))),
      el("td.all", {}, figureLink(topic, key, all, {}, figureText(key, all.value))),
      groups.map((group) => cell(topic, group)),
    );
  };
  const heading = (name, size) => {
    return el("th", { scope: "col" }, named(name), size < data.small && "†", el("small", {}, count(size)));
  };
  const headings = [
    el("td"),
    heading("All", chosenDocuments()),
    groups.map((group) => heading(cut.values[group], sizes[group])),
  ];
  fill(byId("grid"), el("thead", {}, el("tr", {}, headings)), el("tbody", {}, topics.map(line)));
}

if (cuts.length) {
  measureMenu(byId("grid-measure"));
  follow([], () => drawChanges(FIRST_CHANGES));
  follow([...DOCUMENT_FILTERS, "measure", "by"], drawGrid);
}
