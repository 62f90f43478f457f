"""Comparison grids, the rating study and the gradient check."""
