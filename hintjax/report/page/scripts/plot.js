// Chart.js in the page's colours: on the screen and on paper.
const FONT = getComputedStyle(document.querySelector("main")).fontFamily;
const COLOURS = ["ink", "quiet", "line", "card", "for", "against", "neutral"];
const plots = new Map(); // by canvas, the function that makes its chart's config
const NAME_SIZE = 13;
const TICK_ROOM = 20; // pixels for the half of a tick's label that passes the end of its axis
const ruler = el("canvas").getContext("2d");
let printing = false;

// A chart is laid out for its width, so it is drawn afresh when that changes. Twice the pixels keep it sharp on paper.
Object.assign(Chart.defaults, { animation: false, responsive: false, locale: "en" });
Chart.defaults.devicePixelRatio = Math.max(devicePixelRatio, 2);
Object.assign(Chart.defaults.font, { family: FONT, size: 12 });
Chart.defaults.plugins.legend.display = false;

function paletteOf(element) {
  const style = getComputedStyle(element);
  const colourOf = (value) => (value.startsWith("#") ? value : `rgb(${value})`);
  return Object.fromEntries(COLOURS.map((name) => [name, colourOf(style.getPropertyValue(`--${name}`).trim())]));
}

const paperPalette = () => paletteOf(byId("paper"));
const faded = (colour, opacity) => Chart.helpers.color(colour).alpha(opacity).rgbString();

function axis(palette, more = {}) {
  const ticks = { color: palette.quiet, ...more.ticks };
  const title = { display: Boolean(more.title), text: more.title, color: palette.quiet };
  return {
    border: { display: false },
    grid: { color: palette.line, drawTicks: false },
    ...more,
    ticks: { padding: 8, ...ticks },
    title,
  };
}

/** Draws a horizontal bar's interval from its dataset's `estimates`, and writes its `notes` beyond that. */
const whiskers = {
  id: "whiskers",
  afterDatasetsDraw({ ctx, data: { datasets }, scales: { x }, chartArea }, _, { palette }) {
    const across = (value) => Math.min(Math.max(x.getPixelForValue(value), chartArea.left), chartArea.right);
    ctx.save();
    Object.assign(ctx, { strokeStyle: palette.ink, textAlign: "left", font: `12px ${FONT}`, textBaseline: "middle" });
    datasets.forEach(({ estimates, notes, leftward }, number) => {
      x.chart.getDatasetMeta(number).data.forEach(({ y }, place) => {
        if (!estimates[place]) return;
        const [low, high] = [across(estimates[place].low), across(estimates[place].high)];
        if (high - low > 1) ctx.stroke(new Path2D(`M${low} ${y - 3}v6m0 -3H${high}m0 -3v6`));
        const left = leftward ?? estimates[place].value < 0;
        const { width } = ctx.measureText(notes[place]);
        const start = Math.min(Math.max(left ? low - 5 - width : high + 5, chartArea.left), chartArea.right - width);
        ctx.fillStyle = palette.card; // or a grid line would run through the note
        ctx.fillRect(start, y - 7, width, 14);
        ctx.fillStyle = palette.ink;
        ctx.fillText(notes[place], start, y + 0.5);
      });
    });
    ctx.restore();
  },
};

function textWidth(text, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

function fitted(text, width) {
  let letters = Math.min([...text].length, 80);
  while (letters > 3 && textWidth(shortened(text, letters), NAME_SIZE) > width) letters--;
  return shortened(text, letters);
}

/** The ends of an axis that holds `range`, with room for a note so many pixels wide at the right, and perhaps the left. */
function padded([low, high], width, note, hasLeftNotes) {
  const sides = [low < 0 && hasLeftNotes, high > 0 || !hasLeftNotes];
  const room = ((high - low || 1) * note) / Math.max(width - sum(sides) * note, 40);
  return { min: low - (sides[0] ? room : low < 0 ? room / 8 : 0), max: high + (sides[1] ? room : room / 8) };
}

/**
 * The config of horizontal bars with whiskers. Charts of one width, `range`, `names` and `note` have one scale:
 * the last two are the pixels kept for the names, where 0 puts them above their bars, and for a note.
 */
function barChart({ palette, width, labels, datasets, range, names, note, title, tick, describe, choose }) {
  const zero = (context) => (context.tick?.value === 0 ? palette.quiet : palette.line);
  const above = names ? {} : { mirror: true, labelOffset: -17, padding: 0, z: 1, showLabelBackdrop: true };
  const ticks = {
    color: palette.ink,
    backdropColor: palette.card,
    autoSkip: false,
    font: { size: NAME_SIZE },
    ...above,
  };
  const bars = { maxBarThickness: names ? 20 : 13, borderRadius: 2, grouped: false };
  const valuesOf = ({ estimates }) => estimates.map((estimate) => estimate?.value ?? null);
  return {
    type: "bar",
    data: {
      labels: labels.map((label) => fitted(label, (names || width - 2 * TICK_ROOM) - 18)),
      datasets: datasets.map((one) => ({ data: valuesOf(one), ...bars, ...one })),
    },
    plugins: [whiskers],
    options: {
      indexAxis: "y",
      layout: { padding: { top: names ? 0 : 8, left: names ? 0 : TICK_ROOM, right: TICK_ROOM } },
      ...clickable(choose),
      scales: {
        x: axis(palette, {
          ...padded(
            range,
            width - (names || TICK_ROOM) - TICK_ROOM,
            note,
            datasets.some((one) => one.leftward !== false),
          ),
          title,
          grid: { color: zero, drawTicks: false },
          ticks: { callback: tick, includeBounds: false, maxTicksLimit: width < 480 ? 6 : 9, maxRotation: 0 },
          afterFit: (scale) => Object.assign(scale, { paddingLeft: 0, paddingRight: 0 }),
        }),
        y: axis(palette, { grid: { display: false }, ticks, afterFit: (scale) => (scale.width = names) }),
      },
      plugins: { whiskers: { palette }, tooltip: tooltip(labels, describe) },
    },
  };
}

function tooltip(labels, describe) {
  const title = ([{ dataIndex }]) => labels[dataIndex];
  return { displayColors: false, callbacks: { title, label: (item) => describe(item.dataIndex, item.datasetIndex) } };
}

function clickable(choose) {
  return {
    // Choosing redraws this very chart, so it waits until Chart.js has finished with the click.
    onClick: (_, [mark]) => mark && setTimeout(choose, 0, mark.index, mark.datasetIndex),
    onHover: ({ native }, marks) => (native.target.style.cursor = marks.length ? "pointer" : ""),
  };
}

function redraw(canvas) {
  Chart.getChart(canvas)?.destroy();
  if (!canvas.isConnected) return plots.delete(canvas);
  const width = canvas.parentElement.clientWidth;
  if (!width) return;
  Object.assign(canvas, { width, height: canvas.parentElement.clientHeight });
  new Chart(canvas, plots.get(canvas)(printing ? paperPalette() : paletteOf(canvas), width));
}

const redrawAll = () => [...plots.keys()].forEach(redraw);

/**
 * Fills a `figure` that is in the page. `make(palette, width)` gives the chart's config.
 * A saved picture must stand alone, so it has the `title` and `caption` in full even where the page has a `brief` one.
 */
function plot(figure, { title, caption, brief, height, make, tools, beside }) {
  const canvas = el("canvas", { role: "img", "aria-label": `Chart: ${title}. ${caption ?? ""}` });
  const click = () => savePicture({ title, caption, height, make, ...beside });
  const save = el("button.plain.save", { click }, beside ? "Save as a slide" : "Save picture");
  fill(
    figure,
    el("figcaption", {}, el("b", {}, brief ?? title), tools, save),
    el("div.plot", { style: `--height:${height}px` }, canvas),
    caption && !brief && el("p.caption", {}, caption),
  );
  for (const old of plots.keys()) if (!old.isConnected) redraw(old);
  plots.set(canvas, make);
  redraw(canvas);
}

let drawnWidth = document.documentElement.clientWidth;
addEventListener("resize", () => {
  if (printing || drawnWidth === document.documentElement.clientWidth) return;
  drawnWidth = document.documentElement.clientWidth;
  redrawAll();
});
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", redrawAll);
for (const [event, now] of [
  ["beforeprint", true],
  ["afterprint", false],
]) {
  addEventListener(event, () => {
    printing = now;
    document.body.classList.toggle("printing", now);
    redrawAll();
  });
}
