"""Sentences and words with their offsets, the vocabulary, and word vectors."""
