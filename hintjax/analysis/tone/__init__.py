"""Each clause's tone, without labels: learned from model-written clauses and words, and then adapted on the corpus."""

from hintjax.analysis.tone.classifier import Tone, fit_tone, written_clauses
from hintjax.analysis.tone.words import Words, listed_words

__all__ = ["Tone", "Words", "fit_tone", "listed_words", "written_clauses"]
