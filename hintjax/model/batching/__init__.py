"""Packs documents into arrays of few shapes."""
