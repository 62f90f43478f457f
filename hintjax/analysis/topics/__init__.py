"""The topics of a corpus: mentions, names, edits and statistics."""
