"""The space in which the `pretrained` recipe's topics lie, and its clusters."""
