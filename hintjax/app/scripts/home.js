// A file that is chosen, or dropped anywhere on the page, is opened at once.
byId("file").addEventListener("change", () => byId("upload").requestSubmit());
addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("drop").classList.add("over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("over");
  byId("file").files = event.dataTransfer.files;
  const isOne = event.dataTransfer.files.length === 1;
  if (isOne) return byId("file").dispatchEvent(new Event("change", { bubbles: true }));
  byId("file").setCustomValidity("Drop one file. You can add the others to its analysis afterwards.");
  byId("file").reportValidity();
});
byId("upload").addEventListener("submit", () => fill(byId("drop").querySelector("b"), "Reading the file…"));
