// Follows the run, and opens its result.
function inMinutes(seconds) {
  if (seconds === undefined) return "";
  const left = seconds < 50 ? counted(10 * Math.ceil(seconds / 10), "second") : counted(Math.round(seconds / 60), "minute");
  return `about ${left} left in this step`;
}

async function poll() {
  try {
    const { state, stage, share, seconds } = await (await ask("status")).json();
    if (!["starting", "running"].includes(state)) return location.reload();
    if (byId("stage").textContent !== stage) fill(byId("stage"), stage);
    fill(byId("left"), inMinutes(seconds));
    if (share) byId("progress").value = share;
    else byId("progress").removeAttribute("value");
  } catch (error) {
    fill(byId("stage"), `${error.message} The run goes on without it.`);
  }
  setTimeout(poll, 500);
}
poll();
