// The bar of filters, and the words that say what they leave.
const TYPING_PAUSE = 150;
const CHECKS = { wrong: "Wrong", unsure: "Unsure" };
const TONES = { criticism: -1, praise: 1 };
const TONE_NAMES = { "-1": "criticism", 0: "neither", 1: "praise" };

const chosenDocuments = () => (data.totals ? DOCUMENTS : sum(rows.filter((_, place) => chosen[place]).map(weightOf)));
const isFiltered = () => DOCUMENT_FILTERS.some((key) => state[key]);

function filtersInWords() {
  const parts = [];
  if (state.label) parts.push(state.label === "unhappy" ? data.unhappy : `${data.label}: ${data.labels[state.label]}`);
  data.facets.forEach(({ name, values }, facet) => {
    const range = rangeOf(facet);
    if (range) parts.push(`${name}: ${[...new Set(range.map((value) => values[value]))].join(" to ")}`);
  });
  if (state.question) parts.push(`question: ${data.questions[state.question]}`);
  if (state.check) parts.push(`the model is ${state.check}`);
  if (searched()) parts.push(`with “${state.search.trim()}”`);
  return parts;
}

function selectionInWords() {
  const all = counted(DOCUMENTS, "document");
  const some = tooFew ? `Under ${data.least} documents, too few to show` : `${count(chosenDocuments())} of ${all}`;
  return isFiltered() ? [some, ...filtersInWords()].join(" · ") : `All ${all}`;
}

/** `pairs` is a function where the choices can change. */
function menu(key, title, any, pairs) {
  const change = () => go({ [key]: select.value });
  const select = el("select", { name: key, "aria-label": title, change });
  follow([key], () => {
    fill(select, options([["", any], ...(Array.isArray(pairs) ? pairs : pairs())]));
    select.value = state[key] ?? "";
    select.classList.toggle("active", Boolean(state[key]));
  });
  return select;
}

function dateMenus({ name, values, dated }, facet) {
  const periods = [...values.slice(0, dated).entries()];
  const menus = ["From", "To"].map((end, which) => {
    const change = () => {
      const range = menus.map((select, side) => Number(select.value || side * (dated - 1)));
      if (range[0] > range[1]) range.fill(range[which]);
      go({ [groupKey(facet)]: menus.some((select) => select.value) && [...new Set(range)].join("-") });
    };
    const pairs = periods.map(([value, period]) => [value, `${end} ${period}`]);
    const attributes = { name: end.toLowerCase(), "aria-label": `${name}: ${end.toLowerCase()}`, change };
    return el("select", attributes, options([["", `${end} any date`], ...pairs]));
  });
  follow([groupKey(facet)], () => {
    menus.forEach((select, side) => {
      const value = rangeOf(facet)?.[side];
      select.value = value < dated ? value : "";
      select.classList.toggle("active", Boolean(select.value));
    });
  });
  return menus;
}

/** By name, with each topic's sub-topics under it. */
const topicChoices = () => data.topics.map(({ id }) => [id, fullName(id)]).sort((a, b) => a[1].localeCompare(b[1]));

function filterMenus() {
  const menus = [];
  if (data.topics.length) {
    menus.push(menu("topic", "Topic", "Any topic", () => [...topicChoices(), [NO_TOPIC, "(no topic)"]]));
  }
  if (data.questions.length) menus.push(menu("question", "Question", "Any question", [...data.questions.entries()]));
  if (texts.some((row) => row.tones)) {
    menus.push(
      menu("tone", "Tone", "Any tone", [
        ["criticism", "Criticism"],
        ["praise", "Praise"],
      ]),
    );
  }
  if (rows.some((row) => row.labels.length)) {
    const labels = data.labels.map((name, place) => [place, `${data.label}: ${name}`]);
    if (data.unhappy) labels.push(["unhappy", `Among ${data.unhappy}`]);
    menus.push(menu("label", "Label", `Any ${data.label}`, labels));
  }
  data.facets.forEach((one, facet) => {
    if (one.dated) menus.push(dateMenus(one, facet));
    else menus.push(menu(groupKey(facet), one.name, `Any ${one.name}`, [...one.values.entries()]));
  });
  const checks = Object.entries(CHECKS).filter(([check]) => rows.some((row) => row.marks & MARKS[check]));
  if (checks.length) menus.push(menu("check", "Wrong or unsure", "Right or wrong", checks));
  return menus;
}

function searchBox() {
  let waiting;
  const input = () => {
    clearTimeout(waiting);
    waiting = setTimeout(() => go({ search: box.value }, { remember: !state.search }), TYPING_PAUSE);
  };
  const keydown = ({ key }) => {
    if (key !== "Enter") return;
    clearTimeout(waiting);
    go({ search: box.value }, { to: "documents", remember: !state.search });
  };
  const title = `Search by word or ${data.id_name}`;
  const box = el("input", { type: "search", name: "search", placeholder: title, "aria-label": title, input, keydown });
  follow(["search"], () => (box.value = state.search ?? ""));
  return box;
}

if (byId("filters")) {
  const unfold = () => fold.setAttribute("aria-expanded", byId("filters").classList.toggle("unfolded"));
  const fold = el("button.fold", { click: unfold, "aria-expanded": "false" }, "Filters");
  const back = el("button.plain", { click: () => history.back() }, "← Back");
  const clear = el("button.plain", { id: "clear", click: () => go(withoutFilters()) }, "Clear filters");
  const selection = el("span", { id: "selection", role: "status" });
  fill(
    byId("filters"),
    el("div.controls", {}, searchBox(), fold, filterMenus()),
    el("p.status", {}, selection, clear, back),
  );
  const keepClear = () => document.body.style.setProperty("--filters", `${byId("filters").offsetHeight + 6}px`);
  new ResizeObserver(keepClear).observe(byId("filters"));
  follow(FILTERS, () => {
    const topic = state.topic && ` · topic: ${fullName(Number(state.topic))}`;
    fill(selection, selectionInWords(), topic, state.tone && ` · ${state.tone}`);
    clear.hidden = !FILTERS.some((key) => state[key]);
    back.hidden = !history.state?.depth;
    keepClear();
  });
}
