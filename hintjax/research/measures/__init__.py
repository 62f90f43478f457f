"""The papers' measures, and the post-hoc methods that they compare with."""
