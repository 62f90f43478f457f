"""Why the score differs between two periods, groups or tables. docs/figures.md says what the figures mean."""
