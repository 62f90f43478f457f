// A chart as a picture to save, with its title and caption.

function linesOf(context, text, { width, size, weight = 400 }) {
  context.font = `${weight} ${size}px ${FONT}`;
  const lines = [""];
  for (const word of text.match(/[\u3000-\u9fff]|[^\s\u3000-\u9fff]+\s*|\s+/g) ?? []) {
    if (lines.at(-1) && context.measureText(lines.at(-1) + word.trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/** With the space after it. */
const heightOf = (context, text, pen) => 1.4 * pen.size * (linesOf(context, text, pen).length + 0.5);

/** Writes `text` in lines of at most the pen's `width`, and returns where the next paragraph may start. */
function write(context, text, pen) {
  Object.assign(context, { fillStyle: pen.colour, textBaseline: "top" });
  linesOf(context, text, pen).forEach((line, number) => context.fillText(line, pen.x, pen.y + 1.4 * pen.size * number));
  return pen.y + heightOf(context, text, pen);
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
  const footer = (text, room) => {
    const small = { ...pen, width: room, size: 12, colour: palette.quiet };
    const y = tall - 16 - heightOf(context, text, small);
    write(context, text, { ...small, y });
    return y;
  };
  if (sentences?.length) {
    const [column, bottom] = [{ ...pen, width: 420 }, footer(footnote, 420)];
    const fits = (size) => pen.y + sum(sentences.map((one) => heightOf(context, one, { ...column, size }))) <= bottom;
    const size = [18, 17, 16, 15, 14, 13, 12].find(fits) ?? 11;
    sentences.reduce((y, sentence) => write(context, sentence, { ...column, y, size }), pen.y);
    Object.assign(pen, { x: 500, width: width - 540 });
  }
  const top = write(context, title, { ...pen, size: 16, weight: 700 });
  const canvas = el("canvas", { width: pen.width, height: Math.floor(footer(caption, pen.width) - top - 12) });
  const chart = new Chart(canvas, make(palette, pen.width));
  context.drawImage(canvas, pen.x, top, chart.width, chart.height);
  chart.destroy();
  const name = title.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  picture.toBlob((blob) => el("a", { href: URL.createObjectURL(blob), download: `${name}.png` }).click());
}
