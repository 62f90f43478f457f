"""The encoders of the `pretrained` recipe, and their cache."""
