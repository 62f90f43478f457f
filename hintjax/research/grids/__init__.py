"""Grids of data sets, variants and seeds."""
