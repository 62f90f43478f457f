"""The codes of some rows' clauses, as both the explanations and the analysis take them."""

from hintjax.analysis.answers import Notes
from hintjax.analysis.mentions import Codes
from hintjax.analysis.sides import tones_by_contribution
from hintjax.analysis.topics.rules import coarse
from hintjax.families.protocol import Parts
from hintjax.families.trained import TrainedModel


def codes_of(model: TrainedModel, parts: Parts, notes: Notes) -> Codes:
    """From calibrated `parts`. A model that cuts no clauses has no tone of its own, and goes by its contributions."""
    assert parts.topics is not None and parts.clauses is not None and model.coder is not None
    codes = parts.topics._replace(vectors=coarse(parts.topics.vectors))
    if not model.reader.cuts:
        codes = codes._replace(tones=tones_by_contribution(model.target, parts.clauses, codes.scores))
    return notes.applied(codes, model.coder.topics)
