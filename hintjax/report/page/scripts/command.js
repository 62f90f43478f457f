// The offline page changes nothing: it writes the `hintjax edit` command that would.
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

function showEdit({ merge, rename, move }) {
  const flags = [
    ...merge.map((ids) => `--merge=${ids.join(",")}`),
    ...rename.map((pair) => `--rename=${quoted(pair.join("="))}`),
    ...move.map((pair) => `--move=${pair.join("=")}`),
  ];
  const command = ["hintjax edit", `--workdir=${quoted(byId("workdir").value || "DIR")}`, ...flags].join(" ");
  fill(byId("command"), flags.length ? command : "Type a new name, or tick another topic to merge with.");
  fill(byId("copy"), "Copy").disabled = !flags.length;
}

byId("workdir").value = data.workdir ?? ownFolder();
byId("workdir").addEventListener("input", () => showEdit(chosenEdit()));
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("command"));
  const copied = await navigator.clipboard?.writeText(byId("command").textContent).then(
    () => true,
    () => false,
  );
  fill(byId("copy"), copied ? "Copied" : "Press Ctrl+C");
});
