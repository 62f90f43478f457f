// One topic: its figures, what people say of it, and how it goes over time and by group.
const QUOTATIONS = 3;
const MOST_BARS = 12;
const SHARES = {
  reach: "The share of documents that raise the topic",
  criticised: "The share of documents that criticise it",
  praised: "The share of documents that praise it",
};

const shownTopic = () => topicsById.get(Number(state.topic || NaN)) ?? ranked(topicsAt(0))[0];

function topicTiles(topic) {
  const own = overall.of(topic);
  const impacts = Object.keys(own)
    .filter((key) => key.startsWith("impact:"))
    .sort((a, b) => own[b].value - own[a].value);
  const keys = ["reach", "criticised", "cost", "cost_each", "praised", "gain", ...impacts.slice(0, hasTone ? 2 : 3)];
  const ofWriters = (key) =>
    `${percent(Math.min((own[key].value * overall.size) / overall.wrote, 1))} of those who wrote`;
  const tile = (key) =>
    el(
      "div.tile",
      {},
      MEASURES.get(key).name,
      el(`b.${TONE_OF[key] ?? "ink"}`, {}, figureLink(topic, key, own[key], {}, withUnits(key, own[key].value))),
      el("small", {}, intervalText(key, own[key]), isShare(key) && `, of all ${count(overall.size)}`),
      isShare(key) && overall.wrote > 0 && overall.wrote < overall.size && el("small", {}, ofWriters(key)),
    );
  return keys.filter((key) => own[key]).map(tile);
}

/** The quotations that every output has, each in its sentence where the page holds that. Under a filter, the best left. */
function quotationsOf(topic, tone, all) {
  const clauseOf = (item) => partsOf(item)[1];
  const found = (text) =>
    all.find((item) => item.row.sentences[item.sentence].includes(text) && clauseOf(item) === text);
  const best = () =>
    sorted(all, "typical")
      .slice(0, 10 * QUOTATIONS)
      .map(clauseOf);
  const quoted = (text) => {
    const item = found(text);
    if (!item) return el("blockquote", {}, el("p", { dir: "auto" }, shortened(text, 300)));
    return el(
      "blockquote",
      {},
      sentenceWith(item),
      documentLink(item.row, item.mention, `${data.id_name} `, named(item.row.id)),
    );
  };
  return [...new Set(isFiltered() ? best() : topic.quotes[tone ?? "any"])].slice(0, QUOTATIONS).map(quoted);
}

function quotations(topic, tone) {
  const all = mentionsOf(topic.id, TONES[tone]);
  const quoted = quotationsOf(topic, tone, all);
  if (!texts.length && !quoted.length) return null;
  const rest = link({ topic: topic.id, tone }, "documents", {}, `Read all ${counted(all.length, "mention")} →`);
  const last = all.length ? rest : !quoted.length && quiet("None in these documents.");
  return el(`div.quotations.of-${tone ?? "any"}`, {}, el("h3", {}, `Typical ${tone ?? "mentions"}`), quoted, last);
}

/** The topic's sub-topics, each with its figures and a quotation: of its criticism, or without costs its commoner tone. */
function drawSubtopics(topic) {
  const keys = Object.keys(HEADINGS).filter((key) => key !== "gain");
  const line = (one) => {
    const { criticised, praised } = overall.of(one);
    const tone = hasTone
      ? criticised.value >= (isOrdered ? 1e-9 : praised.value)
        ? "criticism"
        : "praise"
      : undefined;
    const [quotation] = quotationsOf(one, tone, mentionsOf(one.id, TONES[tone]));
    const name = el(
      "th",
      { scope: "row" },
      topicLink(one),
      " ",
      leaderTag(one),
      el(`div.quotations.of-${tone}`, {}, quotation),
    );
    return el(
      "tr",
      { "data-topic": one.id },
      name,
      keys.map((key) => figureCell(one, key)),
    );
  };
  const headings = keys.map((key) => el(`th${widthOf(key)}`, { scope: "col" }, HEADINGS[key]));
  const head = el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Sub-topic"), headings));
  fill(byId("subtopics"), head, el("tbody", {}, ranked(subtopicsOf(topic)).map(line)));
  byId("subtopics").hidden = !subtopicsOf(topic).length;
}

/** The groups to draw: all the periods, or the groups in which the topic is raised most often. */
function panelOf(topic, key, cut) {
  const all = groupsIn(cut);
  const raising = (group) => all[group].of(topic).reach.total;
  let groups = [...all.keys()].filter((group) => all[group].size);
  if (cut.dated) groups = groups.filter((group) => group < cut.dated);
  else
    groups = groups
      .sort((a, b) => raising(b) - raising(a))
      .slice(0, MOST_BARS)
      .sort((a, b) => a - b);
  const small = groups.map((group) => all[group].size < data.small);
  const own = groups.map((group) => ({ ...all[group].of(topic)[key], size: all[group].size }));
  return {
    cut,
    groups,
    small,
    labels: groups.map((group, place) => cut.values[group] + (small[place] ? "†" : "")),
    own,
    describe: (place) => [inWords(key, own[place]), `of ${counted(own[place].size, "document")}`],
    choose: (place) => go(mentionsBehind(topic, key, { [cut.key]: groups[place] }), { to: BEHIND_FIGURES }),
  };
}

function groupChart(topic, key, panel, range, palette, width) {
  const { cut, groups, small, own } = panel;
  const note = ({ value }, place) => `${figureText(key, value)} ${markOf(topic, key, cut, groups[place]) || ""}`;
  const colour = ({ value }, place) => faded(palette[colourOf(key, value)], small[place] ? 0.3 : 1);
  const datasets = [
    {
      estimates: own,
      notes: own.map(note),
      backgroundColor: own.map(colour),
      leftward: key.startsWith("impact:") ? undefined : false,
    },
  ];
  const names = cut.key === "question" ? 0 : Math.min(0.38 * width, 170);
  return barChart({ ...panel, palette, width, datasets, range, names, note: 52, tick: tickOf(key) });
}

function timeChart(key, { labels, small, own, describe, choose }, palette) {
  const colour = palette[colourOf(key)];
  const band = { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, backgroundColor: faded(colour, 0.16) };
  const line = { borderColor: colour, borderWidth: 2.5, pointRadius: own.length > 40 ? 2 : 4 };
  line.segment = { borderDash: ({ p0DataIndex: from }) => (small[from] || small[from + 1] ? [3, 4] : undefined) };
  line.pointBackgroundColor = small.map((is) => (is ? palette.card : colour));
  const datasets = [
    { ...line, data: own.map(({ value }) => value) },
    { ...band, data: own.map(({ low }) => low) },
    { ...band, data: own.map(({ high }) => high), fill: "-1" },
  ];
  const range = rangeOfAll(own.map((one, place) => (small[place] ? { low: one.value, high: one.value } : one)));
  const ticks = { callback: tickOf(key), maxTicksLimit: 7, includeBounds: false };
  return {
    type: "line",
    data: { labels, datasets },
    options: {
      ...clickable(choose),
      interaction: { mode: "index", intersect: false },
      scales: {
        x: axis(palette, { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 12 } }),
        y: axis(palette, { min: 1.05 * range[0], max: 1.05 * range[1], ticks }),
      },
      plugins: { tooltip: { ...tooltip(labels, describe), filter: (item) => item.datasetIndex === 0 } },
    },
  };
}

/** One range for all of a topic's bars. A small group may pass its end, unless there are no others. */
function barRange(panels) {
  const all = panels.flatMap(({ own }) => own);
  const large = all.filter(({ size }) => size >= data.small);
  return rangeOfAll(large.length ? large : all);
}

function drawPanels(topic) {
  const key = overall.of(topic)[chosenMeasure()] ? chosenMeasure() : "reach";
  const panels = cuts
    .map((cut) => panelOf(topic, key, cut))
    .sort((a, b) => Boolean(b.cut.dated) - Boolean(a.cut.dated));
  const range = barRange(panels.filter(({ cut }) => !cut.dated));
  fill(byId("topic-switches"), measureSwitch());
  const figures = panels.map(({ cut }) => el(cut.dated ? "figure.time" : "figure", { "data-by": cut.key }));
  fill(byId("panels"), figures);
  const what = SHARES[key] ?? `${MEASURES.get(key).name}, in ${data.units.name}`;
  const caption = (shown) => {
    const small = shown.some(({ labels }) => labels.some((label) => label.endsWith("†")));
    return `${what}, with 95% intervals. ${selectionInWords()}.${small ? ` † Under ${data.small} documents.` : ""}`;
  };
  fill(byId("panels-caption"), panels.length > 0 && caption(panels));
  panels.forEach((panel, place) => {
    const { cut, groups } = panel;
    const some =
      !cut.dated && groups.length === MOST_BARS && cut.values.length > MOST_BARS
        ? ` (the ${groups.length} with most mentions)`
        : "";
    const by = `${cut.period ?? cut.name}${some}`;
    plot(figures[place], {
      title: `“${topic.name}” by ${by}`,
      brief: `By ${by}`,
      caption: caption([panel]),
      height: cut.dated ? 240 : 40 + (cut.key === "question" ? 42 : 30) * groups.length,
      make: (palette, width) =>
        cut.dated ? timeChart(key, panel, palette) : groupChart(topic, key, panel, range, palette, width),
    });
    const changes = data.changes.filter((change) => change.topic === topic.id && change.facet === cut.facet);
    figures[place].append(el("ul.changes", {}, changes.map(changeItem)));
  });
}

function drawTopic() {
  const topic = shownTopic();
  const parent = topicsById.get(topic.parent);
  const tag = topic.general ? el("span.tag", {}, "general opinion") : leaderTag(topic);
  fill(byId("topic-name"), parent && [topicLink(parent), " › "], named(topic.name), tag);
  fill(byId("topic-menu"), options(topicChoices(), topic.id));
  fill(
    byId("topic-words"),
    `${parent ? "Sub-topic" : "Topic"} ${topic.id}. Its words: `,
    named(topic.words.join(", ")),
  );
  fill(byId("topic-tiles"), topicTiles(topic));
  drawSubtopics(topic);
  fill(
    byId("quotations"),
    (hasTone ? Object.keys(TONES) : [undefined]).map((tone) => quotations(topic, tone)),
  );
}

byId("topic-menu").addEventListener("change", ({ target }) => go({ topic: target.value }));
follow([...DOCUMENT_FILTERS, "topic"], drawTopic);
if (cuts.length) follow([...DOCUMENT_FILTERS, "topic", "measure"], () => drawPanels(shownTopic()));
