// The page's data, and what the reader has chosen. That lives in the address, so Back works and a view can be linked.
const data = { facets: [], labels: [], questions: [], topics: [], examples: [], id_name: "id" };
Object.assign(data, JSON.parse(byId("data").textContent));
const rows = JSON.parse(byId("rows").textContent);
const texts = rows.filter((row) => row.row);
const topicsById = new Map(data.topics.map((topic) => [topic.id, topic]));
const NO_TOPIC = -1;
const MARKS = { wrong: 1, unsure: 2, unhappy: 4 };
const groupKey = (facet) => `group${facet}`;
const DOCUMENT_FILTERS = ["search", "label", "check", "question", ...data.facets.map((_, facet) => groupKey(facet))];
const FILTERS = [...DOCUMENT_FILTERS, "topic", "tone"];

const parentOf = (id) => topicsById.get(id)?.parent ?? id; // a topic's is itself
const topicName = (id) => (id === NO_TOPIC ? "no topic" : (topicsById.get(id)?.name ?? `topic ${id}`));
const fullName = (id) => [...new Set([parentOf(id), id])].map(topicName).join(" › ");
const weightOf = (row) => row.count ?? 1;
const DOCUMENTS = data.totals ? rows[0]?.count : sum(rows.map(weightOf));

let state = {};
let chosen = []; // whether each row passes the filters on documents
let tooFew = false; // whether the chosen groups leave so few that they could point to a person
const followers = [];

/** Calls `draw` at the start, and whenever one of these keys of the state changes. */
const follow = (keys, draw) => followers.push({ keys, draw });

function addressOf(changes) {
  const entries = Object.entries({ ...state, ...changes }).filter(([, value]) => isShown(value));
  return `#${new URLSearchParams(entries)}`;
}

/** Changes the state, and shows the section `to`. Without `remember`, Back skips this step. */
function go(changes, { to, remember = true } = {}) {
  const address = addressOf({ ...changes, ...(to && { at: to }) });
  const depth = (history.state?.depth ?? 0) + Number(remember);
  try {
    history[remember ? "pushState" : "replaceState"]({ depth }, "", address);
  } catch {
    // A preview in a sandboxed frame may not touch its history. The page works without.
  }
  const middle = innerHeight / 2;
  const reading = [...document.querySelectorAll("section")].find((one) => one.getBoundingClientRect().bottom > middle);
  const top = reading?.getBoundingClientRect().top;
  enter(address);
  if (to) reveal(to);
  else if (reading) scrollBy(0, reading.getBoundingClientRect().top - top); // the sections above may change in height
}

function reveal(id) {
  byId(id).scrollIntoView();
  byId(id).querySelector("h1, h2")?.focus({ preventScroll: true });
}

/** A link that changes the state. */
function link(changes, to, attributes, ...children) {
  const click = (event) => {
    event.preventDefault();
    go(changes, { to, remember: !(state.row && changes.row) });
  };
  return el("a", { href: addressOf({ ...changes, ...(to && { at: to }) }), click, ...attributes }, children);
}

const withoutFilters = () => Object.fromEntries(FILTERS.map((key) => [key, null]));

const isPlace = (text, list) => /^\d+$/.test(text) && Number(text) < list.length;

/** An address may be older than an edit, or typed. What names nothing on this page is left out. */
function stateAt(address) {
  const isRange = (values) => (value) => value.split("-").every((place) => isPlace(place, values));
  const isKnown = {
    topic: (value) => Number(value) === NO_TOPIC || topicsById.has(Number(value)),
    tone: (value) => ["criticism", "praise"].includes(value),
    check: (value) => Object.hasOwn(MARKS, value),
    label: (value) => (value === "unhappy" ? data.unhappy : isPlace(value, data.labels)),
    question: (value) => isPlace(value, data.questions),
    ...Object.fromEntries(data.facets.map(({ values }, facet) => [groupKey(facet), isRange(values)])),
  };
  const entries = [...new URLSearchParams(address.slice(1))];
  return Object.fromEntries(entries.filter(([key, value]) => !Object.hasOwn(isKnown, key) || isKnown[key](value)));
}

function enter(address, everything = false) {
  const before = state;
  state = stateAt(address);
  const changed = (keys) => everything || keys.some((key) => before[key] !== state[key]);
  if (data.totals) for (const key of DOCUMENT_FILTERS) delete state[key];
  if (changed(DOCUMENT_FILTERS)) {
    tooFew = isByGroup() && sum(rows.filter(filterOfState("")).map(weightOf)) < data.least;
    chosen = rows.map(tooFew ? () => false : filterOfState(searched()));
  }
  for (const { keys, draw } of followers) if (changed(keys)) draw();
}

/** The first and last of a facet's values that are chosen, or null if it is not filtered. */
function rangeOf(facet) {
  if (!state[groupKey(facet)]) return null;
  const [first, last = first] = state[groupKey(facet)].split("-").map(Number);
  return [first, last];
}

const isByGroup = () => data.facets.some((_, facet) => rangeOf(facet));
const searched = () => (state.search ?? "").trim().toLowerCase();
const lowered = (row) =>
  (row.lowered ??= [...row.sentences, ...Object.values(row.unread ?? {})].join(" ").toLowerCase());
const hasId = (row, search) => row.id.toLowerCase() === search;

function filterOfState(search) {
  const tests = [];
  if (state.label === "unhappy") tests.push((row) => row.marks & MARKS.unhappy);
  else if (state.label) tests.push((row) => row.labels.includes(Number(state.label)));
  if (state.check) tests.push((row) => row.marks & MARKS[state.check]);
  if (state.question) tests.push((row) => row.questions?.includes(Number(state.question)));
  data.facets.forEach((_, facet) => {
    const range = rangeOf(facet);
    if (range) tests.push((row) => row.groups[facet].some((group) => group >= range[0] && group <= range[1]));
  });
  if (search) tests.push((row) => row.row && (hasId(row, search) || lowered(row).includes(search)));
  return (row) => tests.every((test) => test(row));
}

function start() {
  addEventListener("popstate", () => enter(location.hash));
  for (const anchor of document.querySelectorAll("a[data-to]")) {
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      const { to, ...changes } = anchor.dataset;
      go(Object.keys(changes).length ? { ...withoutFilters(), ...changes } : {}, { to });
    });
  }
  enter(location.hash, true);
  const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate"; // else the browser knows the place
  if (isFresh && byId(state.at)) reveal(state.at);
}
