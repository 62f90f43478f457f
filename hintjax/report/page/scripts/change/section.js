// The report's section. The pair that the reader picks is in the address.
function pickedPair() {
  const cut = change.cuts.find(({ by }) => by === state.change) ?? change.cuts[0];
  const places = [state.before, state.after].map((name) => cut.groups.findIndex((group) => group.name === name));
  return [cut, ...(places.includes(-1) || places[0] === places[1] ? cut.first : places)];
}

/** Links to the clauses of the kind that moved, on each side, where the page holds them. */
function mentionLinks(cut) {
  const facet = data.facets.findIndex(({ name, values }) => {
    return name === cut.column && cut.groups.some((group) => values.includes(group.name));
  });
  return (part, found) => {
    if (!texts.length || data.totals || facet < 0) return null;
    const tone = part.moved === "praised" ? "praise" : "criticism";
    const links = [found.before, found.after].flatMap(({ name }) => {
      const place = data.facets[facet].values.indexOf(name);
      const changes = { ...withoutFilters(), topic: part.topic, tone, [groupKey(facet)]: String(place) };
      return place < 0 ? [] : [link(changes, "documents", {}, named(name), " →")];
    });
    return links.length > 0 && [`Read the ${tone}: `, links.map((one) => [one, " "])];
  };
}

function drawPicker(cut, first, second) {
  const names = cut.groups.map(({ name }) => name);
  const [before, after] = [names[first], names[second]];
  const menu = (id, label, pairs, value, changes) => {
    const choose = ({ target }) => {
      go({ change: cut.by, before, after, ...changes(target.value) });
      byId(id).focus({ preventScroll: true });
    };
    return el("label", {}, label, el("select", { id, change: choose }, options(pairs, value)));
  };
  const [columns, groups] = [change.cuts.map(({ by }) => [by, by.replace(":", ": ")]), names.map((name) => [name, name])];
  const anew = (by) => ({ change: by, before: null, after: null });
  fill(
    byId("change-pair"),
    columns.length > 1 && menu("change-by", "Compare by", columns, cut.by, anew),
    menu("change-before", "From", groups, before, (name) => ({ before: name, after: name === after ? before : after })),
    menu("change-after", "to", groups, after, (name) => ({ after: name, before: name === before ? after : before })),
  );
}

follow(["change", "before", "after"], () => {
  const [cut, first, second] = pickedPair();
  const found = compared(cut, first, second);
  const { headline, sentences, notes } = worded(found);
  byId("change").dataset.by = cut.by;
  drawPicker(cut, first, second);
  fill(byId("change-headline"), headline);
  fill(byId("change-findings"), sentences.map((sentence) => el("li", {}, sentence)));
  fill(byId("change-notes"), notes.join(" "));
  drawTrend(cut.trend, [found.before.name, found.after.name]);
  drawParts(found, waterfall(found), mentionLinks(cut));
});
