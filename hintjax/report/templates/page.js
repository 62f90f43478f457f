// The pages are complete without this script. It adds the switches, and the link between topics and sentences.
(() => {
  if (window.hintjaxListening) return; // a notebook includes it once for each cell
  window.hintjaxListening = true;

  const LEAST_SCALE = 0.05;
  const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
  const largest = (values, least) => values.reduce((top, value) => Math.max(top, Math.abs(value)), least);
  const control = (card, name) => card.querySelector(`select[name=${name}]`);
  const push = (element, card) => Number(element.dataset.c.split(" ")[control(card, "class").selectedIndex]);

  function wordValue(word, card) {
    const view = control(card, "view").value;
    if (view === "contribution") return push(word, card);
    return Number(view === "label" ? word.dataset.label : word.dataset.topicAttention);
  }

  function shade(card) {
    const view = (card.dataset.view = control(card, "view").value);
    // Attention sums to one in each sentence, so it is scaled there; contributions compare across the document.
    for (const scope of view === "contribution" ? [card] : card.querySelectorAll(".sentence")) {
      const words = [...scope.querySelectorAll(".word[data-c]")];
      const values = words.map((word) => wordValue(word, card));
      const scale = largest(values, LEAST_SCALE);
      words.forEach((word, index) => {
        const value = values[index] / scale;
        const strength = Math.abs(value) ** (view === "contribution" ? 0.7 : 1.5);
        const colour = view !== "contribution" ? view : value > 0 ? "for" : "against";
        word.style.cssText = strength < 0.08 ? "" : `--shade:rgba(var(--${colour}),${(0.62 * strength).toFixed(2)})`;
        word.classList.toggle("against", value < -0.1);
      });
    }
    const scale = largest([...card.querySelectorAll(".sentence .push")].map((one) => push(one, card)), LEAST_SCALE);
    for (const element of card.querySelectorAll(".push")) {
      const value = push(element, card);
      element.querySelector("b").textContent = signed(value);
      const bar = element.querySelector("i");
      if (bar) {
        bar.className = value > 0 ? "for" : "against";
        bar.style.width = `${(50 * Math.abs(value)) / scale}%`;
      }
    }
    const { name, score, base } = control(card, "class").selectedOptions[0].dataset;
    card.querySelector(".chosen").textContent = name;
    card.querySelector(".sum").textContent =
      `Score ${signed(+score)} = words ${signed(score - base)} and base ${signed(+base)}.`;
  }

  function point({ target }) {
    for (const old of document.querySelectorAll(".hintjax .marked, .hintjax .pointing")) {
      old.classList.remove("marked", "pointing");
    }
    const card = target.closest?.(".hintjax .document");
    if (!card || !control(card, "view")) return;
    if (target.matches(".word[data-c]")) target.title = signed(wordValue(target, card), 3);
    const source = target.closest(".group, .sentence");
    if (!source) return;
    const fromTopic = source.matches(".group");
    card.classList.toggle("pointing", fromTopic);
    for (const other of card.querySelectorAll(fromTopic ? ".sentence" : ".group")) {
      other.classList.toggle("marked", other.dataset.topic === source.dataset.topic);
    }
  }

  document.addEventListener("change", ({ target }) => {
    const card = target.closest(".hintjax .document");
    if (card) shade(card);
  });
  document.addEventListener("mouseover", point);
  document.addEventListener("focusin", point);
})();
