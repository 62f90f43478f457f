"""Why the score differs between two periods, groups or tables. docs/change.md says what the figures mean."""
