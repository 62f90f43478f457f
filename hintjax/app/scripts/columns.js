// Each choice is saved at once, and the form is drawn again with what follows from it.
const form = byId("choices");
let saving = Promise.resolve();
let waiting = 0;

async function refresh() {
  if (--waiting) return; // a later choice will send this one too
  const response = await fetch(location.href, { method: "POST", body: new FormData(form) });
  const drawn = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("choices");
  if (waiting) return;
  if (!drawn) return location.reload();
  const focused = document.activeElement.id;
  form.replaceChildren(...drawn.children);
  form.removeAttribute("aria-busy");
  byId(focused)?.focus({ preventScroll: true });
}

form.addEventListener("change", () => {
  if (!form.checkValidity()) return;
  waiting += 1;
  form.setAttribute("aria-busy", "true");
  saving = saving.then(refresh).catch(() => form.removeAttribute("aria-busy"));
});
form.addEventListener("submit", () => (waiting += 1));
