// A topic's figures over the chosen documents. Python made every effect; this only adds them up.
const Z = 1.959964;
const measuresByKey = new Map(data.measures.map((measure) => [measure.key, measure]));
const MEASURE_NAMES = data.measures
  .filter(({ key }) => data.topics.some((topic) => topic.sums[key]))
  .map(({ key, name }) => [key, name]);
const isOrdered = measuresByKey.has("cost");
const BEHIND_FIGURES = texts.length ? "documents" : "topic";
const TONE_OF = { criticised: "criticism", cost: "criticism", praised: "praise", gain: "praise" };

const isShare = (key) => measuresByKey.get(key).kind === "share";
const figureText = (key, value) => (isShare(key) ? percent(value) : signed(value, data.units.decimals));
const intervalText = (key, { low, high }) => `${figureText(key, low)} to ${figureText(key, high)}`;
const withUnits = (key, value) => figureText(key, value) + (isShare(key) ? "" : ` ${data.units.name}`);

/** Ways to cut the chosen documents into groups. `placesOf` gives a row's groups; it may have several tags or choices. */
const EVERYONE = { values: ["All"], placesOf: (row) => (data.totals && row !== rows[0] ? [] : [0]) };
const cuts = data.facets.map((one, facet) => ({
  ...one,
  facet,
  key: groupKey(facet),
  placesOf: (row) => row.groups[facet],
}));
if (data.labels.length)
  cuts.push({ name: data.label, values: data.labels, key: "label", placesOf: (row) => row.labels });

/** A group that is too small to show counts as empty. */
function sizesOf(cut) {
  const sizes = cut.values.map(() => 0);
  rows.forEach((row, place) => {
    if (chosen[place]) for (const group of cut.placesOf(row)) sizes[group] += weightOf(row);
  });
  const mayPoint = cut.facet !== undefined || (cut !== EVERYONE && isByGroup());
  return sizes.map((size) => (mayPoint && size < data.least ? 0 : size));
}

/** The key of `topic.exact` for this group of the chosen documents, if Python estimated just those. */
function exactKey(cut, group) {
  const filters = DOCUMENT_FILTERS.filter((key) => state[key]);
  if (cut !== EVERYONE) return filters.every((key) => key === cut.key) ? `${cut.facet}:${group}` : null;
  const only = filters.length === 1 && cuts.find((one) => one.key === filters[0]);
  return filters.length === 0 ? "" : only ? `${only.facet}:${state[only.key]}` : null;
}

function wilson(share, size) {
  const middle = (share + (Z * Z) / (2 * size)) / (1 + (Z * Z) / size);
  const half = (Z * Math.sqrt((share * (1 - share)) / size + (Z * Z) / (4 * size * size))) / (1 + (Z * Z) / size);
  return { value: share, low: share && middle - half, high: share === 1 ? 1 : middle + half };
}

/** A cost or a gain has one sign and is skewed, so its interval is taken on the log scale, where it covers better. */
function meanOf(total, squares, size, oneSign) {
  const mean = total / size;
  const half = Z * Math.sqrt(Math.max(squares / size - mean * mean, 0) / Math.max(size - 1, 1));
  const { step } = data.units;
  const factor = Math.exp(Math.min(half / Math.abs(mean), Z));
  const ends = oneSign && mean ? [mean / factor, mean * factor] : [mean - half, mean + half];
  return { value: mean * step, low: Math.min(...ends) * step, high: Math.max(...ends) * step };
}

/** For each group an estimate with its `total`, or null if the group is empty or the topic lacks this measure. */
function summed(topic, key, cut, sizes) {
  const sums = topic.sums[key];
  if (!sums) return sizes.map(() => null);
  const pooled = topic.squares[key] ?? [];
  const firstPool = sums.length - pooled.length;
  const totals = sizes.map(() => 0);
  const squares = sizes.map(() => 0);
  topic.rows.forEach((place, at) => {
    if (!chosen[place]) return;
    for (const group of cut.placesOf(rows[place])) {
      totals[group] += sums[at];
      squares[group] += at < firstPool ? sums[at] ** 2 : pooled[at - firstPool];
    }
  });
  return sizes.map((size, group) => {
    if (!size) return null;
    const total = totals[group];
    const estimate = isShare(key) ? wilson(total / size, size) : meanOf(total, squares[group], size, isOrdered);
    return { ...estimate, total, size };
  });
}

/** As `summed`, but with Python's own figure wherever there is one, so that the page and the workbook agree. */
function estimates(topic, key, cut, sizes) {
  return summed(topic, key, cut, sizes).map((estimate, group) => {
    const exact = estimate && topic.exact[exactKey(cut, group)]?.[key];
    return exact ? { ...estimate, value: exact[0], low: exact[1], high: exact[2] } : estimate;
  });
}

let overall = new Map(); // each topic's estimates over the chosen documents, by measure

follow(DOCUMENT_FILTERS, () => {
  const sizes = sizesOf(EVERYONE);
  const nothing = { value: 0, low: 0, high: 0, total: 0, size: 0 };
  const figuresOf = (topic) => {
    const pairs = Object.keys(topic.sums).map((key) => [key, estimates(topic, key, EVERYONE, sizes)[0] ?? nothing]);
    return Object.fromEntries(pairs);
  };
  overall = new Map(data.topics.map((topic) => [topic, figuresOf(topic)]));
});

/** The subjects, or the topics of general opinion, from the largest figure. A cost is largest when it is lowest. */
function ranked(key = isOrdered ? "cost" : "reach", general = false) {
  const size = (topic, by) => (by === "cost" ? -1 : 1) * (overall.get(topic)[by]?.value ?? 0);
  const topics = data.topics.filter((topic) => topic.general === general);
  return topics.sort((a, b) => size(b, key) - size(a, key) || size(b, "reach") - size(a, "reach"));
}

const sentencesBehind = (topic, key, more = {}) => ({
  topic: topic.id,
  tone: texts.length > 0 && TONE_OF[key],
  ...more,
});

/** A figure, as a link to its sentences. */
function figureLink(topic, key, estimate, more, ...children) {
  const { name } = measuresByKey.get(key);
  const title = `${name}: ${withUnits(key, estimate.value)} (${intervalText(key, estimate)})`;
  return link(sentencesBehind(topic, key, more), BEHIND_FIGURES, { title, class: "figure" }, children);
}

window.hintjax = { sums: (id, key) => summed(topicsById.get(id), key, EVERYONE, sizesOf(EVERYONE))[0] };
