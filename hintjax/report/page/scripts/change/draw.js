// Draws a comparison: the waterfall, as a table whose rows open, and the score over time.
const minus = (text) => text.replaceAll("-", "−");

function shiftCell(shift, marked) {
  const text = shift && `${percent(shift.before.value)} → ${percent(shift.after.value)}`;
  return el("td.shift", {}, marked && shift.stands_out ? el("b", {}, `${text} *`) : text);
}

function quotationsOf(part, found) {
  const kind = { criticised: "Criticism", praised: "Praise", reach: "Mentions" }[part.moved];
  const quotes = part.quotes.map((quote) => el("blockquote", { dir: "auto" }, quote));
  return quotes.length > 0 && [quiet(`${kind}, `, named(found[part.quoted].name)), quotes];
}

/** The cell of one step, from `start` by `value`, with its interval about its end. `at` gives a figure's place. */
function stepCell({ start, value, interval, kind }, at) {
  const span = (one, other) => `left:${at(Math.min(one, other))}%;width:${Math.abs(at(one) - at(other))}%`;
  const colour = ["unexplained", "whole"].includes(kind) ? kind : value * unit.good > 0 ? "good" : "bad";
  return el(
    "td.step",
    { "aria-hidden": "true" },
    el("u", { style: `left:${at(0)}%` }),
    el(`i.${colour}.${kind}`, { style: span(start, start + value) }),
    interval && el("s", { style: span(start + interval.low, start + interval.high) }),
  );
}

/** `behind(part, found)` gives what people wrote about a part. */
function drawParts(found, bars, behind) {
  const kinds = found.topics.some((part) => part.criticised) ? ["criticised", "praised"] : ["reach"];
  const scored = Boolean(found.change);
  const width = 1 + 3 * scored + kinds.length;
  const shifts = (part) => kinds.map((kind) => shiftCell(part?.[kind], !scored));
  const figures = (shown, interval) => [
    el("td.part-size", {}, minus(shown)),
    el("td.quiet.range", {}, interval && minus(rangeText(interval))),
  ];

  /** A row, and the rows that it opens into. */
  function opening(name, cells, inner, cause) {
    const toggle = ({ currentTarget: button }) => {
      const open = button.ariaExpanded !== "true";
      button.ariaExpanded = open;
      for (const row of inner) row.hidden = !open;
    };
    for (const row of inner) row.hidden = true;
    const title = [named(name), cause && " *"];
    const head = inner.length ? el("button.plain", { "aria-expanded": "false", click: toggle }, title) : title;
    return [el(cause ? "tr.cause" : "tr", {}, el("th", { scope: "row" }, head), cells), ...inner];
  }

  function minor(part) {
    const own = scored && [el("td.step"), figures(withSign(part.change.value), part.change)];
    return el("tr.inner", {}, el("th", { scope: "row" }, named(part.name), part.cause && " *"), own, shifts(part));
  }

  function inside(part) {
    const written = behind(part, found);
    const said = written ? [el("tr.inner", {}, el("td.words", { colspan: width }, written))] : [];
    return [...part.subtopics.map(minor), ...said];
  }

  let rows = found.topics.map((part) => opening(part.name, shifts(part), inside(part)));
  if (scored) {
    const steps = bars.map((bar, place) => ({ ...bar, start: sum(bars.slice(0, place).map(({ value }) => value)) }));
    const { value } = found.change;
    const whole = { name: "The whole change", kind: "whole", shown: withSign(value), interval: found.change };
    steps.push({ ...whole, start: 0, value });
    const ends = steps.flatMap(({ start, value, interval }) => {
      return [0, value, interval?.low ?? 0, interval?.high ?? 0].map((end) => start + end);
    });
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    const at = (figure) => 2 + (96 * (figure - least)) / (most - least || 1);
    const others = found.topics.filter((part) => !bars.some((bar) => bar.topic === part.topic));
    rows = steps.map((step) => {
      const part = found.topics.find(({ topic }) => topic === step.topic);
      const inner = part ? inside(part) : step.kind === "others" ? others.map(minor) : [];
      const cells = [stepCell(step, at), figures(step.shown, step.interval), shifts(part)];
      return opening(step.name, cells, inner, step.kind === "cause");
    });
  }
  const side = ({ name, score }) => [named(name), scored && ` (${minus(scoreText(score))})`];
  const heads = [
    el("th", {}, "Topic"),
    scored && [el("td.step"), el("th", {}, capitalised(unit.name)), el("th.range", {}, "95% interval")],
    kinds.map((kind) => el("th.shift", {}, change.names[kind])),
  ];
  const marks = !scored || found.topics.some((part) => part.cause);
  const caption = ["From ", side(found.before), " to ", side(found.after), ".", marks && " * stands out from chance."];
  const parts = [el("caption", {}, caption), el("thead", {}, el("tr", {}, heads)), el("tbody", {}, rows)];
  fill(byId("change-parts"), el("div.scroll", {}, el(scored ? "table.waterfall" : "table", {}, parts)));
}

function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, ...children);
}

/** How many periods lie between the year 0 and this one, so that one without scores leaves a gap. */
function timeOf(name) {
  const [, year, kind, number] = name.match(/^(\d+)(?:-([QW]?)(\d+))?/);
  return number ? year * { Q: 4, W: 53, "": 12 }[kind] + Number(number) : Number(year);
}

function drawTrend(periods, picked) {
  const figure = byId("change-trend");
  figure.hidden = periods.length < 2;
  if (figure.hidden) return;
  const times = periods.map(({ name }) => timeOf(name));
  const least = Math.min(...periods.map(({ score }) => score.low));
  const most = Math.max(...periods.map(({ score }) => score.high));
  const along = (place) => (100 * (times[place] - times[0] + 0.5)) / (times.at(-1) - times[0] + 1);
  const x = (place) => `${along(place)}%`;
  const y = (value) => 150 - (126 * (value - least)) / (most - least || 1);
  const text = (attributes, content) => drawn("text", { "text-anchor": "middle", ...attributes }, content);
  let labelled = Infinity;
  const marks = [...periods.entries()].reverse().map(([place, { name, documents, score, full }]) => {
    const isPicked = picked.includes(name);
    const hasRoom = (labelled - along(place)) * innerWidth > 900 * (name.length + 2);
    if (hasRoom) labelled = along(place);
    const title = `${name}: ${scoreText(score.value)} (${rangeText(score)}), ${counted(documents, "document")}`;
    const previous = place > 0 && { x1: x(place - 1), y1: y(periods[place - 1].score.value) };
    return drawn(
      "g",
      { class: [isPicked && "picked", !full && "unfinished"].filter(Boolean).join(" ") },
      drawn("title", {}, title),
      previous && drawn("line", { class: "course", ...previous, x2: x(place), y2: y(score.value) }),
      drawn("line", { x1: x(place), x2: x(place), y1: y(score.low), y2: y(score.high) }),
      drawn("circle", { cx: x(place), cy: y(score.value), r: isPicked ? 5.5 : 3.5 }),
      (hasRoom || isPicked) && text({ x: x(place), y: y(score.high) - 7 }, minus(scoreText(score.value))),
      hasRoom && text({ x: x(place), y: 174 }, name),
    );
  });
  const unfinished = periods.some(({ full }) => !full) && " A hollow point is a period that is not over.";
  const caption = `${capitalised(unit.outcome)} over time, with 95% intervals.`;
  const chart = drawn("svg", { role: "img", "aria-label": caption, width: "100%", height: 180 }, marks);
  fill(figure, el("figcaption.quiet", {}, caption, unfinished), chart);
}
