// A chart as a picture to save, with its title and caption.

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
function savePicture({ title, caption = "", height, make, headline, sentences, footnote }) {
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
    const end = sentences.reduce((y, sentence) => write(context, sentence, { ...pen, y, width: 420, size }), pen.y);
    write(context, footnote, { ...pen, y: Math.max(end, tall - 64), width: 420, size: 12, colour: palette.quiet });
    Object.assign(pen, { x: 500, width: width - 540 });
  }
  const top = write(context, title, { ...pen, size: 16, weight: 700 });
  const canvas = el("canvas", { width: pen.width, height: Math.floor(tall - top - 76) });
  const chart = new Chart(canvas, make(palette, pen.width));
  context.drawImage(canvas, pen.x, top, chart.width, chart.height);
  chart.destroy();
  write(context, caption, { ...pen, y: tall - 64, size: 12, colour: palette.quiet });
  const name = title.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  picture.toBlob((blob) => el("a", { href: URL.createObjectURL(blob), download: `${name}.png` }).click());
}
