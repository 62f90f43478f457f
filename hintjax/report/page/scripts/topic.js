// One topic: its figures, what people say of it, and how it goes over time and by group.
const QUOTATIONS = 3;
const MOST_BARS = 12;
const SHARES = {
  reach: "The share of documents that raise the topic",
  criticised: "The share of documents that criticise it",
  praised: "The share of documents that praise it",
};

const shownTopic = () => topicsById.get(Number(state.topic || NaN)) ?? ranked()[0] ?? data.topics[0];

function topicTiles(topic) {
  const own = overall.get(topic);
  const impacts = Object.keys(own)
    .filter((key) => key !== "reach")
    .sort((a, b) => own[b].value - own[a].value);
  const keys = isOrdered ? ["reach", "criticised", "cost", "praised", "gain"] : ["reach", ...impacts.slice(0, 3)];
  return keys.map((key) => {
    const documents = isShare(key) && `, ${counted(own[key].total, "document")}`;
    return el(
      "div.tile",
      {},
      measuresByKey.get(key).name,
      el(`b.${TONE_OF[key] ?? "ink"}`, {}, figureLink(topic, key, own[key], {}, withUnits(key, own[key].value))),
      el("small", {}, intervalText(key, own[key]), documents),
    );
  });
}

function quotations(topic, tone) {
  const all = sorted(sentencesOn(topic.id, TONES[tone]), "typical");
  const textOf = ({ row, sentence }) => row.sentences[sentence];
  const best = all.slice(0, 10 * QUOTATIONS);
  const different = best.filter((item, place) => best.findIndex((other) => textOf(other) === textOf(item)) === place);
  const quotation = (item) => {
    const text = el("p", { dir: directionOf(item.row, item.sentence) }, shortened(textOf(item), 300));
    return el("blockquote", {}, text, documentLink(item.row, item.sentence, `${data.id_name} `, named(item.row.id)));
  };
  const rest = link({ topic: topic.id, tone }, "documents", {}, `Read all ${counted(all.length, "sentence")} →`);
  return el(
    `div.quotations.of-${tone ?? "any"}`,
    {},
    el("h3", {}, `Typical ${tone ?? "sentences"}`),
    different.slice(0, QUOTATIONS).map(quotation),
    all.length ? rest : quiet("None in these documents."),
  );
}

/** For a page that holds no documents. */
function fewQuotations({ quotes }) {
  const quotation = (text) => el("blockquote", {}, el("p", { dir: "auto" }, shortened(text, 300)));
  return quotes.length > 0 && el("div.quotations.of-any", {}, el("h3", {}, "Typical sentences"), quotes.map(quotation));
}

/** The groups to draw: all the periods, or the groups in which the topic is raised most often. */
function panelOf(topic, key, cut) {
  const sizes = sizesOf(cut);
  const found = estimates(topic, key, cut, sizes);
  const raising = summed(topic, "reach", cut, sizes).map((estimate) => estimate?.total ?? 0);
  let groups = [...sizes.keys()];
  if (cut.dated) groups = groups.filter((group) => group < cut.dated && sizes[group]);
  else
    groups = groups
      .sort((a, b) => raising[b] - raising[a])
      .slice(0, MOST_BARS)
      .sort((a, b) => a - b);
  const small = groups.map((group) => sizes[group] < data.small);
  const labels = groups.map((group, place) => cut.values[group] + (small[place] && sizes[group] ? "†" : ""));
  const own = groups.map((group) => found[group]);
  return {
    cut,
    groups,
    small,
    labels,
    own,
    describe: (place) => [
      `${measuresByKey.get(key).name}: ${withUnits(key, own[place].value)} (${intervalText(key, own[place])})`,
      `of ${counted(own[place].size, "document")}`,
    ],
    choose: (place) => go(sentencesBehind(topic, key, { [cut.key]: groups[place] }), { to: BEHIND_FIGURES }),
  };
}

function groupChart(topic, key, panel, range, palette, width) {
  const { cut, groups, small, own } = panel;
  const note = (estimate, place) => {
    const mark = estimate && !small[place] && differenceMark(topic, key, cut, groups[place], estimate);
    return estimate ? `${figureText(key, estimate.value)} ${mark || ""}` : "";
  };
  const colour = (estimate, place) => faded(palette[colourOf(key, estimate?.value)], small[place] ? 0.3 : 1);
  const datasets = [{ estimates: own, notes: own.map(note), backgroundColor: own.map(colour) }];
  return barChart({
    ...panel,
    palette,
    width,
    datasets,
    range,
    names: Math.min(0.38 * width, 170),
    note: 52,
    tick: tickOf(key),
  });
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
  const all = panels.flatMap(({ own }) => own.filter(Boolean));
  const large = all.filter(({ size }) => size >= data.small);
  return rangeOfAll(large.length ? large : all);
}

function drawPanels(topic) {
  const key = topic.sums[chosenMeasure()] ? chosenMeasure() : "reach";
  const panels = cuts
    .map((cut) => panelOf(topic, key, cut))
    .sort((a, b) => Boolean(b.cut.dated) - Boolean(a.cut.dated));
  const range = barRange(panels.filter(({ cut }) => !cut.dated));
  const figures = panels.map(({ cut }) => el(cut.dated ? "figure.time" : "figure", { "data-by": cut.key }));
  fill(byId("panels"), figures);
  const what = SHARES[key] ?? `${measuresByKey.get(key).name}, in ${data.units.name}`;
  const caption = (shown) => {
    const small = shown.some(({ labels }) => labels.some((label) => label.endsWith("†")));
    return `${what}, with 95% intervals. ${selectionInWords()}.${small ? ` † Under ${data.small} documents.` : ""}`;
  };
  fill(byId("panels-caption"), panels.length > 0 && caption(panels));
  panels.forEach((panel, place) => {
    const { cut, groups } = panel;
    const some = !cut.dated && groups.length < cut.values.length ? ` (the ${groups.length} with most mentions)` : "";
    const by = `${cut.period ?? cut.name}${some}`;
    plot(figures[place], {
      title: `“${topic.name}” by ${by}`,
      brief: `By ${by}`,
      caption: caption([panel]),
      height: cut.dated ? 240 : 40 + 30 * groups.length,
      make: (palette, width) =>
        cut.dated ? timeChart(key, panel, palette) : groupChart(topic, key, panel, range, palette, width),
    });
    const changes = data.changes.filter((change) => change.topic === topic.id && change.facet === cut.facet);
    figures[place].append(el("ul.changes", {}, changes.map(changeItem)));
  });
}

function drawTopic() {
  const topic = shownTopic();
  const topics = [...ranked(), ...ranked(undefined, true)];
  fill(byId("topic-name"), named(topic.name), topic.general && el("span.tag", {}, "general opinion"));
  fill(
    byId("topic-menu"),
    options(
      topics.map((one) => [one.id, one.name]),
      topic.id,
    ),
  );
  fill(byId("topic-words"), `Topic ${topic.id}. Its words: `, named(topic.words.join(", ")));
  fill(byId("topic-tiles"), topicTiles(topic));
  const tones = isOrdered ? Object.keys(TONES) : [undefined];
  fill(byId("quotations"), texts.length ? tones.map((tone) => quotations(topic, tone)) : fewQuotations(topic));
}

byId("topic-menu").addEventListener("change", ({ target }) => go({ topic: target.value }));
if (cuts.length) measureMenu(byId("topic-measure"));
follow([...DOCUMENT_FILTERS, "topic"], drawTopic);
follow([...DOCUMENT_FILTERS, "topic", "measure"], () => drawPanels(shownTopic()));
