"""Experiments over several models: comparison grids and the rating study."""
