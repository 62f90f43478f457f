"""Measures that run a model."""
