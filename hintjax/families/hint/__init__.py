"""HINT with an encoder that is trained."""
