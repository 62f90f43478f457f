// Compares two groups from their sums, as analysis/comparison/parts.py and compare.py do. A test holds the two alike.
const dot = (one, other) => sum(one.map((value, place) => value * other[place]));

function difference(before, after) {
  const value = after.value - before.value;
  const below = Math.hypot(after.value - after.low, before.high - before.value);
  const above = Math.hypot(after.high - after.value, before.value - before.low);
  return { value, low: value - below, high: value + above };
}

function partOf(value, sampling, coding) {
  const size = Math.abs(value);
  const near = (size - sampling) * (size > sampling ? size / (size + coding) : 1);
  const far = size + Math.hypot(sampling, coding);
  return value < 0 ? { value, low: -far, high: -near } : { value, low: near, high: far };
}

/** The record of the groups at these two places of a cut. */
function compared(cut, first, second) {
  const { z, subjects, topics } = change;
  const [before, after] = [cut.groups[first], cut.groups[second]];
  const whole = difference(before.score, after.score);
  const significant = whole.low > 0 || whole.high < 0;
  const way = whole.value > 0 ? 1 : -1;
  const moved = after.means.map((means, place) => means.map((mean, tone) => mean - before.means[place][tone]));
  const ofMeans = after.variances.map((variance, place) => variance + before.variances[place]);
  const ofWeights = (steps, start) => {
    return dot(steps, steps.map((_, row) => dot(steps, cut.covariance[start + row].slice(start))));
  };
  const parts = [];
  for (const [place, { topic, mixed, parent, threshold, ratios }] of subjects.entries()) {
    const tones = moved[place].map((step, tone) => step * cut.coefficients[parent][tone]);
    const [value, variances] = [sum(tones), [ofMeans[place], ofWeights(moved[place], 2 * parent)]];
    const margin = z * Math.sqrt(sum(variances));
    const standsOut = way * value > Math.max(threshold * Math.sqrt(Math.max(...variances)), margin);
    const [criticised, praised] = ratios.map((ratio, tone) => {
      const share = ({ counts, documents }) => ({ value: Math.min((counts[place][tone] / documents) * ratio, 1) });
      return { before: share(before), after: share(after) };
    });
    parts.push({
      ...{ topic, name: topicName(topic), criticised, praised, tones, subtopics: [] },
      change: partOf(value, margin, z * change.coding * Math.abs(value)),
      cause: (place < topics ? significant : parts[parent].cause) && !mixed && standsOut,
      moved: (tones[1] - tones[0]) * value > 0 ? "praised" : "criticised",
    });
  }
  const values = parts.slice(0, topics).map((part) => part.change.value);
  const [ofAll, coding] = [ofWeights(moved.slice(0, topics).flat(), 0), z * change.coding * Math.hypot(...values)];
  const [left, margin] = [whole.value - sum(values), Math.hypot(z * Math.sqrt(ofMeans.at(-1) + ofAll), coding)];
  const ranked = [];
  const order = [...parts.keys()].sort((one, other) => way * (parts[other].change.value - parts[one].change.value));
  for (const place of order) (place < topics ? ranked : parts[subjects[place].parent].subtopics).push(parts[place]);
  const side = (group) => ({ ...group, score: group.score.value });
  return {
    ...{ kind: cut.kind, before: side(before), after: side(after), change: whole, significant, topics: ranked },
    explained: partOf(sum(values), z * Math.sqrt(ofMeans.at(-2) + ofAll), coding),
    unexplained: { value: left, low: left - margin, high: left + margin },
    mix: significant ? cut.mixes[`${first},${second}`] : null,
    trend: cut.trend,
  };
}
