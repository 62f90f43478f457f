"""How text becomes a model's input."""
