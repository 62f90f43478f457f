// The list of what people wrote, and the window that shows one whole document.
const FIRST_PAGE = 10;
const NEXT_PAGE = 50;
const ORDERS = {
  typical: "Most typical first",
  strong: "Strongest first",
  doubt: "Most doubtful first",
  table: "As in the table",
};

const documentLink = (row, sentence, ...children) => link({ row: row.row, sentence }, null, {}, children);
const pushOf = ({ row, sentence }) => row.views?.[0].sentences[sentence] ?? 0;
const hasWord = (text) => Boolean(searched()) && text.toLowerCase().includes(searched());
const chosenTexts = () => texts.filter((_, place) => chosen[place]);

/** The chosen documents' sentences on a topic and of a tone; either may be undefined. */
function sentencesOn(topic, tone) {
  const found = [];
  for (const row of chosenTexts()) {
    row.topics?.forEach((own, sentence) => {
      if ((topic === undefined || own === topic) && (!tone || row.tones?.[sentence] === tone))
        found.push({ row, sentence });
    });
  }
  return found;
}

/** A good quotation is near its topic's centre, of a readable length, and says something. */
function typicality(item) {
  const force = Math.min((3 * Math.abs(pushOf(item))) / BAR_SCALE, 1);
  return (item.row.merit?.[item.sentence] ?? 0) + 8 * force + 200 * hasWord(item.row.sentences[item.sentence] ?? "");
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

function listItem({ row, sentence }, withTopic = true) {
  const click = () => getSelection().isCollapsed && go({ row: row.row, sentence });
  const text = el("p", { dir: directionOf(row, sentence), click }, highlighted(excerpt(row.sentences[sentence] ?? "")));
  const others = row.sentences.length - 1;
  const more = others > 0 && `, ${counted(others, "more sentence")}`;
  const toward = !data.units?.outcome && row.views && quiet(`toward ${row.views[0].toward}`);
  return el(
    "li",
    {},
    row.views && others >= 0 && push(pushOf({ row, sentence })),
    text,
    el(
      "p.source",
      {},
      documentLink(row, sentence, `${data.id_name} `, named(row.id), more),
      withTopic && row.topics?.length > 0 && el("span.tag", {}, named(topicName(row.topics[sentence]))),
      toward,
      verdictOf(row),
      data.facets.length > 0 && quiet(named(groupsOf(row))),
    ),
  );
}

/** Criticised and praised count a document by its balance, so a list of one tone may hold a few more. */
function balanceNote(topic, documents) {
  const key = { criticism: "criticised", praise: "praised" }[state.tone];
  if (!key || !topic?.sums?.[key]) return null;
  const counts = topic.rows.map((place, at) => (chosen[place] && rows[place].row ? topic.sums[key][at] : 0));
  const outweighed = documents - sum(counts);
  const other = state.tone === "praise" ? "criticism" : "praise";
  return outweighed > 0 && ` In ${count(outweighed)} of them the ${other} weighs more, so they do not count as ${key}.`;
}

function drawList() {
  const whole = byId("list").matches(".whole");
  const topic = state.topic ? Number(state.topic) : undefined;
  const bySentence = Boolean(state.topic || state.tone);
  let items = bySentence ? sentencesOn(topic, TONES[state.tone]) : [];
  const documents = bySentence ? [...new Set(items.map(({ row }) => row))] : chosenTexts();
  const sentences = bySentence && `${counted(items.length, "sentence")} in `;
  if (whole || !bySentence) items = documents.map((row) => ({ row, sentence: keySentence(row) }));

  const orders = Object.keys(ORDERS).filter((order) => {
    if (order === "typical") return bySentence && !whole;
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

  const name = named(topicName(topic));
  const linked = byId("topic") && topicsById.has(topic) ? link({}, "topic", {}, name) : name;
  const about = state.topic && (topic === NO_TOPIC ? " that have no topic" : [" on “", linked, "”"]);
  const note = balanceNote(topicsById.get(topic), documents.length);
  fill(
    byId("found"),
    sentences,
    counted(documents.length, "document"),
    state.tone && `, with ${state.tone}`,
    about,
    ".",
    note,
  );

  const made = (item) => (whole ? el("li", {}, markedCard(item.row, topic)) : listItem(item, !state.topic));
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
  for (const sentence of card.querySelectorAll(`.sentence[data-topic="${topic}"]`)) sentence.classList.add("marked");
  return card;
}

function closeDocument() {
  const changes = { row: null, sentence: null };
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
  if (state.sentence && row.sentences.length > 1) markSentences(card, [Number(state.sentence)]);
}

if (byId("list")) {
  byId("order").addEventListener("change", ({ target }) => go({ order: target.value }, { remember: false }));
  byId("document").addEventListener("cancel", (event) => {
    event.preventDefault();
    closeDocument();
  });
  byId("document").addEventListener("click", ({ target }) => target === byId("document") && closeDocument());
  follow([...FILTERS, "order"], drawList);
  follow(["row", "sentence"], drawDocument);
}
