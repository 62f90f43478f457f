"""The `pretrained` models that release 0.2.0 stored. They keep their answers."""
