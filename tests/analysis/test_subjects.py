"""What the real encoders make of reviews that are model-written, on four subjects. A fifth is kept out of training."""

import copy
import itertools
import json
import re

import numpy as np
import pytest

import hintjax
from hintjax.analysis.topics.naming import name_topics
from hintjax.analysis.topics.phrases import Text
from hintjax.cli import main
from hintjax.text.vocabulary import build_vocabulary
from tests.reviews import assert_adds_up

SUBJECTS = {
    "food": ["The meal", "The chicken dish", "The breakfast", "The food", "Our dinner", "The dessert"],
    "luggage": ["The baggage claim", "The luggage handling", "The bag drop", "The luggage delivery", "The baggage"],
    "seat": ["The seat", "The legroom", "My aisle seat", "The seat width", "The seat recline"],
    "crew": ["The cabin crew", "The flight attendant", "The stewardess", "The crew", "The cabin staff"],
}
OPINIONS = {"no": ["was awful.", "was really poor.", "let us down."], "yes": ["was great.", "was fine.", "pleased us."]}
VERDICTS = {
    "no": ["Never again!", "Avoid them.", "Not recommended.", "A huge disappointment.", "What a disgrace."],
    "yes": ["Highly recommended!", "We will be back.", "Loved it.", "Thanks a lot!", "A great experience."],
}
BUGS = [
    *("I was bitten by bed bugs.", "There were bed bugs in the blanket.", "Bed bugs crawled over my pillow."),
    *("We woke up covered in insect bites.", "The blanket was infested with bugs.", "I found bed bugs on my arm."),
]


def reviews(count, seed):
    rng = np.random.default_rng(seed)
    for label in itertools.islice(itertools.cycle(OPINIONS), count):
        subjects = rng.choice(list(SUBJECTS), 2, replace=False)
        sentences = [f"{rng.choice(SUBJECTS[subject])} {rng.choice(OPINIONS[label])}" for subject in subjects]
        yield " ".join([*sentences, rng.choice(VERDICTS[label])]), label


@pytest.fixture(scope="module")
def model(default_encoders):
    return hintjax.HintClassifier(5, epochs=1).fit(*zip(*reviews(160, 0), strict=True))


def topics_of(model, sentences):
    return [why["main_topic"] for why in model.explain(sentences)]


def test_a_topic_is_a_subject_whether_praised_or_criticised_and_is_named_for_it(model):
    names = {topic["topic"]: topic["name"] for topic in model.describe_topics()}
    for phrases, name in zip(SUBJECTS.values(), ("Food and drink", "Baggage", "Seats", "Staff"), strict=True):
        said = [f"{phrase} {end}" for phrase in phrases for end in ("was awful.", "was great.")]
        assert {names[topic] for topic in topics_of(model, said)} == {name}


def test_a_bare_verdict_is_general_opinion_and_no_documents_main_topic(model):
    (general,) = (topic["topic"] for topic in model.describe_topics() if topic["general"])
    (why,) = model.explain(["Never again! Avoid them. The meal was awful."])
    assert [sentence["topic"] == general for sentence in why["sentences"]] == [True, True, False]
    assert why["main_topic"] == why["sentences"][2]["topic"]


def test_a_text_unlike_the_training_text_has_no_topic_and_a_warning(model):
    strange, usual = model.explain(["The goalkeeper saved two penalties.", "The food was great."])
    assert (strange["main_topic"], usual["warnings"]) == (None, [])
    assert "unlike the training text" in strange["warnings"][0]


def test_a_subject_held_out_of_training_is_offered_and_adopted_with_no_prediction_changed(model, tmp_path, capsys):
    texts = [text for text, _ in reviews(30, 1)] + BUGS
    (tmp_path / "next.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    model.save(tmp_path / "run")
    assert main(["topics", f"--workdir={tmp_path / 'run'}", f"--data={tmp_path / 'next.jsonl'}"]) == 0
    (offer,) = (line for line in capsys.readouterr().out.splitlines() if "--add=" in line)
    assert "bugs" in offer and "meal" not in offer
    assert main(["edit", f"--workdir={tmp_path / 'run'}", f"--add=Bed bugs: {BUGS[0]}; {BUGS[1]}"]) == 0
    edited = hintjax.load(tmp_path / "run")
    assert topics_of(edited, ["Bugs bit me all night."]) == [edited.describe_topics()[-1]["topic"]]
    assert topics_of(edited, texts[:30]) == topics_of(model, texts[:30])
    np.testing.assert_array_equal(edited.predict_proba(texts), model.predict_proba(texts))
    assert_adds_up(edited.explain([f"{BUGS[2]} {texts[0]}"])[0])


def test_a_codebook_of_names_and_examples_takes_its_themes_and_leaves_the_rest_out(model):
    codebook = [{"name": "People", "examples": "The crew was kind."}, {"name": "Meals", "examples": "Lunch was cold."}]
    edited = copy.deepcopy(model).edit_topics(codebook=codebook)
    names = {topic["topic"]: topic["name"] for topic in edited.describe_topics()}
    found = topics_of(
        edited, ["The stewardess was rude.", "A tasty breakfast.", "The bag drop was slow.", "Never again!"]
    )
    assert [names.get(topic) for topic in found] == ["People", "Meals", None, None]


def test_a_codebooks_own_themes_for_verdicts_and_for_the_rest_get_them(model):
    edited = copy.deepcopy(model).edit_topics(codebook=[{"name": name} for name in ("Food", "Overall", "Other")])
    topics = {topic["topic"]: topic for topic in edited.describe_topics()}
    found = [topics[topic] for topic in topics_of(edited, ["A tasty breakfast.", "Never again!", "The bag drop."])]
    assert [topic["name"] for topic in found] == ["Food", "Overall", "Other"]
    assert (found[1]["general"], found[2]["costliest"]) == (True, False)


def test_confirming_what_the_model_said_moves_nothing_but_a_verdict_that_had_no_topic(model):
    edited = copy.deepcopy(model).edit_topics(checked=model.check(60))
    before, after = (
        {(one["clause"], one["name"], one["tone"]) for one in own.records("mentions")} for own in (model, edited)
    )
    assert before <= after <= before | {(verdict, "General opinion", "criticism") for verdict in VERDICTS["no"]}


def test_a_few_checks_teach_a_distinction_that_the_topics_do_not_make(model):
    ends = [end for own in OPINIONS.values() for end in own if end != "let us down."]
    checked = [{"text": f"The legroom {end}", "topic": "Baggage"} for end in ends]
    edited = copy.deepcopy(model).edit_topics(checked=checked)
    names = {topic["topic"]: topic["name"] for topic in edited.describe_topics()}
    found = topics_of(edited, ["The legroom let us down.", "The seat let us down."])
    assert [names[topic] for topic in found] == ["Baggage", "Seats"]


def test_a_topic_with_no_common_phrase_is_named_as_mixed_and_not_for_a_rare_one(model):
    rare = ["".join(letters) for letters in itertools.product("bdgk", "aou", "lmnr", "aiou")]
    sentences = [f"It was the {thing}." for thing in rare * 2 + ["meal"] * 20]
    coder = model._fitted.model.coder
    vocabulary, documents = build_vocabulary(map(coder.segment, sentences), 1000)
    text = Text(vocabulary, np.array([word in (*rare, "meal") for word in vocabulary.words]), documents, sentences)
    own = dict(enumerate(np.split(np.arange(len(sentences)), [-20])))
    names = name_topics(coder.embed, text, own, dict(enumerate(coder.embed([rare[0], "meal"]))), ())
    assert names[1] == "Meal"
    assert set(re.fullmatch(r"Mixed \((\w+), (\w+), (\w+)\)", names[0]).groups()) < set(rare)


def test_subjects_that_the_library_lacks_are_named_in_their_own_words(default_encoders):
    subjects = {
        "the election": ["Ministers lost", "The opposition won", "Voters boycotted", "The senator contested"],
        "the volcano": ["Lava poured from", "Ash rose from", "Geologists climbed", "Magma swelled under"],
        "the rugby cup": ["The striker missed", "Wales reached", "The injured captain quit", "France won"],
    }
    ends = ["on Monday", "last year", "in the north", "again", "at dawn", "this spring"]
    texts = [f"{start} {subject} {end}." for subject, starts in subjects.items() for start in starts for end in ends]
    topics = [one for one in hintjax.HintTopics().fit(texts).describe_topics() if not one["general"]]
    assert len(topics) >= 3
    assert set(re.findall(r"\w+", " ".join(one["name"] for one in topics).lower())) <= {
        *re.findall(r"\w+", " ".join(texts).lower()),
        "mixed",
    }
