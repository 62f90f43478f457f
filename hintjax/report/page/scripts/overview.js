// The first screen's chart, and the one that sets how often against how much.
const ON_THE_SLIDE = 10;
const ON_THE_MAP = 30;
const PEOPLE = { cost: "criticised", gain: "praised" };

const fewNote = () => (isFiltered() && overall.size < data.small ? " These are too few documents to rank." : "");
const someOf = (topics) => {
  const all = topicsAt(chosenLevel()).filter((topic) => !topic.general).length;
  return `${topics.length} of ${counted(all, chosenLevel() ? "sub-topic" : "topic")}`;
};

/** Bars of one measure, or of two that run left and right from one line. */
function topicBars(topics, keys, palette, width) {
  const figures = topics.map(overall.of);
  const leaders = overall.costliest(chosenLevel());
  const datasets = keys.map((key, side) => {
    const leftward = keys.length > 1 && side === 0;
    const turned = ({ value, low, high }) => ({ value: -value, low: -high, high: -low });
    const people = (own) => (isShare(key) ? "" : ` (${percent(own[PEOPLE[key] ?? "reach"].value)})`);
    const opacity = (place) => (key !== "cost" || leaders.includes(topics[place].id) ? 1 : 0.4);
    return {
      estimates: figures.map((own) => (leftward ? turned(own[key]) : own[key])),
      notes: figures.map((own) => figureText(key, own[key].value) + people(own)),
      backgroundColor: figures.map((own, place) => faded(palette[colourOf(key, own[key].value)], opacity(place))),
      leftward: key.startsWith("impact:") ? undefined : leftward,
    };
  });
  const units = isShare(keys[0]) ? "share of the documents" : data.units.name;
  return barChart({
    palette,
    width,
    labels: topics.map((topic) => topic.name),
    datasets,
    range: rangeOfAll(datasets.flatMap((one) => one.estimates)),
    names: width < 480 ? 0 : Math.min(largest(topics.map(({ name }) => textWidth(name, NAME_SIZE))) + 20, 0.36 * width),
    note: largest(datasets.flatMap(({ notes }) => notes.map((text) => textWidth(text, 12)))) + 10,
    title: keys.length > 1 ? "← criticise   ·   praise →" : units,
    tick: (value) => tickOf(keys[0])(keys.length > 1 ? Math.abs(value) : value),
    describe: (place, side) => {
      const shown = new Set([keys[side], PEOPLE[keys[side]] ?? "reach", "reach"]);
      return [...shown].map((key) => inWords(key, figures[place][key]));
    },
    choose: (place, side) => go(mentionsBehind(topics[place], keys[side]), { to: BEHIND_FIGURES }),
  });
}

function opening() {
  const textsOf = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  const footnote = `${textsOf(".facts")}. ${textsOf("#caution")}`;
  return { headline: textsOf("h1")[0], sentences: textsOf("#findings li"), footnote };
}

function drawSlide() {
  const key = MEASURE_NAMES.some(([one]) => one === state.rank) ? state.rank : isOrdered ? "cost" : "reach";
  const topics = chartable(key).slice(0, ON_THE_SLIDE);
  const { outcome, name: units } = data.units;
  const titles = {
    cost: `What criticism costs ${outcome}`,
    gain: `What praise earns ${outcome}`,
    reach: "The topics raised most",
    criticised: "The topics criticised most",
    praised: "The topics praised most",
  };
  const leaders = overall.costliest(chosenLevel()).length;
  const dark = ["No cost stands out.", "The dark bar is the costliest.", "The dark bars are about equal."];
  const who = { cost: "criticise", gain: "praise" }[key] ?? "raise";
  const caption = [
    `${someOf(topics)}${key.startsWith("impact:") && !data.topics.every((one) => overall.of(one)[key]) ? ": those that move this label more than others" : ""}.`,
    key === "cost" && dark[Math.min(leaders, 2)],
    `Whiskers are 95% intervals${isShare(key) ? "" : `; in brackets, the share who ${who} the topic`}.`,
    baseInWords() + fewNote(),
  ];
  plot(byId("slide"), {
    title: titles[key] ?? `${MEASURES.get(key).name}, in ${units}`,
    caption: caption.filter(Boolean).join(" "),
    height: 50 + 35 * Math.min(ON_THE_SLIDE, Math.max(topicsAt(0).length - 1, 4)),
    make: (palette, width) => topicBars(topics, [key], palette, width),
    tools: [switchOf("rank", "Rank by", MEASURE_NAMES, key), levelSwitch()],
    beside: isFiltered() ? { headline: filtersInWords().join(" · ") } : opening(),
  });
  byId("unfiltered").hidden = !isFiltered();
}

/** Draws each point's interval, and its name on the first side where that covers no other name or point. */
const pointNames = {
  id: "pointNames",
  beforeDatasetsDraw({ ctx, scales: { x, y }, data: { datasets } }, _, { palette }) {
    ctx.save();
    ctx.strokeStyle = faded(palette.against, 0.3);
    for (const { x: across, low, high } of datasets[0].data) {
      ctx.stroke(new Path2D(`M${x.getPixelForValue(across)} ${y.getPixelForValue(low)}V${y.getPixelForValue(high)}`));
    }
    ctx.restore();
  },
  afterDatasetsDraw(chart, _, { palette }) {
    const { ctx, chartArea } = chart;
    const points = chart.getDatasetMeta(0).data;
    const taken = [];
    const around = points.map(({ x, y }) => [x - 18, y - 6, x + 18, y + 6]); // or a name would seem its neighbour's
    const isFree = ([left, top, right, bottom], own) =>
      left >= chartArea.left &&
      right <= chartArea.right &&
      ![...taken, ...around.filter((_, place) => place !== own)].some(
        (box) => left < box[2] && box[0] < right && top < box[3] && box[1] < bottom,
      );
    ctx.save();
    Object.assign(ctx, { font: `12px ${FONT}`, textAlign: "left", textBaseline: "top", lineJoin: "round" });
    Object.assign(ctx, { fillStyle: palette.ink, strokeStyle: palette.card, lineWidth: 3 });
    points.forEach(({ x, y }, place) => {
      const name = shortened(chart.data.labels[place], 32);
      const { width } = ctx.measureText(name);
      const [right, left, middle] = [x + 9, x - 9 - width, x - width / 2];
      const corners = [
        [right, -7],
        [left, -7],
        [middle, -21],
        [middle, 8],
        [right, -18],
        [right, 4],
        [left, -18],
        [left, 4],
      ];
      const box = corners
        .map(([start, down]) => [start, y + down, start + width, y + down + 14])
        .find((one) => isFree(one, place));
      if (!box) return;
      taken.push(box);
      ctx.strokeText(name, box[0], box[1] + 1);
      ctx.fillText(name, box[0], box[1] + 1);
    });
    ctx.restore();
  },
};

function oftenAndMuch(topics, palette) {
  const figures = topics.map(overall.of);
  const points = figures.map(({ criticised, cost_each: each }) => ({ ...each, x: criticised.value, y: each.value }));
  const labels = topics.map((topic) => topic.name);
  const leaders = overall.costliest(chosenLevel());
  const backgroundColor = topics.map(({ id }) => (leaders.includes(id) ? palette.against : palette.card));
  const style = { backgroundColor, borderColor: palette.against, borderWidth: 2, pointRadius: 5, pointHoverRadius: 7 };
  const [suggestedMin, suggestedMax] = rangeOfAll(points);
  const describe = (place) => ["criticised", "cost_each", "cost"].map((key) => inWords(key, figures[place][key]));
  const ticks = (key) => ({ callback: tickOf(key), maxTicksLimit: 8, maxRotation: 0 });
  return {
    type: "scatter",
    data: { labels, datasets: [{ data: points, ...style }] },
    plugins: [pointNames],
    options: {
      ...clickable((place) => go(mentionsBehind(topics[place], "cost"), { to: BEHIND_FIGURES })),
      scales: {
        x: axis(palette, {
          min: 0,
          grace: "8%",
          title: "how often: the share who criticise it",
          ticks: ticks("reach"),
        }),
        y: axis(palette, {
          suggestedMin,
          suggestedMax,
          title: `how much: ${data.units.name} for one complaint`,
          ticks: ticks("cost"),
        }),
      },
      plugins: { pointNames: { palette }, tooltip: tooltip(labels, describe) },
    },
  };
}

function drawWeights() {
  const topics = chartable("cost")
    .filter((topic) => overall.of(topic).cost_each)
    .slice(0, ON_THE_MAP);
  plot(byId("second-chart"), {
    title: "How often each topic is criticised, and how much one complaint costs",
    caption:
      `${someOf(topics)}; one that fewer than ${data.least} criticise is left out. Filled points are the costliest in all. ` +
      `Lines are 95% intervals. What one complaint costs is taken from the whole table. ${baseInWords()}${fewNote()}`,
    height: 440,
    make: (palette) => oftenAndMuch(topics, palette),
    tools: levelSwitch(),
  });
}

function drawSides() {
  const topics = chartable("criticised").slice(0, 2 * ON_THE_SLIDE);
  plot(byId("second-chart"), {
    title: "How many criticise each topic, and how many praise it",
    caption: `${someOf(topics)}. A document may do both. Whiskers are 95% intervals. ${baseInWords()}${fewNote()}`,
    height: 60 + 36 * Math.max(topics.length, 3),
    make: (palette, width) => topicBars(topics, ["criticised", "praised"], palette, width),
    tools: levelSwitch(),
  });
}

/** In the opening sentences, a topic's name leads to that topic. */
function linkNames() {
  const byName = new Map([...data.topics].reverse().map((topic) => [`“${topic.name}”`, topic]));
  for (const item of document.querySelectorAll("#findings li")) {
    const linked = (part) => (byName.has(part) ? link({ topic: byName.get(part).id }, "topic", {}, named(part)) : part);
    fill(item, item.textContent.split(/(“[^”]*”)/).map(linked));
  }
}

follow([], linkNames);
follow([...DOCUMENT_FILTERS, "rank", "level"], drawSlide);
if (hasTone) follow([...DOCUMENT_FILTERS, "level"], isOrdered ? drawWeights : drawSides);
else byId("second-chart").parentElement.hidden = true;
