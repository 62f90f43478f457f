import pytest

import hintjax
from tests.reviews import THEMES


@pytest.fixture
def model(workdir):
    return hintjax.load(workdir)


@pytest.fixture
def named(model):
    """The model, with each topic called by its planted theme."""
    words = {topic["topic"]: topic["words"] for topic in model.describe_topics()}
    names = {topic: theme for theme, own in THEMES.items() for topic in words if own[0] in words[topic]}
    return model.edit_topics(rename=names)
