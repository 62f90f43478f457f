"""The `pretrained` recipe: HINT over frozen encoders."""
