"""The stage that changes a model's topics: edits, codebooks, checks, and keeping all those through a new run."""
