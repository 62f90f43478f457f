// Talking to the app.

/** The response, or an error whose message is for the reader. It is `stale` if the topics were changed elsewhere. */
async function ask(address, body) {
  const headers = { Accept: "application/json", ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(address, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) }).catch(
    () => {
      throw new Error("The app is not running. Start it again, and open the new address. What it confirmed is saved.");
    },
  );
  if (response.ok) return response;
  const { error, stale } = await response.json().catch(() => ({ error: "The app refused that." }));
  throw Object.assign(new Error(error), { stale });
}

/** A file that is too large is refused here, before it is sent. */
document.addEventListener(
  "change",
  ({ target }) => {
    if (target.type !== "file") return;
    const most = Number(target.dataset.most);
    const message = `This file is larger than ${most / 2 ** 20} MB. Split it, or delete the columns you do not need.`;
    target.setCustomValidity(target.files[0]?.size >= most ? message : "");
    target.reportValidity();
  },
  true,
);
