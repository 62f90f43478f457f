// The list of what people wrote, and the window that shows one whole document.
const FIRST_PAGE = 10;
const NEXT_PAGE = 50;
const CONTEXT = 200; // characters on each side of a clause
const ORDERS = {
  typical: "Most typical first",
  strong: "Strongest first",
  doubt: "Most doubtful first",
  table: "As in the table",
};

const documentLink = (row, mention, ...children) => link({ row: row.row, mention }, null, {}, children);
const hasWord = (text) => Boolean(searched()) && text.toLowerCase().includes(searched());
const chosenTexts = () => texts.filter((_, place) => chosen[place]);
const isOn = (own, topic) => own === topic || parentOf(own) === topic;

// An item of a list is a `row` and a `sentence` of it, and perhaps one `mention` in that.
const pushOf = ({ row, sentence, mention }) =>
  (mention === undefined ? row.views?.[0].sentences[sentence] : row.views?.[0].mentions[mention]) ?? 0;
const typicality = ({ row, sentence, mention }) => (row.merit?.[mention] ?? 0) + 200 * hasWord(row.sentences[sentence]);

/** The item's sentence as what comes before its clause, the clause, and what comes after. */
function partsOf({ row, sentence, mention }) {
  const characters = [...(row.sentences[sentence] ?? "")];
  const [, start, end] = row.mentions?.[mention] ?? [sentence, 0, characters.length];
  return [[0, start], [start, end], [end]].map((span) => characters.slice(...span).join(""));
}

/** The chosen documents' mentions of a topic and of a tone, in the chosen question; either may be undefined. */
function mentionsOf(topic, tone) {
  const found = [];
  for (const row of chosenTexts()) {
    row.topics?.forEach((own, mention) => {
      if (topic !== undefined && !isOn(own, topic)) return;
      if (tone && row.tones?.[mention] !== tone) return;
      if (state.question && row.asked[mention] !== Number(state.question)) return;
      found.push({ row, sentence: row.mentions[mention][0], mention });
    });
  }
  return found;
}

function sorted(items, order) {
  const merit = {
    typical: typicality,
    strong: (item) => Math.abs(pushOf(item)),
    doubt: ({ row }) => row.doubt ?? -1,
    table: () => 0,
  }[order];
  const search = searched();
  const keyed = items.map((item) => [merit(item) + (search && hasId(item.row, search) ? 1e9 : 0), item]);
  return keyed.sort((a, b) => b[0] - a[0]).map(([, item]) => item);
}

/** The sentence that stands for a document in a list: one with the searched word, or else the one that most decided it. */
function keySentence(row) {
  const way = Math.sign(sum(row.views?.[0].sentences ?? []));
  const merits = row.sentences.map((text, sentence) => 1e15 * hasWord(text) + way * pushOf({ row, sentence }));
  return merits.reduce((best, merit, sentence) => (merit > merits[best] ? sentence : best), 0);
}

function excerpt(text) {
  const found = searched() ? text.toLowerCase().indexOf(searched()) : 0;
  return found > 300 ? `…${shortened(text.slice(found - 100), 400)}` : shortened(text, 400);
}

/** The item's sentence, with its clause marked. */
function sentenceWith(item, attributes = {}) {
  const [before, clause, after] = partsOf(item);
  const text = highlighted(excerpt(clause));
  const lead = [...before].length > CONTEXT ? `…${[...before].slice(-CONTEXT).join("")}` : before;
  const marked = item.mention === undefined ? text : mentionOf(item.row, item.mention, text, "mark");
  const dir = directionOf(item.row, item.sentence);
  return el("p", { dir, ...attributes }, highlighted(lead), marked, highlighted(shortened(after, CONTEXT)));
}

function listItem(item) {
  const { row, mention } = item;
  const click = () => getSelection().isCollapsed && go({ row: row.row, mention });
  const others = row.sentences.length - 1;
  const tone = TONE_NAMES[row.tones?.[mention]];
  return el(
    "li",
    {},
    sentenceWith(item, { click }),
    el(
      "p.source",
      {},
      documentLink(
        row,
        mention,
        `${data.id_name} `,
        named(row.id),
        others > 0 && `, ${counted(others, "more sentence")}`,
      ),
      mention !== undefined && el("span.tag", {}, named(fullName(row.topics[mention]))),
      tone && el(`span.tone.${tone}`, {}, tone),
      verdictOf(row),
      quiet(named([questionOf(row, mention), data.facets.length > 0 && groupsOf(row)].filter(Boolean).join(" · "))),
    ),
  );
}

function drawList() {
  const whole = byId("list").matches(".whole");
  const topic = state.topic ? Number(state.topic) : undefined;
  const byMention = Boolean(state.topic || state.tone || state.question);
  let items = byMention ? mentionsOf(topic, TONES[state.tone]) : [];
  const documents = byMention ? [...new Set(items.map(({ row }) => row))] : chosenTexts();
  const mentions = byMention && `${counted(items.length, "mention")} in `;
  if (whole || !byMention) items = documents.map((row) => ({ row, sentence: keySentence(row) }));

  const orders = Object.keys(ORDERS).filter((order) => {
    if (order === "typical") return byMention && !whole;
    return order === "table" || texts.some((row) => (order === "doubt" ? "doubt" in row : row.views));
  });
  const usual = state.check === "wrong" ? "doubt" : orders[0] === "typical" ? "typical" : "table";
  const order = [state.order, usual, "table"].find((one) => orders.includes(one));
  fill(
    byId("order"),
    options(
      orders.map((one) => [one, ORDERS[one]]),
      order,
    ),
  );
  items = sorted(items, order);

  const name = named(fullName(topic));
  const linked = byId("topic") && topicsById.has(topic) ? link({}, "topic", {}, name) : name;
  const about = state.topic && (topic === NO_TOPIC ? " that have no topic" : [" on “", linked, "”"]);
  fill(
    byId("found"),
    mentions,
    counted(documents.length, "document"),
    state.tone && `, with ${state.tone}`,
    about,
    ".",
  );

  const made = (item) => (whole ? el("li", {}, markedCard(item.row, topic)) : listItem(item));
  const list = fill(byId("list"));
  const showMore = (number) => {
    list.append(...items.slice(list.children.length, list.children.length + number).map(made));
    const left = items.length - list.children.length;
    byId("more").hidden = !left;
    fill(byId("more"), `Show ${count(Math.min(left, NEXT_PAGE))} more of ${count(left)}`);
  };
  byId("more").onclick = () => {
    const shown = list.children.length;
    showMore(NEXT_PAGE);
    list.children[shown].querySelector("a").focus({ preventScroll: true });
  };
  showMore(FIRST_PAGE);
}

function markedCard(row, topic) {
  const card = documentCard(row);
  markMentions(
    card,
    [...(row.topics ?? []).keys()].filter((mention) => isOn(row.topics[mention], topic)),
  );
  return card;
}

function closeDocument() {
  const changes = { row: null, mention: null };
  if (!history.state?.depth) return go(changes, { remember: false });
  enter(addressOf(changes));
  history.back();
}

function drawDocument() {
  const row = texts.find((one) => one.row === Number(state.row));
  const window = byId("document");
  if (!row) return window.close();
  const card = documentCard(row);
  fill(
    window,
    el(
      "p.top",
      {},
      el("button", { click: closeDocument }, "← Back"),
      quiet(`Document ${count(row.row)} of ${count(DOCUMENTS)}`),
    ),
    card,
  );
  if (!window.open) window.showModal();
  markMentions(card, [Number(state.mention ?? NaN)]);
  card.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
}

if (byId("list")) {
  byId("order").addEventListener("change", ({ target }) => go({ order: target.value }, { remember: false }));
  byId("document").addEventListener("cancel", (event) => {
    event.preventDefault();
    closeDocument();
  });
  byId("document").addEventListener("click", ({ target }) => target === byId("document") && closeDocument());
  follow([...FILTERS, "order"], drawList);
  follow(["row", "mention"], drawDocument);
}
