// The first screen's chart, and the table of all topics.
const ON_THE_SLIDE = 10;
const EARNERS = 3;

const colourOf = (key, value = 1) => {
  if (TONE_OF[key]) return TONE_OF[key] === "praise" ? "for" : "against";
  return key === "reach" ? "neutral" : value < 0 ? "against" : "for";
};
const tickOf = (key) => (value) => {
  const rounded = Number((isShare(key) ? 100 * value : value).toPrecision(6));
  return isShare(key) ? `${rounded}%` : signed(rounded, (String(rounded).split(".")[1] ?? "").length);
};
const rangeOfAll = (found) => [
  Math.min(0, ...found.map(({ low }) => low)),
  Math.max(0, ...found.map(({ high }) => high)),
];
const fewNote = () => (isFiltered() && chosenDocuments() < data.small ? " These are too few documents to rank." : "");

/** The costliest topics, and the few that earn most even if they cost little. */
function slideTopics(key) {
  const raised = (topic) => overall.get(topic).reach.total > 0;
  const topics = ranked(key).filter((topic) => raised(topic) && topic.sums[key]);
  if (key !== "cost") return topics.slice(0, ON_THE_SLIDE);
  const shown = [...new Set([...ranked("gain").filter(raised).slice(0, EARNERS), ...topics])].slice(0, ON_THE_SLIDE);
  return topics.filter((topic) => shown.includes(topic));
}

function slideChart(topics, keys, palette, width) {
  const figures = topics.map((topic) => overall.get(topic));
  const people = { cost: "criticised", gain: "praised" };
  const note = (own, key) => {
    const share = key === "reach" ? "" : ` (${percent(own[people[key] ?? "reach"].value)})`;
    return own[key].value ? figureText(key, own[key].value) + share : "";
  };
  const datasets = keys.map((key) => ({
    estimates: figures.map((own) => own[key]),
    notes: figures.map((own) => note(own, key)),
    backgroundColor: figures.map((own) => palette[colourOf(key, own[key].value)]),
    leftward: people[key] && key === "cost",
  }));
  const units = `${data.units.name} of ${data.units.outcome || "the label’s share"}`;
  const sides = `← cost of the criticism   ·   gain from the praise →`;
  return barChart({
    palette,
    width,
    labels: topics.map((topic) => topic.name),
    datasets,
    range: rangeOfAll(datasets.flatMap((one) => one.estimates)),
    names: width < 480 ? 0 : Math.min(largest(topics.map(({ name }) => textWidth(name, NAME_SIZE))) + 20, 0.36 * width),
    note: largest(datasets.flatMap(({ notes }) => notes.map((text) => textWidth(text, 12)))) + 10,
    title: keys.length > 1 ? sides : isShare(keys[0]) ? "share of the documents" : units,
    tick: tickOf(keys[0]),
    describe: (place, side) => {
      const [key, own] = [keys[side], figures[place]];
      const line = (one) =>
        `${measuresByKey.get(one).name}: ${withUnits(one, own[one].value)} (${intervalText(one, own[one])})`;
      return [...new Set([key, people[key], "reach"])].filter(Boolean).map(line);
    },
    choose: (place, side) => go(sentencesBehind(topics[place], keys[side]), { to: BEHIND_FIGURES }),
  });
}

function opening() {
  const textsOf = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  return {
    headline: textsOf("h1")[0],
    sentences: textsOf("#findings li"),
    footnote: textsOf(".facts, #caution").join(". "),
  };
}

function drawSlide() {
  const key = isOrdered ? "cost" : measuresByKey.has(state.rank) ? state.rank : "reach";
  const keys = isOrdered ? ["cost", "gain"] : [key];
  const topics = slideTopics(key);
  const change = ({ target }) => {
    go({ rank: target.value }, { remember: false });
    byId("slide").querySelector("select").focus();
  };
  const brackets = { cost: "who criticise or praise the topic", reach: "" }[key] ?? "who raise the topic";
  const titles = { cost: `What moves ${data.units.outcome}, in ${data.units.name}`, reach: "The topics raised most" };
  const partial = data.topics.every((topic) => topic.sums[key]) ? "" : ": those that move this label more than others";
  plot(byId("slide"), {
    title: titles[key] ?? `${measuresByKey.get(key).name}, in ${data.units.name}`,
    caption:
      `${selectionInWords()}. ${topics.length} of ${counted(ranked().length, "topic")}${partial}. ` +
      `${brackets && `In brackets, the share ${brackets}. `}Whiskers are 95% intervals.${fewNote()}`,
    height: 60 + 42 * Math.min(ON_THE_SLIDE, Math.max(ranked().length, 4)),
    make: (palette, width) => slideChart(topics, keys, palette, width),
    tools:
      !isOrdered &&
      MEASURE_NAMES.length > 1 &&
      el("select", { "aria-label": "Rank by", change }, options(MEASURE_NAMES, key)),
    beside: isFiltered() ? { headline: filtersInWords().join(" · ") } : opening(),
  });
  byId("unfiltered").hidden = !isFiltered();
}

function figureCell(topic, key, wide = "") {
  const estimate = overall.get(topic)[key];
  const interval = el("small", {}, intervalText(key, estimate));
  return el(
    `td${wide}`,
    { "data-measure": key },
    figureLink(topic, key, estimate, {}, figureText(key, estimate.value)),
    interval,
  );
}

function meter(value, scale) {
  return el("span.meter", { "aria-hidden": "true" }, el("i", { style: `width:${(100 * value) / scale}%` }));
}

function impactCell(topic) {
  const impacts = Object.entries(overall.get(topic)).filter(([key]) => key !== "reach");
  const [key, estimate] = impacts.sort((a, b) => b[1].value - a[1].value)[0];
  if (estimate.value <= 0) return el("td.words", {}, quiet("none"));
  const toward = figureLink(
    topic,
    key,
    estimate,
    {},
    `${withUnits(key, estimate.value)} for `,
    named(key.slice("impact:".length)),
  );
  return el("td.words", {}, toward, el("small", {}, intervalText(key, estimate)));
}

function topicRow(topic, scale) {
  const own = overall.get(topic);
  const name = link({ topic: topic.id, tone: null }, "topic", {}, named(topic.name));
  const words = el("small.wide", {}, named(topic.words.slice(0, 5).join(", ")));
  const cells = [
    el("td.tick", {}, editBox(topic)),
    el("th", { scope: "row" }, name, words),
    figureCell(topic, "reach"),
  ];
  if (isOrdered) {
    const bars = el("td.bars.wide", {}, bar(own.cost.value, scale), bar(own.gain.value, scale));
    cells.push(figureCell(topic, "criticised", ".wide"), figureCell(topic, "cost"), bars);
    cells.push(figureCell(topic, "gain"), figureCell(topic, "praised", ".wide"));
  } else {
    cells.push(el("td.bars.wide", {}, meter(own.reach.value, scale)), data.measures.length > 1 && impactCell(topic));
  }
  return el("tr", { "data-topic": topic.id, class: state.topic === String(topic.id) && "chosen" }, cells);
}

function drawTable() {
  const order = measuresByKey.has(state.sort) ? state.sort : isOrdered ? "cost" : "reach";
  const heading = (key, name, wide = "") => {
    const click = () => {
      go({ sort: key }, { remember: false });
      byId("table").querySelector("[aria-sort] button").focus();
    };
    return el(
      `th${wide}`,
      { scope: "col", "aria-sort": key === order && "descending" },
      el("button.plain", { click }, name),
    );
  };
  const headings = [el("td.tick"), el("th.words", { scope: "col" }, "Topic"), heading("reach", "Raised by")];
  if (isOrdered) {
    headings.push(heading("criticised", "Criticised by", ".wide"), heading("cost", "Cost"), el("td.wide"));
    headings.push(heading("gain", "Gain"), heading("praised", "Praised by", ".wide"));
  } else headings.push(el("td.wide"), data.measures.length > 1 && el("th.words", { scope: "col" }, "Largest impact"));

  const barred = isOrdered ? ["cost", "gain"] : ["reach"];
  const scale = largest([...overall.values()].flatMap((own) => barred.map((key) => own[key].value))) || 1;
  const general = ranked(order, true);
  const apart = el(
    "th",
    { colspan: headings.length },
    "General opinion ",
    quiet("gives a verdict but no reason, so it is not ranked"),
  );
  fill(
    byId("table"),
    el("thead", {}, el("tr", {}, headings)),
    el(
      "tbody",
      {},
      ranked(order).map((topic) => topicRow(topic, scale)),
    ),
    general.length > 0 &&
      el(
        "tbody.general",
        {},
        el("tr.apart", {}, apart),
        general.map((topic) => topicRow(topic, scale)),
      ),
  );
}

/** In the opening sentences, a topic's name leads to that topic. */
function linkNames() {
  const byName = new Map(data.topics.map((topic) => [`“${topic.name}”`, topic]));
  for (const item of document.querySelectorAll("#findings li")) {
    const linked = (part) => (byName.has(part) ? link({ topic: byName.get(part).id }, "topic", {}, named(part)) : part);
    fill(item, item.textContent.split(/(“[^”]*”)/).map(linked));
  }
}

follow([], linkNames);
follow([...DOCUMENT_FILTERS, "rank"], drawSlide);
follow([...DOCUMENT_FILTERS, "topic", "sort"], drawTable);
