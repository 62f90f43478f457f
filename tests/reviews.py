"""Made-up reviews for tests, model-written and model-labelled. Each sentence has one of four themes."""

import json

import numpy as np

from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import Row

THEMES = {
    "food": ["pizza", "pasta", "soup", "salad", "bread", "cheese"],
    "staff": ["waiter", "manager", "hostess", "bartender", "cashier", "porter"],
    "room": ["sofa", "carpet", "window", "curtain", "ceiling", "lamp"],
    "travel": ["parking", "station", "taxi", "tram", "garage", "street"],
}
OPINIONS = {"neg": ["awful", "dreadful", "poor"], "pos": ["wonderful", "lovely", "good"]}
TINY = {"model.topics": 4, "train.epochs": 2, "report.examples": 4}  # the `tiny` fixture adds the encoder
LSTM = {
    "data.vectors": "corpus",
    "model.topics": 4,
    "model.lstm_units": 8,
    "model.attention_units": 8,
    "model.node_units": 12,
    "train.batch_size": 16,
    "train.epochs": 6,
    "train.learning_rate": 0.01,
    "report.examples": 4,
}


def as_flags(settings):
    return [f"--config.{key}={value}" for key, value in settings.items()]


LSTM_FLAGS = as_flags(LSTM)


def lstm_config(variant=None, **changes):
    """A small network of the lstm recipe, or of another that is trained by the loop."""
    return update(recipe(variant), LSTM | {key.replace("__", "."): value for key, value in changes.items()})


def make_reviews(count, seed=0):
    """Texts and labels, one third negative. Only complaints about staff carry a negative word."""
    rng = np.random.default_rng(seed)
    texts, labels = [], []
    for number in range(count):
        label = "neg" if number % 3 == 0 else "pos"
        decisive = "staff" if label == "neg" else "food"
        sentences = [
            "The {} and the {} by the {} were {}.".format(*rng.choice(THEMES[decisive], 3), rng.choice(OPINIONS[label]))
        ]
        for theme in rng.choice(["room", "travel"], rng.integers(0, 4)):
            sentences.append("There was a {} and a {} with a {}.".format(*rng.choice(THEMES[theme], 3)))
        texts.append(" ".join(rng.permutation(sentences)))
        labels.append(label)
    return texts, labels


def rows_of(texts, labels=None):
    labels = labels or [None] * len(texts)
    return [Row(n, text, label, f"row {n}") for n, (text, label) in enumerate(zip(texts, labels, strict=True))]


def write_reviews(path, count, seed=0):
    rows = rows_of(*make_reviews(count, seed))
    path.write_text("".join(json.dumps({"id": f"r{r.id}", "text": r.text, "label": r.label}) + "\n" for r in rows))
    return path


def write_eraser(folder):
    """In ERASER's layout. Each rationale is the sentence that decides the label."""
    (folder / "docs").mkdir(parents=True)
    for split, seed in (("train", 1), ("val", 2), ("test", 3)):
        lines = []
        for number, (text, label) in enumerate(zip(*make_reviews(12, seed), strict=True)):
            name, first = f"{split}{number}", text.split().index("The")
            (folder / "docs" / name).write_text(text)
            evidence = {"docid": name, "start_token": first, "end_token": first + 10}
            lines.append(json.dumps({"annotation_id": name, "classification": label, "evidences": [[evidence]]}))
        (folder / f"{split}.jsonl").write_text("\n".join(lines))
    return folder


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def assert_adds_up(record):
    for name, score in record["scores"].items():
        for sentence in record["sentences"]:
            words = sum(word["contribution"][name] for word in sentence["words"])
            np.testing.assert_allclose(words, sentence["contribution"][name], atol=1e-4)
            if "mentions" in sentence:
                _assert_mentions_add_up(sentence, name)
        for level in ("sentences", "topics"):
            parts = sum(part["contribution"][name] for part in record[level])
            np.testing.assert_allclose(parts + record["base"][name], score, atol=1e-4)


def _assert_mentions_add_up(sentence, name):
    for mention in sentence["mentions"]:
        own = [word for word in sentence["words"] if mention["start"] <= word["start"] < mention["end"]]
        words = sum(word["contribution"][name] for word in own)
        np.testing.assert_allclose(words, mention["contribution"][name], atol=1e-4)
    mentions = sum(mention["contribution"][name] for mention in sentence["mentions"])
    np.testing.assert_allclose(mentions, sentence["contribution"][name], atol=1e-4)
