// The report's toolbar: its windows, what the last edit said, and downloads.
const SAID = `said ${location.pathname}`;

function notify(message, canUndo = false) {
  byId("notice").hidden = false;
  byId("notice-undo").hidden = !canUndo;
  fill(byId("notice").firstElementChild, message);
}

/** Does `work`, and shows any error in the form, which keeps what was entered. */
async function attempt(form, work) {
  const alert = form?.querySelector("[role=alert]");
  if (document.body.matches(".busy")) return;
  document.body.classList.add("busy");
  if (alert) alert.hidden = true;
  try {
    await work();
  } catch (error) {
    const again = error.stale && el("button.plain", { type: "button", click: () => location.reload() }, "Show them");
    if (alert) fill(alert, error.message, " ", again).hidden = false;
    else notify([error.message, " ", again]);
  }
  document.body.classList.remove("busy");
}

function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, () => work(form.elements));
  });
}

/** Saves an edit, and shows the report under it. The address holds the view, so that stays. */
async function save(address, edit) {
  const { said, version, renamed } = await (await ask(address, { ...edit, version: byId("app").dataset.version })).json();
  if (renamed) {
    byId("app").dataset.version = version;
    Object.assign(byId("undo"), { disabled: false, title: said[0] });
    showNames(renamed);
    return notify(said.join("\n"), true);
  }
  sessionStorage.setItem(SAID, JSON.stringify({ said, canUndo: !edit.undo && !said[0].startsWith("Nothing") }));
  location.reload();
  await new Promise(() => {}); // so that the page stays busy
}

for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => byId(button.dataset.opens).showModal());
}
for (const button of document.querySelectorAll("[data-closes]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
byId("notice-close").addEventListener("click", () => (byId("notice").hidden = true));
byId("seen")?.addEventListener("click", () => attempt(null, () => ask("seen", {}).then(() => byId("news").remove())));

onSubmit(byId("download").querySelector("form"), async ({ kind, quotes }) => {
  const sides = { by: byId("change")?.dataset.by, before: byId("change-before")?.value, after: byId("change-after")?.value };
  const query = { kind: kind.value, quotes: quotes.value, ...(kind.value.startsWith("change") && sides) };
  const response = await ask(`download?${new URLSearchParams(query)}`);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: decodeURIComponent(response.headers.get("X-Name")) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  byId("download").close();
});

if (sessionStorage.getItem(SAID)) {
  const { said, canUndo } = JSON.parse(sessionStorage.getItem(SAID));
  sessionStorage.removeItem(SAID);
  notify(said.join("\n"), canUndo);
}
