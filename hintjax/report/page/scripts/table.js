// The table of all topics, each of which opens into its sub-topics.
const HEADINGS = {
  reach: "Raised by",
  ...(hasTone && { criticised: "Criticised by", praised: "Praised by" }),
  ...(isOrdered && { cost: "Cost", cost_each: "Cost of one", gain: "Gain" }),
};
const BARRED = isOrdered ? "cost" : "reach";
const ON_A_PHONE = isOrdered ? ["criticised", "cost"] : Object.keys(HEADINGS);
const hasImpacts = MEASURE_NAMES.some(([key]) => key.startsWith("impact:"));

const openTopics = () => (state.open ?? "").split("-").filter(Boolean).map(Number);
const widthOf = (key) => (ON_A_PHONE.includes(key) ? "" : ".wide");

function figureCell(topic, key) {
  const estimate = overall.of(topic)[key];
  const figure = estimate && figureLink(topic, key, estimate, {}, figureText(key, estimate.value));
  return el(
    `td${widthOf(key)}`,
    { "data-measure": key },
    figure,
    estimate && el("small", {}, intervalText(key, estimate)),
  );
}

function meterCell(topic, scale) {
  const width = (100 * Math.max(overall.of(topic)[BARRED]?.value ?? 0, 0)) / scale;
  const bar = el("i", { style: `width:${width}%;border-color:rgb(var(--${colourOf(BARRED)}))` });
  return el("td.bars.wide", {}, el("span.meter", { "aria-hidden": "true" }, bar));
}

function impactCell(topic) {
  const impacts = Object.entries(overall.of(topic)).filter(([key]) => key.startsWith("impact:"));
  const [key, estimate] = impacts.sort((a, b) => b[1].value - a[1].value)[0];
  const cell = hasTone ? "td.words.wide" : "td.words";
  if (estimate.value <= 0) return el(cell, {}, quiet("none"));
  const words = [`${withUnits(key, estimate.value)} for `, named(key.slice("impact:".length))];
  return el(cell, {}, figureLink(topic, key, estimate, {}, words), el("small", {}, intervalText(key, estimate)));
}

function opener(topic) {
  const [open, size] = [openTopics(), subtopicsOf(topic).length];
  const isOpen = open.includes(topic.id);
  const click = () => {
    go({ open: (isOpen ? open.filter((id) => id !== topic.id) : [...open, topic.id]).join("-") }, { remember: false });
    byId("table").querySelector(`[data-topic="${topic.id}"] .opener`).focus({ preventScroll: true });
  };
  return size > 0 && el("button.plain.opener", { click, "aria-expanded": String(isOpen) }, counted(size, "sub-topic"));
}

function leaderTag(topic) {
  const isShared = overall.costliest(topic.parent === null ? 0 : 1).length > 1;
  const kind = topic.parent === null ? "" : ` sub-topic${isShared ? "s" : ""}`;
  return isCostliest(topic) && el("span.tag.leader", {}, isShared ? "among the costliest" : "costliest", kind);
}

function topicRow(topic, scale) {
  const words = el("small.wide", {}, named(topic.words.slice(0, 5).join(", ")));
  const kinds = [topic.parent !== null && "subtopic", state.topic === String(topic.id) && "chosen"];
  return el(
    "tr",
    { "data-topic": topic.id, class: kinds.filter(Boolean).join(" ") },
    el("td.tick", {}, editBox(topic)),
    el("th", { scope: "row" }, topicLink(topic), " ", leaderTag(topic), " ", opener(topic), words),
    Object.keys(HEADINGS).map((key) => [figureCell(topic, key), key === BARRED && meterCell(topic, scale)]),
    hasImpacts && impactCell(topic),
  );
}

function drawTable() {
  const order = Object.hasOwn(HEADINGS, state.sort ?? "") ? state.sort : BARRED;
  const heading = ([key, name]) => {
    const click = () => {
      go({ sort: key }, { remember: false });
      byId("table").querySelector("[aria-sort] button").focus();
    };
    const attributes = { scope: "col", "aria-sort": key === order && "descending" };
    return [el(`th${widthOf(key)}`, attributes, el("button.plain", { click }, name)), key === BARRED && el("td.wide")];
  };
  const impact = hasImpacts && el(hasTone ? "th.words.wide" : "th.words", { scope: "col" }, "Largest impact");
  const topic = el("th.words", { scope: "col" }, "Topic");
  const headings = el("tr", {}, el("td.tick"), topic, Object.entries(HEADINGS).map(heading), impact);
  const scale = largest(data.topics.map((one) => overall.of(one)[BARRED]?.value ?? 0)) || 1;
  const rowsOf = (general) =>
    ranked(topicsAt(0), order)
      .filter((one) => one.general === general)
      .flatMap((one) => [one, ...(openTopics().includes(one.id) ? ranked(subtopicsOf(one), order) : [])])
      .map((one) => topicRow(one, scale));
  const note = quiet("gives a verdict but no reason, so it is not ranked");
  const apart = el("tr.apart", {}, el("th", { colspan: headings.children.length }, "General opinion ", note));
  const general = rowsOf(true);
  fill(
    byId("table"),
    el("thead", {}, headings),
    el("tbody", {}, rowsOf(false)),
    general.length > 0 && el("tbody.general", {}, apart, general),
  );
  fill(byId("table-base"), baseInWords());
}

follow([...DOCUMENT_FILTERS, "topic", "sort", "open"], drawTable);
