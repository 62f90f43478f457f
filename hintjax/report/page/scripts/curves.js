// The line charts of learning curves and of measures. Colours are Okabe and Ito's, each with a dash of its own.
const STROKES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"];
const DASHES = [[], [6, 2], [2, 2], [8, 2, 2, 2]];

function curveChart({ lines, axis: across, percent: inPercent }, order, palette) {
  const datasets = Object.entries(lines).map(([name, points]) => {
    const place = Math.max(order.indexOf(name), 0);
    return {
      label: name.replaceAll("_", " "),
      data: points.map(([x, y]) => ({ x, y })),
      borderColor: STROKES[place % STROKES.length],
      backgroundColor: "transparent",
      borderDash: DASHES[place % DASHES.length],
      borderWidth: 2,
      pointRadius: points.length > 40 ? 0 : 2,
    };
  });
  const ticks = { maxTicksLimit: 6, format: inPercent ? { style: "percent", maximumFractionDigits: 1 } : {} };
  const legend = { display: datasets.length > 1, position: "bottom", labels: { color: palette.ink, boxHeight: 0 } };
  return {
    type: "line",
    data: { datasets },
    options: {
      scales: { x: axis(palette, { type: "linear", title: across }), y: axis(palette, { ticks }) },
      plugins: { legend },
    },
  };
}

for (const figure of document.querySelectorAll("figure[data-curve]")) {
  const curve = JSON.parse(figure.dataset.curve);
  const order = JSON.parse(figure.parentElement.dataset.order);
  const height = order.length ? 300 : 170;
  const draw = () => plot(figure, { title: curve.title, height, make: (palette) => curveChart(curve, order, palette) });
  const folded = figure.closest("details");
  if (folded) folded.addEventListener("toggle", draw);
  else draw();
}
