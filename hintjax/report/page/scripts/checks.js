// The documents under the model's quality: the labels to look at again, and the examples word by word.
const DOUBTFUL = 5;

function drawDoubtful() {
  const wrong = texts.filter((row) => row.marks & MARKS.wrong).sort((a, b) => b.doubt - a.doubt);
  fill(
    byId("doubtful"),
    wrong.slice(0, DOUBTFUL).map((row) => listItem({ row, sentence: keySentence(row) })),
  );
}

function drawExample(place) {
  const total = data.examples.length;
  fill(byId("example"), documentCard(texts.find((row) => row.row === data.examples[place])));
  fill(byId("example-number"), `${place + 1} of ${total}`);
  byId("previous").onclick = () => drawExample((place + total - 1) % total);
  byId("next").onclick = () => drawExample((place + 1) % total);
}

if (byId("doubtful")) follow([], drawDoubtful);
if (byId("example")) follow([], () => drawExample(0));
