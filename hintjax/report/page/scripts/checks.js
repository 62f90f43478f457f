// The documents under the model's quality: the labels to look at again, and the examples word by word.
const DOUBTFUL = 5;

function drawDoubtful() {
  const wrong = texts.filter((row) => row.marks & MARKS.wrong).sort((a, b) => b.doubt - a.doubt);
  fill(
    byId("doubtful"),
    wrong.slice(0, DOUBTFUL).map((row) => listItem({ row, sentence: keySentence(row) })),
  );
}

function drawExample() {
  const total = data.examples.length;
  const place = isPlace(state.example, data.examples) ? Number(state.example) : 0;
  fill(byId("example"), documentCard(texts.find((row) => row.row === data.examples[place])));
  fill(byId("example-number"), `${place + 1} of ${total}`);
  byId("previous").onclick = () => go({ example: (place + total - 1) % total }, { remember: false });
  byId("next").onclick = () => go({ example: (place + 1) % total }, { remember: false });
}

if (byId("doubtful")) follow([], drawDoubtful);
if (byId("example")) follow(["example"], drawExample);
