// Choosing topics to rename, merge or move. The page supplies `showEdit`, which says what becomes of the choice.
const picked = new Map(); // by topic, its new name
const moved = new Map(); // by sub-topic, the id of its new topic

const isMerging = () => picked.size > 1 && byId("merge").checked;

function chosenEdit() {
  const topics = [...picked.keys()];
  const edit = { merge: isMerging() ? [topics.map((topic) => topic.id)] : [], rename: [], move: [] };
  for (const topic of isMerging() ? topics.slice(0, 1) : topics) {
    const name = picked.get(topic).trim();
    if (name && name !== topic.name) edit.rename.push([topic.id, name]);
    if ((moved.get(topic) ?? topic.parent) !== topic.parent) edit.move.push([topic.id, moved.get(topic)]);
  }
  return edit;
}

function parentMenu(topic) {
  const change = ({ target }) => {
    moved.set(topic, Number(target.value));
    showEdit(chosenEdit());
  };
  const parents = options(
    [...topicsAt(0).map(({ id, name }) => [id, name]), [topic.id, "(a topic of its own)"]],
    moved.get(topic) ?? topic.parent,
  );
  return el("label", {}, "File it under", el("select", { name: "parent", change }, parents));
}

function drawEditor() {
  const topics = [...picked.keys()];
  const field = (topic, title) => {
    const input = ({ target }) => {
      picked.set(topic, target.value);
      showEdit(chosenEdit());
    };
    const name = el("input", { type: "text", name: "name", dir: "auto", value: picked.get(topic), input });
    return [el("label", {}, named(title), name), topic.parent !== null && parentMenu(topic)];
  };
  const together = `Name for ${topics.map((topic) => `“${topic.name}”`).join(" + ")}`;
  const apart = (topic) => field(topic, `New name for “${topic.name}”`);
  fill(byId("names"), isMerging() ? field(topics[0], together) : topics.map(apart));
  byId("merge").parentElement.hidden = picked.size < 2;
  byId("editor").hidden = !picked.size;
  showEdit(chosenEdit());
}

function editBox(topic) {
  const change = ({ target }) => {
    if (target.checked) picked.set(topic, topic.name);
    else picked.delete(topic);
    drawEditor();
    const covered = target.getBoundingClientRect().bottom > byId("editor").getBoundingClientRect().top - 60;
    if (picked.size && covered) target.scrollIntoView({ block: "center" });
  };
  return el("input", {
    type: "checkbox",
    "aria-label": `Edit ${topic.name}`,
    checked: picked.has(topic),
    change,
  });
}

byId("merge").addEventListener("change", drawEditor);
byId("cancel").addEventListener("click", () => {
  picked.clear();
  moved.clear();
  drawEditor();
  drawTable();
});
