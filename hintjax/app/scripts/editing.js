// Edits that are made in the report itself.
function showEdit({ merge, rename, move }) {
  byId("save").disabled = !(merge.length || rename.length || move.length);
  byId("split").disabled = picked.size !== 1;
}

/** A rename moves no figure, so the page need not be fetched again. */
function showNames({ names, headline, sentences, changes }) {
  for (const [id, name] of names) topicsById.get(id).name = name;
  const [first] = picked.keys();
  data.changes = changes;
  fill(document.querySelector("h1"), headline);
  fill(byId("findings"), sentences.map((sentence) => el("li", {}, sentence)));
  picked.clear();
  drawEditor();
  enter(location.hash, true);
  byId("table").querySelector(`[data-topic="${first.id}"] input`)?.focus({ preventScroll: true });
}

const pickedIds = () => [...picked.keys()].map((topic) => topic.id);
onSubmit(byId("editing"), () => save("edit", chosenEdit()));
for (const kind of ["split", "hide"]) {
  byId(kind).addEventListener("click", () => attempt(byId("editing"), () => save("edit", { [kind]: pickedIds() })));
}
for (const id of ["undo", "notice-undo"]) {
  byId(id).addEventListener("click", () => attempt(null, () => save("edit", { undo: true })));
}

const addTopic = (name, examples) => save("edit", { add: [[name, examples.split("\n")]] });
onSubmit(byId("new-topic").querySelector("form"), ({ topic, examples }) => addTopic(topic.value, examples.value));
for (const button of document.querySelectorAll("[data-adopts]")) {
  button.addEventListener("click", () => attempt(null, () => addTopic(button.dataset.adopts, button.dataset.examples)));
}

const correction = byId("correction").querySelector("form");

function openCorrection(row, mention) {
  const { topic, tone } = correction.elements;
  const [before, clause, after] = partsOf({ row, sentence: row.mentions[mention][0], mention });
  fill(correction.querySelector(".clause"), before, el("mark", {}, clause), after);
  const choices = topicsAt(0).flatMap((one) => [one, ...subtopicsOf(one)].map(({ id }) => [id, fullName(id)]));
  fill(topic, options([...choices, [NO_TOPIC, "No topic"]], row.topics[mention]));
  tone.value = TONE_NAMES[row.tones?.[mention]] ?? "neither";
  tone.closest("label").hidden = !row.tones;
  correction.dataset.mention = row.first + mention;
  byId("correction").showModal();
}

besideMentions.push((row, mention) => {
  const click = (event) => {
    event.stopPropagation();
    openCorrection(row, mention);
  };
  const label = "Correct this clause";
  return "first" in row && el("button.correct.screen", { click, "aria-label": label, title: label });
});
onSubmit(correction, ({ topic, tone }) => {
  const answer = { mention: Number(correction.dataset.mention), tone: !tone.closest("label").hidden && tone.value };
  return save("answers", { answers: [{ ...answer, topic: Number(topic.value) === NO_TOPIC ? null : Number(topic.value) }] });
});
