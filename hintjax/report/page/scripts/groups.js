// For whom, and since when: the notable changes, and every topic in every group.
const FIRST_CHANGES = 6;

const chosenMeasure = () => (MEASURE_NAMES.some(([key]) => key === state.measure) ? state.measure : "reach");
const cutTitle = (cut) => (cut.period ? `${cut.name} (${cut.period})` : cut.name);

const measureSwitch = () => switchOf("measure", "Show", MEASURE_NAMES, chosenMeasure());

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
function markOf(topic, key, cut, place) {
  const group = groupsIn(cut)[place];
  if (group.size < data.small) return null;
  if (key === "cost") return isCostliest(topic, group) && "●";
  if (key !== "reach" || isFiltered() || !topic.differs.includes(`${cut.facet}:${place}`)) return null;
  return group.of(topic).reach.value > overall.of(topic).reach.value ? "▲" : "▼";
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
  fill(byId("grid-switches"), measureSwitch(), levelSwitch());

  const groups = groupsIn(cut);
  const places = [...groups.keys()].filter((place) => groups[place].size);
  const isSmall = (place) => groups[place].size < data.small;
  const topics = ranked(topicsAt(0))
    .flatMap((topic) => [topic, ...(chosenLevel() ? ranked(subtopicsOf(topic)) : [])])
    .filter((topic) => overall.of(topic)[key]);
  const sizeIn = (group, topic) => (TONE_OF[key] ? Number : Math.abs)(group.of(topic)[key].value);
  const excess = (topic, place) =>
    isSmall(place) ? 0 : Math.max(sizeIn(groups[place], topic) - sizeIn(overall, topic), 0);
  const top = largest(topics.flatMap((topic) => places.map((place) => excess(topic, place)))) || 1;

  const cell = (topic, place) => {
    const [estimate, mark] = [groups[place].of(topic)[key], markOf(topic, key, cut, place)];
    const style = `--shade:rgba(var(--${colourOf(key, estimate.value)}),${((0.5 * excess(topic, place)) / top).toFixed(2)})`;
    const text = [figureText(key, estimate.value), mark && el("i", {}, mark)];
    const figure = figureLink(topic, key, estimate, { [cut.key]: place }, text);
    return el(isSmall(place) ? "td.small" : mark ? "td.differs" : "td", { style }, figure);
  };
  const line = (topic) => {
    const all = overall.of(topic)[key];
    return el(
      `tr${topic.general ? ".general" : ""}${topic.parent === null ? "" : ".subtopic"}`,
      {},
      el("th", { scope: "row" }, topicLink(topic)),
      el("td.all", {}, figureLink(topic, key, all, {}, figureText(key, all.value))),
      places.map((place) => cell(topic, place)),
    );
  };
  const heading = (name, { size }) => {
    const title = named(shortened(name, 60));
    return el("th", { scope: "col", title: name }, title, size < data.small && "†", el("small", {}, count(size)));
  };
  const headings = [
    el("td"),
    heading("All", overall),
    places.map((place) => heading(cut.values[place], groups[place])),
  ];
  const scores = [overall, ...places.map((place) => groups[place])].map(({ score }) => score !== null && plain(score));
  const outcome = el(
    "th",
    { scope: "row" },
    data.units.outcome.replace(/^(the|a) (.)/, (_, __, first) => first.toUpperCase()),
  );
  const scored =
    scores[0] &&
    cut.key !== "label" &&
    el(
      "tr.scores",
      {},
      outcome,
      scores.map((text) => el("td", {}, text)),
    );
  fill(byId("grid"), el("thead", {}, el("tr", {}, headings), scored), el("tbody", {}, topics.map(line)));
}

if (cuts.length) {
  follow([], () => drawChanges(FIRST_CHANGES));
  follow([...DOCUMENT_FILTERS, "measure", "by", "level"], drawGrid);
}
