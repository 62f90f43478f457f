// Chart.js in the page's colours: on the screen, on paper, and as a picture to save.
const FONT = getComputedStyle(document.querySelector("main")).fontFamily;
const COLOURS = ["ink", "quiet", "line", "card", "for", "against", "neutral"];
const plots = new Map(); // by canvas, the function that makes its chart's config
let printing = false;

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, locale: "en" });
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
  return { border: { display: false }, grid: { color: palette.line, drawTicks: false }, ...more, ticks: { padding: 8, ...ticks }, title };
}

/** Draws a horizontal bar's interval from its dataset's `estimates`, and writes its `notes` beyond that. */
const whiskers = {
  id: "whiskers",
  afterDatasetsDraw({ ctx, data: { datasets }, scales: { x }, chartArea }, _, { palette }) {
    const across = (value) => Math.min(Math.max(x.getPixelForValue(value), chartArea.left), chartArea.right);
    ctx.save();
    Object.assign(ctx, { strokeStyle: palette.ink, fillStyle: palette.ink, font: `12px ${FONT}`, textBaseline: "middle" });
    datasets.forEach(({ estimates, notes, leftward }, number) => {
      x.chart.getDatasetMeta(number).data.forEach(({ y }, place) => {
        if (!estimates[place]) return;
        const [low, high] = [across(estimates[place].low), across(estimates[place].high)];
        if (high - low > 1) ctx.stroke(new Path2D(`M${low} ${y - 3}v6m0 -3H${high}m0 -3v6`));
        const left = leftward ?? estimates[place].value < 0;
        ctx.textAlign = left ? "right" : "left";
        ctx.fillText(notes[place], left ? low - 5 : high + 5, y + 0.5);
      });
    });
    ctx.restore();
  },
};

/** The config of horizontal bars with whiskers. `room` is the share of the axis kept for the notes at each end. */
function barChart({ palette, width, labels, datasets, range, room, title, tick, describe, choose }) {
  const narrow = width < 480;
  const span = (range[1] - range[0] || 1) * room;
  const zero = ({ tick: { value } }) => (value === 0 ? palette.quiet : palette.line);
  const names = { color: palette.ink, autoSkip: false, font: { size: 13 } };
  if (narrow && datasets.length > 1) Object.assign(names, { mirror: true, labelOffset: -17, padding: 0, z: 1 });
  const letters = names.mirror ? 44 : Math.floor(width / 21);
  return {
    type: "bar",
    data: {
      labels: labels.map((label) => shortened(label, letters)),
      datasets: datasets.map((one) => ({
        data: one.estimates.map((estimate) => estimate?.value ?? null),
        maxBarThickness: names.mirror ? 13 : 20,
        borderRadius: 2,
        grouped: false,
        ...one,
      })),
    },
    plugins: [whiskers],
    options: {
      indexAxis: "y",
      ...clickable(choose),
      scales: {
        x: axis(palette, {
          min: range[0] < 0 ? range[0] - span : 0,
          max: range[1] > 0 || range[0] === 0 ? range[1] + span : 0,
          title,
          grid: { color: zero, drawTicks: false },
          ticks: { callback: tick, includeBounds: false, maxTicksLimit: 7, maxRotation: 0 },
        }),
        y: axis(palette, { grid: { display: false }, ticks: names }),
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
  const config = plots.get(canvas)(printing ? paperPalette() : paletteOf(canvas), width);
  config.options.devicePixelRatio = Math.max(devicePixelRatio, 2);
  new Chart(canvas, config);
}

const redrawAll = () => [...plots.keys()].forEach(redraw);

/** Fills a `figure` that is in the page. `make(palette, width)` gives the chart's config. */
function plot(figure, { title, caption, height, make, tools, beside }) {
  const canvas = el("canvas", { role: "img", "aria-label": `Chart: ${title}. ${caption ?? ""}` });
  const click = () => savePicture({ title, caption, height, make, ...beside });
  const save = el("button.plain.save", { click }, beside ? "Save as a slide" : "Save picture");
  fill(
    figure,
    el("figcaption", {}, el("b", {}, title), tools, save),
    el("div.plot", { style: `--height:${height}px` }, canvas),
    caption && el("p.caption", {}, caption),
  );
  for (const old of plots.keys()) if (!old.isConnected) redraw(old);
  plots.set(canvas, make);
  redraw(canvas);
}

/** Writes `text` in lines of at most `width`, and returns where the next paragraph may start. */
function write(context, text, { x, y, width, size, colour, weight = 400 }) {
  Object.assign(context, { font: `${weight} ${size}px ${FONT}`, fillStyle: colour, textBaseline: "top" });
  const lines = [""];
  for (const word of text.match(/[\u3000-\u9fff]|[^\s\u3000-\u9fff]+\s*|\s+/g) ?? []) {
    if (lines.at(-1) && context.measureText(lines.at(-1) + word.trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  lines.forEach((line, number) => context.fillText(line, x, y + 1.4 * size * number));
  return y + 1.4 * size * (lines.length + 0.5);
}

/** On white, whatever the screen's colours. With a `headline` and `sentences` it is a slide of 16 by 9. */
function savePicture({ title, caption = "", height, make, headline, sentences }) {
  const palette = paperPalette();
  const [width, tall] = headline ? [1280, 720] : [800, height + 160];
  const picture = el("canvas", { width: 2 * width, height: 2 * tall });
  const context = picture.getContext("2d");
  context.scale(2, 2);
  context.fillStyle = palette.card;
  context.fillRect(0, 0, width, tall);
  const pen = { x: 40, y: 28, width: width - 80, colour: palette.ink };
  if (headline) pen.y = write(context, headline, { ...pen, y: 40, size: 30, weight: 700 }) + 4;
  if (sentences?.length) {
    const size = sentences.join("").length > 750 ? 15 : 17;
    sentences.reduce((y, sentence) => write(context, sentence, { ...pen, y, width: 420, size }), pen.y);
    Object.assign(pen, { x: 500, width: width - 540 });
  }
  const top = write(context, title, { ...pen, size: 16, weight: 700 });
  const canvas = el("canvas", { width: pen.width, height: Math.floor(tall - top - 76) });
  const config = make(palette, pen.width);
  const chart = new Chart(canvas, { ...config, options: { ...config.options, responsive: false, devicePixelRatio: 2 } });
  context.drawImage(canvas, pen.x, top, chart.width, chart.height);
  chart.destroy();
  write(context, caption, { ...pen, y: tall - 64, size: 12, colour: palette.quiet });
  const name = title.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  picture.toBlob((blob) => el("a", { href: URL.createObjectURL(blob), download: `${name}.png` }).click());
}

matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", redrawAll);
for (const [event, now] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    printing = now;
    document.body.classList.toggle("printing", now);
    redrawAll();
  });
}
