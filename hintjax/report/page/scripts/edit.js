// Choosing topics to rename, merge or move. The page changes nothing: it writes the `hintjax edit` command that would.
const picked = new Map(); // by topic, its new name
const moved = new Map(); // by sub-topic, the id of its new topic

/** As one argument of a shell. Double quotes suit Windows too, but hold only where nothing in them is special. */
function quoted(text) {
  if (/^[\w=,./:@+-]+$/.test(text)) return text;
  if (navigator.platform.startsWith("Win")) {
    return /["$`]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`; // cmd has no single quotes
  }
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

function ownFolder() {
  const server = location.host && `//${location.host}`; // of a shared drive
  const path = location.protocol === "file:" ? server + decodeURIComponent(location.pathname) : "";
  return path.endsWith("/report.html") ? path.slice(0, -"/report.html".length).replace(/^\/(?=\w:)/, "") : "DIR";
}

const isMerging = () => picked.size > 1 && byId("merge").checked;

function writeCommand() {
  const topics = [...picked.keys()];
  const flags = isMerging() ? [`--merge=${topics.map((topic) => topic.id).join(",")}`] : [];
  for (const topic of isMerging() ? topics.slice(0, 1) : topics) {
    const name = picked.get(topic).trim();
    if (name && name !== topic.name) flags.push(`--rename=${quoted(`${topic.id}=${name}`)}`);
    if ((moved.get(topic) ?? topic.parent) !== topic.parent) flags.push(`--move=${topic.id}=${moved.get(topic)}`);
  }
  const command = ["hintjax edit", `--workdir=${quoted(byId("workdir").value || "DIR")}`, ...flags].join(" ");
  fill(byId("command"), flags.length ? command : "Type a new name, or tick another topic to merge with.");
  fill(byId("copy"), "Copy").disabled = !flags.length;
}

function parentMenu(topic) {
  const change = ({ target }) => {
    moved.set(topic, Number(target.value));
    writeCommand();
  };
  const parents = options(
    topicsAt(0).map(({ id, name }) => [id, name]),
    moved.get(topic) ?? topic.parent,
  );
  return el("label", {}, "File it under", el("select", { name: "parent", change }, parents));
}

function drawEditor() {
  const topics = [...picked.keys()];
  const field = (topic, title) => {
    const input = ({ target }) => {
      picked.set(topic, target.value);
      writeCommand();
    };
    const name = el("input", { type: "text", name: "name", dir: "auto", value: picked.get(topic), input });
    return [el("label", {}, named(title), name), topic.parent !== null && parentMenu(topic)];
  };
  const together = `Name for ${topics.map((topic) => `“${topic.name}”`).join(" + ")}`;
  const apart = (topic) => field(topic, `New name for “${topic.name}”`);
  fill(byId("names"), isMerging() ? field(topics[0], together) : topics.map(apart));
  byId("merge").parentElement.hidden = picked.size < 2;
  byId("editor").hidden = !picked.size;
  writeCommand();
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

byId("workdir").value = data.workdir ?? ownFolder();
byId("workdir").addEventListener("input", writeCommand);
byId("merge").addEventListener("change", drawEditor);
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("command"));
  const copied = await navigator.clipboard?.writeText(byId("command").textContent).then(
    () => true,
    () => false,
  );
  fill(byId("copy"), copied ? "Copied" : "Press Ctrl+C");
});
byId("cancel").addEventListener("click", () => {
  picked.clear();
  moved.clear();
  drawEditor();
  drawTable();
});
