// The figures of the chosen documents, from the sums of their rows. The formulas are those of analysis/costs.py and
// analysis/intervals.py, and a test holds the two to the same answers.
const Z = 1.959964;
const FEW = 8;
const slices = JSON.parse(byId("sums").textContent);
const columnsOf = new Map([null, ...topicsById.keys()].map((topic) => [topic, {}]));
data.columns.forEach(([topic, measure], column) => (columnsOf.get(topic)[measure] = column));
const steps = data.columns.map(([, , step]) => step);

/** Ways to cut the chosen documents into groups. `placesOf` gives a row's groups; it may have several tags or choices. */
const EVERYONE = { values: ["All"], placesOf: (row) => (data.totals && row !== rows[0] ? [] : [0]) };
const cuts = data.facets.map((one, facet) => ({
  ...one,
  facet,
  key: groupKey(facet),
  placesOf: (row) => row.groups[facet],
}));
if (data.questions.length) {
  const placesOf = (row) => (row.questions ?? []).filter((one) => !state.question || one === Number(state.question));
  cuts.push({ name: "question", values: data.questions, key: "question", placesOf });
}
if (data.labels.length)
  cuts.push({ name: data.label, values: data.labels, key: "label", placesOf: (row) => row.labels });

/** The sums of these rows: of each column, of its square, and on demand of its products with one other column. */
function tally(places, slice) {
  const [sums, squares] = [0, 1].map(() => new Float64Array(steps.length));
  for (const place of places) {
    const [cells, pool] = [slice.rows[place], slice.products[place]];
    for (let at = 0; at < cells.length; at += 2) {
      sums[cells[at]] += cells[at + 1];
      if (!pool) squares[cells[at]] += cells[at + 1] ** 2;
    }
    for (let at = 0; at < pool?.length; at += 3) if (pool[at] === pool[at + 1]) squares[pool[at]] += pool[at + 2];
  }
  const productsWith = (column) => {
    const products = new Float64Array(steps.length);
    for (const place of places) {
      const [cells, pool] = [slice.rows[place], slice.products[place]];
      const own = pool ? 0 : cells.find((_, at) => at % 2 && cells[at - 1] === column);
      for (let at = 0; own && at < cells.length; at += 2) products[cells[at]] += own * cells[at + 1];
      for (let at = 0; at < pool?.length; at += 3) {
        if (pool[at] === column || pool[at + 1] === column) products[pool[at] + pool[at + 1] - column] += pool[at + 2];
      }
    }
    return products;
  };
  const size = sum(places.map((place) => weightOf(rows[place])));
  const mean = (column) => (steps[column] * sums[column]) / (size || 1);
  const covariance = (a, b, product) =>
    ((steps[a] * steps[b] * product) / (size || 1) - mean(a) * mean(b)) / Math.max(size - 1, 1);
  const variance = (column) => Math.max(covariance(column, column, squares[column]), 0); // of the mean
  return { size, sums, mean, variance, covariance, productsWith };
}

function wilson(share, size) {
  if (!size) return { value: 0, low: 0, high: 0 };
  const middle = (share + (Z * Z) / (2 * size)) / (1 + (Z * Z) / size);
  const half = (Z * Math.sqrt((share * (1 - share)) / size + (Z * Z) / (4 * size * size))) / (1 + (Z * Z) / size);
  return { value: share, low: share && middle - half, high: share === 1 ? 1 : middle + half };
}

/** A share as a person would have counted it. */
function corrected({ value: share, low, high }, { ratio, below, above }) {
  const value = Math.min(share * ratio, 1);
  const [down, up] = [Math.hypot(share - low, share * below), Math.hypot(high - share, share * above)];
  return { value, low: Math.max(value - down, 0), high: Math.min(value + up, 1) };
}

const about = (value, variance, z) => {
  const half = z * Math.sqrt(variance);
  return { value, low: value - half, high: value + half };
};

/** What one mention costs or earns, and that times how many there are. `error` is what wrong coding adds. */
function amountOf(regression, place, key, added, error = regression.coding_error) {
  const [each, column] = [regression.each[key][place], columnsOf.get(regression.topics[place])[key]];
  const widened = regression.variances[key][place] + (error * each) ** 2;
  const variance = added.mean(column) ** 2 * widened + each ** 2 * added.variance(column);
  const totals = regression.topics.map((id, at) => regression.each[key][at] * added.mean(columnsOf.get(id)[key]));
  const misfiled = (regression.misfiling_error * totals.reduce((sum, one) => sum + one)) / totals.length;
  const total = about(totals[place], variance + misfiled ** 2, regression.z);
  return { each: about(each, widened, regression.z), total, variance, column };
}

/** The ids of the costliest topic and of those that cost about the same, or none. */
function costliestOf(regression, added) {
  const places = [...regression.topics.keys()].filter((place) => !topicsById.get(regression.topics[place]).mixed);
  const costs = regression.topics.map((_, place) =>
    amountOf(regression, place, "cost", added, regression.ranking_error),
  );
  const [leader] = places.sort((a, b) => costs[b].total.value - costs[a].total.value);
  if (!regression.beyond_chance[leader] || amountOf(regression, leader, "cost", added).total.low <= 0) return [];
  const [first, products] = [costs[leader], added.productsWith(costs[leader].column)];
  const isClose = (place) => {
    const { column, each, total, variance } = costs[place];
    const ofEach = added.mean(first.column) * added.mean(column) * regression.covariance[leader][place];
    const ofMeans = first.each.value * each.value * added.covariance(first.column, column, products[column]);
    const gapVariance = Math.max(first.variance + variance - 2 * (ofEach + ofMeans), 0);
    return first.total.value - total.value <= regression.z * Math.sqrt(gapVariance);
  };
  return places.filter((place) => place === leader || isClose(place)).map((place) => regression.topics[place]);
}

/** A topic's estimates by measure. An impact has Python's own interval wherever there is one, as the workbook has. */
function figuresOf(topic, added, exactKey) {
  const figures = {};
  const regression = data.regressions[topic.parent === null ? 0 : 1];
  for (const [key, column] of Object.entries(columnsOf.get(topic.id))) {
    if (isShare(key)) {
      const [counted, correction] = [wilson(added.mean(column), added.size), topic.corrections[key]];
      figures[key] = { ...(correction ? corrected(counted, correction) : counted), total: added.sums[column] };
    } else if (key.startsWith("impact:")) {
      const [value, low, high] = topic.exact[exactKey]?.[key] ?? [];
      const z = Z * (1 + FEW / Math.max(added.sums[columnsOf.get(topic.id).reach], 1));
      figures[key] = value === undefined ? about(added.mean(column), added.variance(column), z) : { value, low, high };
    } else if (regression) {
      const { each, total } = amountOf(regression, regression.topics.indexOf(topic.id), key, added);
      figures[key] = total;
      if (topic.enough[`${key}_each`]) figures[`${key}_each`] = each;
    }
  }
  return figures;
}

/** The key of `topic.exact` for this group of the chosen documents, if Python estimated just those. */
function exactKey(cut, group) {
  const filters = DOCUMENT_FILTERS.filter((key) => state[key]);
  if (cut !== EVERYONE) return filters.every((key) => key === cut.key) ? `${cut.facet}:${group}` : null;
  const only = filters.length === 1 && cuts.find((one) => one.key === filters[0]);
  return filters.length === 0 ? "" : only ? `${only.facet}:${state[only.key]}` : null;
}

function remembered(compute) {
  const found = new Map();
  return (key) => (found.has(key) ? found : found.set(key, compute(key))).get(key);
}

/** For each of a cut's groups, what the chosen documents in it say. One that is too small to show counts as empty. */
function cutUp(cut) {
  const places = cut.values.map(() => []);
  rows.forEach((row, place) => chosen[place] && cut.placesOf(row).forEach((group) => places[group].push(place)));
  const mayPoint = cut !== EVERYONE && (cut.key !== "label" || isByGroup());
  return places.map((own, group) => {
    const question = cut.key === "question" ? group : Number(state.question ?? -1);
    const isHidden = mayPoint && sum(own.map((place) => weightOf(rows[place]))) < data.least;
    const added = tally(isHidden ? [] : own, slices[question + 1]);
    const { wrote, scored, score } = columnsOf.get(null);
    return {
      size: added.size,
      wrote: added.sums[wrote],
      score: added.sums[scored] > 0 ? added.mean(score) / added.mean(scored) : null,
      of: remembered((topic) => figuresOf(topic, added, exactKey(cut, group))),
      costliest: remembered((level) => (data.regressions[level] ? costliestOf(data.regressions[level], added) : [])),
    };
  });
}

let groupsIn; // `cutUp`, until the filters change
let overall; // the one group of all the chosen documents

follow(DOCUMENT_FILTERS, () => {
  groupsIn = remembered(cutUp);
  [overall] = groupsIn(EVERYONE);
});

const isCostliest = (topic, group = overall) => group.costliest(topic.parent === null ? 0 : 1).includes(topic.id);

window.hintjax = {
  figures: (id) => ({ ...overall.of(topicsById.get(id)), costliest: isCostliest(topicsById.get(id)) }),
};
