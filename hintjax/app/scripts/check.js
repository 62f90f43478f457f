// Clauses one after another. The next is shown at once; the answers are saved, and learned from, behind it.
const data = JSON.parse(byId("data").textContent);
const clauses = data.clauses;
const unsaved = [];
const form = byId("answer");
const FEW_LEFT = 20;
let [place, answered, sending, fetching] = [0, 0, null, false];

const topicOptions = [
  ...data.topics.filter(({ under }) => !under).map(({ id, name }) => [id, name]),
  ["", "No topic"],
  ...data.topics.filter(({ under }) => under).map(({ id, name, under }) => [id, `${name} (in ${under})`]),
];

function drawClause() {
  const clause = clauses[place];
  for (const control of [byId("confirm"), byId("skip")]) control.disabled = !clause;
  byId("previous").disabled = !place;
  if (!clause) return fill(byId("sentence"), sending || fetching ? "Finding more…" : "There are no more to check.");
  const at = clause.sentence.indexOf(clause.text);
  const [before, after] = at < 0 ? [] : [clause.sentence.slice(0, at), clause.sentence.slice(at + clause.text.length)];
  fill(byId("question"), clause.question);
  fill(byId("sentence"), before, el("mark", {}, clause.text), after);
  const topic = clause.answer ? clause.answer.topic : data.topics.find((one) => !one.under && one.name === clause.topic)?.id;
  fill(byId("topic"), options(topicOptions, topic));
  byId("tones").hidden = !clause.tone;
  form.elements.tone.value = clause.answer?.tone ?? clause.tone;
  byId("topic").focus();
}

function drawStanding({ checked, agreement, figures: [headings, ...lines] }) {
  fill(byId("checked"), `${counted(checked, "clause")} checked`);
  fill(byId("agreement"), agreement);
  const head = el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)));
  const cell = ([value, interval]) => el("td", {}, value, el("small", {}, interval));
  const line = ([name, ...cells]) => el("tr", {}, el("th", { scope: "row" }, named(name)), cells.map(cell));
  fill(byId("figures"), el("thead", {}, head), el("tbody", {}, lines.map(line)));
}

/** One request at a time, with all the answers that have gathered meanwhile. */
async function send() {
  while (unsaved.length) {
    const answers = [...unsaved];
    fill(byId("saving"), "Saving…");
    try {
      const result = await (await ask("answers", { answers, version: data.version })).json();
      data.version = result.version;
      unsaved.splice(0, answers.length);
      drawStanding(result);
      byId("problem").hidden = true;
    } catch (error) {
      const kept = error.stale ? " Your answers are kept here." : "";
      const click = () => (error.stale ? catchUp() : startSending());
      const again = el("button.plain", { type: "button", click }, error.stale ? "Save them under the new topics" : "Try again");
      fill(byId("problem"), error.message, kept, " ", again).hidden = false;
      return fill(byId("saving"), `${counted(unsaved.length, "answer")} not saved.`);
    }
  }
  fill(byId("saving"), "All saved.");
  await fetchMore();
}

/** An answer for a topic that is gone is asked again. */
async function catchUp() {
  const { version, topics } = await (await ask("clauses")).json();
  const isLeft = ({ topic }) => topic === null || topics.some(({ id }) => id === topic);
  const answers = unsaved.splice(0).filter(isLeft);
  if (answers.length) await ask("answers", { answers, version });
  location.reload();
}

async function fetchMore() {
  if (fetching || clauses.length - place > FEW_LEFT) return;
  fetching = true;
  const [known, wasEmpty] = [new Set(clauses.map(({ key }) => key)), !clauses[place]];
  const more = await ask(`clauses?beyond=${clauses.length - answered}`).then((response) => response.json(), () => ({ clauses: [] }));
  clauses.push(...more.clauses.filter(({ key }) => !known.has(key)));
  fetching = false;
  if (wasEmpty) setTimeout(drawClause);
}

function startSending() {
  sending ??= send().finally(() => {
    sending = null;
    if (unsaved.length && byId("problem").hidden) startSending();
  });
}

function step(by) {
  place += by;
  drawClause();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const clause = clauses[place];
  if (!clause) return;
  const topic = byId("topic").value === "" ? null : Number(byId("topic").value);
  answered += !clause.answer;
  unsaved.push((clause.answer = { key: clause.key, topic, tone: clause.tone && form.elements.tone.value }));
  startSending();
  step(1);
});
form.addEventListener("keydown", (event) => {
  const tone = ["praise", "criticism", "neither"][event.key - 1];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && !event.target.matches("button")) form.requestSubmit();
  else if (tone) form.elements.tone.value = tone;
  else if (event.key === "0") byId("topic").value = "";
  else return;
  event.preventDefault();
});
byId("skip").addEventListener("click", () => (step(1), fetchMore()));
byId("previous").addEventListener("click", () => step(-1));
byId("back").addEventListener("click", async (event) => {
  event.preventDefault();
  while (sending) await sending;
  location.href = byId("back").href;
});
addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
drawStanding(data);
drawClause();
