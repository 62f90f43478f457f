// The measures that a topic has: their names, how they are written and coloured, and the order that they give.
const MEASURES = new Map(data.measures.map((measure) => [measure.key, measure]));
const MEASURE_NAMES = data.measures
  .filter(({ key }) => data.columns.some(([, measure]) => measure === key))
  .map(({ key, name }) => [key, name]);
MEASURES.set("cost_each", { name: "Cost of one complaint" }).set("gain_each", { name: "Gain from one compliment" });
const isOrdered = data.regressions.length > 0;
const hasTone = MEASURES.has("criticised");
const hasSubtopics = data.topics.some((topic) => topic.parent !== null);
const BEHIND_FIGURES = texts.length ? "documents" : "topic";
const TONE_OF = { criticised: "criticism", cost: "criticism", cost_each: "criticism" };
Object.assign(TONE_OF, { praised: "praise", gain: "praise", gain_each: "praise" });

const isShare = (key) => MEASURES.get(key).share;
const plain = (value, decimals = data.units.decimals) => signed(value, decimals).replace("+", "");
const figureText = (key, value) =>
  isShare(key) ? percent(value) : (TONE_OF[key] ? plain : signed)(value, data.units.decimals);
const intervalText = (key, { low, high }) => `${figureText(key, low)} to ${figureText(key, high)}`;
const withUnits = (key, value) => figureText(key, value) + (isShare(key) ? "" : ` ${data.units.name}`);
const inWords = (key, one) => `${MEASURES.get(key).name}: ${withUnits(key, one.value)} (${intervalText(key, one)})`;

const colourOf = (key, value = 1) => {
  if (TONE_OF[key]) return TONE_OF[key] === "praise" ? "for" : "against";
  return key === "reach" ? "neutral" : value < 0 ? "against" : "for";
};
const tickOf = (key) => (value) => {
  const rounded = Number((isShare(key) ? 100 * value : value).toPrecision(6));
  return isShare(key) ? `${rounded}%` : plain(rounded, (String(rounded).split(".")[1] ?? "").length);
};
const rangeOfAll = (found) => [
  Math.min(0, ...found.map(({ low }) => low)),
  Math.max(0, ...found.map(({ high }) => high)),
];

/** Whom the shares are of. */
function baseInWords() {
  const isCorrected = data.topics.some((topic) => Object.keys(topic.corrections).length);
  const whom = state.question
    ? "who answered this question"
    : overall.wrote < overall.size
      ? "who answered"
      : "documents";
  const base = `Shares are of all ${count(overall.size)} ${whom}${isCorrected ? ", corrected by a person’s checks" : ""}.`;
  return isFiltered() ? `${selectionInWords()}. ${tooFew ? "" : base}` : base;
}

const subtopicsOf = (topic) => data.topics.filter((one) => one.parent === topic.id);
const chosenLevel = () => Number(hasSubtopics && state.level === "subtopics");

/** The topics; or with level 1 the sub-topics, and the topics that have none. */
const topicsAt = (level) => data.topics.filter((one) => (level ? !subtopicsOf(one).length : one.parent === null));

/** From the largest figure, with the catch-alls and then general opinion last. */
function ranked(topics, key = isOrdered ? "cost" : "reach") {
  const size = (topic, by) => overall.of(topic)[by]?.value ?? -Infinity;
  const byKind = (a, b) => a.general - b.general || a.mixed - b.mixed;
  return [...topics].sort((a, b) => byKind(a, b) || size(b, key) - size(a, key) || size(b, "reach") - size(a, "reach"));
}

/** Those of the chosen level that a chart may name. */
const chartable = (key) =>
  ranked(topicsAt(chosenLevel()), key).filter((one) => {
    return !one.general && !one.mixed && overall.of(one).reach.total > 0 && overall.of(one)[key];
  });

/** A menu that sets one key of the state, and keeps the focus though it is drawn afresh. */
function switchOf(key, title, pairs, value) {
  const change = ({ target }) => {
    const section = target.closest("section");
    go({ [key]: target.value }, { remember: false });
    section.querySelector(`select[name=${key}]`)?.focus({ preventScroll: true });
  };
  return pairs.length > 1 && el("select", { name: key, "aria-label": title, change }, options(pairs, value));
}

const LEVELS = Object.entries({ "": "Topics", subtopics: "Sub-topics" });
const levelSwitch = () => hasSubtopics && switchOf("level", "Level", LEVELS, state.level);
const mentionsBehind = (topic, key, more = {}) => ({
  topic: topic.id,
  tone: texts.length > 0 && TONE_OF[key],
  ...more,
});
const topicLink = (topic) => link({ topic: topic.id, tone: null }, "topic", {}, named(topic.name));

/** A figure, as a link to its mentions. */
function figureLink(topic, key, estimate, more, ...children) {
  const attributes = { title: inWords(key, estimate), class: "figure" };
  return link(mentionsBehind(topic, key, more), BEHIND_FIGURES, attributes, children);
}
