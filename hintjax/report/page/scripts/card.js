// One document: its sentences with their mentions and pushes, and where the page has them, its words.
const SHADES = { label_attention: "label attention", topic_attention: "topic attention", importance: "importance" };
const CLOUD_WORDS = 6;

const inSteps = (steps, decimals = data.decimals) => signed(steps / 10 ** decimals, decimals);
const directionOf = (row, sentence) => (row.turned?.includes(sentence) ? "rtl" : "ltr");

/** One scale for every bar on the page. A rare extreme would flatten all the others, so it may pass the end. */
const BAR_SCALE = (() => {
  const sizes = Float64Array.from(
    texts.flatMap((row) => row.views?.[0].sentences ?? []),
    Math.abs,
  ).sort();
  return sizes[Math.min(Math.ceil(0.995 * sizes.length), sizes.length - 1)] || 1;
})();

const push = (steps) => el("span.push", {}, bar(steps, BAR_SCALE), el("b", {}, inSteps(steps)));

function viewsOf(row) {
  const [first] = row.views ?? [];
  const other = first?.words && data.classes.map((name) => `“${name}”`).find((name) => name !== first.toward);
  if (!other) return row.views ?? [];
  const turned = (part) => (Array.isArray(part) ? part.map(turned) : -part);
  const { toward, ...parts } = first;
  const mirrored = Object.entries(parts).map(([name, part]) => [name, turned(part)]);
  return [first, { ...Object.fromEntries(mirrored), toward: other }];
}

/** A sentence's text as pairs of what comes before a word and the word, and then what is left. */
function piecesOf(row, sentence) {
  const characters = [...row.sentences[sentence]];
  return [...row.spans[sentence].map((length) => characters.splice(0, length).join("")), characters.join("")];
}

function verdictOf(row) {
  return [
    row.said && el("span.said", {}, quiet("Model "), named(row.said)),
    isShown(row.label) && el("span.given", {}, quiet("Label "), named(row.label)),
    row.marks & MARKS.wrong ? el("span.tag.wrong", {}, "wrong") : null,
    row.marks & MARKS.unsure ? el("span.tag.unsure", {}, "unsure") : null,
  ];
}

const alike = new Map(); // how many documents have each combination of groups
const combination = (row) => row.groups?.join(";");
for (const row of rows) alike.set(combination(row), (alike.get(combination(row)) ?? 0) + weightOf(row));

function groupsOf(row) {
  if (alike.get(combination(row)) < data.least) return "";
  const values = data.facets.flatMap((facet, place) => row.groups[place].map((group) => facet.values[group]));
  return values.filter((value) => value !== "(blank)").join(" · ");
}

/** How each word is shaded and what it says when it is pointed at, for the chosen view and kind of shade. */
function wordReader(row, view, shade) {
  if (shade) {
    const tops = row.shades[shade].map((values) => (shade === "importance" ? 100 : largest(values, 5)));
    return (sentence, word) => {
      const value = row.shades[shade][sentence][word];
      const strength = (value / tops[sentence]) ** (shade === "importance" ? 3 : 1.5);
      return { strength, colour: shade, value: (value / 100).toFixed(2), means: SHADES[shade] };
    };
  }
  const top = largest(view.words.flat(), 0.05 * 10 ** (data.decimals + 1));
  return (sentence, word) => {
    const steps = view.words[sentence][word];
    const value = inSteps(steps, data.decimals + 1);
    const strength = Math.abs(steps / top) ** 0.7;
    return { strength, colour: steps < 0 ? "against" : "for", value, means: `toward ${view.toward}` };
  };
}

/** The characters of a sentence from `start` to `end`: shaded word by word with `read`, and otherwise as text. */
function stretchOf(row, sentence, read) {
  const characters = [...row.sentences[sentence]];
  const text = (start, end) => characters.slice(start, end).join("");
  if (!read) return (start, end) => highlighted(text(start, end));
  const edges = [0];
  for (const length of row.spans[sentence]) edges.push(edges.at(-1) + length);
  edges.push(characters.length);
  const shaded = (piece, word) => {
    const { strength, colour, value, means } = read(sentence, word);
    const style = strength >= 0.08 && `--shade:rgba(var(--${colour}),${(0.55 * strength).toFixed(2)})`;
    const attributes = { style, tabindex: word ? -1 : 0, "data-value": value, "aria-description": `${value} ${means}` };
    return el(colour === "against" && strength > 0.2 ? "span.word.against" : "span.word", attributes, piece);
  };
  return (start, end = characters.length) =>
    edges.slice(1).map((edge, place) => {
      const piece = text(Math.max(edges[place], start), Math.min(edge, end));
      return piece && place % 2 ? shaded(piece, (place - 1) / 2) : piece;
    });
}

const questionOf = (row, mention) =>
  data.questions[row.asked?.[mention]] ?? (typeof row.asked?.[mention] === "string" ? row.asked[mention] : "");

const besideMentions = []; // functions of a row and a mention, whose elements follow that clause wherever it is shown

/** A clause. `data-mention` is its number in the table of mentions, where the page was drawn from one. */
function mentionOf(row, mention, children, tag = "span") {
  const [topic, tone] = [row.topics[mention], TONE_NAMES[row.tones?.[mention]]];
  const about = [topic !== NO_TOPIC && fullName(topic), tone !== "neither" && tone].filter(Boolean).join(" · ");
  const attributes = { "data-place": mention, "data-topic": topic, "data-tone": tone, "data-about": about };
  const clause = el(`${tag}.mention`, { "data-mention": "first" in row && row.first + mention, ...attributes }, children);
  return [clause, besideMentions.map((make) => make(row, mention))];
}

function sentenceOf(row, sentence, view, read) {
  const weight = row.weights && el("span.push", {}, bar(row.weights[sentence], 100), `${row.weights[sentence]}%`);
  const unread = (place) => row.unread?.[place] && el("span.unread", {}, ` ${row.unread[place]} `);
  const [dir, stretch, text] = [directionOf(row, sentence), stretchOf(row, sentence, read), []];
  let [done, question] = [0, ""];
  row.mentions?.forEach(([own, start, end], mention) => {
    if (own !== sentence) return;
    text.push(stretch(done, start), mentionOf(row, mention, stretch(start, (done = end))));
    if (questionOf(row, mention) !== questionOf(row, mention - 1)) question = questionOf(row, mention);
  });
  const line = el("p", { dir }, sentence === 0 && unread(0), text, stretch(done), unread(sentence + 1));
  return [
    question && el("p.question", { dir: "auto" }, question),
    el(
      "div.sentence",
      { "data-number": sentence },
      view ? push(view.sentences[sentence]) : weight,
      el("div.line", { dir }, line),
    ),
  ];
}

function highlighted(text) {
  const search = searched();
  if (!search) return text;
  const pattern = new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  return text.split(pattern).map((part, place) => (place % 2 ? el("mark", {}, part) : part));
}

/** The words of these mentions that decided their topic most. */
function cloudOf(row, mentions) {
  const weights = new Map();
  for (const [sentence, start, end] of mentions.map((mention) => row.mentions[mention])) {
    const [pieces, spans] = [piecesOf(row, sentence), row.spans[sentence]];
    let at = 0;
    row.shades.topic_attention[sentence].forEach((weight, word) => {
      at += spans[2 * word] + spans[2 * word + 1];
      const form = pieces[2 * word + 1].toLowerCase();
      if (weight && start < at && at <= end) weights.set(form, (weights.get(form) ?? 0) + weight);
    });
  }
  const words = [...weights].sort((a, b) => b[1] - a[1]).slice(0, CLOUD_WORDS);
  const sized = ([word, weight]) => el("bdi", { style: `font-size:${0.8 + 0.3 * (weight / words[0][1])}em` }, word);
  return el("span.cloud", {}, words.map(sized));
}

function topicButtons(row, view, card) {
  const groups = [...new Set(row.topics.map(parentOf))].map((topic) => {
    const mentions = [...row.topics.keys()].filter((mention) => parentOf(row.topics[mention]) === topic);
    return { topic, mentions, total: view && sum(mentions.map((mention) => view.mentions[mention])) };
  });
  groups.sort((a, b) => Math.abs(b.total ?? b.mentions.length) - Math.abs(a.total ?? a.mentions.length));
  return groups.map(({ topic, mentions, total }) => {
    const click = () => {
      const pressed = button.getAttribute("aria-pressed") === "true";
      markMentions(card, pressed ? [] : mentions);
      card.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
      button.setAttribute("aria-pressed", !pressed);
    };
    const role = topic === row.main ? "main" : topic === row.contrast && "contrast";
    const button = el(
      "button.group",
      { click, "aria-pressed": "false" },
      el("span.name", {}, named(topicName(topic)), role && el("span.tag", {}, role)),
      view && el(`b.${total < 0 ? "criticism" : "praise"}`, {}, inSteps(total)),
      row.shades?.topic_attention && cloudOf(row, mentions),
    );
    return button;
  });
}

function markMentions(card, places) {
  for (const button of card.querySelectorAll(".group")) button.setAttribute("aria-pressed", "false");
  card.querySelectorAll(".mention").forEach((one, place) => one.classList.toggle("marked", places.includes(place)));
}

function legendOf(row, view, shade) {
  const swatch = (colour, text) => el(`span.word.${colour}`, { style: `--shade:rgba(var(--${colour}),.45)` }, text);
  const parts = [];
  if (shade) parts.push(swatch(shade, SHADES[shade]), " has no sign; darker is stronger. ");
  else if (view) parts.push(swatch("for", "toward"), " or ", swatch("against", "against"), ` ${view.toward}. `);
  if (view) {
    const sentences = sum(view.sentences);
    const level = (steps) => (data.score === "rating" ? inSteps(steps).replace("+", "") : inSteps(steps));
    const total = `= ${data.score} ${level(view.base + sentences)}`;
    const outcome = data.score === "score" ? `. Prediction: ${row.fitted}.` : ".";
    parts.push(el("span.sum", {}, `Start ${level(view.base)}, sentences ${inSteps(sentences)} ${total}`), outcome);
  }
  if (row.said && row.fitted && row.said !== row.fitted) {
    parts.push(` That is the model that learned this document’s label; without it, it said ${row.said}.`);
  }
  return parts.length > 0 && el("p.legend", {}, parts);
}

/** Tab reaches one word of each sentence, and the arrow keys the others. */
function moveAmongWords(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step || !event.target.matches(".sentence .word")) return;
  const words = [...event.currentTarget.querySelectorAll(".sentence .word")];
  words[words.indexOf(event.target) + (event.target.closest("p").dir === "rtl" ? -step : step)]?.focus();
  event.preventDefault();
}

function describe(row, target) {
  const sentence = target.closest(".sentence");
  if (!sentence) return [];
  const number = Number(sentence.dataset.number);
  const word = target.matches(".word") && [
    "“",
    named(target.textContent),
    `” ${target.getAttribute("aria-description")}. `,
  ];
  const about = target.closest(".mention")?.dataset.about;
  const topic = about && [": ", named(about)];
  const alone = row.alone?.[number] && `. On its own it gets ${row.alone[number]}`;
  return [word, `Sentence ${number + 1}`, topic, alone, "."];
}

function documentCard(row) {
  const views = viewsOf(row);
  const kinds = Object.keys(row.shades ?? {}).map((shade) => [shade, SHADES[shade]]);
  if (row.spans && views.length) kinds.unshift(["", "for and against"]);
  const chooser = (name, pairs) => el("select", { name, change: () => draw() }, options(pairs));
  const shadeMenu = chooser("shade", kinds);
  const viewMenu = chooser(
    "toward",
    views.map((view, place) => [place, view.toward]),
  );
  const body = el("div");
  const readout = el("p.readout", { role: "status" });
  const point = ({ target }) => fill(readout, describe(row, target));
  const card = el(
    "article.document",
    { "data-row": row.row, keydown: moveAmongWords, focusin: point, click: point },
    el(
      "header",
      {},
      el("h3", {}, documentLink(row, null, `${data.id_name} `, named(row.id))),
      verdictOf(row),
      data.facets.length > 0 && quiet(named(groupsOf(row))),
      el(
        "span.switches",
        {},
        kinds.length > 1 && el("label", {}, "Shade ", shadeMenu),
        views.length > 1 && el("label", {}, "Toward ", viewMenu),
      ),
    ),
    (row.warnings ?? []).map((warning) => el("p.warning", {}, warning)),
    body,
    readout,
  );

  function draw() {
    const view = views[viewMenu.value];
    const read = kinds.length > 0 && wordReader(row, view, shadeMenu.value);
    const sentences = row.sentences.map((_, sentence) => sentenceOf(row, sentence, view, read));
    const text = el("div.text", {}, sentences.length ? sentences : el("p.unread", {}, row.unread?.[0] ?? "(no text)"));
    const groups = row.topics?.length > 0 && el("div.groups", {}, topicButtons(row, view, card));
    fill(body, el("div.columns", {}, groups, text), legendOf(row, view, shadeMenu.value));
  }

  draw();
  return card;
}
